"""What a blocker provides, and what it may read."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from hyperea.matching.pairs import PairSet
from hyperea.matching.types import FeatureSpec, TrainedModel
from hyperea.utils.arrays import Mask
from hyperea.utils.similarity import Similarity

type BlockingJob = Callable[[], PairSet]
type SideMasks = tuple[Mask, Mask]


@dataclass(frozen=True)
class BlockingContext:
    """The read-only input of one iteration's blockers. Masks come in pairs: sources, then targets.

    Attributes:
        similarities: The searchable matrices of the fitted comparators.
        model: The trained model, once its scores are in use.
        is_first_iteration: Static similarities need searching only then.
        query_masks: The entities that need candidates.
        index_masks: The entities that may be returned as candidates.
        uncertain_masks: In the extended schedule, the entities without a confident match; otherwise None.
    """

    similarities: Mapping[FeatureSpec, Similarity]
    model: TrainedModel | None
    is_first_iteration: bool
    query_masks: SideMasks
    index_masks: SideMasks
    uncertain_masks: SideMasks | None = None


class Blocker(ABC):
    """Generates candidate pairs. A match that no blocker generates is never found."""

    @abstractmethod
    def create_jobs(self, context: BlockingContext) -> Iterator[BlockingJob]:
        """Yield jobs, each a pure function of a partition of the entities and of read-only arrays."""
