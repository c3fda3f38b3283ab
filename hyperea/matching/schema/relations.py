"""Relation correspondence, from the edges that join matched entities in both graphs."""

from dataclasses import dataclass

import numpy as np

from hyperea.matching.preprocessing.indexes import NeighborIndex
from hyperea.utils.arrays import Floats, Ints
from hyperea.utils.groups import compute_group_ranks
from hyperea.utils.sparse import (
    Matrix,
    build_matrix,
    filter_entries,
    get_entry_rows,
    list_row_entries,
    replace_data,
)

# Each relation keeps only its best counterparts, so that the cost is linear in the number of relations.
MAX_RELATION_COUNTERPARTS = 10


@dataclass(frozen=True)
class RelationMapping:
    """What the current matches imply about the relations.

    Attributes:
        cooccurrence_counts: [source relations, target relations]: how often both join one matched pair of
            neighbors.
        correspondence: Those counts relative to each relation's total, for the best counterparts.
        missing_edge_weights: For each graph and neighbor pair, the negative log-likelihood that the other
            graph lacks the edge.
        term_matches: The probability of a match, a term whose object is its source, and one whose object
            is its target.
    """

    cooccurrence_counts: Matrix
    correspondence: Matrix
    missing_edge_weights: tuple[Matrix, Matrix]
    term_matches: tuple[Floats, Ints, Ints]


def match_relations(source: NeighborIndex, target: NeighborIndex, matches: Matrix) -> RelationMapping:
    pair_matches = _match_neighbor_pairs(source, target, matches)
    counts = source.pair_relations.T.tocsr() @ (pair_matches @ target.pair_relations)
    rows, columns = get_entry_rows(counts), counts.indices
    scores = replace_data(
        counts, counts.data / (np.sqrt(counts.sum(axis=1)[rows] * counts.sum(axis=0)[columns]) + 1)
    )
    ranks = np.minimum(compute_group_ranks(rows, scores.data), compute_group_ranks(columns, scores.data))
    correspondence = filter_entries(scores, ranks < MAX_RELATION_COUNTERPARTS)
    entries, source_terms, target_terms = source.terms.join_terms(
        target.terms, get_entry_rows(matches), matches.indices, correspondence
    )
    missing_edge_weights = (
        _weigh_missing_edges(source, matches.sum(axis=1), pair_matches.sum(axis=1)),
        _weigh_missing_edges(target, matches.sum(axis=0), pair_matches.sum(axis=0)),
    )
    term_matches = matches.data[entries], source_terms, target_terms
    return RelationMapping(counts, correspondence, missing_edge_weights, term_matches)


def _match_neighbor_pairs(source: NeighborIndex, target: NeighborIndex, matches: Matrix) -> Matrix:
    """Return [source neighbor pairs, target neighbor pairs]: the probability that both ends match."""
    pairs, head_entries = list_row_entries(matches, get_entry_rows(source.adjacency))
    expansion, tail_entries = list_row_entries(matches, source.adjacency.indices[pairs])
    pairs, head_entries = pairs[expansion], head_entries[expansion]
    keys = matches.indices[head_entries].astype(np.int64) * matches.shape[1] + matches.indices[tail_entries]
    target_pairs = np.minimum(target.pair_keys.searchsorted(keys), len(target.pair_keys) - 1)
    exists = target.pair_keys[target_pairs] == keys
    probabilities = matches.data[head_entries] * matches.data[tail_entries]
    shape = len(source.pair_keys), len(target.pair_keys)
    return build_matrix(pairs[exists], target_pairs[exists], shape, probabilities[exists])


def _weigh_missing_edges(index: NeighborIndex, entity_mass: Floats, pair_mass: Floats) -> Matrix:
    """Return -log P(the other graph lacks the edge), by each neighbor pair's most reliable relation.

    `entity_mass` and `pair_mass` are the probabilities that an entity, and a neighbor pair, has a match.
    """
    relations, expected = index.pair_relations, index.compute_pair_probabilities(entity_mass)
    rates = (relations.T @ np.minimum(pair_mass, expected) + 1) / (relations.T @ expected + 3)
    weights = np.maximum.reduceat(-np.log1p(-rates)[relations.indices], relations.indptr[:-1])
    return replace_data(index.adjacency, weights)
