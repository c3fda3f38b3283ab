"""Both graphs with their names and values normalized, as indices into one vocabulary of texts."""

from collections.abc import Collection
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from hyperea.features.text import normalize_with_symbols
from hyperea.features.values import ValueNormalizer, add_coarse_values
from hyperea.graphs import KnowledgeGraph, ReadLog
from hyperea.graphs.readers.rdf import is_blank
from hyperea.matching.preprocessing.rdf import get_attribute_name, simplify_rdf
from hyperea.matching.types import Graphs
from hyperea.utils.arrays import Ints, Mask, Strings, factorize, is_nonempty, sort_unique

NAME_ATTRIBUTE = 0
MAX_NAMES = 8


@dataclass(frozen=True)
class PreparedGraph:
    """One graph, with only the evidence that is in use.

    Attributes:
        original_indices: Each entity's index in the KnowledgeGraph.
        is_linkable: The entities that may appear in a link.
        primary_names: Each entity's main name as an index into the texts, or -1.
        facts: Distinct rows of (entity, attribute, text). Every name is a value of `NAME_ATTRIBUTE`.
        edges: Distinct rows of (head, relation, tail).
        types: Rows of (entity, class).
        original_attributes: Each attribute's index in the SimplifiedGraph; -1 for `NAME_ATTRIBUTE`.
        original_relations: Each relation's index in the SimplifiedGraph.
    """

    original_indices: Ints
    is_linkable: Mask
    primary_names: Ints
    facts: Ints
    edges: Ints
    types: Ints
    original_attributes: Ints
    original_relations: Ints

    def __len__(self) -> int:
        return len(self.primary_names)

    @property
    def name_facts(self) -> Ints:
        return self.facts[self.facts[:, 1] == NAME_ATTRIBUTE]

    @property
    def value_facts(self) -> Ints:
        return self.facts[self.facts[:, 1] != NAME_ATTRIBUTE]


def encode_graphs(
    graphs: Graphs, evidence: Collection[str], executor: Executor, log: ReadLog
) -> tuple[PreparedGraph, PreparedGraph, Strings]:
    """Return both `graphs` reduced to `evidence`, and the sorted texts that their facts index."""
    builders = list(executor.map(partial(_GraphBuilder, evidence=evidence), graphs))
    for side, graph in zip(("source", "target"), graphs, strict=True):
        if is_blank(graph.entities)[graph.attribute_triples[:, 0]].sum() > 0.8 * len(graph.attribute_triples):
            log.add_note(
                f"Most of the {side}'s data describes blank nodes, which cannot be linked. "
                "Give them IRIs (`@id` in JSON-LD)."
            )
    graph_texts = [builders[side].normalize_texts(builders[1 - side], log) for side in (0, 1)]
    texts, codes = factorize(pa.concat_arrays(graph_texts))
    codes = np.where(is_nonempty(texts)[codes], codes, -1)
    source_codes, target_codes = np.split(codes, [len(graph_texts[0])])
    return builders[0].build_graph(source_codes), builders[1].build_graph(target_codes), texts


class _GraphBuilder:
    """A graph whose texts have no indices yet. A cell is a distinct (attribute, value)."""

    def __init__(self, graph: KnowledgeGraph, evidence: Collection[str]) -> None:
        self.graph, self.simplified, self.evidence = graph, simplify_rdf(graph), evidence
        facts = self.simplified.facts
        is_name = np.isin(facts[:, 1], self.simplified.name_attributes)
        self.name_facts = facts[is_name & ("names" in evidence)]
        self.value_facts = facts[~is_name & ("attributes" in evidence)]
        value_count = max(len(graph.values), 1)
        cells, self.fact_cells = np.unique(
            self.value_facts[:, 1].astype(np.int64) * value_count + self.value_facts[:, 2],
            return_inverse=True,
        )
        self.raw_values = graph.values.take(cells % value_count)
        self.normalizer = ValueNormalizer(cells // value_count, self.raw_values)
        aliases = graph.values.take(self.name_facts[:, 2])
        self.names = normalize_with_symbols(pa.concat_arrays([graph.names.primary, aliases]))

    def normalize_texts(self, other: _GraphBuilder, log: ReadLog) -> Strings:
        """Return the primary names, the aliases, the cells' values and their coarse values, concatenated."""
        values = self.normalizer.normalize(other.normalizer)
        for attribute, cell in self.normalizer.ambiguous_cells[:3]:
            if 20 * (self.value_facts[:, 1] == attribute).sum() > len(self.graph):
                log.add_note(
                    f"The format of {get_attribute_name(self.graph, attribute)} is ambiguous: "
                    f"'{self.raw_values[cell]}' was read as {values[cell]}. If that is incorrect, "
                    "write dates as YYYY-MM-DD and numbers without separators."
                )
        return pa.concat_arrays([self.names, *add_coarse_values(values)])

    def build_graph(self, codes: Ints) -> PreparedGraph:
        """Return the graph, given the index of each text of `normalize_texts`, or -1 for an empty one."""
        size, simplified = len(self.graph), self.simplified
        primary_names, alias_texts, values, coarse_values = np.split(
            codes, np.cumsum([size, len(self.name_facts), len(self.raw_values)])
        )
        primary_names = np.where(simplified.is_linkable & ("names" in self.evidence), primary_names, -1)
        original_attributes, attributes = np.unique(self.value_facts[:, 1], return_inverse=True)
        aliases = sort_unique(_stack_name_facts(self.name_facts[:, 0], alias_texts)[alias_texts >= 0])
        aliases = aliases[np.arange(len(aliases)) - aliases[:, 0].searchsorted(aliases[:, 0]) < MAX_NAMES]
        value_facts = (
            np.column_stack([self.value_facts[:, 0], attributes + 1, texts[self.fact_cells]])
            for texts in (values, coarse_values)
        )
        facts = np.concatenate([_stack_name_facts(np.arange(size), primary_names), aliases, *value_facts])
        # An entity without a primary name takes its first alias.
        fallbacks = aliases[primary_names[aliases[:, 0]] < 0][::-1]
        primary_names[fallbacks[:, 0]] = fallbacks[:, 2]
        edges, uses_structure = simplified.edges, "structure" in self.evidence
        edges = edges[(edges[:, 0] != edges[:, 2]) & uses_structure]
        original_relations, relations = np.unique(edges[:, 1], return_inverse=True)
        return PreparedGraph(
            np.arange(size),
            simplified.is_linkable,
            primary_names,
            facts[facts[:, 2] >= 0],
            np.column_stack([edges[:, 0], relations, edges[:, 2]]),
            simplified.types if uses_structure else simplified.types[:0],
            np.concatenate([[-1], original_attributes]),
            original_relations,
        )


def _stack_name_facts(entities: Ints, texts: Ints) -> Ints:
    return np.column_stack([entities, np.full(len(entities), NAME_ATTRIBUTE), texts])
