import csv
import io

import pandas as pd
import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperea import InputError
from hyperea.graphs import read_graph
from tests.graphs.readers.samples import entity_rows, texts, to_attribute_triples
from tests.helpers import get_triples, write_file

HEADER = ["id", "name", "town"]
BASE = "http://x.example/"
iris = st.sampled_from([BASE + name for name in ("a", "b", "Q7", "é")])
edges = st.sets(st.tuples(iris, st.just(BASE + "near"), iris), min_size=1)
facts = st.sets(st.tuples(iris, st.just(BASE + "name"), texts), min_size=1)
text_forms = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;|\t"),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "lineterminator": st.sampled_from(["\n", "\r\n"]),
    }
)


def write_delimited(name, rows, form, byte_order_mark=""):
    stream = io.StringIO()
    csv.writer(stream, **form).writerows(rows)
    return write_file(name, byte_order_mark + stream.getvalue())


def write_typed(frame, form):
    if form == "xlsx":
        frame.to_excel("t.xlsx", index=False)
    elif form == "parquet":
        frame.to_parquet("t.parquet")
    return frame if form == "frame" else f"t.{form}"


@given(entity_rows, text_forms, st.sampled_from(["", "\ufeff"]), st.booleans())
def test_entity_table_round_trips_through_text(rows, form, byte_order_mark, has_title):
    path = write_delimited(
        "t.csv", [["Customers", "", ""], []] * has_title + [HEADER, *rows], form, byte_order_mark
    )
    assert get_triples(read_graph(path)) == (set(), to_attribute_triples(rows))


@given(entity_rows, st.sampled_from(["xlsx", "parquet", "frame"]))
def test_entity_table_round_trips_through_typed_formats(rows, form):
    graph = read_graph(write_typed(pd.DataFrame(rows, columns=HEADER), form))
    assert get_triples(graph) == (set(), to_attribute_triples(rows))


@given(edges, facts, text_forms | st.sampled_from(["xlsx", "parquet", "frame"]))
def test_graph_round_trips_through_tables(edges, facts, form):
    header, rows = ["subject", "predicate", "object"], sorted(edges | facts)
    if isinstance(form, dict):
        table = write_delimited("t.csv", [header, *rows], form)
    else:
        table = write_typed(pd.DataFrame(rows, columns=header), form)
    assert get_triples(read_graph(table)) == (edges, facts)


@given(edges, facts, st.sampled_from(["nt", "nq", "ttl", "trig", "n3", "rdf", "jsonld"]))
def test_graph_round_trips_through_rdf(edges, facts, extension):
    triples = [
        ox.Triple(ox.NamedNode(subject), ox.NamedNode(predicate), make_term(value))
        for rows, make_term in ((edges, ox.NamedNode), (facts, ox.Literal))
        for subject, predicate, value in sorted(rows)
    ]
    path = write_file(f"g.{extension}", ox.serialize(triples, format=ox.RdfFormat.from_extension(extension)))
    assert get_triples(read_graph(path)) == (edges, facts)


def test_primary_names_have_one_language():
    text = (
        f"@prefix : <{BASE}> .\n"
        ':Q1 :label "Germany"@en, "Allemagne"@fr . :Q2 :label "Hungary"@en-GB, "Hongrie"@fr .\n'
        ':Q3 :label "Vienne"@fr .\n'
    )
    assert read_graph(write_file("g.ttl", text)).names.primary.to_pylist() == ["Germany", "Hungary", "Vienne"]


def test_options_for_a_knowledge_graph_are_applied_or_rejected():
    path = write_file("t.csv", "id,name,town\n1,Ann,Ely\n")
    graph = read_graph(path)
    assert read_graph(graph) is graph
    assert read_graph(graph, names="town").names.primary.to_pylist() == ["Ely"]
    for options in ({"attributes": path}, {"ignore": ["town"]}, {"id_column": "name"}):
        with pytest.raises(InputError, match="cannot be applied to a KnowledgeGraph"):
            read_graph(graph, **options)
