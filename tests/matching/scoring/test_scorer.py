import numpy as np
import pytest

from hyperea.graphs.cardinality import Cardinality
from hyperea.matching.comparators import COMPARATORS
from hyperea.matching.comparators.text import NAME
from hyperea.matching.pairs import PairSet
from hyperea.matching.scoring.feature_matrix import FeatureMatrix
from hyperea.matching.scoring.residual_mlp import ResidualMlp
from hyperea.matching.scoring.scorer import PairScorer
from hyperea.matching.types import FeatureSpec
from hyperea.utils.executor import create_executor

SIGNAL, NOISE = FeatureSpec("signal", "signal"), FeatureSpec("noise", "noise")
VALUES = dict(zip((NAME, SIGNAL, NOISE), np.random.default_rng(0).random((3, 2000), np.float32), strict=True))
IS_MATCH = VALUES[SIGNAL] > 0.6


def build_features(*specs):
    pairs = PairSet.from_indices(np.arange(2000), np.arange(2000))
    with create_executor() as executor:
        return FeatureMatrix.from_values(
            {spec: VALUES[spec] for spec in specs}, pairs, Cardinality(), executor
        )


@pytest.fixture(scope="module")
def scorer():
    scorer, rng = PairScorer(), np.random.default_rng(0)
    for _ in range(4):
        scorer = scorer.fit(build_features(NAME, SIGNAL), np.zeros(2000), IS_MATCH, rng)
    return scorer


def test_the_scorer_learns_beyond_its_prior_and_its_contributions_sum_to_the_score(scorer):
    features = build_features(NAME, SIGNAL)
    log_odds = scorer.compute_log_odds(features)
    assert ((log_odds > 0) == IS_MATCH).mean() > 0.9
    base, contributions = scorer.compute_contributions(features)
    assert base + sum(contributions.values()) == pytest.approx(log_odds, abs=1e-3)


def test_weights_follow_the_feature_keys_and_fitting_leaves_the_scorer_unchanged(scorer):
    expected, reordered = (
        scorer.compute_log_odds(build_features(NAME, SIGNAL)),
        build_features(NOISE, SIGNAL, NAME),
    )
    scorer.fit(build_features(NAME, SIGNAL), np.zeros(2000), ~IS_MATCH, np.random.default_rng(0))
    assert scorer.compute_log_odds(reordered) == pytest.approx(expected, abs=1e-4)


def test_feature_keys_and_labels_are_unique():
    specs = [spec for comparator in COMPARATORS for spec in comparator.features]
    assert len({spec.key for spec in specs}) == len({spec.label for spec in specs}) == len(specs)


def test_gradients_equal_finite_differences():
    rng = np.random.default_rng(0)
    network = ResidualMlp(*(rng.normal(size=shape) for shape in ((3, 4), 4, 4, 3, 1)))
    x, offsets, labels, weights = (
        rng.normal(size=(9, 3)),
        rng.normal(size=9),
        rng.random(9) < 0.5,
        rng.random(9),
    )

    def compute_loss():
        log_odds = offsets + network.forward(x)[0]
        return weights @ (np.logaddexp(0, log_odds) - labels * log_odds)

    for parameter, gradient in zip(
        network, network.compute_gradients(x, offsets, labels, weights), strict=True
    ):
        step, before = 1e-7 * rng.normal(size=parameter.shape), compute_loss()
        parameter += step
        assert compute_loss() - before == pytest.approx((gradient * step).sum(), rel=1e-4)
