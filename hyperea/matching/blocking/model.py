"""Each entity's nearest neighbors under a trained model."""

from collections.abc import Iterator
from functools import partial

from hyperea.matching.blocking.base import Blocker, BlockingContext, BlockingJob, SideMasks
from hyperea.matching.pairs import PairSet


class ModelBlocker(Blocker):
    def create_jobs(self, context: BlockingContext) -> Iterator[BlockingJob]:
        if context.model:
            yield partial(select_queried_pairs, context.model.nearest_neighbors, context.query_masks)


def select_queried_pairs(pairs: PairSet, query_masks: SideMasks) -> PairSet:
    return pairs[query_masks[0][pairs.sources] | query_masks[1][pairs.targets]]
