"""The fraction of each graph that has a match, which sets the prior odds of every pair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hyperea.graphs.cardinality import Cardinality
from hyperea.utils.arrays import Floats, Mask
from hyperea.utils.sparse import Matrix

# Even graphs that appear to overlap completely, or not at all, may have exceptions.
MIN_DANGLING_FRACTION, MAX_DANGLING_FRACTION = 0.02, 0.998
DANGLING_PSEUDO_COUNT = 12
# The size of the graphs that the scorer's prior was fitted on.
PRIOR_GRAPH_SIZE, SIZE_WEIGHT = 5000, 0.3
DETECTED_PROBABILITY = 0.8
MIN_HELD_OUT_SEEDS = 100


@dataclass(frozen=True)
class OverlapEstimate:
    """The estimate of one iteration.

    Attributes:
        sizes: The number of linkable entities in each graph.
        dangling_fractions: The fraction of them that has no match.
        min_match_count: A lower bound on the number of matches, known or assumed.
    """

    sizes: list[int]
    cardinality: Cardinality
    dangling_fractions: Sequence[float] = (0.5, 0.5)
    min_match_count: float = 0

    def compute_prior(self, dangling_probabilities: Sequence[Floats] | None = None) -> Floats:
        """Return the prior log odds of a pair, given the probability that each of its ends has no match."""
        probabilities: Sequence[Any] = dangling_probabilities or self.dangling_fractions
        # Where an entity can have any number of matches, none of its pairs gains by elimination.
        source, target = (
            probability if has_one_match else 0.5
            for probability, has_one_match in zip(probabilities, self.cardinality, strict=True)
        )
        # Among fewer entities, a similarity is less often a coincidence.
        size_term = SIZE_WEIGHT * max(np.log(PRIOR_GRAPH_SIZE / max(*self.sizes, 1)), 0)
        return np.asarray(
            np.log(1 - min(self.dangling_fractions)) - np.log(source) - np.log(target) + size_term
        )

    def count_matches(self, matches: Matrix) -> OverlapEstimate:
        """Return the estimate that the probabilities `matches` [sources, targets] imply."""
        fractions = []
        for size, axis in zip(self.sizes, (1, 0), strict=True):
            match_count = max(float(np.minimum(matches.sum(axis=axis), 1).sum()), self.min_match_count)
            # A small graph cannot show that nearly everything matches, so its last entities are not
            # paired by elimination.
            min_fraction = min(MIN_DANGLING_FRACTION + DANGLING_PSEUDO_COUNT / (size + 1), 0.5)
            fractions.append(min(max(1 - match_count / (size + 1), min_fraction), MAX_DANGLING_FRACTION))
        return replace(self, dangling_fractions=fractions)

    def extrapolate_recall(
        self, anchor_count: int, probabilities: Floats, is_held_out: Mask
    ) -> OverlapEstimate:
        """Return the estimate with a `min_match_count` from the recall on the held-out seeds, if enough."""
        if is_held_out.sum() < MIN_HELD_OUT_SEEDS:
            return self
        is_detected = probabilities > DETECTED_PROBABILITY
        recall = max(is_detected[is_held_out].mean(), 0.2)
        return replace(self, min_match_count=anchor_count + is_detected.sum() / recall)
