"""Blockers generate the candidate pairs. To add one, list an instance in `BLOCKERS`."""

from hyperea.matching.blocking import kd_partition, model
from hyperea.matching.blocking.base import Blocker
from hyperea.matching.blocking.top_k import TopKBlocker
from hyperea.matching.comparators import attributes, cca, embedding, structure, text

BLOCKERS: tuple[Blocker, ...] = (
    TopKBlocker(text.ALL_TEXT, 4, "first"),
    TopKBlocker(text.NAME, 4, "first"),
    TopKBlocker(embedding.NAME_EMBEDDING, 8, "first"),
    TopKBlocker(text.NAME_WORDS, 3, "first"),
    TopKBlocker(text.VALUES, 3, "first"),
    TopKBlocker(text.VALUE_WORDS, 2, "first"),
    TopKBlocker(text.CONTEXT, 3, "first"),
    TopKBlocker(structure.RELATED_NEIGHBORS, 14),
    TopKBlocker(structure.NEIGHBORS, 8),
    TopKBlocker(structure.TWO_HOP_NEIGHBORS, 4),
    TopKBlocker(attributes.RARE_AGREEMENTS, 3),
    model.ModelBlocker(),
    # Profiles reach the entities that have no matched neighbor.
    kd_partition.KdPartitionBlocker(cca.PROFILE, 20),
    TopKBlocker(structure.RELATED_NEIGHBORS, 20, "uncertain"),
    TopKBlocker(structure.NEIGHBORS, 6, "uncertain"),
)
