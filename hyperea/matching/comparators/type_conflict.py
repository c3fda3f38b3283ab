"""Whether the classes of two entities are known to correspond to other classes than each other."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hyperea.matching.comparators.base import Comparator, ComparatorInputs, FitContext
from hyperea.matching.types import FeatureSpec, FeatureValues
from hyperea.utils.arrays import Floats, Ints
from hyperea.utils.similarity import SparseProduct
from hyperea.utils.sparse import Matrix, build_matrix, get_entry_rows, replace_data

TYPE_CONFLICT = FeatureSpec("type_conflict", "type clash", -8.0)


@dataclass(frozen=True)
class TypeConflictComparator(Comparator):
    """Learns which classes correspond from the classes of matched entities.

    Attributes:
        entity_classes: For each graph, the incidence matrix [entities, classes]. A class is an entity too.
        coverage: For each entity of each graph, how far its classes have counterparts, from 0 to 1.
        agreement: How far the classes of a pair correspond.
    """

    features = (TYPE_CONFLICT,)
    entity_classes: list[Matrix]
    coverage: tuple[Floats, ...] = ()
    agreement: SparseProduct | None = None

    @classmethod
    def from_inputs(cls, inputs: ComparatorInputs) -> Self | None:
        graphs = inputs.indexes.source, inputs.indexes.target
        if not all(len(graph.types) for graph in graphs):
            return None
        return cls(
            [build_matrix(graph.types[:, 0], graph.types[:, 1], (len(graph), len(graph))) for graph in graphs]
        )

    def fit(self, context: FitContext) -> Self:
        (source, target), matches = self.entity_classes, context.matches
        counts = (source.T.tocsr() @ matches) @ target
        source_sizes, target_sizes = source.T @ matches.sum(axis=1), target.T @ matches.sum(axis=0)
        min_sizes = np.minimum(source_sizes[get_entry_rows(counts)], target_sizes[counts.indices])
        # One match is discounted, so that a pair cannot be the only evidence for its own classes.
        scores = np.clip(5 * (counts.data - 1) / np.maximum(min_sizes, 1), 0, 1)
        correspondence = replace_data(counts, scores) + matches
        coverage = tuple(
            np.minimum(classes @ np.minimum(correspondence.sum(axis=axis), 1), 1)
            for classes, axis in ((source, 1), (target, 0))
        )
        return replace(self, coverage=coverage, agreement=SparseProduct(source @ correspondence, target))

    def compare_pairs(self, sources: Ints, targets: Ints) -> FeatureValues:
        assert self.agreement is not None
        coverage = np.minimum(self.coverage[0][sources], self.coverage[1][targets])
        disagreement = 1 - np.minimum(2 * self.agreement.score_pairs(sources, targets), 1)
        return {TYPE_CONFLICT: np.asarray(coverage * disagreement, np.float32)}
