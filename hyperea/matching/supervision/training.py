"""Training examples from an iteration's candidate pairs, and the scorer's fit on them."""

import numpy as np

from hyperea.matching.decoding.marginals import compute_match_marginals
from hyperea.matching.decoding.overlap import OverlapEstimate
from hyperea.matching.pairs import PairSet
from hyperea.matching.scoring.feature_matrix import FeatureMatrix
from hyperea.matching.scoring.scorer import PairScorer
from hyperea.matching.supervision.augmentation import DROPPED_FRACTION, Augmentation
from hyperea.matching.types import FeatureValues
from hyperea.utils.arrays import Mask
from hyperea.utils.groups import compute_group_margins

# Among more candidates than this, most are too far from every training link to affect it.
MAX_EXAMPLES = 1_000_000
# Competing pairs lower a non-match's log odds by at most this. With no limit, its score could drift upward.
MAX_COMPETITOR_PENALTY = 5
FIRST_FIT_PASSES, REFIT_PASSES = 4, 2


def select_examples(
    pairs: PairSet, values: FeatureValues, links: PairSet, augmentation: Augmentation
) -> Mask:
    """Return the `pairs` that take part in training on `links`: those without a dropped entity."""
    is_example = ~np.isin(pairs.targets, augmentation.dropped_targets)
    is_example &= ~np.isin(pairs.sources, augmentation.dropped_sources)
    if len(pairs) > MAX_EXAMPLES:
        # Keep the labeled pairs, their competitors, and each entity's best pair, which competes with those.
        labeled = pairs[pairs.shares_endpoint(links)]
        priors = np.asarray(sum(spec.prior_weight * column for spec, column in values.items()))
        is_best = (
            compute_group_margins(entities, priors - np.min(priors)) > 0 for entities in pairs.endpoints
        )
        is_example &= np.logical_or.reduce([pairs.shares_endpoint(labeled), *is_best])
    return is_example


def find_augmented_pairs(pairs: PairSet, augmentation: Augmentation) -> tuple[Mask, PairSet]:
    """Return which `pairs` have an augmented target, and those pairs with its copy, in the same order."""
    augmented = augmentation.augmented
    is_augmented = np.isin(pairs.targets, augmented)
    copies = len(augmentation.target) - len(augmented) + augmented.searchsorted(pairs.targets[is_augmented])
    return is_augmented, PairSet.from_indices(pairs.sources[is_augmented], copies)


def fit_scorer(
    scorer: PairScorer,
    pairs: PairSet,
    features: FeatureMatrix,
    links: PairSet,
    overlap: OverlapEstimate,
    rng: np.random.Generator,
) -> PairScorer:
    """Return `scorer` fitted so that the `pairs` around `links` decode to calibrated probabilities."""
    cardinality, is_match = overlap.cardinality, pairs.is_in(links)
    if not is_match.any():
        return scorer
    # The other candidates of a linked entity are non-matches only if it can have no second match.
    by_source, by_target = pairs.match_endpoints(links)
    labels_by_source = cardinality.source_has_one_match or not cardinality.target_has_one_match
    is_labeled = is_match | (by_source & labels_by_source) | (by_target & cardinality.target_has_one_match)
    # A link that blocking missed is equivalent to a dropped counterpart.
    dangling_fraction = min(1 - is_match.sum() / (len(links) * (1 - DROPPED_FRACTION / 2) + 1), 0.9)
    priors = overlap.compute_prior(
        [
            np.where(is_linked, np.float32(max(dangling_fraction, 0.02)), np.float32(default))
            for is_linked, default in zip((by_source, by_target), overlap.dangling_fractions, strict=True)
        ]
    )
    labeled_features = features[is_labeled]
    for _ in range(REFIT_PASSES if scorer.is_fitted else FIRST_FIT_PASSES):
        log_odds = scorer.compute_log_odds(features) + priors
        penalties, _ = compute_match_marginals(*pairs.endpoints, log_odds, cardinality)
        offsets = priors + np.maximum(penalties, -MAX_COMPETITOR_PENALTY)
        scorer = scorer.fit(labeled_features, offsets[is_labeled], is_match[is_labeled], rng)
    return scorer
