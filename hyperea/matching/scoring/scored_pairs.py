"""Candidate pairs with their features, log odds and probabilities."""

from dataclasses import dataclass

from hyperea.matching.pairs import PairSet
from hyperea.matching.scoring.feature_matrix import FeatureMatrix
from hyperea.utils.arrays import Floats, Mask
from hyperea.utils.groups import compute_group_ranks

CONFIDENT_PROBABILITY = 0.95


@dataclass(frozen=True)
class ScoredPairs:
    """`log_odds` score each pair by itself. `probabilities` also account for the competing pairs."""

    pairs: PairSet
    features: FeatureMatrix
    log_odds: Floats
    probabilities: Floats

    def __getitem__(self, is_kept: Mask) -> ScoredPairs:
        return ScoredPairs(
            self.pairs[is_kept], self.features[is_kept], self.log_odds[is_kept], self.probabilities[is_kept]
        )

    def compute_uncertainty(self, anchor_count: int) -> float:
        """Return the unconfident fraction of the match probability, given `anchor_count` fixed links."""
        uncertain = self.probabilities[self.probabilities < CONFIDENT_PROBABILITY]
        return float(uncertain.sum() / (self.probabilities.sum() + anchor_count + 1))

    def is_top_candidate(self, source_k: int, target_k: int) -> Mask:
        """Return the pairs in the top k of their source or of their target, and all above 0.01."""
        sort_keys = self.log_odds + 100 * self.probabilities
        return (
            (compute_group_ranks(self.pairs.sources, sort_keys) < source_k)
            | (compute_group_ranks(self.pairs.targets, sort_keys) < target_k)
            | (self.probabilities > 0.01)
        )
