import itertools

import numpy as np
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from hyperea.matching.comparators.base import FitContext
from hyperea.matching.comparators.edge_odds import EDGE_ODDS, NON_MATCH_COUNT, SMOOTHING, EdgeOddsComparator
from hyperea.matching.preprocessing.indexes import NeighborIndex
from hyperea.matching.preprocessing.prepared_graph import PreparedGraph
from hyperea.matching.schema.mapping import SchemaMapping
from hyperea.matching.schema.relations import match_relations


def compute_discounts(edges, match_mass, head, relation, tail):
    """Return the factors of one edge inside and outside the logarithm."""
    expected_count = sum(match_mass[h] * match_mass[t] for h, r, t in edges if r == relation)
    term_count = sum(edge[1:] == [relation, tail] for edge in edges)
    parallel_count = sum(edge[::2] == [head, tail] for edge in edges)
    return ((expected_count + 2) * term_count) ** -0.5, parallel_count**-0.75


@given(seed=st.integers(0, 10_000))
def test_edge_odds_equal_a_sum_over_all_pairs_of_edges(seed):
    rng, size, empty = np.random.default_rng(seed), 6, np.empty((0, 3), int)
    edges = [np.unique(rng.integers(0, [size, 2, size], (12, 3)), axis=0) for _ in range(2)]
    edges = [rows[rows[:, 0] != rows[:, 2]] for rows in edges]
    indexes = [
        NeighborIndex(PreparedGraph(empty, empty, np.arange(size), empty, rows, empty, empty, np.arange(2)))
        for rows in edges
    ]
    matches = (rng.random((size, size)) * (rng.random((size, size)) < 0.4) / size).astype(np.float32)
    source, target = ([*rows.tolist(), *([t, r + 2, h] for h, r, t in rows.tolist())] for rows in edges)
    expected = np.zeros((size, size))
    for left, right in itertools.product(source, target):
        count = sum(
            matches[a[0], b[0]] * matches[a[2], b[2]]
            for a, b in itertools.product(source, target)
            if (a[1], b[1]) == (left[1], right[1])
        )
        inside, outside = np.multiply(
            compute_discounts(source, matches.sum(1), *left),
            compute_discounts(target, matches.sum(0), *right),
        )
        ratio = NON_MATCH_COUNT * matches[left[2], right[2]] * (count + SMOOTHING) * inside
        expected[left[0], right[0]] += outside * np.log1p(ratio)
    schema = SchemaMapping(match_relations(*indexes, sp.csr_array(matches)))
    comparator = EdgeOddsComparator(*indexes).fit(FitContext(sp.csr_array(matches), schema, True, True, None))
    actual = comparator.compare_pairs(*np.indices(expected.shape).reshape(2, -1))[EDGE_ODDS]
    np.testing.assert_allclose(actual, np.log1p(expected.ravel() / 2), atol=1e-4)
