"""From the odds of sparse candidate pairs to the marginal probabilities of a partial matching.

This is belief propagation for matchings (Williams and Lau 2014). It scales rows and columns in turn as
Sinkhorn does, with a "no match" weight of 1 for each, but excludes a pair from its own normalizer. So a
pair without competitors keeps its odds, where Sinkhorn would take their square root.
"""

import numpy as np

from hyperea.utils.arrays import Floats, Ints

MAX_LOG_ODDS = 25
# Pairs below this have a negligible effect on their competitors, and send no messages.
MIN_LOG_ODDS = -7
ITERATIONS = 10


def compute_match_marginals(
    rows: Ints, columns: Ints, log_odds: Floats, cardinality: tuple[bool, bool]
) -> tuple[Floats, Floats]:
    """Return what the competing pairs add to each pair's `log_odds` (at most 0), and its probability.

    Where `cardinality` allows a row or a column only one match, its probabilities sum to less than 1.
    """
    odds = np.exp(np.minimum(log_odds, MAX_LOG_ODDS), dtype=np.float64)
    sizes = int(rows.max(initial=0)) + 1, int(columns.max(initial=0)) + 1
    active = np.flatnonzero(log_odds > MIN_LOG_ODDS)
    groups, active_odds = (rows[active], columns[active]), odds[active]
    normalizers: list[Floats] = [np.ones(size) for size in sizes]
    messages: list[Floats] = [np.ones(len(active)), np.ones(len(active))]
    for _ in range(ITERATIONS if all(cardinality) else 1):
        for side in np.flatnonzero(cardinality):
            incoming = active_odds * messages[1 - side]
            normalizers[side] = 1.0 + np.bincount(groups[side], incoming, sizes[side])
            messages[side] = 1 / np.maximum(normalizers[side][groups[side]] - incoming, 1)
    factors = 1 / (normalizers[0][rows] * normalizers[1][columns])
    factors[active] = messages[0] * messages[1]
    probabilities = odds * factors / (1 + odds * factors)
    for side in np.flatnonzero(cardinality):  # The loop may end before its fixed point.
        entities = (rows, columns)[side]
        probabilities /= np.maximum(np.bincount(entities, probabilities), 1)[entities]
    return np.log(factors), probabilities
