import numpy as np
import pyarrow.compute as pc
import pytest

from hyperea import InputError
from hyperea.graphs import open_dataset
from hyperea.graphs.pair import split_links
from tests.graphs.helpers import load_pair, summarize_pair
from tests.helpers import get_triples, write_file

SIZE = 100


def write_rows(name, rows, separator="\t"):
    write_file(f"set/{name}", "".join(separator.join(map(str, row)) + "\n" for row in rows))


def write_dataset(links="pairs", named=True, separator="\t", times=()):
    for side, offset in ((1, 0), (2, SIZE)):
        edges = [(offset + index, 0, offset + index + 1, *times) for index in range(SIZE - 1)]
        write_rows(f"triples_{side}", edges, separator)
        if named:
            write_rows(f"ent_ids_{side}", [(offset + index, f"kg{side}/{index:02}") for index in range(SIZE)])
    write_rows(f"sup_{links}", [(index, SIZE + index) for index in range(30)], separator)
    write_rows(f"ref_{links}", [(index, SIZE + index) for index in range(30, SIZE)], separator)


def count_links(pair):
    return [len(links) for links in vars(pair.links).values()]


def test_published_training_links_are_kept_unless_train_share_is_given():
    write_dataset()
    first, second = load_pair("set"), load_pair("set", seed=1)
    assert first.links.train.tolist() == second.links.train.tolist() == [[i, i] for i in range(30)]
    assert count_links(first) == [30, 7, 63]
    assert first.links.valid.tolist() != second.links.valid.tolist()
    assert sorted([*first.links.valid[:, 0], *first.links.test[:, 0]]) == list(range(30, SIZE))
    assert count_links(load_pair("set", train_share=0.5)) == [50, 10, 40]
    write_rows("ref_pairs", [(index, SIZE + index) for index in range(SIZE)])
    assert summarize_pair(load_pair("set")) == summarize_pair(first)


def test_dbp15k_layout_keeps_its_graphs_and_split():
    write_dataset("ent_ids")
    write_rows("ent_ids_1", [(index, f"kg1/{index:02}") for index in [*range(SIZE), 999]])
    write_rows("sup_pairs", [(0, SIZE)])
    pair = load_pair("set")
    expected = split_links(np.column_stack([np.arange(SIZE)] * 2), 0)
    assert summarize_pair(pair)[2] == [links.tolist() for links in vars(expected).values()]
    assert (len(pair.source), pair.source.relations.to_pylist()) == (SIZE, ["0"])
    assert "did not read sup_pairs" in pair.source.log.notes[0]
    assert "skipped 1 entity without a triple" in pair.source.log.notes[1]


@pytest.mark.parametrize("separator", ["\t", " "])
@pytest.mark.parametrize("codebook_width", [0, 1, 2])
def test_unnamed_ids_give_no_names_and_no_order(separator, codebook_width):
    write_dataset(named=False, separator=separator)
    for side in (1, 2) if codebook_width else ():
        write_rows(f"ent_ids_{side}", [[(side - 1) * SIZE + index] * codebook_width for index in range(SIZE)])
    pair = load_pair("set")
    assert count_links(pair) == [30, 7, 63]
    assert abs(np.corrcoef(pair.links.test.T)[0, 1]) < 0.3
    assert set(pair.source.names.primary.to_pylist()) == {""}
    assert not pc.any(pc.is_in(pair.source.relations, pair.target.relations)).as_py()


def test_reference_links_affect_neither_graphs_nor_training_links():
    write_dataset("ent_ids", named=False)
    expected = summarize_pair(load_pair("set"))
    write_rows("ref_ent_ids", [(40, 150), (41, 151), (998, 999)])
    actual = summarize_pair(load_pair("set"))
    assert (actual[:2], actual[2][0]) == (expected[:2], expected[2][0])


def test_attributes_isolated_entities_and_shared_names_are_read():
    write_dataset()
    names = [(index, f"kg1/{index:02}") for index in range(2, SIZE)]
    write_rows("ent_ids_1", [(0, "Ann Lee"), (1, "Ann Lee"), *names, (999, "kg1/isolated")])
    write_rows("ent_attr_1", [(2, 7, "a", "b")])
    write_rows("attr_ids_1", [(7, "note")])
    write_rows("vectors.npy", [(0,)])
    graph = open_dataset("set").read_graph(1)
    assert (len(graph), graph.attributes.to_pylist()) == (SIZE + 1, ["name", "note"])
    assert ("kg1/02", "note", "a b") in get_triples(graph)[1]
    assert graph.names.primary.to_pylist().count("Ann Lee") == 2
    assert "did not read vectors.npy." in graph.log.notes[0]
    assert "kept 1 entity without a triple" in graph.log.notes[-1]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ((1,), {("time", "1972")}),
        ((0, 1), {("start", "1971"), ("end", "1972")}),
        ((0, -1), {("start", "1971")}),
    ],
)
def test_time_ids_become_qualifiers(times, expected, step):
    write_dataset(times=times)
    write_rows("time_id", [(0, 1971)[::step], (1, 1972)[::step]])
    qualifiers = open_dataset("set").read_graph(2).edge_qualifiers
    assert len(qualifiers) == (SIZE - 1) * len(expected)
    assert {(row["name"], row["value"]) for row in qualifiers.to_pylist()} == expected


def test_missing_link_files_are_named():
    for side in (1, 2):
        write_rows(f"triples_{side}", [(0, 0, 1)])
    with pytest.raises(InputError, match="ref_ent_ids or ref_pairs"):
        load_pair("set")
