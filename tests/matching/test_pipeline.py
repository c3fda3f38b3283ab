import json
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hyperea
from tests.helpers import copy_with_edit, rotate_targets, shuffle_lines, write_file
from tests.matching.samples import (
    ATLAS,
    GOLD,
    LEXIKON,
    NAMES,
    SOURCE_TABLE,
    TABLE_LINKS,
    TARGET_TABLE,
    TOWNS,
    create_company_table,
    generate_graphs,
    get_link_set,
)


@pytest.mark.parametrize(
    ("use", "seeds", "minimum"),
    [
        ("names,attributes,structure", 0, 0.95),
        ("names", 0, 0.45),
        ("attributes,structure", 100, 0.9),
        ("structure", 400, 0.85),
    ],
)
def test_each_kind_of_evidence_links_a_generated_pair(use, seeds, minimum):
    graphs, gold = generate_graphs(2000, 0.8)
    alignment = hyperea.align(*graphs, gold[:seeds], use=use)
    assert alignment.evaluate(gold, complete=True)["f1"] > minimum
    links = alignment.to_frame()
    assert links.source.is_unique and links.target.is_unique and (links.origin == "given").sum() == seeds


def test_probabilities_are_calibrated_under_part_overlap_and_seeds_do_not_lower_f1():
    graphs, gold = generate_graphs(3000, 0.5)

    def compute_f1(seeds, seed):
        alignment = hyperea.align(*graphs, gold[:seeds], seed=seed)
        found = alignment.to_frame().query("origin != 'given'")
        errors = found.probability - pd.MultiIndex.from_frame(found[["source", "target"]]).isin(gold)
        assert errors.groupby((10 * found.probability).astype(int)).sum().abs().sum() / len(found) < 0.05
        return alignment.evaluate(gold[500:])["f1"]

    # With only some hundreds of training links, single runs differ by up to 0.02.
    scores = [np.mean([compute_f1(seeds, seed) for seed in range(4)]) for seeds in (0, 10, 100, 500)]
    assert min(scores) > scores[0] - 0.015 and scores[-1] > scores[0]


def test_the_extended_schedule_runs_only_without_text_and_finds_more_candidates(monkeypatch):
    graphs, gold = generate_graphs(2000, 0.9)

    def run_with_evidence(use):
        alignment = hyperea.align(*graphs, gold[:200], use=use, threshold=0)
        is_extended = "edge_odds" in alignment.result.feature_keys
        return is_extended, len(alignment), alignment.evaluate(gold[200:])["hits@1"]

    assert not run_with_evidence("names,attributes,structure")[0]
    is_extended, link_count, hits = run_with_evidence("structure")
    monkeypatch.setattr("hyperea.matching.iteration.MAX_UNCERTAINTY", 1)
    default = run_with_evidence("structure")
    assert is_extended and not default[0] and link_count > default[1] and hits > default[2] - 0.01


def test_unrelated_graphs_and_graphs_without_text_have_different_outcomes():
    source, target = generate_graphs(1500, 0.8, 1)[0][0], generate_graphs(1500, 0.8, 2)[0][1]
    assert len(hyperea.align(source, target)) <= 3
    assert hyperea.align(source, target, use="structure").summary()["outcome"] == "no evidence"
    assert (
        hyperea.align(SOURCE_TABLE, create_company_table([("x", "Quay Oz", "Juju")])).summary()["outcome"]
        == "no overlap"
    )


@pytest.mark.parametrize("use", ["names,attributes,structure", "structure"])
def test_links_depend_on_neither_test_links_nor_line_order_nor_opaque_identifiers(use, small_pair):
    def renumber_iris(text):
        return re.sub(r"/([ER])(\d+)", lambda found: f"/{found[1]}{9999 - int(found[2])}", text)

    def list_links(directory, undo=str):
        links = hyperea.align(dataset=directory, use=use).to_frame()
        return sorted(
            (undo(a), undo(b), round(p, 6), origin) for a, b, p, origin, _ in links.itertuples(index=False)
        )

    expected = list_links(small_pair)
    assert len(expected) > 100
    assert list_links(copy_with_edit(small_pair, "rotated", rotate_targets, "test_links")) == expected
    assert list_links(copy_with_edit(small_pair, "shuffled", shuffle_lines)) == expected
    assert (
        list_links(
            copy_with_edit(small_pair, "renumber_iris", lambda lines: map(renumber_iris, lines)),
            renumber_iris,
        )
        == expected
    )


