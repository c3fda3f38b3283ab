from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

from hyperea.geometry import Cosine
from hyperea.graphs.pair import split_links
from hyperea.models import Embeddings
from hyperea.training import AlignmentData, predict_links
from tests.helpers import ROOT


def predict_synthetic(matched_count, known_count, **options):
    """Predict for embeddings in which entity i matches entity i, for each i below `matched_count`."""
    pair = AlignmentData("demo").pair
    source, target = torch.randn(2, 1000, 16, generator=torch.Generator().manual_seed(0))
    target[:matched_count] = source[:matched_count] + 0.6 * target[:matched_count]
    links = split_links(np.arange(known_count)[:, None].repeat(2, 1), 0)
    pair = replace(pair, links=links, is_benchmark=False)
    frame = predict_links(Embeddings(source, target, Cosine()), pair, **options).to_pandas()
    for side, graph in (("source", pair.source), ("target", pair.target)):
        frame[side] = frame[side].map({name: index for index, name in enumerate(graph.entities.to_pylist())})
    return frame.assign(correct=(frame.source == frame.target) & (frame.source < matched_count))


@pytest.mark.parametrize("matched_count", [300, 400, 700, 1000])
def test_known_links_are_kept_and_probabilities_are_calibrated_at_any_overlap(matched_count):
    links = predict_synthetic(matched_count, 300)
    given, inferred = (links[links.origin == origin] for origin in ("given", "inferred"))
    assert len(given) == 300 and given.correct.all()
    assert links.source.is_unique and links.target.is_unique and (links.probability > 0.5).all()
    assert inferred.correct.sum() >= 0.5 * (matched_count - 300)
    assert inferred.probability.sum() == pytest.approx(inferred.correct.sum(), rel=0.1, abs=3)


def test_few_known_links_give_honest_probabilities_on_average():
    inferred = pd.concat(predict_synthetic(200, count) for count in range(8, 32, 3)).query(
        "origin != 'given'"
    )
    assert inferred.correct.sum() == pytest.approx(inferred.probability.sum(), rel=0.2)


def test_threshold_zero_gives_top_k_targets_for_each_unlinked_source():
    links = predict_synthetic(700, 300, top_k=3, threshold=0)
    assert links[links.origin == "inferred"].groupby("source").size().tolist() == [3] * 700


def test_links_that_cover_every_entity_leave_nothing_to_predict():
    assert predict_synthetic(1000, 1000).origin.tolist() == ["given"] * 1000


def test_a_benchmarks_test_links_change_no_prediction():
    data = AlignmentData("demo", feature_dim=16)
    points, pair = Embeddings(*data.task.features.split(data.task.sizes), Cosine()), data.pair
    without_test = replace(pair, links=replace(pair.links, test=pair.links.test[:0]))
    assert predict_links(points, pair) == predict_links(points, without_test)


def test_low_probability_links_are_not_written_as_same_as(run_cli):
    stored = ROOT / "tests/stored/models_v1"
    options = "--ckpt_path", stored / "names.ckpt", "--data.dataset", stored / "pair", "--threshold", 0
    run_cli("predict", *options, "-o", "all.tsv")
    run_cli("predict", *options, "-o", "all.nt", "--source_base", "http://a/", "--target_base", "http://b/")
    probabilities = [float(line.split("\t")[2]) for line in Path("all.tsv").read_text().splitlines()[1:]]
    assert Path("all.nt").read_text().count("sameAs") == sum(p > 0.5 for p in probabilities) < 60
