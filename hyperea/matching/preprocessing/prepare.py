"""The first stage: from a task to prepared graphs in canonical order."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from hyperea.graphs import ReadLog
from hyperea.matching.pairs import PairSet
from hyperea.matching.preprocessing.canonical_order import canonicalize_order
from hyperea.matching.preprocessing.prepared_graph import PreparedGraph, encode_graphs
from hyperea.matching.types import AlignmentTask, Graphs, TrainedModel
from hyperea.utils.arrays import Ints, Strings, find_indices, matches_pattern

GLOBAL_IDENTIFIER = r"^<?([A-Za-z][\w+.-]*://|urn:)"


@dataclass(frozen=True)
class PreparedPair:
    """A task in the canonical numbering, which every later stage uses.

    Attributes:
        texts: The normalized names and values of both graphs, sorted.
        equivalence_class_sizes: For each entity of each graph, how many in that graph are identical to it.
        groups: A number for each entity of each graph. Only entities with equal numbers can match.
        shared_iris: The pairs that have the same IRI.
    """

    task: AlignmentTask
    source: PreparedGraph
    target: PreparedGraph
    texts: Strings
    equivalence_class_sizes: list[Ints]
    groups: list[Ints]
    seeds: PairSet
    rejected: PairSet
    shared_iris: PairSet
    model: TrainedModel | None

    @property
    def graphs(self) -> tuple[PreparedGraph, PreparedGraph]:
        return self.source, self.target


def prepare_graphs(
    task: AlignmentTask, rng: np.random.Generator, executor: Executor, log: ReadLog
) -> PreparedPair:
    source, target, texts = encode_graphs(task.graphs, task.config.evidence, executor, log)
    shared_iris = _find_shared_iris(task.graphs)
    shared_iris = shared_iris[source.is_linkable[shared_iris[:, 0]] & target.is_linkable[shared_iris[:, 1]]]
    labeled = np.concatenate([task.seeds, shared_iris, task.rejected])
    (source, target), class_sizes = canonicalize_order(source, target, labeled, rng.spawn(1)[0])
    orders = source.original_indices, target.original_indices
    seeds, rejected, shared = (
        PairSet.from_indices(*rows.T).renumber_entities(*orders)
        for rows in (task.seeds, task.rejected, shared_iris)
    )
    groups = _assign_groups(task, orders)
    model = task.model and task.model.renumber_entities(*orders)
    return PreparedPair(task, source, target, texts, class_sizes, groups, seeds, rejected, shared, model)


def _find_shared_iris(graphs: Graphs) -> Ints:
    """Return rows of (source, target) with one IRI. A bare identifier such as `17` is local to its graph."""
    source, target = graphs
    counterparts = find_indices(source.entities, target.entities)
    shared = np.flatnonzero(counterparts >= 0)
    shared = shared[matches_pattern(source.entities.take(shared), GLOBAL_IDENTIFIER)]
    return np.column_stack([shared, counterparts[shared]])


def _assign_groups(task: AlignmentTask, orders: tuple[Ints, Ints]) -> list[Ints]:
    """With a class selected in both graphs, its members match only each other. The rest remain evidence."""
    source_mask, target_mask = task.is_selected
    if source_mask is None or target_mask is None:
        return [np.zeros(len(order), int) for order in orders]
    return [source_mask[orders[0]].astype(int), target_mask[orders[1]].astype(int)]