def test_held_out_link_files_are_never_opened(small_pair):
    bare = copy_with_edit(small_pair, "bare", list)
    for path in [*bare.rglob("test_links"), *bare.rglob("valid_links"), bare / "ent_links"]:
        path.unlink()
    assert hyperea.align(dataset=bare).summary()["origins"]["given"] == 54
    assert hyperea.align(dataset=bare, no_seeds=True).summary()["origins"]["given"] == 0


def test_the_command_needs_no_torch_and_is_deterministic(small_pair, run_cli):
    code = (
        f"import sys, hyperea.cli; hyperea.cli.main(['align', '--dataset', {str(small_pair)!r}, "
        f"'-o', 'a.tsv']); assert 'torch' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "" and "Iteration 1" in done.stderr and "Expected precision" in done.stderr
    run_cli("align", "--dataset", small_pair, "-o", "b.tsv")
    assert Path("a.tsv").read_bytes() == Path("b.tsv").read_bytes()


def test_false_seeds_are_kept_and_reported():
    alignment = hyperea.align(SOURCE_TABLE, TARGET_TABLE, {"a0": "b1", "a2": "b2"})
    assert get_link_set(alignment) == TABLE_LINKS - {("a0", "b0"), ("a1", "b1")} | {("a0", "b1")}
    assert alignment.summary()["contradicted_seeds"] == [{"seed": ["a0", "b1"], "preferred": ["a0", "b0"]}]


def test_a_rejected_pair_is_never_written_even_as_a_seed_or_a_best_guess():
    alignment = hyperea.align(
        SOURCE_TABLE,
        TARGET_TABLE,
        [("a0", "b0")],
        rejected=[("a0", "b0"), ("a1", "b1")],
        threshold=0,
        top_k=5,
    )
    assert TABLE_LINKS - get_link_set(alignment) == {("a0", "b0"), ("a1", "b1")}


def test_a_shared_iri_is_a_match_and_a_shared_number_is_not():
    def align_with_ids(identifiers):
        return hyperea.align(SOURCE_TABLE.assign(id=identifiers), TARGET_TABLE.assign(id=identifiers[::-1]))

    assert ("0", "5") in get_link_set(align_with_ids(list("012345")))
    assert all(
        a == b for a, b in get_link_set(align_with_ids([f"http://x.example/{index}" for index in range(6)]))
    )


@pytest.mark.parametrize("side", ["source", "target", "both"])
def test_duplicates_share_a_match_only_on_request(side):
    doubled = [
        pd.concat([table, table[:1].assign(id=f"copy{index}")]) if side in (name, "both") else table
        for index, (name, table) in enumerate([("source", SOURCE_TABLE), ("target", TARGET_TABLE)])
    ]
    sources, targets = (table.id[table.name == NAMES[0]] for table in doubled)
    assert get_link_set(hyperea.align(*doubled)) == TABLE_LINKS - {("a0", "b0")}
    assert get_link_set(hyperea.align(*doubled, duplicates=side)) == TABLE_LINKS | {
        (a, b) for a in sources for b in targets
    }


def test_types_separate_homonyms():
    def write_graph(host, last_type):
        rows = (
            [(name, "Firm") for name in NAMES] + [(name, "Town") for name in TOWNS] + [("Lincoln", last_type)]
        )
        return write_file(
            f"{host}.ttl",
            f"@prefix : <http://{host}.example/> .\n"
            + "".join(f':e{i} a :{kind} ; :name "{name}" .\n' for i, (name, kind) in enumerate(rows)),
        )

    homonyms = ("http://a.example/e12", "http://b.example/e12")
    assert homonyms in get_link_set(hyperea.align(write_graph("a", "Town"), write_graph("b", "Town")))
    assert homonyms not in get_link_set(hyperea.align(write_graph("a", "Town"), write_graph("b", "Firm")))


def test_links_can_be_limited_to_a_class():
    alignment = hyperea.align(ATLAS, LEXIKON, source_type="city", target_type=":Stadt")
    assert len(alignment) == 15 and alignment.evaluate(GOLD, complete=True)["precision"] == 1
    assert alignment.unmatched()["entity"].to_pylist() == [
        "http://atlas.example/Rouen",
        "http://lexikon.example/e122",
    ]
    with pytest.raises(hyperea.InputError, match=r"type 'Lake'.*River"):
        hyperea.align(ATLAS, LEXIKON, source_type="Lake")


def test_synonyms_and_restrictions_are_simplified_and_auxiliary_nodes_are_not_linked():
    head = (
        "@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: "
        "<http://www.w3.org/2000/01/rdf-schema#> .\n"
    )
    part = "rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :partOf ; owl:someValuesFrom :c1 ]"
    a = write_file(
        "a.ttl",
        f'{head}@prefix : <http://a.example/> . :c1 a owl:Class ; rdfs:label "skeleton" . :c2 a '
        f'owl:Class ; rdfs:label "patella" ; :hasSynonym :s9 ; {part} . :s9 rdfs:label "kneecap" .',
    )
    b = write_file(
        "b.ttl",
        f'{head}@prefix : <http://b.example/> . :c1 a owl:Class ; rdfs:label "Skeleton" . :c2 a '
        f'owl:Class ; rdfs:label "Kneecap" ; {part} .',
    )
    alignment = hyperea.align(a, b)
    assert {source.split("/")[-1] for source, _ in get_link_set(alignment)} - {"partOf"} == {"c1", "c2"}
    assert alignment.explain("patella").candidates[0].matched_neighbours[0][:2] == (
        "http://a.example/partOf ->",
        "skeleton",
    )


@pytest.mark.parametrize("use", ["names", "attributes", "structure", "names,attributes,structure"])
def test_minimal_graphs_do_not_crash(use):
    graphs = [
        write_file("edge.tsv", "a\tr\tb\n"),
        write_file("loop.tsv", "1\tr\t1\n"),
        create_company_table([("7", "", "-")]),
        SOURCE_TABLE,
    ]
    for source in graphs:
        for target in graphs:
            alignment = hyperea.align(source, target, use=use, threshold=0)
            assert alignment.to_frame().probability.between(0, 1).all()
            assert len(alignment) + len(alignment.unmatched()) > 0


def test_an_encoder_links_synonyms_and_is_suggested_for_other_scripts(encoder):
    left = pd.DataFrame({"id": range(4), "name": ["car", "doctor", "sofa", "ocean"]})
    right = left.assign(name=["automobile", "physician", "couch", "sea"])
    assert len(hyperea.align(left, right)) == 0
    assert get_link_set(hyperea.align(left, right, encoder=encoder, threshold=0)) == {(i, i) for i in "0123"}
    assert (
        "--encoder"
        in hyperea.align(left, left.assign(name=["汽车", "医生", "沙发", "海洋"])).summary()["notes"][0]
    )


def test_the_command_writes_every_side_output(run_cli):
    run_cli(
        "align",
        ATLAS,
        LEXIKON,
        "-o",
        "out/links.csv",
        "--unmatched",
        "u.tsv",
        "--predicates",
        "p.tsv",
        "--summary",
        "s.json",
    )
    summary = json.loads(Path("s.json").read_text())
    assert summary["links"] == len(pd.read_csv("out/links.csv"))
    assert sum(summary["unmatched"].values()) == len(pd.read_table("u.tsv"))
    assert "http://atlas.example/country\thttp://lexikon.example/staat" in Path("p.tsv").read_text()
    text = run_cli("explain", "out/links.csv", "Köln").out
    assert all(
        part in text for part in ("Linked", "Cologne", "50.94", "Rhine", "Added to the score", "Runner-up")
    )
    assert "has no link" in run_cli("explain", "out/links.csv", "http://atlas.example/Rouen").out
    assert text.strip() == str(hyperea.align(ATLAS, LEXIKON).explain("Köln"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--use", "name"], "Cannot use name"),
        (["--threshold", "2"], "must be in [0, 1]"),
        (["--treshold", "1"], "unrecognized"),
        (["-o", "links.xyz"], "End its name"),
        (["--seeds", "seeds.tsv"], "seeds.tsv: no link joins"),
        (["--seeds", "seeds.tsv", "-o", "./seeds.tsv"], "is an input"),
        (["--summary", "links.tsv"], "two outputs"),
        (["--source-ignore", "nothing"], "no predicate 'nothing'"),
        (["--dataset", "demo"], "or else a data set"),
        (["--source", "absent.nt"], "absent.nt does not exist"),
    ],
)
def test_invalid_arguments_get_one_message_and_write_nothing(options, message, run_failing_command):
    write_file("seeds.tsv", "x\ty\n")
    assert message in run_failing_command("align", ATLAS, LEXIKON, *options)
    assert [path.name for path in Path().iterdir()] == ["seeds.tsv"]


@pytest.mark.parametrize(
    ("options", "measure", "minimum"),
    [({"no_seeds": True}, "f1", 0.99), ({"use": "structure", "threshold": 0}, "hits@1", 0.72)],
)
def test_real_graphs_are_linked_without_seeds_or_without_text(options, measure, minimum, real_data):
    from hyperea.graphs import open_dataset

    dataset = open_dataset(path := real_data / "EN_FR_15K_V1.zip")
    pair = dataset.read_pair((dataset.read_graph(1), dataset.read_graph(2)))
    valid = [(str(pair.source.entities[a]), str(pair.target.entities[b])) for a, b in pair.links.valid]
    assert hyperea.align(dataset=path, **options).evaluate(valid)[measure] > minimum


def create_people(rng, names, since="1940-01-02"):
    births = np.datetime64(since) + rng.integers(10_000, size=len(names)).astype("timedelta64[D]")
    return pd.DataFrame(
        {"name": names, "born": births.astype(str), "phone": rng.integers(10**9, 10**10, len(names))}
    )


def test_homonyms_whose_values_all_differ_are_not_linked():
    rng = np.random.default_rng(0)
    names = list(dict.fromkeys(generate_graphs(200, 1)[0][0].names.primary.to_pylist()))
    shared = create_people(rng, names[:100])
    left, right = (
        pd.concat([shared, create_people(rng, names[100:130], since)]).assign(id=range(130))
        for since in ("1930-01-02", "1960-01-02")
    )
    for duplicates in (None, "both"):
        assert get_link_set(hyperea.align(left, right, duplicates=duplicates)) == {
            (str(i), str(i)) for i in range(100)
        }


def test_subsampling_training_pairs_preserves_f1(monkeypatch):
    graphs, gold = generate_graphs(2000, 0.7)
    monkeypatch.setattr("hyperea.matching.supervision.split.MAX_TRAINING_LINKS", 100)
    reference = hyperea.align(*graphs).evaluate(gold, complete=True)["f1"]
    monkeypatch.setattr("hyperea.matching.supervision.training.MAX_EXAMPLES", 0)
    assert hyperea.align(*graphs).evaluate(gold, complete=True)["f1"] > reference - 0.01


def test_links_depend_on_neither_the_worker_count_nor_the_partitions(monkeypatch):
    graphs, gold = generate_graphs(600, 0.8)
    expected = hyperea.align(*graphs, gold[:100]).to_arrow()
    monkeypatch.setattr("hyperea.utils.executor.MAX_THREADS", 1)
    monkeypatch.setattr("hyperea.matching.comparators.comparison.MIN_PARTITION_PAIRS", 1000)
    monkeypatch.setattr("hyperea.matching.blocking.top_k.MIN_PARTITION_QUERIES", 100)
    assert hyperea.align(*graphs, gold[:100]).to_arrow() == expected


def test_a_hub_with_thousands_of_relations_and_attributes_needs_little_memory():
    count = 10_000
    graphs = [
        pd.DataFrame(
            [(f"{side}{number}", f"{side}r{number}", f"{side}hub") for number in range(count)]
            + [(f"{side}{number}", f"{side}a{number}", "yes") for number in range(count)]
            + [(f"{side}hub", f"{side}a{number}", "yes") for number in range(count)]
            + [(f"{side}hub", f"{side}name", "The hub")],
            columns=["subject", "predicate", "object"],
        )
        for side in "ab"
    ]
    tracemalloc.start()
    try:
        links = hyperea.align(
            *(graph[:count] for graph in graphs),
            {"ahub": "bhub"},
            source_attributes=graphs[0][count:],
            target_attributes=graphs[1][count:],
        ).to_frame()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "ahub" in set(links.source) and peak < 2 * count**2
