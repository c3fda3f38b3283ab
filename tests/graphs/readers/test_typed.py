import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given

from hyperea import InputError
from hyperea.graphs import read_graph
from tests.graphs.readers.samples import entity_rows, to_attribute_triples
from tests.helpers import get_triples


@pytest.mark.parametrize("table_format", ["frame", "indexed frame", "parquet", "xlsx"])
@given(rows=entity_rows)
def test_typed_formats_yield_the_same_triples(table_format, rows):
    frame = pd.DataFrame(rows, columns=["id", "name", "town"])
    if table_format == "parquet":
        frame.set_index("id").to_parquet("t.parquet")
    if table_format == "xlsx":
        frame.to_excel("t.xlsx", index=False, startrow=2, startcol=1)
    graph_input = {"frame": frame, "indexed frame": frame.set_index("id")}.get(
        table_format, f"t.{table_format}"
    )
    assert get_triples(read_graph(graph_input))[1] == to_attribute_triples(rows)


def test_frame_numbers_and_nulls_are_converted_to_text():
    frame = pd.DataFrame(
        {"id": [1.0, 2.0], "size": [None, 2.5], "mixed": [7, None], "n": pd.array([None, 3], "Int64")}
    )
    assert get_triples(read_graph(frame))[1] == {("1", "mixed", "7"), ("2", "size", "2.5"), ("2", "n", "3")}


def test_frame_identifiers_are_read_from_index_or_bytes():
    frame = pd.DataFrame({"id": ["k1", "k2"], "name": pd.Categorical(["A", 2])})
    for graph_input in (
        frame.set_index("id", drop=False),
        frame.set_index("id").rename_axis(None),
        frame.assign(id=[b"k1", b"k2"]),
    ):
        assert get_triples(read_graph(graph_input))[1] == {("k1", "name", "A"), ("k2", "name", "2")}


def test_parquet_range_index_has_the_identifiers():
    pd.DataFrame({"name": ["A", "B"]}, pd.RangeIndex(5, 9, 2, name="id")).to_parquet("t.parquet")
    assert get_triples(read_graph("t.parquet"))[1] == {("5", "name", "A"), ("7", "name", "B")}


def test_parquet_row_groups_and_nested_columns_are_read():
    table = pa.table({"id": ["a", "b"], "tags": [["x", "y"], None], "code": [b"k", None]})
    pq.write_table(table, "t.parquet", row_group_size=1)
    assert get_triples(read_graph("t.parquet"))[1] == {("a", "tags", "x; y"), ("a", "code", "k")}


@pytest.mark.parametrize("is_nested", [False, True])
def test_parquet_expansion_limit_counts_decoded_dictionaries(is_nested):
    column = pa.DictionaryArray.from_arrays([0] * 200, ["x" * 2**20])
    if is_nested:
        column = pa.ListArray.from_arrays(list(range(201)), column)
    pq.write_table(pa.table({"name": column}), "t.parquet", store_schema=False)
    with pytest.raises(InputError, match="expands to more than"):
        read_graph("t.parquet")


def test_parquet_expansion_limit_counts_delta_encoded_values():
    options = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY", "data_page_size": 2**30}
    pq.write_table(pa.table({"name": ["x" * 2**17] * 600}), "large.parquet", **options)
    with pytest.raises(InputError, match="expands to more than"):
        read_graph("large.parquet")
    pq.write_table(pa.table({"name": ["Ann", "Anna"]}), "small.parquet", **options)
    assert read_graph("small.parquet").values.to_pylist() == ["Ann", "Anna"]
