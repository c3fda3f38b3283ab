"""Labels that need no model: seeds, shared IRIs, and names or values that occur once in each graph."""

import logging

import numpy as np

from hyperea.matching.pairs import PairSet
from hyperea.matching.preprocessing.indexes import FactIndexes
from hyperea.matching.preprocessing.prepare import PreparedPair
from hyperea.matching.schema.attributes import compute_conflict_weights, match_attributes
from hyperea.matching.types import LabeledPairs, LabelOrigin
from hyperea.utils.arrays import Ints, Mask, matches_pattern
from hyperea.utils.sparse import build_matrix

logger = logging.getLogger("hyperea")

# A word, or a long number that is not round. Short numbers and dates agree by coincidence.
KEY_PATTERN = r"\pL{3}|[\p{Han}\p{Hangul}]{2}|^\d{4,}(\d\d[1-9]|\d[1-9]0|[1-9]00)$"
# Unrelated graphs have homonyms too, but for less than this fraction of the smaller graph.
MIN_RELIABLE_FRACTION = 0.06
MAX_CONFLICT_EXCESS = 2


def find_unique_keys(prepared: PreparedPair) -> Ints:
    """Return rows of (source, target, text) for the distinctive texts that one entity of each graph has."""
    text_count, entities = len(prepared.texts), []
    for graph in prepared.graphs:
        texts, text_entities = PairSet.from_indices(graph.facts[:, 2], graph.facts[:, 0]).endpoints
        by_text = np.full(text_count, -1)
        by_text[texts] = np.where(graph.is_linkable[text_entities], text_entities, -1)
        entities.append(np.where(np.bincount(texts, minlength=text_count) == 1, by_text, -1))
    keys = np.flatnonzero((entities[0] >= 0) & (entities[1] >= 0))
    keys = keys[matches_pattern(prepared.texts.take(keys), KEY_PATTERN)]
    return np.column_stack([entities[0][keys], entities[1][keys], keys])


def mine_pseudo_labels(prepared: PreparedPair, unique_keys: Ints) -> LabeledPairs:
    """Return the user's labels, the shared IRIs, and the pairs of `unique_keys` that contradict neither."""
    seeds, rejected, shared_iris = prepared.seeds, prepared.rejected, prepared.shared_iris
    shared_iris = shared_iris[~shared_iris.shares_endpoint(seeds) & ~shared_iris.is_in(rejected)]
    known = PairSet.union(seeds, shared_iris)
    keyed = PairSet.from_indices(unique_keys[:, 0], unique_keys[:, 1])
    keyed = keyed[np.logical_and(*(np.bincount(entities)[entities] == 1 for entities in keyed.endpoints))]
    keyed = keyed[~_are_homonyms(prepared, keyed)]
    is_same_group = prepared.groups[0][keyed.sources] == prepared.groups[1][keyed.targets]
    pseudo_labels = keyed[~keyed.shares_endpoint(known) & ~keyed.is_in(rejected) & is_same_group]
    logger.info(f"Starting from {len(known):,} known and {len(pseudo_labels):,} mined links")

    pairs = PairSet.union(known, rejected, pseudo_labels)
    origins = np.full(len(pairs), LabelOrigin.USER)
    origins[pairs.is_in(shared_iris)] = LabelOrigin.SHARED_IRI
    origins[pairs.is_in(pseudo_labels)] = LabelOrigin.UNIQUE_KEY
    is_match, has_unique_key = ~pairs.is_in(rejected), pairs.is_in(keyed)
    min_size = min(int(graph.is_linkable.sum()) for graph in prepared.graphs)
    is_reliable = is_match & has_unique_key & (len(keyed) >= MIN_RELIABLE_FRACTION * min_size)
    return LabeledPairs(pairs, is_match, origins, has_unique_key, is_reliable, np.zeros(len(pairs), bool))


def _are_homonyms(prepared: PreparedPair, pairs: PairSet) -> Mask:
    """Return the `pairs` whose values conflict on attributes where the other pairs reliably agree."""
    source, target = prepared.graphs
    if not (len(source.value_facts) and len(target.value_facts)):
        return np.zeros(len(pairs), bool)
    facts = FactIndexes.from_graphs(source, target, len(prepared.texts))
    correspondence = match_attributes(facts, build_matrix(*pairs.endpoints, (len(source), len(target))))
    comparable_weight, agreement_weight = (
        product.score_pairs(*pairs.endpoints) for product in compute_conflict_weights(facts, correspondence)
    )
    return comparable_weight - 2 * agreement_weight > MAX_CONFLICT_EXCESS
