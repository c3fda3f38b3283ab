"""Which entities and pairs can still become links."""

from hyperea.matching.blocking.base import SideMasks
from hyperea.matching.pairs import PairSet
from hyperea.matching.preprocessing.prepare import PreparedPair
from hyperea.utils.arrays import Mask, to_mask


def find_free_entities(prepared: PreparedPair, links: PairSet) -> SideMasks:
    """Return the sources and the targets that can have a further link besides `links`."""
    source, target = (
        graph.is_linkable & ~(to_mask(entities, len(graph)) & has_one_match)
        for graph, entities, has_one_match in zip(
            prepared.graphs, links.endpoints, prepared.task.config.cardinality, strict=True
        )
    )
    return source, target


def is_eligible(prepared: PreparedPair, pairs: PairSet, anchors: PairSet) -> Mask:
    """Return which `pairs` could become links besides the fixed `anchors`."""
    is_free_source, is_free_target = find_free_entities(prepared, anchors)
    return (
        (prepared.groups[0][pairs.sources] == prepared.groups[1][pairs.targets])
        & is_free_source[pairs.sources]
        & is_free_target[pairs.targets]
        & ~pairs.is_in(PairSet.union(prepared.rejected, anchors))
    )
