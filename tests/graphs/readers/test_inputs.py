import json
import zipfile

import pytest

from hyperea import InputError
from hyperea.graphs import read_graph
from tests.graphs.readers.samples import NT, TSV
from tests.helpers import write_file


def test_multiple_files_are_merged_with_distinct_blank_nodes():
    with zipfile.ZipFile("g.zip", "w") as archive:
        for name in ("a.nt", "sub/b.nt"):
            archive.writestr(name, '_:b1 <http://x.example/name> "x" .\n')
        archive.writestr("README.txt", "About this data")
        archive.writestr("__MACOSX/._a.nt", "\0")
    assert len(read_graph(["g.zip", write_file("c.tsv", TSV)])) == 2 + 9


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.nt", "", "is empty"),
        ("g.csv", "\n\n", "is empty"),
        ("g.csv", "id,name\n", "is empty"),
        ("g.nt", NT[:-20], "truncated"),
        ("g.ttl", NT[:-20], "truncated"),
        ("g.tsv", TSV[:-6], "truncated"),
        ("g.csv", 'id,name\n1,"a"\n2,"b', "truncated"),
        ("g.rdf", "<a><b>", "truncated XML"),
        ("g.jsonld", '{"@id": "http://x.example/a", ', "not valid"),
        ("g.nt", TSV, "more invalid lines"),
        ("g.txt", "id\n1\n2\n", "single column"),
        ("g.xlsx", "text", "not a valid xlsx"),
        ("g.parquet", "text", "not a valid Parquet"),
        ("g.zip", "text", "valid zip"),
    ],
)
def test_invalid_file_error_names_the_file(name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_graph(write_file(name, content))


def test_inspect_shows_names_types_and_skipped_lines(run_cli, small_pair):
    path = write_file(
        "g.ttl",
        '@prefix : <http://x.example/> .\n:e1 a :Town ; :title "Bern" ; :code "BE" .\n:e2 :near :e1 .\n'
        "broken .\n",
    )
    text = run_cli("inspect", path).out
    assert (
        "Name predicates: http://x.example/title" in text
        and "1 skipped lines" in text
        and "x.example/Town" in text
    )
    (summary,) = json.loads(run_cli("inspect", path, "--names", "code", "--ignore", "near", "--json").out)
    assert (summary["example_names"], summary["relation_triples"]) == ({"http://x.example/e1": "BE"}, 1)
    assert run_cli("inspect", small_pair).out.count("300 entities") == 2
