"""Attribute correspondence, from the values on which matched entities agree."""

import numpy as np

from hyperea.matching.preprocessing.indexes import FactIndexes
from hyperea.matching.preprocessing.prepared_graph import NAME_ATTRIBUTE
from hyperea.utils.arrays import to_mask
from hyperea.utils.similarity import SparseProduct
from hyperea.utils.sparse import (
    Matrix,
    build_matrix,
    filter_entries,
    get_entry_rows,
    get_values,
    keep_row_top_k,
    replace_data,
)

# Pseudo-counts of disagreement, so that one agreeing pair is no correspondence.
SMOOTHING = 5
MIN_CORRESPONDENCE, MAX_CORRESPONDENCE = 0.1, 0.97
# Each entity with a predicate gets a term for each of that predicate's counterparts.
MAX_COUNTERPARTS = 64
MIN_COMPARISONS, COMPARISONS_PER_FACT = 20_000_000, 10


def match_attributes(facts: FactIndexes, matches: Matrix) -> Matrix:
    """Return W, where W[p, q] is the fraction of `matches` with both attributes that agree on a value."""
    source, target = facts.source, facts.target
    matches = _limit_comparisons(facts, matches)
    matches.resize(source.entity_terms.shape[0], target.entity_terms.shape[0])
    term_pairs = (source.entity_terms.T.tocsr() @ matches) @ target.entity_terms
    source_terms, target_terms = get_entry_rows(term_pairs), term_pairs.indices
    is_equal = source.terms.objects[source_terms] == target.terms.objects[target_terms]
    agreements = build_matrix(
        source.terms.predicates[source_terms[is_equal]],
        target.terms.predicates[target_terms[is_equal]],
        (source.terms.predicate_count, target.terms.predicate_count),
        term_pairs.data[is_equal],
    )
    attribute_pairs = (source.entity_attributes.T.tocsr() @ matches) @ target.entity_attributes
    totals = get_values(attribute_pairs, get_entry_rows(agreements), agreements.indices)
    # A date and its year both agree, so the agreements can exceed the total.
    fractions = replace_data(agreements, np.minimum(agreements.data, totals) / (totals + SMOOTHING))
    return keep_row_top_k(filter_entries(fractions, fractions.data >= MIN_CORRESPONDENCE), MAX_COUNTERPARTS)


def join_equal_terms(facts: FactIndexes, weights: Matrix) -> Matrix:
    """Return [source terms, target terms]: where their texts are equal, the `weights` of their attributes."""
    source, target = facts.source.terms, facts.target.terms
    _, source_terms, target_terms = source.join_terms(target, facts.shared_texts, facts.shared_texts, weights)
    values = get_values(weights, source.predicates[source_terms], target.predicates[target_terms])
    is_nonzero = values > 0
    shape = len(source), len(target)
    return build_matrix(source_terms[is_nonzero], target_terms[is_nonzero], shape, values[is_nonzero])


def compute_conflict_weights(
    facts: FactIndexes, correspondence: Matrix
) -> tuple[SparseProduct, SparseProduct]:
    """Return the negative log-likelihood of a conflict, summed over comparable and over agreeing values."""
    source, target = facts.source, facts.target
    is_value = (get_entry_rows(correspondence) != NAME_ATTRIBUTE) & (correspondence.indices != NAME_ATTRIBUTE)
    reliable = filter_entries(correspondence, is_value & (correspondence.data > 0.5))
    weights = replace_data(reliable, -np.log1p(-np.minimum(reliable.data, MAX_CORRESPONDENCE)))
    return (
        SparseProduct(source.entity_attributes @ weights, target.entity_attributes),
        SparseProduct(source.term_fractions @ join_equal_terms(facts, weights), target.entity_terms),
    )


def _limit_comparisons(facts: FactIndexes, matches: Matrix) -> Matrix:
    """Return the cheapest `matches` within a budget. A match costs the product of its two fact counts."""
    source_counts, target_counts = (
        np.diff(index.entity_terms.indptr).astype(np.int64) for index in (facts.source, facts.target)
    )
    costs = source_counts[get_entry_rows(matches)] * target_counts[matches.indices]
    order = np.argsort(costs, kind="stable")
    budget = max(MIN_COMPARISONS, COMPARISONS_PER_FACT * source_counts.sum())
    return filter_entries(matches, to_mask(order[np.cumsum(costs[order]) <= budget], len(costs)))
