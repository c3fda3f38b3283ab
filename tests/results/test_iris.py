from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyoxigraph
import pytest
import rdflib

from hyperea import InputError
from hyperea.graphs.escaping import match_escaping
from hyperea.results.writers.iris import Namespaces
from hyperea.results.writers.linked_data import write_alignment, write_ntriples, write_sssom, write_turtle
from hyperea.utils.arrays import to_strings

IDENTIFIERS = ["a b", "a%20b", "a%2520b", "é", "%C3%A9", "#", "%23", "%", "a&b'"] + [
    f"a{character}b" for character in "\ufffe\uffff\xa0\x85\u2028\u3000\ue000\ufffd\U0001ffff\x00\n"
]
NAMESPACES = Namespaces(bases=("http://a/", "http://b/"))


def build_links(identifiers):
    column = to_strings(identifiers)
    count = len(column)
    return pa.table(
        {"source": column, "target": column, "probability": [1.0] * count, "origin": ["given"] * count}
    )


@pytest.mark.parametrize(
    ("name", "write"), [("l.nt", write_ntriples), ("l.ttl", write_turtle), ("l.rdf", write_alignment)]
)
def test_other_parsers_read_back_every_identifier(name, write):
    write(build_links(IDENTIFIERS), Path(name), NAMESPACES)
    strict_terms = [str(term).strip("<>") for quad in pyoxigraph.parse(path=name) for term in quad.triple]
    for terms in (strict_terms, map(str, rdflib.Graph().parse(name).all_nodes())):
        assert {unquote(term[9:]) for term in terms if term.startswith("http://a/")} == set(IDENTIFIERS)


def test_sssom_keeps_identifiers_distinct():
    write_sssom(build_links(IDENTIFIERS), path := Path("l.sssom.tsv"), NAMESPACES)
    rows = [line.split("\t") for line in path.read_text().splitlines() if not line.startswith("#")]
    assert [unquote(row[0].partition(":")[2]) for row in rows[1:]] == IDENTIFIERS


@pytest.mark.parametrize(
    ("write", "names"), [(write_turtle, ["a b", "a%20b"]), (write_sssom, ["é", "%C3%A9"])]
)
def test_iris_that_would_merge_are_rejected(write, names):
    with pytest.raises(InputError, match="would both be written as"):
        write(build_links([f"http://a/{name}" for name in names]), Path("links"), NAMESPACES)


def test_encoded_iri_matches_only_an_unambiguous_identifier():
    known = to_strings(["http://a/é b", "http://a/é%20b", "http://a/ü#a#b"])
    encoded = ["http://a/%C3%A9%20b", "http://a/%C3%BC#a%23b"]
    assert match_escaping(to_strings(encoded), known).to_pylist() == [encoded[0], "http://a/ü#a#b"]
