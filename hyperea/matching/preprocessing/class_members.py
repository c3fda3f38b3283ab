"""The entities of a class."""

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csgraph

from hyperea.graphs import KnowledgeGraph
from hyperea.graphs.names import get_last_segments
from hyperea.matching.preprocessing.rdf import TYPE_PREDICATE
from hyperea.utils.arrays import Mask, matches_pattern, to_mask, to_numpy
from hyperea.utils.errors import InputError
from hyperea.utils.sparse import build_matrix

TYPE_COLUMN = rf"{TYPE_PREDICATE}|^(class|entity.?type)$"
SUBCLASS_PREDICATE = r"(?i)subClassOf>?$|/P279$"


def find_class_members(graph: KnowledgeGraph, class_name: str, side: str) -> Mask:
    """Return the entities whose type is `class_name` or a subclass.

    `class_name` is an IRI, a prefixed name, a last segment or a value of a type column. `side` names the
    graph in the error for an unknown class.
    """
    prefix, _, local_name = class_name.partition(":")
    is_prefixed = local_name and prefix in graph.prefixes
    query = (graph.prefixes[prefix] + local_name if is_prefixed else class_name).casefold()
    edges, facts = graph.relation_triples, graph.attribute_triples
    type_edges = edges[matches_pattern(graph.relations, TYPE_PREDICATE)[edges[:, 1]]]
    type_facts = facts[matches_pattern(graph.attributes, TYPE_COLUMN)[facts[:, 1]]]
    is_class, is_value = (
        to_numpy(pc.equal(pc.utf8_lower(terms), query))
        | to_numpy(pc.equal(pc.utf8_lower(get_last_segments(terms)), query))
        for terms in (graph.entities, graph.values)
    )
    subclasses, _, superclasses = edges[matches_pattern(graph.relations, SUBCLASS_PREDICATE)[edges[:, 1]]].T
    hierarchy = build_matrix(superclasses, subclasses, (len(graph), len(graph)))
    for root in np.flatnonzero(is_class):
        is_class[csgraph.breadth_first_order(hierarchy, root, return_predecessors=False)] = True
    members = np.concatenate(
        [type_edges[is_class[type_edges[:, 2]], 0], type_facts[is_value[type_facts[:, 2]], 0]]
    )
    if not len(members):
        examples = (
            graph.entities.take(np.unique(type_edges[:, 2])[:10]).to_pylist()
            + graph.values.take(np.unique(type_facts[:, 2])[:10]).to_pylist()
        )
        raise InputError(
            f"No entity of the {side} has the type {class_name!r}. "
            f"Its types include: {', '.join(examples) or 'none'}."
        )
    return to_mask(members, len(graph))
