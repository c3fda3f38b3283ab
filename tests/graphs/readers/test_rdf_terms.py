"""Relative IRIs, unclosed terms, long values and annotations."""

import json

import pytest

from hyperea import InputError
from hyperea.graphs import read_graph
from tests.helpers import get_triples, write_file

PREFIX = "@prefix : <http://e/> .\n"
RELATIVE_IRIS = ["../p/1", "p/1", "./p/1", "/p/1", "//p/1", "#p", "?p", ""]
XML = '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://e/">{}</r:RDF>'


def format_edges(suffix, edges):
    if suffix == "jsonld":
        return json.dumps([{"@id": head, "http://e/p": {"@id": tail}} for head, tail in edges])
    if suffix == "rdf":
        template = '<r:Description r:about="{}"><p r:resource="{}"/></r:Description>'
        return XML.format("".join(template.format(*edge) for edge in edges))
    return "".join(f"<{head}> <http://e/p> <{tail}> .\n" for head, tail in edges)


def get_qualifiers(graph):
    return {
        (graph.entities[graph.relation_triples[row["triple"], 2]].as_py(), row["name"], row["value"])
        for row in graph.edge_qualifiers.to_pylist()
    }


@pytest.mark.parametrize("suffix", ["nt", "nq", "ttl", "trig", "rdf", "jsonld"])
@pytest.mark.parametrize("step", [1, -1])
def test_relative_and_invalid_iris_stay_as_written(suffix, step):
    iris = [*RELATIVE_IRIS, "http://e/a b", "http://e/{a|b}'s"]
    graph = read_graph(
        write_file(f"g.{suffix}", format_edges(suffix, [("http://e/s", iri)[::step] for iri in iris]))
    )
    assert set(graph.entities.to_pylist()) == {"http://e/s", *(iri or "<>" for iri in iris)}
    assert not graph.log.notes


@pytest.mark.parametrize("invalid_line", ["", "words .\n"])
def test_declared_base_applies_only_after_its_declaration(invalid_line):
    text = f'@prefix v: <#> .\n<a> v:p "1"^^<int> .\n{invalid_line}@base <http://e/x/> .\n<../b> v:p "" .\n'
    graph = read_graph(write_file("g.ttl", text))
    assert graph.entities.to_pylist() == ["a", "http://e/b"]
    assert get_triples(graph)[1] == {("a", "#p", "1")}
    assert graph.literal_types["datatype"].to_pylist() == ["int"]


@pytest.mark.parametrize(
    ("text", "expected_subjects", "skipped_count"),
    [
        (':a :name "Alpha .\n:b :name Beta" .\n:c :name "Gamma" .\n', "c", 2),
        (":a :name 'Alpha .\n:b :name Beta' .\n:c :name 'Gamma' .\n", "c", 2),
        (':a :age "3"^^<http://e/int .\n:b :n "B" .\n:c :knows <http://e/d> .\n:e :n "E" .\n', "bce", 1),
        ("@prefix x: <http://x/ .\n:b :p <http://e/d> .\n:c :n 1 .\n", "bc", 1),
        (":a :p <http://e/x , <http://e/y> .\n:b :n 1 .\n", "b", 1),
        (':a :n "A ;\n  :m B" ;\n  :k 1 .\n:b :n 1 .\n:c :n 1 .\n', "bc", 3),
        (':a :p <a b> . # it\'s "\n:b :n """x\n"y" <""" .\n:c :p :d\\\'s .\n', "abc", 0),
    ],
)
def test_unclosed_term_consumes_no_other_line(text, expected_subjects, skipped_count):
    graph = read_graph(write_file("g.ttl", PREFIX + text))
    assert {triple[0][-1] for triple in set.union(*get_triples(graph))} == set(expected_subjects)
    assert graph.log.skipped_lines == skipped_count


