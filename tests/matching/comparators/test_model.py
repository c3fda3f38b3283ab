from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hyperea
from hyperea.matching import stages
from hyperea.matching.comparators.model import MODEL
from hyperea.results.vectors import Vectors
from hyperea.utils.arrays import find_indices, to_strings
from tests.helpers import ROOT, write_file
from tests.matching.samples import generate_graphs


@pytest.fixture(scope="module")
def pair():
    return generate_graphs(1000, 0.9)


def create_vectors(pair, trained, known, space=None):
    """Return random points in which `known` links are close, and `trained` links coincide."""
    (source, target), _ = pair
    rng = np.random.default_rng(0)
    left, right = (rng.normal(0, 0.1, (len(graph), 16)).astype(np.float32) for graph in (source, target))
    for links, noise in ((known, 0.2), (trained, 0)):
        ends = [to_strings([link[side] for link in links]) for side in (0, 1)]
        a, b = find_indices(ends[0], source.entities), find_indices(ends[1], target.entities)
        right[b] = left[a] + noise * right[b]
    space = space or {"space": "poincare", "curvature": 1.0}
    return Vectors(source.entities, target.entities, left, right, np.column_stack([a, b]), space)


def compute_hits(pair, seeds, vectors=None, **options):
    graphs, gold = pair
    if vectors:
        vectors.save(".")
    run = vectors and "vectors.npz"
    alignment = hyperea.align(*graphs, gold[:seeds], use="structure", embeddings=run, threshold=0, **options)
    return alignment.evaluate(gold[400:])["hits@1"]


@pytest.mark.parametrize("space", ["cosine", "inner_product", "euclidean", "manhattan", "poincare"])
def test_a_model_generates_pairs_that_nothing_else_would(pair, space):
    gold = pair[1]
    assert (
        compute_hits(pair, 0, create_vectors(pair, gold[:1], gold, {"space": space, "curvature": 1.0})) > 0.8
    )


def test_a_good_model_helps_and_one_that_has_only_memorized_the_seeds_does_no_harm(pair):
    gold = pair[1]
    baseline = compute_hits(pair, 200)
    assert 1 - compute_hits(pair, 200, create_vectors(pair, gold[:200], gold)) < (1 - baseline) / 2
    assert compute_hits(pair, 200, create_vectors(pair, gold[:200], [])) > baseline - 0.02


def test_the_scorer_never_trains_on_a_models_score_for_a_link_that_the_model_was_trained_on(
    pair, monkeypatch
):
    gold, has_leak, train_scorer = pair[1], [], stages.train_scorer

    def record_training(state, pairs, values):
        if state.progress.is_training:
            model, links = state.context.prepared.model, state.context.labels.training
            has_leak.append(model.was_trained_on(links).any() if MODEL in values else None)
        return train_scorer(state, pairs, values)

    monkeypatch.setattr(stages, "train_scorer", record_training)
    compute_hits(pair, 400, create_vectors(pair, gold[:50], gold))
    assert set(has_leak) == {False}
    has_leak.clear()
    compute_hits(pair, 400, create_vectors(pair, gold[:400], gold))
    assert set(has_leak) == {None}


def test_vectors_are_found_by_identifier_whichever_graph_came_first(pair):
    vectors = create_vectors(pair, pair[1][:1], pair[1])
    last = len(vectors.source) - 1
    backwards = replace(
        vectors,
        source_entities=vectors.source_entities[::-1],
        source=vectors.source[::-1],
        trained_links=np.abs(vectors.trained_links - [last, 0]),
    )
    assert compute_hits(pair, 0, backwards.swap_sides()) == compute_hits(pair, 0, vectors)


def test_entities_without_a_vector_are_counted(pair):
    vectors = create_vectors(pair, [], pair[1])
    replace(vectors, source_entities=vectors.source_entities[9:], source=vectors.source[9:]).save(".")
    notes = hyperea.align(*pair[0], embeddings="vectors.npz").summary()["notes"]
    assert any("no vector for 9 entities of the source" in note for note in notes)


def test_the_command_reads_a_run_directory_and_explains_with_it(small_pair, run_cli):
    run_cli("fit", "--config", "names", "--data.dataset", small_pair)
    run_cli(
        "align", "--dataset", small_pair, "--use", "structure", "--embeddings", "lightning_logs/version_0"
    )
    alignment = hyperea.Alignment.load("links.tsv")
    linked = alignment.to_frame().query("origin == 'inferred'").source
    assert "model" in [name for name, *_ in alignment.explain(linked.iloc[0]).candidates[0].added]


def test_an_invalid_run_is_refused_with_the_cause(pair, run_failing_command):
    graphs = ROOT / "examples/atlas.ttl", ROOT / "examples/lexikon.ttl"
    create_vectors(pair, [], []).save(".")
    assert "trained on other graphs" in run_failing_command("align", *graphs, "--embeddings", "vectors.npz")
    write_file("cut.npz", "").write_bytes(Path("vectors.npz").read_bytes()[:999])
    for run in ("cut.npz", "absent", graphs[0], ROOT / "docs"):
        assert "the directory of a finished run" in run_failing_command("align", *graphs, "--embeddings", run)
