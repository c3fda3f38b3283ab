import pandas as pd
import pytest
import rdflib

from hyperea.graphs import KnowledgeGraph, generate, open_dataset, read_graph
from hyperea.graphs.readers import files
from tests.graphs.readers.samples import NT, TRIPLES, TSV
from tests.helpers import shuffle_lines, write_file

XSD = "http://www.w3.org/2001/XMLSchema#"
LITERALS = [
    '"Bern"@en',
    '"Bern"@de-CH',
    '"Bern"@en',
    f'"1191"^^<{XSD}integer>',
    '"plain"',
    f'"string"^^<{XSD}string>',
    '""@fr',
]
EXPECTED_TYPES = [("1191", f"{XSD}integer", None), ("Bern", None, "de-ch"), ("Bern", None, "en")]
LITERAL_NT = "".join(f"<http://x.example/e1> <http://x.example/p> {literal} .\n" for literal in LITERALS)
LITERAL_TSV = "".join(f"e1\tp\t{literal}\n" for literal in LITERALS)


def get_literal_types(graph):
    return [
        (graph.values[graph.attribute_triples[row["triple"], 2]].as_py(), row["datatype"], row["language"])
        for row in graph.literal_types.to_pylist()
    ]


def get_qualifiers(graph):
    """Return (head, qualifier name, qualifier value) for each qualifier."""
    return [
        (graph.entities[graph.relation_triples[row["triple"], 0]].as_py(), row["name"], row["value"])
        for row in graph.edge_qualifiers.to_pylist()
    ]


@pytest.mark.parametrize(
    ("suffix", "syntax"), [("ttl", "turtle"), ("rdf", "xml"), ("jsonld", "json-ld"), (None, None)]
)
def test_rdf_literals_keep_datatype_and_language(suffix, syntax):
    graph = rdflib.Graph().parse(data=NT + LITERAL_NT, format="nt")
    graph_input = write_file(f"g.{suffix}", graph.serialize(format=syntax)) if suffix else graph
    assert get_literal_types(read_graph(graph_input)) == EXPECTED_TYPES


@pytest.mark.parametrize("chunk_bytes", [50, 2**20])
def test_literal_types_are_invariant_to_line_order_chunks_and_invalid_lines(chunk_bytes, monkeypatch):
    monkeypatch.setattr(files, "CHUNK_BYTES", chunk_bytes)
    lines = shuffle_lines((NT + LITERAL_NT + "invalid\n").splitlines(keepends=True))
    assert get_literal_types(read_graph(write_file("g.nt", "".join(lines)))) == EXPECTED_TYPES


def test_quoted_literals_in_tables_and_openea_files_keep_datatype_and_language():
    edges, attributes = write_file("set/rel_triples_1", TSV), write_file("set/attr_triples_1", LITERAL_TSV)
    mixed = write_file("mixed.tsv", TSV + LITERAL_TSV)
    for graph in (read_graph(edges, attributes), read_graph(mixed), open_dataset("set").read_graph(1)):
        assert get_literal_types(graph) == EXPECTED_TYPES


def test_text_after_a_quote_is_not_a_literal_type():
    path = write_file("a.tsv", 'e1\tp\t"@en\ne2\tp\t"Go" now\ne3\tp\tx"y"@en\n')
    assert get_literal_types(read_graph(None, path)) == []


def test_qualifiers_are_named_by_header_or_column_number():
    text = (
        "since,head,relation,tail,\n2001,e2,near,e3,x\n,e1,near,e2,\n1999,e2,near,e3,\n2002,e1,name,Bern,\n"
    )
    expected = [("e2", "column 5", "x"), ("e2", "since", "1999"), ("e2", "since", "2001")]
    assert get_qualifiers(read_graph(write_file("t.csv", text))) == expected


def test_frame_columns_are_qualifiers_but_a_saved_row_index_is_not():
    frame = pd.DataFrame(TRIPLES, columns=["subject", "predicate", "object"]).assign(year=range(2000, 2008))
    expected = [(f"e{index}", "year", str(2000 + index)) for index in range(8)]
    for graph_input in (frame, write_file("t.csv", frame.to_csv())):
        assert get_qualifiers(read_graph(graph_input)) == expected


def test_benchmark_files_keep_qualifiers():
    write_file("openea/rel_triples_1", "b\tnear\ta\t2001\t\t2003\na\tnear\tb\n")
    write_file("openea/attr_triples_1", "a\tnote\tx\ty\n")
    write_file("coded/triples_1", "0\t0\t1\t2001\t\t2003\n1\t0\t0\n")
    write_file("coded/ent_ids_1", "0\tb\n1\ta\n")
    write_file("coded/ent_ids_2", "2\tc\n")
    for name in ("openea", "coded"):
        assert get_qualifiers(open_dataset(name).read_graph(1)) == [
            ("b", "column 4", "2001"),
            ("b", "column 6", "2003"),
        ]


def test_side_tables_follow_their_triples_across_files_and_ignored_predicates():
    paths = [
        write_file("a.tsv", TSV + "a\tfar\te1\t1990\ne3\tnear\te4\t2001\n"),
        write_file("b.nt", LITERAL_NT + '<http://x.example/a> <http://x.example/far> "x"@it .\n'),
        write_file("c.csv", "head,relation,tail,weight\ne0,near,e1,0.5\n"),
    ]
    graph = read_graph(paths, ignore=["far", "http://x.example/far"])
    assert get_qualifiers(graph) == [("e0", "weight", "0.5"), ("e3", "column 4", "2001")]
    assert get_literal_types(graph) == EXPECTED_TYPES


def test_side_tables_have_a_fixed_schema_and_do_not_affect_the_fingerprint():
    annotated = read_graph(write_file("a.tsv", TSV.replace("\n", "\t2020\n") + 'e1\tp\t"x"@en\n'))
    unannotated = read_graph(write_file("b.tsv", TSV + 'e1\tp\t"x"\n'))
    assert annotated.fingerprint == unannotated.fingerprint
    assert (len(annotated.literal_types), len(annotated.edge_qualifiers)) == (1, 8)
    for graph in (unannotated, KnowledgeGraph.from_statements(generate(20).sides[0])):
        assert (len(graph.literal_types), len(graph.edge_qualifiers)) == (0, 0)
        assert graph.literal_types.schema == annotated.literal_types.schema
        assert graph.edge_qualifiers.schema == annotated.edge_qualifiers.schema
