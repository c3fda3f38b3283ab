"""Agreement and conflict of the values of corresponding attributes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hyperea.matching.comparators.base import Comparator, ComparatorInputs, FitContext
from hyperea.matching.preprocessing.indexes import FactIndexes
from hyperea.matching.schema.attributes import MAX_CORRESPONDENCE, compute_conflict_weights, join_equal_terms
from hyperea.matching.types import FeatureSpec, FeatureValues
from hyperea.utils.arrays import Floats, Ints
from hyperea.utils.similarity import SparseProduct
from hyperea.utils.sparse import count_column_entries, scale_columns, scale_rows

AGREEMENTS = FeatureSpec("attribute_agreements", "agreeing attributes", 0, 0.1)
RARE_AGREEMENTS = FeatureSpec("rare_attribute_agreements", "rare agreeing attributes", 1.3, 1.0)
AGREEMENT_FRACTION = FeatureSpec("attribute_agreement_fraction", "share of agreeing attributes", 0.4, 0.1)
CONFLICTS = FeatureSpec("attribute_conflicts", "conflicting attributes", -1.4)
UNEXPECTED_CONFLICTS = FeatureSpec("unexpected_conflicts", "surprising conflicts", -9.0)
MIN_VALUE_COUNT = FeatureSpec("min_value_count", "fewer values")

MAX_CONFLICT_WEIGHT = float(-np.log1p(-MAX_CORRESPONDENCE))


@dataclass(frozen=True)
class AttributeComparator(Comparator):
    """Compares values for equality, weighted by the correspondence of their attributes.

    Attributes:
        products: The agreements, the rare agreements, the comparable attributes, and the conflict weights
            of the comparable and of the agreeing values.
    """

    features = (
        AGREEMENTS,
        RARE_AGREEMENTS,
        AGREEMENT_FRACTION,
        CONFLICTS,
        UNEXPECTED_CONFLICTS,
        MIN_VALUE_COUNT,
    )
    reads_text = True
    facts: FactIndexes
    log_value_counts: Sequence[Floats]
    products: tuple[SparseProduct, ...] = ()

    @classmethod
    def from_inputs(cls, inputs: ComparatorInputs) -> Self | None:
        indexes = inputs.indexes
        graphs = indexes.source, indexes.augmented_target
        counts = [np.log1p(np.bincount(graph.value_facts[:, 0], minlength=len(graph))) for graph in graphs]
        return cls(indexes.facts, counts) if indexes.facts else None

    def fit(self, context: FitContext) -> Self:
        if not context.refit_all:
            return self
        source, target, correspondence = self.facts.source, self.facts.target, context.schema.attributes
        equal_terms = join_equal_terms(self.facts, correspondence)
        rare_terms = scale_columns(
            scale_rows(equal_terms, count_column_entries(source.entity_terms) ** -0.5),
            count_column_entries(target.entity_terms) ** -0.5,
        )
        rare_agreements = SparseProduct(source.entity_terms @ rare_terms, target.entity_terms)
        products = (
            SparseProduct(source.entity_terms @ equal_terms, target.entity_terms),
            rare_agreements,
            SparseProduct(source.entity_attributes @ correspondence, target.entity_attributes),
            *compute_conflict_weights(self.facts, correspondence),
        )
        return replace(self, products=products, similarities={RARE_AGREEMENTS: rare_agreements})

    def compare_pairs(self, sources: Ints, targets: Ints) -> FeatureValues:
        agreements, rare_agreements, comparable, comparable_weight, agreement_weight = (
            product.score_pairs(sources, targets) for product in self.products
        )
        # One changed value is ordinary. Several, where values rarely differ, indicate another entity.
        excess_weight = comparable_weight - agreement_weight - MAX_CONFLICT_WEIGHT
        source_counts, target_counts = self.log_value_counts
        return {
            AGREEMENTS: np.log1p(agreements),
            RARE_AGREEMENTS: np.log1p(rare_agreements),
            UNEXPECTED_CONFLICTS: np.clip(excess_weight / 1.5, 0, 3),
            AGREEMENT_FRACTION: np.minimum(agreements / (comparable + 0.25), 1),
            CONFLICTS: np.log1p(np.maximum(comparable - agreements, 0)),
            MIN_VALUE_COUNT: np.minimum(source_counts[sources], target_counts[targets]) / 2,
        }
