"""Sparse matrices of a graph's facts and edges, which are built once and shared by the comparators."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hyperea.features.text import tokenize_words
from hyperea.matching.preprocessing.predicate_objects import PredicateObjectIndex
from hyperea.matching.preprocessing.prepared_graph import PreparedGraph
from hyperea.utils.arrays import Floats, Ints, Strings, to_mask
from hyperea.utils.sparse import (
    Matrix,
    binarize_entries,
    build_matrix,
    count_column_entries,
    filter_entries,
    get_entry_rows,
    get_values,
    replace_data,
    scale_columns,
)

# A path of two edges is weak evidence if it passes through an entity with more neighbors than this.
MAX_BRIDGE_DEGREE = 12


class FactIndex:
    """One graph's facts. A term is a distinct (text, attribute).

    Attributes:
        entity_terms: The incidence matrix [entities, terms].
        entity_attributes: The incidence matrix [entities, attributes].
        term_fractions: `entity_terms`, scaled so that an entity's values of one attribute sum to 1. A
            date whose year alone agrees then counts half.
    """

    def __init__(self, graph: PreparedGraph, text_count: int) -> None:
        entities, attributes, texts = graph.facts.T
        attribute_count = len(graph.original_attributes)
        self.terms = PredicateObjectIndex(texts, attributes, text_count, attribute_count)
        shape = len(graph), len(self.terms)
        self.entity_terms = build_matrix(entities, self.terms.triple_terms, shape)
        value_counts = build_matrix(entities, attributes, (len(graph), attribute_count))
        self.entity_attributes = binarize_entries(value_counts)
        fractions = 1 / get_values(value_counts, entities, attributes)
        self.term_fractions = build_matrix(entities, self.terms.triple_terms, shape, fractions)


@dataclass(frozen=True)
class FactIndexes:
    """The facts of both graphs, and the indices of the texts that both contain."""

    source: FactIndex
    target: FactIndex
    shared_texts: Ints

    @classmethod
    def from_graphs(cls, source: PreparedGraph, target: PreparedGraph, text_count: int) -> FactIndexes:
        is_shared = to_mask(source.facts[:, 2], text_count) & to_mask(target.facts[:, 2], text_count)
        return cls(FactIndex(source, text_count), FactIndex(target, text_count), np.flatnonzero(is_shared))


class NeighborIndex:
    """One graph's edges in both directions. The inverse of relation r is r + the number of relations.

    A term is a distinct (neighbor, relation). A neighbor pair is an entry of `adjacency`.

    Attributes:
        weights: Each entity's weight as evidence for its neighbors, which falls with its degree.
        two_hops: The weighted paths of two edges [entities, entities].
        relation_profiles: 1 + the log of each entity's count of each relation.
        entity_terms: [entities, terms], with each column scaled to unit length.
        pair_keys: `head * entities + tail` for each neighbor pair, sorted.
        pair_relations: The incidence matrix [neighbor pairs, relations].
    """

    def __init__(self, graph: PreparedGraph) -> None:
        size, forward_count = len(graph), len(graph.original_relations)
        heads, relations, tails = graph.edges.T
        heads, tails = np.concatenate([heads, tails]), np.concatenate([tails, heads])
        relations = np.concatenate([relations, relations + forward_count])
        relation_count = max(2 * forward_count, 1)
        self.adjacency = binarize_entries(build_matrix(heads, tails, (size, size)))
        self.degrees = np.diff(self.adjacency.indptr)
        self.weights = (1 / np.log(2 + self.degrees)).astype(np.float32)

        bridges = scale_columns(self.adjacency, self.weights)
        paths = filter_entries(bridges, self.degrees[bridges.indices] <= MAX_BRIDGE_DEGREE) @ self.adjacency
        paths = filter_entries(paths, paths.indices != get_entry_rows(paths))
        self.two_hops = scale_columns(replace_data(paths, np.sqrt(paths.data)), self.weights)
        self.relation_profiles = build_matrix(heads, relations, (size, relation_count))
        self.relation_profiles.data = 1 + np.log(self.relation_profiles.data)

        self.terms = PredicateObjectIndex(tails, relations, size, relation_count)
        incidence = build_matrix(heads, self.terms.triple_terms, (size, len(self.terms)))
        self.entity_terms = scale_columns(
            incidence, 1 / np.sqrt(np.maximum(count_column_entries(incidence), 1))
        )

        self.pair_keys = get_entry_rows(self.adjacency).astype(np.int64) * size + self.adjacency.indices
        edge_pairs = self.pair_keys.searchsorted(heads.astype(np.int64) * size + tails)
        self.pair_relations = build_matrix(edge_pairs, relations, (len(self.pair_keys), relation_count))

    @cached_property
    def discounted_entity_terms(self) -> Matrix:
        """[entities, terms], discounted where several redundant relations lead to one neighbor."""
        neighbors = self.terms.objects[self.entity_terms.indices]
        keys = get_entry_rows(self.entity_terms).astype(np.int64) * len(self.degrees) + neighbors
        relation_counts = np.diff(self.pair_relations.indptr)[self.pair_keys.searchsorted(keys)]
        return replace_data(self.entity_terms, relation_counts**-0.75)

    def compute_pair_probabilities(self, match_probabilities: Floats) -> Floats:
        """Return the probability that both ends of each neighbor pair have a match, given each entity's."""
        clipped = np.minimum(match_probabilities, 1)
        return np.asarray(clipped[get_entry_rows(self.adjacency)] * clipped[self.adjacency.indices])


@dataclass(frozen=True)
class GraphIndexes:
    """The indexes of both graphs.

    Attributes:
        augmented_target: The target, followed by the augmented entities. These have text, but are no
            entity's neighbors.
        texts: The prepared texts, followed by those of the augmented entities.
        word_counts: [texts, words].
        facts: Those of the source and `augmented_target`; None if neither graph has values.
        edges: Those of the source and the target; None unless both graphs have edges.
    """

    source: PreparedGraph
    target: PreparedGraph
    augmented_target: PreparedGraph
    texts: Strings
    word_counts: Matrix
    facts: FactIndexes | None
    edges: tuple[NeighborIndex, NeighborIndex] | None


def build_indexes(
    source: PreparedGraph, target: PreparedGraph, augmented_target: PreparedGraph, texts: Strings
) -> GraphIndexes:
    rows, words, vocabulary = tokenize_words(texts)
    has_values = len(source.value_facts) or len(target.value_facts)
    return GraphIndexes(
        source,
        target,
        augmented_target,
        texts,
        build_matrix(rows, words, (len(texts), len(vocabulary))),
        FactIndexes.from_graphs(source, augmented_target, len(texts)) if has_values else None,
        (NeighborIndex(source), NeighborIndex(target)) if len(source.edges) and len(target.edges) else None,
    )
