"""Whether two entities are the same kind of thing: both songs, for example, and not a song and an album."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy.sparse as sp

from hyperea.features.subwords import normalize_vectors
from hyperea.matching.comparators.base import Comparator, ComparatorInputs, FitContext
from hyperea.matching.preprocessing.indexes import NeighborIndex
from hyperea.matching.preprocessing.prepared_graph import PreparedGraph
from hyperea.matching.types import FeatureSpec, FeatureValues
from hyperea.utils.arrays import Ints
from hyperea.utils.similarity import DenseCosine
from hyperea.utils.sparse import (
    Matrix,
    binarize_entries,
    build_matrix,
    count_column_entries,
    normalize_rows,
    scale_rows,
)

PROFILE = FeatureSpec("profile", "kind", 0, 0.6)

PROFILE_COLUMNS, COMPONENTS = 400, 48
NEIGHBOR_RELATION_COLUMNS, DEGREE_BINS = 200, 20
MIN_COLUMN_ENTITIES = 15
# With fewer matches, the correlations would be noise.
MIN_MATCHES = 300
RIDGE_PENALTY = 5


@dataclass(frozen=True)
class CcaComparator(Comparator):
    """The cosine of entity profiles after canonical correlation analysis on the matches.

    A profile marks an entity's frequent attributes, relations, neighbors and words. The extended schedule
    adds its degree, and its neighbors' relations and degrees.
    """

    features = (PROFILE,)
    profiles: list[Matrix]
    edges: tuple[NeighborIndex, NeighborIndex] | None
    is_extended: bool = False

    @classmethod
    def from_inputs(cls, inputs: ComparatorInputs) -> Self:
        indexes = inputs.indexes
        graphs = indexes.source, indexes.target
        return cls(
            list(inputs.executor.map(_build_profiles, graphs, [indexes.word_counts] * 2)), indexes.edges
        )

    def fit(self, context: FitContext) -> Self:
        if not context.refit_all:
            return self
        profiles = self.profiles
        if context.is_extended and not self.is_extended and self.edges:
            profiles = list(map(_extend_profiles, profiles, self.edges, strict=True))
        cosine = _fit_cca(profiles, context.matches, COMPONENTS * (2 if context.is_extended else 1))
        similarities = {PROFILE: cosine} if cosine else {}
        return replace(self, profiles=profiles, is_extended=context.is_extended, similarities=similarities)

    def compare_pairs(self, sources: Ints, targets: Ints) -> FeatureValues:
        return super().compare_pairs(sources, targets) or {PROFILE: np.zeros(len(sources), np.float32)}


def _fit_cca(profiles: list[Matrix], matches: Matrix, component_count: int) -> DenseCosine | None:
    """Return both graphs' `profiles` projected on the canonical components, weighted by correlation²."""
    total = float(matches.sum())
    if total < MIN_MATCHES or not all(side.nnz for side in profiles):
        return None
    means, whiteners = [], []
    for side, axis in zip(profiles, (1, 0), strict=True):
        weighted = scale_rows(side, matches.sum(axis=axis))
        means.append(weighted.sum(axis=0) / total)
        scatter = (weighted.T.tocsr() @ side).toarray() - total * np.outer(means[-1], means[-1])
        whiteners.append(np.linalg.inv(np.linalg.cholesky(scatter + RIDGE_PENALTY * np.eye(len(scatter)))))
    cross_scatter = ((profiles[0].T.tocsr() @ matches) @ profiles[1]).toarray() - total * np.outer(*means)
    left, correlations, right = np.linalg.svd(
        whiteners[0] @ cross_scatter @ whiteners[1].T, full_matrices=False
    )
    vectors = []
    for side, mean, whitener, axes in zip(profiles, means, whiteners, (left, right.T), strict=True):
        projection = (whitener.T @ (axes * correlations**2)[:, :component_count]).astype(np.float32)
        vectors.append(normalize_vectors(side @ projection - mean @ projection))
    return DenseCosine(*vectors)


def _build_profiles(graph: PreparedGraph, word_counts: Matrix) -> Matrix:
    size, (heads, relations, tails), (entities, attributes, texts) = len(graph), graph.edges.T, graph.facts.T
    relation_shape = size, len(graph.original_relations)
    blocks = [
        build_matrix(entities, attributes, (size, len(graph.original_attributes))),
        build_matrix(heads, relations, relation_shape),
        build_matrix(tails, relations, relation_shape),
        build_matrix(heads, tails, (size, size)),
        build_matrix(entities, texts, (size, word_counts.shape[0])) @ word_counts,
    ]
    frequent = _select_frequent_columns(sp.hstack(blocks, format="csr"), PROFILE_COLUMNS)
    return normalize_rows(binarize_entries(frequent))


def _extend_profiles(profiles: Matrix, index: NeighborIndex) -> Matrix:
    size = len(index.degrees)
    degree_bins = np.minimum(np.log2(1 + index.degrees), DEGREE_BINS - 1)
    degrees = build_matrix(np.arange(size), degree_bins, (size, DEGREE_BINS))
    relations = normalize_rows(binarize_entries(index.relation_profiles))
    neighbor_relations = index.adjacency @ _select_frequent_columns(relations, NEIGHBOR_RELATION_COLUMNS)
    neighbor_degrees = index.adjacency @ degrees
    blocks = 0.7 * normalize_rows(neighbor_relations), 0.5 * degrees, 0.5 * normalize_rows(neighbor_degrees)
    return sp.hstack([profiles, *blocks], format="csr")


def _select_frequent_columns(matrix: Matrix, max_count: int) -> Matrix:
    counts = count_column_entries(matrix)
    column_count = min(max_count, int((counts >= MIN_COLUMN_ENTITIES).sum()))
    return matrix[:, np.argsort(-counts, kind="stable")[:column_count]]
