"""Renumbers both graphs by their content.

Sampling, rounding and ties all follow the numbering. With a canonical one, the links depend neither on
the spelling of opaque identifiers nor on identifiers that sort alike in both graphs.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hyperea.matching.preprocessing.prepared_graph import NAME_ATTRIBUTE, PreparedGraph
from hyperea.utils.arrays import Ints, invert_permutation, sort_unique

type Colors = NDArray[np.uint64]

MAX_REFINEMENTS = 12


def canonicalize_order(
    source: PreparedGraph, target: PreparedGraph, labeled: Ints, rng: np.random.Generator
) -> tuple[list[PreparedGraph], list[Ints]]:
    """Return the renumbered graphs, and the size of each entity's class of indistinguishable entities.

    This is color refinement (Weisfeiler-Leman), starting from the texts and the `labeled` rows of
    (source, target). `rng` orders the entities within a class.
    """
    graphs = [source, target]
    attribute_colors = [
        _hash_groups(graph.facts[:, 1], _hash_rows(graph.facts[:, 2]), len(graph.original_attributes))
        for graph in graphs
    ]
    colors = list(map(_compute_initial_colors, graphs, attribute_colors, strict=True))
    class_count = 0
    for _ in range(MAX_REFINEMENTS):
        counterpart_colors = [
            _hash_groups(labeled[:, side], _hash_rows(colors[1 - side][labeled[:, 1 - side]]), len(graph))
            for side, graph in enumerate(graphs)
        ]
        colors = list(
            map(
                _refine_colors, graphs, map(_hash_rows, colors, counterpart_colors, strict=True), strict=False
            )
        )
        previous_count, class_count = class_count, sum(len(sort_unique(part)) for part in colors)
        if class_count == previous_count:
            break
    renumbered = []
    class_sizes: list[Ints] = []
    for graph, entity_colors, by_attribute in zip(graphs, colors, attribute_colors, strict=True):
        order = np.lexsort((rng.random(len(graph)), entity_colors))
        by_relation = _compute_relation_colors(graph, entity_colors)
        renumbered.append(_renumber_graph(graph, order, by_attribute, by_relation))
        counts = np.unique(entity_colors, return_counts=True)[1]
        class_sizes.append(counts.repeat(counts))
    return renumbered, class_sizes


def _compute_initial_colors(graph: PreparedGraph, attribute_colors: Colors) -> Colors:
    entities, attributes, texts = graph.facts.T
    fact_colors = _hash_groups(entities, _hash_rows(texts, attribute_colors[attributes]), len(graph))
    return _hash_rows(graph.primary_names, graph.is_linkable, fact_colors)


def _refine_colors(graph: PreparedGraph, colors: Colors) -> Colors:
    heads, relations, tails = graph.edges.T
    edge_colors = _compute_relation_colors(graph, colors)[relations]
    outgoing = _hash_groups(heads, _hash_rows(edge_colors, colors[tails]), len(graph))
    incoming = _hash_groups(tails, _hash_rows(edge_colors, colors[heads]), len(graph))
    return _hash_rows(colors, outgoing, incoming)


def _compute_relation_colors(graph: PreparedGraph, colors: Colors) -> Colors:
    heads, relations, tails = graph.edges.T
    return _hash_groups(relations, _hash_rows(colors[heads], colors[tails]), len(graph.original_relations))


def _renumber_graph(
    graph: PreparedGraph, order: Ints, attribute_colors: Colors, relation_colors: Colors
) -> PreparedGraph:
    attribute_order = np.lexsort((attribute_colors, np.arange(len(attribute_colors)) != NAME_ATTRIBUTE))
    relation_order = np.argsort(relation_colors, kind="stable")
    entities, attributes, relations = map(invert_permutation, (order, attribute_order, relation_order))
    facts, edges = graph.facts.T, graph.edges.T
    return PreparedGraph(
        graph.original_indices[order],
        graph.is_linkable[order],
        graph.primary_names[order],
        sort_unique(np.column_stack([entities[facts[0]], attributes[facts[1]], facts[2].astype(np.int32)])),
        sort_unique(np.column_stack([entities[edges[0]], relations[edges[1]], entities[edges[2]]])),
        sort_unique(entities[graph.types]),
        graph.original_attributes[attribute_order],
        graph.original_relations[relation_order],
    )


def _hash_groups(group_ids: Ints, colors: Colors, group_count: int) -> Colors:
    """Return a hash of each group's multiset of `colors`."""
    sums = np.zeros(group_count, np.uint64)
    np.add.at(sums, group_ids, colors)
    return sums


def _hash_rows(*columns: NDArray[Any]) -> Colors:
    hashes = np.ones(len(columns[0]), np.uint64)
    for column in columns:
        hashes += column.astype(np.uint64)
        for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            hashes *= np.uint64(multiplier)
            hashes ^= hashes >> np.uint64(31)
    return hashes
