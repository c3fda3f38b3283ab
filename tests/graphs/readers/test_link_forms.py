import csv
import io
from pathlib import Path

import pyarrow as pa
import pytest
import rdflib
from hypothesis import given, seed
from hypothesis import strategies as st

import hyperea
from hyperea import InputError
from hyperea.api import _read_labels
from hyperea.graphs import ReadLog, ReadOptions, load_graph, read_links
from hyperea.graphs.readers.links import KnownIdentifiers
from hyperea.results.writers.iris import Namespaces
from hyperea.results.writers.outputs import LINK_FORMATS, Outputs
from hyperea.utils.arrays import to_strings
from tests.helpers import write_file

INTEGERS = [str(number) for number in range(1, 9)]
CURIE_MAP = "#curie_map:\n#  a: http://a/\n#  NO: http://b/\n"
MAPPINGS = "subject_id\tpredicate_id\tobject_id\na:1\tskos:exactMatch\tNO:1\n"


def read_pairs(path, sources=None, targets=None):
    known = sources and KnownIdentifiers(to_strings(sources), to_strings(targets))
    links = read_links(path, ReadLog(), known=known).drop_improbable(ReadLog())
    return list(zip(links.sources.to_pylist(), links.targets.to_pylist(), strict=True))


def write_links(pairs, path):
    sources, targets = map(to_strings, zip(*pairs, strict=True))
    count = len(pairs)
    columns = {
        "source": sources,
        "target": targets,
        "probability": [0.75] * count,
        "origin": ["mined"] * count,
    }
    with Outputs() as outputs:
        outputs.write_links(pa.table(columns), path, Namespaces())
    return path


@pytest.mark.parametrize(
    "text",
    [
        "3,6\n5,4\n",
        "id,source_key,target_key\n1,3,6\n2,5,4\n",
        ",target,source\n0,6,3\n1,4,5\n",
        "source,target,correct\n3,6,yes\n2,3,no\n5,4,yes\n",
        "source,target,status\n3,6,accepted\n2,3,rejected\n5,4,accepted\n",
        "source,target,probability\n3,6,1\n2,3,0\n5,4,0.9\n",
        "source,target,checked,year\n3,6,yes,2020\n5,4,yes,2021\n",
        "source,target\n3.0,6.0\n5.0,4.0\n",
        "3.0,6.0\n5.0,4.0\n",
    ],
)
def test_integer_link_tables_are_read(text):
    assert read_pairs(write_file("links.csv", text), INTEGERS, INTEGERS) == [("3", "6"), ("5", "4")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('"","supplier","customer"\n"1",3,6\n"2",5,4\n', "source and target"),
        ("customer,supplier\n6,3\n4,5\n", "source and target"),
        ("1,3,6\n2,5,4\n", "source and target"),
        ("source,target,review\n3,6,yes\n2,3,no\n", "'review'"),
        ("source,target,wrong\n3,6,yes\n", "'wrong'"),
        ("source,target,flag\n3,6,x\n2,3,\n", "'flag'"),
        ("source,target,p\n3,6,0.9\n2,3,0.1\n", "'p'"),
        ("source,target,score\n3,6,87\n", r"\[0, 1\]"),
        ("source,target,match,correct\n3,6,1,no\n", "disagree"),
        ("source,target\n3,6\n1.23457E+11,4\n", "spreadsheet"),
        ("source,target\n3,6\n2-Jan,4\n", "spreadsheet"),
    ],
)
def test_ambiguous_link_tables_are_rejected(text, message):
    with pytest.raises(InputError, match=message):
        read_pairs(write_file("links.csv", text), INTEGERS, INTEGERS)


@pytest.mark.parametrize(
    "pairs",
    [
        [("e7", "e9"), ("e5", "e3"), ("e1", "e2"), ("e4", "e8")],
        [("e2", "e1"), ("e5", "e3")],
        [("Paris", "Paris_FR"), ("U2", "U2_band"), ("B52", "B-52")],
    ],
)
def test_headerless_files_keep_every_row(pairs):
    path = write_file("links.tsv", "".join(f"{source}\t{target}\n" for source, target in pairs))
    assert read_pairs(path) == read_pairs(path, *zip(*pairs, strict=True)) == pairs


def test_converted_identifiers_are_restored_or_rejected():
    known = ["007", "7", "010", "11"], ["b1", "b3"]
    assert read_pairs(write_file("a.csv", "source,target\n10,b3\n"), *known) == [("010", "b3")]
    assert read_pairs(write_file("a.csv", "source,target\n'7,b1\n"), *known) == [("7", "b1")]
    assert read_pairs(write_file("a.csv", "007,b1\n7,b3\n"), *known) == [("007", "b1"), ("7", "b3")]
    assert read_pairs(write_links([("7", "b1")], "a.csv"), *known) == [("7", "b1")]
    with pytest.raises(InputError, match="'007' or '7'"):
        read_pairs(write_file("a.csv", "source,target\n7,b1\n"), *known)


