"""TF-IDF cosines of names and values, over one vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hyperea.features.text import hash_ngrams
from hyperea.matching.comparators.base import Comparator, ComparatorInputs
from hyperea.matching.preprocessing.indexes import GraphIndexes
from hyperea.matching.preprocessing.prepared_graph import PreparedGraph
from hyperea.matching.types import FeatureSpec, FeatureValues
from hyperea.utils.arrays import Floats, Ints, Strings, to_numpy
from hyperea.utils.executor import run_jobs
from hyperea.utils.similarity import SparseProduct
from hyperea.utils.sparse import (
    Matrix,
    binarize_entries,
    build_matrix,
    count_column_entries,
    list_row_entries,
    normalize_rows,
    replace_data,
)

NAME = FeatureSpec("name", "name", 2.0, 0.7)
BEST_NAME = FeatureSpec("best_name", "best name", 1.9, 0.2)
NAME_WORDS = FeatureSpec("name_words", "name words", 0.8, 0.2)
VALUES = FeatureSpec("values", "values", 1.6, 0.1)
VALUE_WORDS = FeatureSpec("value_words", "value words", 0.6, 0.1)
ALL_TEXT = FeatureSpec("all_text", "all text", 1.8, 0.3)
CONTEXT = FeatureSpec("context", "context", 1.7, 0.3)

# Only this prefix of a value is split into n-grams: the start of a long text identifies its subject.
MAX_NGRAM_CHARACTERS = 200
MAX_CONTEXT_NEIGHBORS = 15


@dataclass(frozen=True)
class AliasSimilarity:
    """The maximum `text_cosines` over the names of two entities, given as [entities, texts] matrices."""

    source_names: Matrix
    target_names: Matrix
    text_cosines: SparseProduct

    def score_pairs(self, sources: Ints, targets: Ints) -> Floats:
        pairs, source_entries = list_row_entries(self.source_names, sources)
        expansion, target_entries = list_row_entries(self.target_names, targets[pairs])
        cosines = self.text_cosines.score_pairs(
            self.source_names.indices[source_entries[expansion]], self.target_names.indices[target_entries]
        )
        scores = np.zeros(len(sources), np.float32)
        np.maximum.at(scores, pairs[expansion], cosines)
        return scores


@dataclass(frozen=True)
class TextComparator(Comparator):
    """Compares character n-grams, words and complete values, whatever their attribute."""

    features = NAME, BEST_NAME, NAME_WORDS, VALUES, VALUE_WORDS, ALL_TEXT, CONTEXT
    is_static = reads_text = True
    aliases: AliasSimilarity | None

    @classmethod
    def from_inputs(cls, inputs: ComparatorInputs) -> Self | None:
        indexes = inputs.indexes
        graphs = indexes.source, indexes.augmented_target
        names = [_build_incidence(graph, graph.name_facts, indexes.texts) for graph in graphs]
        values = [_build_incidence(graph, graph.value_facts, indexes.texts) for graph in graphs]
        builders = _build_text_ngram_cosine, _build_word_cosines
        cosines = run_jobs(inputs.executor, [partial(build, indexes, names, values) for build in builders])
        name_cosine, aliases = inputs.executor.submit(_build_name_cosines, indexes, names).result()
        text_ngrams, words = cosines
        products = text_ngrams | {NAME: name_cosine} | words
        similarities = {spec: product for spec, product in products.items() if not product.is_empty}
        return cls(aliases, similarities=similarities) if similarities or aliases else None

    def compare_pairs(self, sources: Ints, targets: Ints) -> FeatureValues:
        values = super().compare_pairs(sources, targets)
        if self.aliases:
            return {BEST_NAME: self.aliases.score_pairs(sources, targets)} | values
        return {BEST_NAME: values[NAME]} | values if NAME in values else values


def _build_name_cosines(
    indexes: GraphIndexes, names: list[Matrix]
) -> tuple[SparseProduct, AliasSimilarity | None]:
    """Return the 3-gram cosine of the primary names and, if some entity has several, that of all names."""
    primary_names = []
    for graph in (indexes.source, indexes.augmented_target):
        named = np.flatnonzero(graph.primary_names >= 0)
        facts = np.column_stack([named, graph.primary_names[named]])
        primary_names.append(_build_incidence(graph, facts, indexes.texts))
    ngrams = _count_ngrams(indexes.texts, 3, names)
    counts = [incidence @ ngrams for incidence in primary_names]
    if all(every.nnz == primary.nnz for every, primary in zip(names, primary_names, strict=True)):
        return _build_cosine(counts), None
    text_vectors = _compute_tfidf(ngrams, _compute_idf(counts))
    return _build_cosine(counts), AliasSimilarity(
        names[0], names[1], SparseProduct(text_vectors, text_vectors)
    )


def _build_word_cosines(
    indexes: GraphIndexes, names: list[Matrix], values: list[Matrix]
) -> dict[FeatureSpec, SparseProduct]:
    graphs = indexes.source, indexes.augmented_target
    name_words, value_words = ([rows @ indexes.word_counts for rows in kind] for kind in (names, values))
    counts = {NAME_WORDS: name_words, VALUES: values, VALUE_WORDS: value_words}
    if all(len(graph.edges) for graph in graphs):
        # What one graph states by an edge, the other may state in a description.
        counts[CONTEXT] = [
            by_name + by_value + _build_context_adjacency(graph) @ by_name
            for graph, by_name, by_value in zip(graphs, name_words, value_words, strict=True)
        ]
    return {spec: _build_cosine(matrices) for spec, matrices in counts.items()}


def _build_text_ngram_cosine(
    indexes: GraphIndexes, names: list[Matrix], values: list[Matrix]
) -> dict[FeatureSpec, SparseProduct]:
    """Return the 4-gram cosine of names and values together, which finds a name that is stored as a value."""
    if not any(incidence.nnz for incidence in values):
        return {}
    incidences = [
        binarize_entries(by_name + by_value) for by_name, by_value in zip(names, values, strict=True)
    ]
    ngrams = _count_ngrams(indexes.texts, 4, incidences)
    return {ALL_TEXT: _build_cosine([incidence @ ngrams for incidence in incidences])}


def _build_incidence(graph: PreparedGraph, facts: Ints, texts: Strings) -> Matrix:
    """Return [entities, texts], from the first and the last column of `facts`."""
    return binarize_entries(build_matrix(facts[:, 0], facts[:, -1], (len(graph), len(texts))))


def _build_context_adjacency(graph: PreparedGraph) -> Matrix:
    """Return each entity's neighbors; none for an entity with too many for any of them to describe it."""
    ends = np.concatenate([graph.edges[:, [0, 2]], graph.edges[:, [2, 0]]])
    ends = ends[ends[:, 1] < len(graph.original_indices)]  # An augmented entity is no entity's neighbor.
    ends = ends[np.bincount(ends[:, 0])[ends[:, 0]] <= MAX_CONTEXT_NEIGHBORS]
    return binarize_entries(build_matrix(ends[:, 0], ends[:, 1], (len(graph), len(graph))))


