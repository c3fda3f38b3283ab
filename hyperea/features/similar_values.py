"""Entity pairs with similar attribute values: the string matching stage of IMUSE."""

import logging

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from hyperea.features.cache import load_or_compute
from hyperea.graphs import KnowledgeGraph
from hyperea.graphs.names import get_last_segments
from hyperea.utils.arrays import Floats, Ints, Strings, mark_run_starts, to_strings

logger = logging.getLogger("hyperea")

MAX_ATTRIBUTE_PAIRS, BLOCK_CELLS = 10, 2**23
# Increment when the comparison changes, to invalidate cache entries.
CACHE_VERSION = 1


def find_similar_entities(
    source: KnowledgeGraph, target: KnowledgeGraph, attribute_threshold: float, threshold: float
) -> Ints:
    """Return one-to-one (source, target) rows with the highest mean similarity of attribute values.

    Attributes are paired if the similarity of their names exceeds `attribute_threshold`. Entities are
    paired if the mean similarity over their shared attributes exceeds `threshold`.
    """
    cache_key = ("similar entities", CACHE_VERSION, attribute_threshold, threshold)
    fingerprints = to_strings([source.fingerprint, target.fingerprint])
    return load_or_compute(
        fingerprints, cache_key, lambda: _match_entities(source, target, attribute_threshold, threshold)
    )


def _match_entities(
    source: KnowledgeGraph, target: KnowledgeGraph, attribute_threshold: float, threshold: float
) -> Ints:
    columns = []
    for source_attribute, target_attribute in _match_attributes(source, target, attribute_threshold):
        logger.info(
            f"Comparing {source.attributes[source_attribute]} with {target.attributes[target_attribute]}"
        )
        (source_entities, source_values), (target_entities, target_values) = (
            _get_first_values(source, source_attribute),
            _get_first_values(target, target_attribute),
        )
        codes, inverse = np.unique(target_values, return_inverse=True)
        columns.append(
            (source_entities, source_values, target_entities, target.values.take(codes).to_pylist(), inverse)
        )
    best_targets, scores = np.zeros(len(source), int), np.zeros(len(source))
    block_size = max(BLOCK_CELLS // len(target), 1)
    for start in range(0, len(source), block_size):
        sums, counts = np.zeros((2, min(block_size, len(source) - start), len(target)), np.float32)
        for source_entities, source_values, target_entities, texts, inverse in columns:
            rows = slice(*source_entities.searchsorted([start, start + block_size]))
            cells = np.ix_(source_entities[rows] - start, target_entities)
            sums[cells] += _compute_similarities(source.values.take(source_values[rows]).to_pylist(), texts)[
                :, inverse
            ]
            counts[cells] += 1
        sums /= np.maximum(counts, 1)
        # Ties go to the target that was compared on more attributes.
        best_targets[start : start + block_size] = (sums + 1e-4 * counts).argmax(axis=1)
        scores[start : start + block_size] = sums.max(axis=1)
    order = np.lexsort((-scores, best_targets))
    matched_sources = np.sort(order[mark_run_starts(best_targets[order]) & (scores[order] > threshold)])
    return np.column_stack([matched_sources, best_targets[matched_sources]])


def compare_predicate_names(source: Strings, target: Strings) -> Floats:
    """Return the similarity matrix of the last segments of the `source` and `target` predicates."""
    return _compute_similarities(get_last_segments(source).to_pylist(), get_last_segments(target).to_pylist())


def _match_attributes(
    source: KnowledgeGraph, target: KnowledgeGraph, threshold: float
) -> list[tuple[int, int]]:
    """Return the most frequent attribute pairs of a greedy matching by name similarity."""
    similarities = compare_predicate_names(source.attributes, target.attributes)
    triple_counts = np.add.outer(*(np.bincount(graph.attribute_triples[:, 1]) for graph in (source, target)))
    pairs: dict[int, int] = {}
    for source_attribute, target_attribute in sorted(
        np.argwhere(similarities > threshold).tolist(),
        key=lambda pair: (-similarities[*pair], -triple_counts[*pair]),
    ):
        if source_attribute not in pairs and target_attribute not in pairs.values():
            pairs[source_attribute] = target_attribute
    return sorted(pairs.items(), key=lambda pair: -triple_counts[pair])[:MAX_ATTRIBUTE_PAIRS]


def _get_first_values(graph: KnowledgeGraph, attribute: int) -> tuple[Ints, Ints]:
    triples = graph.attribute_triples[graph.attribute_triples[:, 1] == attribute]
    triples = triples[mark_run_starts(triples[:, 0])]
    return triples[:, 0], triples[:, 2]


def _compute_similarities(left: list[str], right: list[str]) -> Floats:
    """Return for each pair twice its longest common subsequence, divided by the sum of its lengths."""
    return np.asarray(cdist(left, right, scorer=Indel.normalized_similarity, workers=-1), np.float32)
