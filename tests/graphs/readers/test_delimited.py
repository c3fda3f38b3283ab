import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperea.graphs import read_graph
from hyperea.graphs.readers.delimited import parse_delimited
from tests.graphs.readers.samples import TRIPLES, entity_rows, to_attribute_triples
from tests.helpers import get_triples, write_file


@given(
    entity_rows,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.booleans(),
    st.booleans(),
    st.booleans(),
)
def test_entity_table_is_invariant_to_csv_dialect(rows, separator, line_end, bom, title, quote_all):
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    title_rows, empty_rows = [["Supplier list", "", ""], ["", "", ""]] * title, [["", "", ""], []]
    csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting).writerows(
        [*title_rows, ["ID", "name", "town"], *rows, *empty_rows]
    )
    path = write_file("table.csv", "\ufeff" * bom + text.getvalue().replace("\n", line_end))
    assert get_triples(read_graph(None, path))[1] == to_attribute_triples(rows)


@pytest.mark.parametrize("separator", ["\t", ","])
def test_unbalanced_quotes_consume_no_row(separator):
    rows = [
        ('"open', "near", "e1"),
        *TRIPLES,
        ('shut"', "near", "e1"),
        ('"again', "near", "e2"),
        ("e1", "near", "e5"),
    ]
    assert get_triples(read_graph(write_file("t.csv", "".join(separator.join(row) + "\n" for row in rows))))[
        0
    ] == set(rows)


def test_quoted_multiline_cell_is_one_value():
    graph = read_graph(write_file("t.csv", 'id,address,name\n1,"Main St, Floor 2\nBern, CH",A\n'))
    assert graph.values.to_pylist() == ["A", "Main St, Floor 2\nBern, CH"]


def parse_rows(text, **options):
    table = parse_delimited("t", text, **options)
    return [table.get_row(index) for index in range(len(table))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            'id,name,address\nc1,Ann,"1 High St\nFlat 2,Leeds,UK"\n',
            ["c1", "Ann", "1 High St\nFlat 2,Leeds,UK"],
        ),
        ('id,name,size\nc1,"Ann,1\nc2,Bo,2"\nc3,Cy,3\nc4,Di,4\nc5,"Ed,5\n', ["c5", '"Ed', "5"]),
        ('id,name\n="007",Ann\n', ["007", "Ann"]),
        ('id,name\n"=""007""",Ann\n', ["007", "Ann"]),
        ('id\tname\n="007"\t"Lee, Ann"\n', ["007", "Lee, Ann"]),
        ('a\tp\tb\n"c"\t"p"\t"d"\n', ["c", "p", "d"]),
        ('id\tname\ttown\nc1\t"Ann"\tLeeds\n', ["c1", "Ann", "Leeds"]),
        ('s\tp\to\tnote\n"a:2"\tp\t"b:2"\tx\n', ["a:2", "p", "b:2", "x"]),
        ('a\tp\tb\nc\tp\t"literal"\n', ["c", "p", '"literal"']),
        ('a\tp\t"x"@en\nc\tp\t"y, z"\n', ["c", "p", '"y, z"']),
        ('a\tp\tb\n"Heroes"\tp\tb\n', ['"Heroes"', "p", "b"]),
        ("id,name\n1,Ann\0\0\n", ["1", "Ann"]),
        ("name\n" + "Ann Lee\n" * 20, ["Ann Lee"]),
    ],
)
def test_last_row_follows_the_quoting_rules(text, expected):
    assert parse_rows(text)[-1] == expected


def test_is_quoted_overrides_the_inferred_dialect():
    assert parse_rows('a\tp\t5" disk\n"c"\tp\t"d"\n', is_quoted=True) == [
        ["a", "p", '5" disk'],
        ["c", "p", "d"],
    ]
    assert parse_rows('"a",b\n', is_quoted=False) == [['"a"', "b"]]


def test_recovery_from_many_unclosed_quotes_keeps_all_rows():
    assert len(parse_rows('x","y\n' * 50_000)) == 50_000
