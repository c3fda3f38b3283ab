"""Each entity's most similar entities under one feature."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from hyperea.matching.blocking.base import Blocker, BlockingContext, BlockingJob
from hyperea.matching.pairs import PairSet
from hyperea.matching.types import FeatureSpec
from hyperea.utils.arrays import Ints
from hyperea.utils.executor import partition_range
from hyperea.utils.similarity import Similarity

# Each partition builds the index anew.
MIN_PARTITION_QUERIES = 2**17


@dataclass(frozen=True)
class TopKBlocker(Blocker):
    """Searches the similarity matrix of `feature` for the top `k`, in both directions.

    Attributes:
        scope: `first` runs in the first iteration, and `every` in each. `uncertain` searches only among the
            entities without a confident match, whose counterparts the others would displace from the top k.
    """

    feature: FeatureSpec
    k: int
    scope: Literal["first", "every", "uncertain"] = "every"

    def create_jobs(self, context: BlockingContext) -> Iterator[BlockingJob]:
        similarity, masks = context.similarities.get(self.feature), (context.query_masks, context.index_masks)
        if self.scope == "uncertain":
            if context.uncertain_masks is None:
                return
            masks = context.uncertain_masks, context.uncertain_masks
        if similarity is None or (self.scope == "first" and not context.is_first_iteration):
            return
        for side in (0, 1):
            queries, indexed = np.flatnonzero(masks[0][side]), np.flatnonzero(masks[1][1 - side])
            for partition in partition_range(len(queries), MIN_PARTITION_QUERIES):
                yield partial(search_pairs, similarity, side, queries[partition], indexed, self.k)


def search_pairs(similarity: Similarity, query_side: int, queries: Ints, indexed: Ints, k: int) -> PairSet:
    endpoints = similarity.search_top_k(query_side, queries, indexed, k)
    return PairSet.from_indices(*endpoints[:: -1 if query_side else 1])