@pytest.mark.parametrize("suffix", ["ttl", "trig"])
def test_relative_prefixes_stay_as_written(suffix):
    text = '@prefix : <#> . PREFIX v: <../v/> PREFIX d: <>\n:a v:p v:b\\,c , d: ; :n "PREFIX x: <y>"^^:t .\n'
    graph = read_graph(write_file(f"g.{suffix}", text + "@base <http://e/> . @prefix : <#> . :a :n 1 .\n"))
    assert get_triples(graph) == (
        {("#a", "../v/p", "../v/b,c"), ("#a", "../v/p", "<>")},
        {("#a", "#n", "PREFIX x: <y>"), ("http://e/#a", "http://e/#n", "1")},
    )
    assert (graph.prefixes["v"], graph.literal_types["datatype"][0].as_py()) == ("../v/", "#t")


def test_trig_with_an_unclosed_string_is_rejected():
    with pytest.raises(InputError, match="line 2"):
        read_graph(write_file("g.trig", PREFIX + ':a :name "Alpha .\n:b :name Beta" .\n'))


def test_failed_strict_parse_does_not_renumber_blank_nodes():
    graph = read_graph(write_file("g.ttl", PREFIX + ":a :p [ :n 1 ] .\n:a :p <a b> .\n"))
    assert graph.entities[0].as_py() == "_:f0b0"


@pytest.mark.parametrize(
    ("suffix", "template"),
    [
        ("ttl", '<http://a> <http://b> "VALUE" .\n'),
        ("trig", '<http://a> <http://b> """VALUE""" .\n'),
        ("rdf", XML.format('<r:Description r:about="a"><p>VALUE</p></r:Description>')),
        ("rdf", XML.format('<r:Description r:about="a" r:value="VALUE"/>')),
        ("jsonld", '{"@id": "http://a", "http://b": "VALUE"}'),
    ],
)
def test_value_beyond_the_parser_buffer_is_rejected_with_the_limit(suffix, template):
    with pytest.raises(InputError, match="limit of 4 MiB"):
        read_graph(write_file(f"g.{suffix}", template.replace("VALUE", "x" * 17 * 2**20)))


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("ttl", PREFIX + ':a :p :b {| :since "2020" |} , :c .\n'),
        ("ttl", PREFIX + ':a :p :b {| :since "2020" |} , :c .\nwords .\n'),
        ("trig", PREFIX + '<< :a :p :b >> :since "2020" .\n:a :p :b , :c .\n'),
        (
            "nt",
            format_edges("nt", [("http://e/a", "http://e/b"), ("http://e/a", "http://e/c")])
            + '_:r <http://e/since> "2020" .\n_:r <http://www.w3.org/1999/02/22-rdf-syntax-ns#reifies> '
            "<<( <http://e/a> <http://e/p> <http://e/b> )>> .\n",
        ),
    ],
)
def test_annotation_becomes_an_edge_qualifier(suffix, text):
    graph = read_graph(write_file(f"g.{suffix}", text))
    assert graph.fingerprint == read_graph(write_file("plain.ttl", PREFIX + ":a :p :b , :c .\n")).fingerprint
    assert get_qualifiers(graph) == {("http://e/b", "http://e/since", "2020")}
    assert len(graph.log.notes) == text.count("words")


def test_other_statements_about_triples_are_counted_and_add_no_entity():
    text = ':a :p :b {| :by [ :n 1 ] |} ; :n "A" {| :by :z |} .\n<< :c :p :d >> :by :z .\n'
    graph = read_graph(write_file("g.ttl", PREFIX + text + ":a :says <<( :c :p :d )>> , << :c :p :d >> .\n"))
    assert graph.entities.to_pylist() == ["http://e/a", "http://e/b"]
    assert "skipped 6 statements about triples" in graph.log.notes[0]


def test_named_reifier_remains_an_entity():
    graph = read_graph(write_file("g.ttl", PREFIX + ":a :p :b ~ :r {| :by :z |} .\n"))
    assert ("http://e/r", "http://e/by", "http://e/z") in get_triples(graph)[0]
    assert get_qualifiers(graph) == {("http://e/b", "http://e/by", "http://e/z")}
