import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from hyperea import InputError
from hyperea.graphs import read_graph
from hyperea.graphs.readers import files
from tests.graphs.readers.samples import NT, texts
from tests.helpers import get_triples, write_file

INVALID_LINES = [
    b'<http://x.example/a> <http://x.example/p> "open .',
    b'<http://x.example/a> <http://x.example/p> "a "b" c" .',
    b"<http://x.example/a> <http://x",
    b'<http://x.example/a> <http://x.example/p> "\xff" .',
    b"words",
]


@pytest.mark.parametrize(
    ("suffix", "syntax"),
    [
        ("nt", "nt"),
        ("ttl", "turtle"),
        ("owl", "xml"),
        ("owl", "turtle"),
        ("jsonld", "json-ld"),
        ("nq", "nt"),
        (None, None),
    ],
)
@given(values=st.lists(texts, min_size=1, max_size=4))
def test_rdf_syntaxes_yield_the_same_triples(suffix, syntax, values):
    graph, ex = rdflib.Graph(), rdflib.Namespace("http://x.example/")
    for index, value in enumerate(values):
        graph.add((ex[f"é{index}"], ex.label, rdflib.Literal(value, lang="en")))
        graph.add((ex[f"é{index}"], ex.near, ex.hub))
    graph_input = write_file(f"g.{suffix}", graph.serialize(format=syntax)) if suffix else graph
    assert set.union(*get_triples(read_graph(graph_input))) == {tuple(map(str, triple)) for triple in graph}


def test_xml_is_read_in_its_declared_encoding():
    xml = (
        '<?xml version="1.0" encoding="{}"?><r:RDF '
        'xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://x.example/"><r:Description '
        'r:about="a"><name>Café €</name></r:Description></r:RDF>'
    )
    for encoding in ("windows-1252", "utf-16"):
        assert get_triples(read_graph(write_file("g.rdf", xml.format(encoding).encode(encoding))))[1] == {
            ("a", "http://x.example/name", "Café €")
        }


@pytest.mark.parametrize("suffix", ["nt", "nq", "ttl"])
@given(line=st.sampled_from(INVALID_LINES), index=st.integers(0, 7), chunk=st.sampled_from([50, 2**20]))
def test_only_the_invalid_line_is_skipped(suffix, line, index, chunk):
    lines = NT.encode().splitlines()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "CHUNK_BYTES", chunk)
        graph = read_graph(
            write_file(f"g.{suffix}", b"\r\n".join([*lines[:index], line, *lines[index:], b""]))
        )
    assert (len(graph.relation_triples), len(graph.attribute_triples), graph.log.skipped_lines) == (8, 0, 1)
    assert f"g.{suffix}, line {index + 1}:" in graph.log.notes[0]


def test_turtle_statement_is_recovered_without_its_invalid_line():
    graph = read_graph(
        write_file(
            "g.ttl",
            '@prefix : <http://x.example/> .\n:a :p :b ;\n  :q "open ;\n  :r """two.\nlines""" .\n:b :p '
            "[ :p :c ] .\n",
        )
    )
    assert (len(graph.relation_triples), graph.values.to_pylist()) == (3, ["two.\nlines"])
    assert "line 3" in graph.log.notes[0]


def test_parsing_loads_no_external_resources():
    requests = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/remote"
        with pytest.raises(InputError, match="remote JSON-LD context"):
            read_graph(
                write_file(
                    "g.jsonld", json.dumps({"@context": url, "@id": "http://x.example/a", "name": "A"})
                )
            )
        for system in (url, write_file("private.txt", "secret").absolute().as_uri()):
            with pytest.raises(InputError, match="XML"):
                read_graph(write_file("g.rdf", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{system}">]><a>&e;</a>'))
        server.shutdown()
    assert requests == []


def test_missing_period_assigns_no_triple_to_another_subject():
    graph = read_graph(
        write_file("g.ttl", "@prefix : <urn:x:> .\n:a :n 1 ;\n  :m 2 ;\n:b :n 3 ;\n  :m 4 .\n")
    )
    assert {(subject[-1], value) for subject, _, value in get_triples(graph)[1]} == {
        ("a", "1"),
        ("b", "3"),
        ("b", "4"),
    }
