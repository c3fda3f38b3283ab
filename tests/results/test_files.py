import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hyperea
from hyperea.graphs import ReadLog, read_links
from hyperea.results.writers.iris import Namespaces
from hyperea.results.writers.outputs import LINK_FORMATS, Outputs, describe_link_file
from hyperea.utils.arrays import to_strings
from tests.helpers import ROOT, write_file
from tests.matching.samples import ATLAS, GOLD, LEXIKON, SOURCE_TABLE, TARGET_TABLE

identifiers = st.text(st.sampled_from("aB7é東 \"',;=+-@#&<>%/\\:|"), min_size=1, max_size=6).filter(
    lambda text: text == text.strip()
)


def write_and_read_links(pairs, path):
    sources, targets = map(to_strings, zip(*pairs, strict=True))
    table = pa.table(
        {
            "source": sources,
            "target": targets,
            "probability": [0.75] * len(pairs),
            "origin": ["mined"] * len(pairs),
        }
    )
    with Outputs() as outputs:
        outputs.write_links(table, path, Namespaces())
    return read_links(path, ReadLog())


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".parquet"])
@given(pairs=st.lists(st.tuples(identifiers, identifiers), min_size=1, max_size=5))
def test_tables_give_identifiers_back_byte_for_byte(suffix, pairs):
    links = write_and_read_links(pairs, f"links{suffix}")
    assert list(zip(links.sources.to_pylist(), links.targets.to_pylist(), strict=True)) == pairs
    assert set(links.probabilities) == {0.75}


@pytest.mark.parametrize("suffix", [".nt", ".ttl", ".rdf", ".sssom.tsv"])
@given(pairs=st.lists(st.tuples(identifiers, identifiers), min_size=1, max_size=5))
def test_linked_data_formats_give_the_same_links_back(suffix, pairs):
    pairs = [(f"http://a.example/{a}", f"urn:b:{b}") for a, b in pairs]
    assert hyperea.evaluate(write_and_read_links(pairs, f"links{suffix}"), pairs, complete=True)["f1"] == 1


def test_csv_cells_are_not_formulas():
    write_and_read_links([("=1+1", "@cmd"), ("-5", "+x")], "links.csv")
    assert Path("links.csv").read_text().splitlines()[1:] == [
        "'=1+1,'@cmd,0.7500,mined",
        "-5,'+x,0.7500,mined",
    ]


def test_tsv_escapes_only_formulas_that_could_run():
    pairs = [("=1+1", "@SUM(A1)"), ("@user", "+49 30 1234"), ("-1+cmd|x!A0", "'=1")]
    links = write_and_read_links(pairs, "links.tsv")
    assert [line.split("\t")[:2] for line in Path("links.tsv").read_text().splitlines()[1:]] == [
        ["'=1+1", "'@SUM(A1)"],
        ["@user", "+49 30 1234"],
        ["'-1+cmd|x!A0", "''=1"],
    ]
    assert list(zip(links.sources.to_pylist(), links.targets.to_pylist(), strict=True)) == pairs


@pytest.mark.parametrize("suffix", LINK_FORMATS)
def test_evaluate_reads_every_format_that_align_writes(suffix, run_cli):
    for threshold, minimum in ((1, 0), (0.5, 0.95)):
        run_cli("align", ATLAS, LEXIKON, "-o", f"links{suffix}", "--threshold", threshold)
        assert (
            json.loads(run_cli("evaluate", f"links{suffix}", "--gold", GOLD, "--json", "--complete").out)[
                "f1"
            ]
            >= minimum
        )


def test_other_libraries_accept_the_output(run_cli):
    import rdflib
    from sssom.constants import SchemaValidationType
    from sssom.parsers import parse_sssom_table
    from sssom.validators import validate

    for name in ("links.sssom.tsv", "links.ttl", "links.nt", "links.rdf"):
        run_cli("align", ATLAS, LEXIKON, "-o", name, "--prefix", "geo=http://atlas.example/")
    count = len(read_links("links.nt", ReadLog()))
    mappings = parse_sssom_table("links.sssom.tsv")
    validate(
        mappings,
        [
            SchemaValidationType.JsonSchema,
            SchemaValidationType.PrefixMapCompleteness,
            SchemaValidationType.StrictCurieFormat,
        ],
    )
    assert len(mappings.df) == count and {"geo:Cologne", "lexikon:e111"} < set(mappings.df.values.ravel())
    for name in ("links.ttl", "links.nt"):
        assert len(list(rdflib.Graph().parse(name).subject_objects(rdflib.OWL.sameAs))) == count
    cell = rdflib.URIRef("http://knowledgeweb.semanticweb.org/heterogeneity/alignment#Cell")
    assert len(list(rdflib.Graph().parse("links.rdf").subjects(rdflib.RDF.type, cell))) == count