def test_rejected_file_supplies_seeds_and_must_resolve():
    graphs = [
        load_graph(write_file(f"{side}.csv", f"id,name\n{side}1,Ann\n{side}2,Bo\n"), None, ReadOptions())
        for side in "ab"
    ]
    path = write_file("d.csv", "source,target,decision\na1,b1,accept\na2,b2,reject\n")
    assert [pairs.tolist() for pairs in _read_labels(None, path, graphs, ReadLog())] == [[[0, 0]], [[1, 1]]]
    with pytest.raises(InputError, match="no link joins"):
        _read_labels(None, [("x", "y")], graphs, ReadLog())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.sssom.tsv", "\ufeff" + (CURIE_MAP + MAPPINGS).replace("\n", "\r\n")),
        ("x.tsv", CURIE_MAP.replace("curie_map", '"curie_map"').replace("#", "# ") + MAPPINGS),
        ("x.sssom.csv", CURIE_MAP.replace("\n", ",,\n") + MAPPINGS.replace("\t", ",")),
        ("x.sssom.tsv", CURIE_MAP + MAPPINGS.replace("a:1\tskos:exactMatch", '"a:1"\t"skos:exactMatch"')),
        ("external.sssom.tsv", MAPPINGS),
    ],
)
def test_sssom_curies_are_expanded(name, text):
    write_file("external.sssom.yml", CURIE_MAP.replace("#", ""))
    assert read_pairs(write_file(name, text)) == [("http://a/1", "http://b/1")]


def test_sssom_prefixes_are_built_in_or_declared():
    path = write_file("x.sssom.tsv", CURIE_MAP + MAPPINGS.replace("NO:1", "owl:Thing"))
    assert read_pairs(path) == [("http://a/1", str(rdflib.OWL.Thing))]
    with pytest.raises(InputError, match="'a:1' is not declared"):
        read_pairs(write_file("x.sssom.tsv", MAPPINGS))


def test_alignment_accepts_edoal_entities_and_requires_an_equivalence():
    text = Path(write_links([("http://a/1", "http://b/1")], "x.rdf")).read_text()
    instance = '<Instance xmlns="http://ns.inria.org/edoal/1.0/#" rdf:about="http://a/1"/>'
    text = text.replace('<entity1 rdf:resource="http://a/1"/>', f"<entity1>{instance}</entity1>")
    assert read_pairs(write_file("x.rdf", text.replace(">=<", ">Equivalence<"))) == [
        ("http://a/1", "http://b/1")
    ]
    with pytest.raises(InputError, match="states no equivalence"):
        read_pairs(write_file("x.rdf", text.replace(">=<", ">&lt;<")))


def test_evaluate_excludes_given_links_and_counts_unjudged_links():
    links = write_file("l.csv", "source,target,origin\na,A,given\nb,C,given\nc,C,mined\nx,X,mined\n")
    gold = write_file("g.csv", "n,human,mouse\n1,A,a\n2,C,c\n3,D,d\n")
    scores = hyperea.evaluate(links, gold)
    assert [scores[key] for key in ("precision", "recall", "links", "unjudged", "given")] == [1, 0.5, 4, 1, 2]
    scores = hyperea.evaluate(links, gold, complete=True)
    assert [scores[key] for key in ("precision", "gold", "unjudged", "given")] == [0.5, 3, 0, 0]


local_names = st.text("abeE0127_", min_size=1, max_size=4)


@seed(0)
@given(st.lists(st.tuples(local_names, local_names), min_size=1, max_size=5, unique=True), st.data())
def test_links_round_trip_in_every_form(names, data):
    pairs = [(f"http://a/{source}", f"http://b/{target}") for source, target in names]
    known = list(zip(*pairs, strict=True))
    for suffix in LINK_FORMATS:
        assert read_pairs(write_links(pairs, f"links{suffix}"), *known) == pairs
    for suffix, syntax in ((".xml", "xml"), (".ttl", "turtle"), (".nt", "nt"), (".jsonld", "json-ld")):
        text = rdflib.Graph().parse("links.rdf").serialize(format=syntax)
        assert sorted(read_pairs(write_file(f"cells{suffix}", text))) == sorted(pairs)
    header = data.draw(st.sampled_from([[], [("", "source", "target")], [("row", "mouse", "human")]]))
    rows = header + [(str(index), *pair) for index, pair in enumerate(pairs, 1)]
    order = data.draw(st.sampled_from([(1, 2), (2, 1), (0, 1, 2), (0, 2, 1)]))
    stream = io.StringIO()
    csv.writer(
        stream,
        delimiter=data.draw(st.sampled_from(",;\t")),
        quoting=data.draw(st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])),
    ).writerows([row[column] for column in order] for row in rows)
    assert read_pairs(write_file("table.csv", stream.getvalue()), *known) == pairs
