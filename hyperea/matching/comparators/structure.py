"""Matched neighbors, and the relations that lead to them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hyperea.matching.comparators.base import Comparator, ComparatorInputs, FitContext
from hyperea.matching.preprocessing.indexes import NeighborIndex
from hyperea.matching.schema.attributes import MAX_COUNTERPARTS
from hyperea.matching.types import FeatureSpec, FeatureValues
from hyperea.utils.arrays import Floats, Ints
from hyperea.utils.similarity import SparseProduct
from hyperea.utils.sparse import (
    Matrix,
    build_matrix,
    get_values,
    keep_row_top_k,
    normalize_rows,
    scale_columns,
    scale_rows,
)

SIDES = ("source", "target")

NEIGHBORS = FeatureSpec("neighbors", "neighbours", 0.4, 0.1)
RELATED_NEIGHBORS = FeatureSpec("related_neighbors", "related neighbours", 1.7, 0.8)
TWO_HOP_NEIGHBORS = FeatureSpec("two_hop_neighbors", "second neighbours", 0, 0.1)
RELATIONS = FeatureSpec("relations", "relations", 0, 0.1)
NEIGHBOR_FRACTION = FeatureSpec("neighbor_fraction", "share of neighbours", 0, 1.0)
UNSHARED_NEIGHBORS = FeatureSpec("unshared_neighbors", "unshared neighbours", -0.5)
DEGREE_DIFFERENCE = FeatureSpec("degree_difference", "degree gap")
# One of each for the source and for the target.
MISSING_EDGES = [FeatureSpec(f"{side}_missing_edges", f"{side}'s missing edges", -0.4) for side in SIDES]
EDGE_FRACTION = [FeatureSpec(f"{side}_edge_fraction", f"share of {side}'s edges", 0, 0.2) for side in SIDES]
NEIGHBOR_MASS = [FeatureSpec(f"{side}_neighbor_mass", f"{side}'s matched neighbours") for side in SIDES]
DEGREE = [FeatureSpec(f"{side}_degree", f"{side}'s degree") for side in SIDES]


@dataclass(frozen=True)
class _SideStatistics:
    """What the neighbors of one graph's entities could contribute.

    Attributes:
        neighbor_mass: For each entity, the weight of its neighbors that have a match.
        expected_edges: For each entity, the weight of its edges to those neighbors.
        shared_edges: For each pair, the part of that weight whose edges the other entity has too.
    """

    log_degrees: Floats
    neighbor_mass: Floats
    expected_edges: Floats
    shared_edges: SparseProduct

    @classmethod
    def from_matches(
        cls, index: NeighborIndex, entity_mass: Floats, edge_weights: Matrix, shared_edges: SparseProduct
    ) -> _SideStatistics:
        neighbor_mass = index.adjacency @ (np.minimum(entity_mass, 1) * index.weights**2)
        return cls(np.log1p(index.degrees), neighbor_mass, edge_weights @ entity_mass, shared_edges)


@dataclass(frozen=True)
class StructureComparator(Comparator):
    features = (
        *(NEIGHBORS, RELATED_NEIGHBORS, TWO_HOP_NEIGHBORS, RELATIONS, NEIGHBOR_FRACTION, UNSHARED_NEIGHBORS),
        *(*MISSING_EDGES, *EDGE_FRACTION, *NEIGHBOR_MASS, *DEGREE, DEGREE_DIFFERENCE),
    )
    source: NeighborIndex
    target: NeighborIndex
    statistics: tuple[_SideStatistics, ...] = ()

    @classmethod
    def from_inputs(cls, inputs: ComparatorInputs) -> Self | None:
        return cls(*inputs.indexes.edges) if inputs.indexes.edges else None

    def fit(self, context: FitContext) -> Self:
        source, target, matches, relations = (
            self.source,
            self.target,
            context.matches,
            context.schema.relations,
        )
        assert relations is not None
        probabilities, source_terms, target_terms = relations.term_matches
        predicates = source.terms.predicates[source_terms], target.terms.predicates[target_terms]
        weights = np.sqrt(get_values(relations.correspondence, *predicates))
        is_nonzero = weights > 0
        term_matches = build_matrix(
            source_terms[is_nonzero],
            target_terms[is_nonzero],
            (len(source.terms), len(target.terms)),
            (probabilities * weights)[is_nonzero],
        )
        weighted_matches = scale_columns(scale_rows(matches, source.weights), target.weights)
        mapped_profiles = source.relation_profiles @ keep_row_top_k(
            relations.correspondence, MAX_COUNTERPARTS
        )
        similarities = {
            NEIGHBORS: SparseProduct(source.adjacency @ weighted_matches, target.adjacency),
            RELATED_NEIGHBORS: SparseProduct(source.entity_terms @ term_matches, target.entity_terms),
            TWO_HOP_NEIGHBORS: SparseProduct(source.two_hops @ matches, target.two_hops),
            RELATIONS: SparseProduct(
                normalize_rows(mapped_profiles), normalize_rows(target.relation_profiles)
            ),
        }
        source_weights, target_weights = relations.missing_edge_weights
        source_edges = SparseProduct(source_weights @ matches, target.adjacency)
        target_edges = SparseProduct(source.adjacency @ matches, target_weights)
        statistics = (
            _SideStatistics.from_matches(source, matches.sum(axis=1), source_weights, source_edges),
            _SideStatistics.from_matches(target, matches.sum(axis=0), target_weights, target_edges),
        )
        return replace(self, similarities=similarities, statistics=statistics)

    def compare_pairs(self, sources: Ints, targets: Ints) -> FeatureValues:
        values = super().compare_pairs(sources, targets)
        shared_mass, masses, degrees = values[NEIGHBORS], [], []
        for spec in (NEIGHBORS, RELATED_NEIGHBORS, TWO_HOP_NEIGHBORS):
            values[spec] = np.log1p(2 * values[spec])
        for side, (statistics, entities) in enumerate(zip(self.statistics, (sources, targets), strict=True)):
            expected = statistics.expected_edges[entities]
            shared = statistics.shared_edges.score_pairs(sources, targets)
            values[MISSING_EDGES[side]] = np.log1p(np.maximum(expected - shared, 0))
            values[EDGE_FRACTION[side]] = np.minimum(shared / (expected + 0.2), 1)
            masses.append(statistics.neighbor_mass[entities])
            degrees.append(statistics.log_degrees[entities])
        return values | {
            NEIGHBOR_FRACTION: np.minimum(shared_mass / (np.sqrt(masses[0] * masses[1]) + 0.02), 1),
            UNSHARED_NEIGHBORS: np.log1p(2 * np.maximum(np.minimum(*masses) - shared_mass, 0)),
            **{NEIGHBOR_MASS[side]: np.log1p(masses[side]) for side in (0, 1)},
            **{DEGREE[side]: degrees[side] / 2 for side in (0, 1)},
            DEGREE_DIFFERENCE: np.abs(degrees[0] - degrees[1]),
        }
