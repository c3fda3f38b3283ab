"""Replaces RDF's auxiliary nodes by attributes and edges of the entities that they describe."""

from dataclasses import dataclass

import numpy as np

from hyperea.graphs import KnowledgeGraph
from hyperea.graphs.names import is_label
from hyperea.graphs.readers.rdf import is_blank
from hyperea.utils.arrays import Ints, Mask, matches_pattern, to_mask

BUILT_IN_TERM = r"^http://www\.w3\.org/(1999/02/22-rdf-syntax-ns|2000/01/rdf-schema|2002/07/owl|2001/XMLSchema|2004/02/skos/core)#"
TYPE_PREDICATE = r"(?i)^<?(http://www\.w3\.org/1999/02/22-rdf-syntax-ns#type|rdf:type|type|a|instance_?of|.*wikidata\.org/.*/P31)>?$"
ANNOTATION_PREDICATE = r"(?i)(definition|description|comment|note|xref)$"
HIERARCHY_PREDICATE = r"(?i)(sub(Class|Property)Of|broader|narrower)$"


@dataclass(frozen=True)
class SimplifiedGraph:
    """A graph's triples without its auxiliary nodes.

    Attributes:
        edges: Rows of (head, relation, tail). An OWL restriction's relation is `len(relations) + property`.
        facts: Rows of (entity, attribute, value). Relation r becomes the attribute `len(attributes) + r`.
        types: Rows of (entity, class).
        name_attributes: The attributes whose values are names.
        is_linkable: The entities that may appear in a link.
    """

    edges: Ints
    facts: Ints
    types: Ints
    name_attributes: Ints
    is_linkable: Mask


def simplify_rdf(graph: KnowledgeGraph) -> SimplifiedGraph:
    """Return `graph` with value wrappers as attributes and OWL restrictions as edges, if it is RDF."""
    edges, facts, name_attributes = graph.relation_triples, graph.attribute_triples, graph.names.predicates
    is_typing = matches_pattern(graph.relations, TYPE_PREDICATE)[edges[:, 1]]
    types, is_blank_node = edges[is_typing][:, [0, 2]], is_blank(graph.entities)
    if not graph.is_rdf:
        return SimplifiedGraph(edges, facts, types, name_attributes, ~is_blank_node)
    size, is_built_in = len(graph), matches_pattern(graph.entities, BUILT_IN_TERM)

    # A wrapper has one parent, one value and no outgoing relation. Its value is copied to its parent.
    relation_edges = edges[~is_typing]
    is_wrapper = (
        (np.bincount(relation_edges[:, 2], minlength=size) == 1)
        & (np.bincount(facts[:, 0], minlength=size) == 1)
        & ~to_mask(relation_edges[:, 0], size)
    )
    # The label of a superclass is not a value of its subclass.
    is_hierarchy = matches_pattern(graph.relations, HIERARCHY_PREDICATE)[relation_edges[:, 1]]
    parents, relations, wrappers = relation_edges[is_wrapper[relation_edges[:, 2]] & ~is_hierarchy].T
    values = facts[facts[:, 0].searchsorted(wrappers), 2]
    facts = np.concatenate([facts, np.column_stack([parents, len(graph.attributes) + relations, values])])
    is_label_relation = is_label(graph.relations)
    if graph.name_rule in ("auto", "label"):
        label_attributes = len(graph.attributes) + np.flatnonzero(is_label_relation)
        name_attributes = np.concatenate([name_attributes, label_attributes])

    # A wrapper may be a real entity, such as a city with one resident. Only text nodes are removed.
    is_text_relation = is_label_relation | matches_pattern(graph.relations, ANNOTATION_PREDICATE)
    text_nodes = wrappers[is_text_relation[relations] | is_blank_node[wrappers]]
    restriction_edges, is_restriction = _convert_restrictions(graph, relation_edges)
    edges = np.concatenate([edges, restriction_edges])
    is_kept = ~(to_mask(text_nodes, size) | is_restriction | is_built_in)
    return SimplifiedGraph(
        edges[is_kept[edges[:, 0]] & is_kept[edges[:, 2]]],
        facts[is_kept[facts[:, 0]]],
        types[is_kept[types[:, 0]] & ~is_built_in[types[:, 1]]],
        name_attributes,
        is_kept & ~is_blank_node,
    )


def get_attribute_name(graph: KnowledgeGraph, attribute: int) -> str:
    """Return the input's name for an `attribute` of the simplified graph; `(name)` for -1."""
    if attribute < 0:
        return "(name)"
    count = len(graph.attributes)
    return str(graph.attributes[attribute] if attribute < count else graph.relations[attribute - count])


def get_relation_name(graph: KnowledgeGraph, relation: int) -> str:
    """Return the input's name for a `relation` of the simplified graph."""
    count = len(graph.relations)
    return str(graph.relations[relation] if relation < count else graph.entities[relation - count])


def _convert_restrictions(graph: KnowledgeGraph, edges: Ints) -> tuple[Ints, Mask]:
    """Return an edge for each `A subClassOf [onProperty p; someValuesFrom B]`, and the restriction nodes."""

    def find_objects(pattern: str) -> Ints:
        rows = edges[matches_pattern(graph.relations, pattern)[edges[:, 1]]]
        objects = np.full(len(graph), -1)
        objects[rows[:, 0]] = rows[:, 2]
        return objects

    properties = find_objects("owl#onProperty$")
    fillers = find_objects("owl#(someValuesFrom|allValuesFrom|hasValue|onClass)$")
    is_restriction = (properties >= 0) & (fillers >= 0)
    heads, _, nodes = edges[is_restriction[edges[:, 2]]].T
    return np.column_stack([heads, len(graph.relations) + properties[nodes], fillers[nodes]]), is_restriction
