"""The likelihood ratio of a pair's edges to matched neighbors, for a match against a random pair."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hyperea.matching.comparators.base import Comparator, ComparatorInputs, FitContext
from hyperea.matching.preprocessing.indexes import NeighborIndex
from hyperea.matching.types import FeatureSpec, FeatureValues
from hyperea.utils.arrays import Ints
from hyperea.utils.similarity import SparseProduct
from hyperea.utils.sparse import build_matrix, count_column_entries, get_values

EDGE_ODDS = FeatureSpec("edge_odds", "odds of edges", 0, 0.01)

# The number of non-matching entities that a counterpart is distinguished from.
NON_MATCH_COUNT = 1000
# The pseudo-count of two relations that have never co-occurred.
SMOOTHING = 0.02


@dataclass(frozen=True)
class EdgeOddsComparator(Comparator):
    """Σ log(1 + P(the neighbors match) · P(the relations co-occur) / P(such an edge at random)).

    Unlike a count of neighbors, this gives much weight to a rare edge to a neighbor whose match is
    uncertain. It runs only in the extended schedule.
    """

    features = (EDGE_ODDS,)
    source: NeighborIndex
    target: NeighborIndex

    @classmethod
    def from_inputs(cls, inputs: ComparatorInputs) -> Self | None:
        return cls(*inputs.indexes.edges) if inputs.indexes.edges else None

    def fit(self, context: FitContext) -> Self:
        source, target, relations = self.source, self.target, context.schema.relations
        if not (context.is_extended and relations):
            return self
        weights, source_terms, target_terms = relations.term_matches
        predicates = source.terms.predicates[source_terms], target.terms.predicates[target_terms]
        counts = get_values(relations.cooccurrence_counts, *predicates)
        # The geometric mean of the odds in the two directions.
        for index, terms, axis in ((source, source_terms, 1), (target, target_terms, 0)):
            pair_probabilities = index.compute_pair_probabilities(context.matches.sum(axis=axis))
            expected_counts = (index.pair_relations.T @ pair_probabilities)[index.terms.predicates]
            weights = (
                weights / np.sqrt((expected_counts + 2) * count_column_entries(index.entity_terms))[terms]
            )
        log_ratios = np.log1p(NON_MATCH_COUNT * (counts + SMOOTHING) * weights)
        term_odds = build_matrix(
            source_terms, target_terms, (len(source.terms), len(target.terms)), log_ratios
        )
        sums = SparseProduct(source.discounted_entity_terms @ term_odds, target.discounted_entity_terms)
        return replace(self, similarities={EDGE_ODDS: sums})

    def compare_pairs(self, sources: Ints, targets: Ints) -> FeatureValues:
        return {spec: np.log1p(sums / 2) for spec, sums in super().compare_pairs(sources, targets).items()}
