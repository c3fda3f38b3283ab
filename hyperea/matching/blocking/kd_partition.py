"""Approximate nearest neighbors of dense vectors, by exact search within the leaves of a k-d tree."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from hyperea.matching.blocking.base import Blocker, BlockingContext, BlockingJob
from hyperea.matching.blocking.top_k import search_pairs
from hyperea.matching.types import FeatureSpec
from hyperea.utils.arrays import Ints, to_mask
from hyperea.utils.similarity import DenseCosine

MAX_LEAF_SIZE = 8000


@dataclass(frozen=True)
class KdPartitionBlocker(Blocker):
    """The top `k` by the vectors of `feature`, among the entities without a confident match."""

    feature: FeatureSpec
    k: int

    def create_jobs(self, context: BlockingContext) -> Iterator[BlockingJob]:
        vectors = context.similarities.get(self.feature)
        if context.uncertain_masks and isinstance(vectors, DenseCosine):
            for leaf in _split_leaves(vectors, *map(np.flatnonzero, context.uncertain_masks)):
                for side in (0, 1):
                    yield partial(search_pairs, vectors, side, leaf[side], leaf[1 - side], self.k)


def _split_leaves(vectors: DenseCosine, sources: Ints, targets: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield parts of `sources` and `targets`, by halving them along the coordinate of greatest variance."""
    if len(sources) + len(targets) <= MAX_LEAF_SIZE:
        yield sources, targets
        return
    points = np.concatenate([vectors.sides[0][sources], vectors.sides[1][targets]])
    coordinates = points[:, points.var(axis=0).argmax()]
    # Ties interleave the two graphs, so that each half gets equal points from both.
    tie_breakers = np.concatenate([np.arange(len(side)) / max(len(side), 1) for side in (sources, targets)])
    is_low = to_mask(np.lexsort((tie_breakers, coordinates))[: len(points) // 2], len(points))
    del points
    for half in (is_low, ~is_low):
        yield from _split_leaves(vectors, sources[half[: len(sources)]], targets[half[len(sources) :]])