def _count_ngrams(texts: Strings, size: int, incidences: Sequence[Matrix]) -> Matrix:
    """Return [texts, n-grams of `size` characters], filled only for the texts that `incidences` use."""
    used = np.flatnonzero(sum(map(count_column_entries, incidences)))
    rows, hashes = hash_ngrams(pc.utf8_slice_codeunits(texts.take(used), 0, MAX_NGRAM_CHARACTERS), size)
    encoded = pa.array(hashes).dictionary_encode()
    return build_matrix(used[rows], to_numpy(encoded.indices), (len(texts), len(encoded.dictionary)))


def _compute_idf(counts: Sequence[Matrix]) -> Floats:
    entity_count = sum(matrix.shape[0] for matrix in counts)
    document_counts = sum(map(count_column_entries, counts))
    return np.asarray(np.log((1 + entity_count) / (1 + document_counts)), np.float32) + 1


def _compute_tfidf(counts: Matrix, idf: Floats) -> Matrix:
    return normalize_rows(replace_data(counts, (1 + np.log(counts.data)) * idf[counts.indices]))


def _build_cosine(counts: Sequence[Matrix]) -> SparseProduct:
    idf = _compute_idf(counts)
    return SparseProduct(*(_compute_tfidf(matrix, idf) for matrix in counts))
