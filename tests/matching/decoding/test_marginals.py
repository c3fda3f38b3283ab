import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperea.matching.decoding.marginals import compute_match_marginals
from hyperea.matching.pairs import PairSet


@pytest.mark.parametrize("cardinality", list(itertools.product([True, False], repeat=2)))
@given(seed=st.integers(0, 10_000))
def test_decoding_is_exact_where_the_candidates_form_a_tree(cardinality, seed):
    rows, columns = np.array([0, 0, 1, 1, 2, 3]), np.array([0, 1, 1, 2, 1, 3])
    log_odds = np.random.default_rng(seed).uniform(-5, 8, 6)
    subsets = np.array(list(itertools.product([False, True], repeat=6)))
    allowed = [
        all(
            len(set(ends[chosen])) == chosen.sum()
            for ends, has_one_match in zip((rows, columns), cardinality, strict=True)
            if has_one_match
        )
        for chosen in subsets
    ]
    weights = np.exp(subsets @ log_odds) * allowed
    assert compute_match_marginals(rows, columns, log_odds, cardinality)[1] == pytest.approx(
        weights @ subsets / weights.sum()
    )


@given(st.integers(0, 10_000))
def test_no_entity_has_more_than_one_unit_of_probability(seed):
    rng = np.random.default_rng(seed)
    pairs = PairSet.from_indices(*rng.integers(0, 6, (2, 30)))
    probabilities = compute_match_marginals(
        pairs.sources, pairs.targets, rng.normal(5, 15, len(pairs)), (True, True)
    )[1]
    assert max(np.bincount(ends, probabilities).max() for ends in (pairs.sources, pairs.targets)) <= 1 + 1e-9
