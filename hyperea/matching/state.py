"""The immutable state that each stage receives and returns."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from hyperea.graphs.cardinality import Cardinality
from hyperea.matching.comparators.base import Comparator
from hyperea.matching.comparators.comparison import FeatureCache
from hyperea.matching.decoding.overlap import OverlapEstimate
from hyperea.matching.pairs import NO_PAIRS, PairSet
from hyperea.matching.preprocessing.indexes import GraphIndexes
from hyperea.matching.preprocessing.prepare import PreparedPair
from hyperea.matching.schema.mapping import SchemaMapping
from hyperea.matching.scoring.scorer import PairScorer
from hyperea.matching.supervision.augmentation import Augmentation
from hyperea.matching.types import LabeledPairs
from hyperea.utils.sparse import Matrix


@dataclass(frozen=True)
class IterationSchedule:
    """How much work the iterations do.

    Attributes:
        training_iterations: The maximum number while the scorer trains.
        final_iterations: The maximum number after the held-out links have become anchors.
        refit_iterations: Those that also refit the statistics that change slowly.
        min_match_probability: The probability above which a pair is evidence for its neighbors.
        retained_count: How many candidates of each entity stay for the next iteration.
    """

    training_iterations: int
    final_iterations: int
    refit_iterations: tuple[int, ...]
    min_match_probability: float
    retained_count: int


DEFAULT_SCHEDULE = IterationSchedule(12, 4, (1, 2, 4, 7), min_match_probability=0.05, retained_count=3)
EXTENDED_SCHEDULE = IterationSchedule(6, 12, (1, 4), min_match_probability=0.015, retained_count=8)


@dataclass(frozen=True)
class Progress:
    """The position in the schedule.

    Attributes:
        iteration: The current one's number within `schedule`, from 1.
        last_iteration: The number at which the current phase ends, unless it converges earlier.
        is_training: Whether the scorer is fitted in this phase.
    """

    schedule: IterationSchedule
    iteration: int
    last_iteration: int
    is_training: bool = True
    is_finished: bool = False

    @property
    def is_extended(self) -> bool:
        return self.schedule is EXTENDED_SCHEDULE

    @property
    def refit_all(self) -> bool:
        return self.iteration in self.schedule.refit_iterations


@dataclass(frozen=True)
class RunContext:
    """What no iteration replaces. The state of `rng` is the only thing in a run that changes in place."""

    prepared: PreparedPair
    labels: LabeledPairs
    augmentation: Augmentation
    indexes: GraphIndexes
    rng: np.random.Generator
    executor: Executor

    @property
    def cardinality(self) -> Cardinality:
        return self.prepared.task.config.cardinality


@dataclass(frozen=True)
class IterationState:
    """Everything that the iterations have learned so far.

    Attributes:
        anchors: The links that are fixed in this phase, and are not scored.
        matches: The probabilities [sources, targets] of the anchors and the likely pairs.
        retained_pairs: The pairs that stay candidates whatever the blockers return.
        resolved_pairs: The confident pairs. Their entities query no blocker, but may be returned by one.
        first_candidates: What the blockers returned in the first iteration, the only one to search text.
        model_weight: The weight of the trained model's scores; None while they are not used.
    """

    context: RunContext
    progress: Progress
    comparators: tuple[Comparator, ...]
    overlap: OverlapEstimate
    anchors: PairSet
    matches: Matrix
    retained_pairs: PairSet
    resolved_pairs: PairSet
    model_weight: float | None
    first_candidates: PairSet = NO_PAIRS
    schema: SchemaMapping = SchemaMapping()
    feature_cache: FeatureCache = FeatureCache()
    scorer: PairScorer = PairScorer()
