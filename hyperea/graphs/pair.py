"""Two graphs and the links between them."""

import hashlib
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from hyperea.graphs.graph import KnowledgeGraph
from hyperea.graphs.log import ReadLog, format_count
from hyperea.graphs.readers.links import LinkList
from hyperea.utils.arrays import Ints, find_indices, sort_unique
from hyperea.utils.errors import InputError

TRAIN_FRACTION, VALID_FRACTION = 0.2, 0.1
DIRECTION_SAMPLE_SIZE = 200


@dataclass(frozen=True, eq=False)
class Split:
    """Links as sorted rows of (source index, target index)."""

    train: Ints
    valid: Ints
    test: Ints


@dataclass(frozen=True, eq=False)
class GraphPair:
    """Two graphs and their links. A benchmark's test links are used only for the final evaluation."""

    label: str
    source: KnowledgeGraph
    target: KnowledgeGraph
    links: Split
    is_benchmark: bool = True

    def __str__(self) -> str:
        return (
            f"Data:   {self.label}\nSource: {self.source}\nTarget: {self.target}\n"
            f"Links:  {len(self.links.train):,} training, {len(self.links.valid):,} validation, "
            f"{len(self.links.test):,} test"
        )


def compute_fingerprint(links: Ints) -> str:
    return hashlib.sha256(links.astype("<i4").tobytes()).hexdigest()[:16]


def resolve_links(links: LinkList, source: KnowledgeGraph, target: KnowledgeGraph, log: ReadLog) -> Ints:
    """Return `links` as sorted rows of entity indices. Links to unknown entities are dropped and logged."""
    indices = find_link_indices(links, source, target, log)
    return sort_unique(indices[(indices >= 0).all(axis=1)])


def find_link_indices(links: LinkList, source: KnowledgeGraph, target: KnowledgeGraph, log: ReadLog) -> Ints:
    """Return the entity indices of each of `links`, with -1 for an unknown entity, which is logged."""
    links = links.normalize_identifiers(source.entities, target.entities, log)
    indices = np.column_stack(
        [find_indices(links.sources, source.entities), find_indices(links.targets, target.entities)]
    )
    swapped_indices = np.column_stack(
        [find_indices(links.targets, source.entities), find_indices(links.sources, target.entities)]
    )
    is_resolved, is_resolved_swapped = (indices >= 0).all(axis=1), (swapped_indices >= 0).all(axis=1)
    if is_resolved.any() and (is_resolved & is_resolved_swapped).any():
        # The graphs share identifiers, so a link that resolves only when swapped is a coincidence.
        rows = np.flatnonzero(is_resolved & is_resolved_swapped)[:DIRECTION_SAMPLE_SIZE]
        _check_direction(indices[rows], swapped_indices[rows], source, target, links.origin)
        is_resolved_swapped = np.zeros(len(links), bool)
    if (is_reversed := is_resolved_swapped & ~is_resolved).any():
        log.add_note(
            f"{links.origin}: reversed {format_count(int(is_reversed.sum()), 'link')} given as "
            "(target, source)."
        )
        indices[is_reversed] = swapped_indices[is_reversed]
        is_resolved |= is_reversed
    if not is_resolved.all():
        index = int(is_resolved.argmin())
        example = f"'{links.sources[index]}' to '{links.targets[index]}'"
        if not is_resolved.any():
            raise InputError(
                f"{links.origin}: no link joins an entity of the source to one of the target. The first is "
                f"{example}, whereas the graphs' identifiers look like '{source.entities[0]}' and "
                f"'{target.entities[0]}'."
            )
        unknown = format_count(int((~is_resolved).sum()), "link")
        log.add_note(f"{links.origin}: skipped {unknown} to unknown entities, such as {example}.")
    return indices


def _check_direction(
    links: Ints, swapped_links: Ints, source: KnowledgeGraph, target: KnowledgeGraph, origin: str
) -> None:
    """Raise `InputError` if the entities' values agree far better with the columns swapped."""

    def get_values(graph: KnowledgeGraph, entity: int) -> set[str]:
        start, end = (bisect_left(graph.attribute_triples[:, 0], bound) for bound in (entity, entity + 1))
        return set(graph.values.take(graph.attribute_triples[start:end, 2]).to_pylist())

    counts, swapped_counts = (
        np.array([len(get_values(source, a) & get_values(target, b)) for a, b in pairs])
        for pairs in (links, swapped_links)
    )
    # A sign test: without a true direction, either one is as likely to share more values.
    wins, losses = int((counts > swapped_counts).sum()), int((counts < swapped_counts).sum())
    if losses > 4 * wins and losses - wins > 2.5 * np.sqrt(losses + wins):
        raise InputError(
            f"{origin}: its columns seem to be swapped. Both graphs have these identifiers, and {losses} of "
            f"{len(links)} checked links share more values in the other direction. Swap the columns, or "
            "write the header `target,source`."
        )


def split_links(links: Ints, seed: int, train_share: float | None = None) -> Split:
    """Return a random split of `links`: `train_share` for training, 10% for validation, the rest for test."""
    train_fraction = TRAIN_FRACTION if train_share is None else train_share
    if not 0 < train_fraction < 1:
        raise InputError(f"train_share must be in (0, 1), got {train_fraction}.")
    order = np.argsort(np.random.default_rng(seed).random(len(links)))
    train_end = max(round(train_fraction * len(links)), 1)
    valid_end = train_end + max(round(min(VALID_FRACTION, (1 - train_fraction) / 2) * len(links)), 1)
    return Split(*(links[np.sort(part)] for part in np.split(order, [train_end, valid_end])))
