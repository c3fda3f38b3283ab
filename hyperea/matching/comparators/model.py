"""The scores of a trained embedding model."""

from dataclasses import dataclass, replace
from typing import Self

from hyperea.matching.comparators.base import Comparator, ComparatorInputs, FitContext
from hyperea.matching.pairs import PairSet
from hyperea.matching.types import FeatureSpec, FeatureValues, TrainedModel
from hyperea.utils.arrays import Ints
from hyperea.utils.groups import compute_group_margins

MODEL = FeatureSpec("model", "model", 0.25, 0.25)

PRIOR_ACCURACY, PRIOR_COUNT = 0.7, 5


@dataclass(frozen=True)
class ModelComparator(Comparator):
    features = (MODEL,)
    model: TrainedModel
    weight: float | None = None

    @classmethod
    def from_inputs(cls, inputs: ComparatorInputs) -> Self | None:
        return cls(inputs.model) if inputs.model else None

    def fit(self, context: FitContext) -> Self:
        return replace(self, weight=context.model_weight)

    def compare_pairs(self, sources: Ints, targets: Ints) -> FeatureValues:
        return {} if self.weight is None else {MODEL: self.weight * self.model.score_pairs(sources, targets)}


def estimate_model_weight(model: TrainedModel, links: PairSet) -> float:
    """Return the smoothed Hits@1 of `model` on those `links` that it was not trained on."""
    links = links[~model.was_trained_on(links)]
    candidates = model.nearest_neighbors[model.nearest_neighbors.match_endpoints(links)[0]]
    best = candidates[compute_group_margins(candidates.sources, model.score_pairs(*candidates.endpoints)) > 0]
    return float((best.is_in(links).sum() + PRIOR_COUNT * PRIOR_ACCURACY) / (len(links) + PRIOR_COUNT))
