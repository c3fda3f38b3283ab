"""The decoding stage: match probabilities and the overlap, which depend on each other."""

import numpy as np

from hyperea.matching.decoding.marginals import compute_match_marginals
from hyperea.matching.decoding.overlap import OverlapEstimate
from hyperea.matching.pairs import NO_PAIRS, PairSet
from hyperea.matching.preprocessing.prepare import PreparedPair
from hyperea.utils.arrays import Floats, Mask
from hyperea.utils.sparse import Matrix, build_matrix

MAX_OVERLAP_UPDATES, PRIOR_TOLERANCE = 3, 0.2
MIN_COUNTED_PROBABILITY = 1e-3


def decode_log_odds(
    prepared: PreparedPair,
    pairs: PairSet,
    log_odds: Floats,
    overlap: OverlapEstimate,
    anchors: PairSet,
    is_held_out: Mask,
) -> tuple[Floats, OverlapEstimate]:
    """Return the probabilities of `pairs`, and the updated `overlap`. `anchors` are the fixed links."""
    for _ in range(MAX_OVERLAP_UPDATES):
        prior, probabilities = overlap.compute_prior(), compute_probabilities(pairs, log_odds, overlap)
        matches = build_match_matrix(prepared, anchors, pairs, probabilities, MIN_COUNTED_PROBABILITY)
        overlap = overlap.extrapolate_recall(len(anchors), probabilities, is_held_out).count_matches(matches)
        if abs(overlap.compute_prior() - prior) < PRIOR_TOLERANCE:
            break
    # Identical entities are equally likely, even if blocking returned only some of them.
    for class_sizes, entities, are_competing in zip(
        prepared.equivalence_class_sizes, pairs.endpoints, overlap.cardinality[::-1], strict=True
    ):
        if are_competing:
            probabilities = np.minimum(probabilities, 1 / class_sizes[entities])
    return probabilities, overlap


def compute_probabilities(pairs: PairSet, log_odds: Floats, overlap: OverlapEstimate) -> Floats:
    return compute_match_marginals(*pairs.endpoints, log_odds + overlap.compute_prior(), overlap.cardinality)[
        1
    ]


def build_match_matrix(
    prepared: PreparedPair,
    anchors: PairSet,
    pairs: PairSet = NO_PAIRS,
    probabilities: Floats | None = None,
    threshold: float = 0,
) -> Matrix:
    """Return [sources, targets]: 1 for `anchors`, and those `probabilities` of `pairs` above `threshold`."""
    values = np.concatenate([np.ones(len(anchors)), [] if probabilities is None else probabilities])
    entries = PairSet(np.concatenate([anchors.keys, pairs.keys])[values > threshold])
    shape = len(prepared.source), len(prepared.target)
    return build_matrix(*entries.endpoints, shape, values[values > threshold])