def test_escaped_output_serves_as_seeds():
    first = hyperea.align(ATLAS, LEXIKON)
    first.save("links.sssom.tsv")
    assert "atlas:Rh%C3%B4ne" in Path("links.sssom.tsv").read_text()
    assert hyperea.align(ATLAS, LEXIKON, "links.sssom.tsv").summary()["origins"]["given"] == len(first)


def test_bare_identifiers_need_a_base_for_rdf():
    alignment = hyperea.align(SOURCE_TABLE, TARGET_TABLE)
    with pytest.raises(hyperea.InputError, match="--source-base"):
        alignment.save("links.nt")
    assert not list(Path().iterdir())
    alignment.save("links.nt", source_base="http://a.example/", target_base="urn:b:")
    assert (
        Path("links.nt")
        .read_text()
        .startswith("<http://a.example/a0> <http://www.w3.org/2002/07/owl#sameAs> <urn:b:b0> .")
    )


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_run_leaves_the_earlier_output_unchanged(failure, run_cli, monkeypatch):
    run_cli("align", ATLAS, LEXIKON)
    before = {path: path.read_bytes() for path in Path().iterdir()}

    def write_partially(stored, path):
        path.write_text("half")
        raise failure

    monkeypatch.setattr("hyperea.results.alignment.write_evidence", write_partially)
    with pytest.raises(SystemExit):
        run_cli("align", ATLAS, LEXIKON, "--threshold", 0)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_python_refuses_to_save_over_an_input():
    SOURCE_TABLE.to_csv("a.csv", index=False)
    Path("alias.csv").symlink_to("a.csv")
    with pytest.raises(hyperea.InputError, match="is an input"):
        hyperea.align("a.csv", TARGET_TABLE).save("alias.csv")


def test_evaluate_counts_the_links_that_the_gold_covers(run_cli):
    write_file(
        "links.tsv",
        "source\ttarget\tprobability\na\t1\t0.9\na\t1\t0.9\nb\t9\t0.8\nb\t2\t0.1\nx\t3\t0.7\ny\t8\t0.6\n",
    )
    write_file("gold.csv", "a,1\nb,2\nc,3\nd,4\n")
    scores = json.loads(
        run_cli(
            "evaluate", "links.tsv", "--gold", "gold.csv", "--json", "--false", "f.tsv", "--missed", "m.csv"
        ).out
    )
    assert [scores[name] for name in ("precision", "recall", "f1", "hits@1")] == [0.5, 0.5, 0.5, 0.25]
    assert list(pd.read_table("f.tsv").source) == ["b", "x"] and list(pd.read_csv("m.csv").source) == [
        "c",
        "d",
    ]
    assert hyperea.evaluate("links.tsv", "gold.csv", complete=True)["precision"] == 0.4
    assert hyperea.evaluate("links.tsv", "gold.csv", threshold=0.5)["recall"] == 0.25
    assert hyperea.evaluate("links.tsv", {"1": "a", "2": "b"})["recall"] == 1


def test_stored_links_of_format_1_still_open(run_cli, run_failing_command):
    stored = ROOT / "tests/stored/links_v1.tsv"
    assert hyperea.Alignment.load(stored).evaluate(stored, complete=True)["f1"] == 1
    assert "Cologne" in run_cli("explain", stored, "Köln").out
    write_file("cut.tsv.evidence", Path(f"{stored}.evidence").read_bytes()[:3000])
    assert "damaged" in run_failing_command("explain", "cut.tsv", "Köln")


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("links.tsv", "Wrote 3 links to links.tsv (1 given, 2 inferred)."),
        ("links.nt", "Wrote 2 links to links.nt (1 given, 1 inferred)."),
    ],
)
def test_link_count_message_excludes_omitted_links(path, expected):
    links = pa.table({"probability": [1.0, 0.9, 0.5], "origin": ["given", "inferred", "inferred"]})
    assert describe_link_file(links, path) == expected
