"""Lists, tables and link files as people save them."""

import pytest

import hyperea
from hyperea import InputError
from hyperea.graphs import read_graph
from tests.helpers import write_file

NAMES = [f"{first} {last}" for first in ("Alder", "Birch", "Cedar") for last in ("Mills", "Foundry", "Books")]


@pytest.mark.parametrize(
    "top", ["Suppliers 2026\n\nName\n", "Suppliers of 2026\nname\n", "A list\n\nCompany\n"]
)
def test_title_above_a_name_list_is_skipped(top):
    graph = read_graph(write_file("list.csv", top + "\n".join(NAMES)))
    assert graph.entities.to_pylist() == sorted(NAMES)


def test_title_as_wide_as_the_table_is_skipped():
    rows = "".join(f"{name},Bern\n" for name in NAMES)
    graph = read_graph(write_file("t.csv", f"Exported by:,Jo Smith\n\nname,city\n{rows}"))
    assert graph.fingerprint == read_graph(write_file("clean.csv", f"name,city\n{rows}")).fingerprint


def test_swapped_seeds_are_rejected_if_both_graphs_have_their_identifiers():
    pairs = [(index, (index + 2) % len(NAMES)) for index in range(len(NAMES))]
    source, target = (
        write_file(f"{side}.csv", "id,name\n" + "".join(f"{pair[side]},{NAMES[pair[0]]}\n" for pair in pairs))
        for side in (0, 1)
    )
    seeds = write_file("seeds.csv", "".join(f"{b},{a}\n" for a, b in pairs))
    with pytest.raises(InputError, match="seem to be swapped"):
        hyperea.align(source, target, seeds=seeds)
    seeds = write_file("seeds.csv", "target,source\n" + "".join(f"{b},{a}\n" for a, b in pairs))
    assert len(hyperea.align(source, target, seeds=seeds)) == len(pairs)


@pytest.mark.parametrize("step", [1, -1])
def test_evaluate_matches_identifiers_that_lost_their_zeros(step):
    padded = write_file("padded.csv", "source,target\n001,010\n002,100\n")
    stripped = write_file("stripped.csv", "source,target\n1,10\n2,100\n")
    assert hyperea.evaluate(*[padded, stripped][::step])["f1"] == 1


def test_comment_that_rejects_a_link_is_not_ignored():
    gold = write_file("gold.csv", "source,target,comment\na1,b1,\na2,b2,Wrong match?\na3,b3,checked twice\n")
    with pytest.raises(InputError, match=r"'Wrong match\?', so it may mark which rows are links"):
        hyperea.evaluate({"a1": "b1"}, gold)


@pytest.mark.parametrize("suffix", ["nt", "ttl"])
def test_rdf_in_a_code_page_is_rejected(suffix):
    names = [*NAMES, "Müller", "Café"]
    text = "".join(f'<http://e/{index}> <http://e/name> "{name}" .\n' for index, name in enumerate(names))
    with pytest.raises(InputError, match="line 10: this is not UTF-8"):
        read_graph(write_file(f"g.{suffix}", text.encode("cp1252")))
