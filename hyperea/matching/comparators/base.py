"""What a comparator provides, and what it may read."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import ClassVar, Self

from hyperea.matching.preprocessing.indexes import GraphIndexes
from hyperea.matching.schema.mapping import SchemaMapping
from hyperea.matching.types import FeatureSpec, FeatureValues, TrainedModel
from hyperea.utils.arrays import Ints
from hyperea.utils.similarity import DenseCosine, Similarity
from hyperea.utils.sparse import Matrix


@dataclass(frozen=True)
class ComparatorInputs:
    """What stays fixed during a run. `name_vectors` exist with an encoder, and cover the augmented target."""

    indexes: GraphIndexes
    name_vectors: DenseCosine | None
    model: TrainedModel | None
    executor: Executor


@dataclass(frozen=True)
class FitContext:
    """What an iteration starts from.

    Attributes:
        matches: The match probabilities [sources, targets].
        refit_all: Whether to refit the statistics that change slowly, too. True in the first iteration.
        is_extended: Whether the extended schedule is running, which spends more on structure.
        model_weight: The weight of the trained model's scores; None while they must not be used.
    """

    matches: Matrix
    schema: SchemaMapping
    refit_all: bool
    is_extended: bool
    model_weight: float | None


@dataclass(frozen=True)
class Comparator(ABC):
    """Computes some features of candidate pairs. Instances are immutable, so jobs can share them.

    Attributes:
        features: Every feature that `compare_pairs` may return.
        is_static: Its values never depend on the matches, so each pair is compared only once.
        reads_text: Its values depend on names or values, so it must also accept augmented targets.
        similarities: The matrices that blockers may search, by feature.
    """

    features: ClassVar[tuple[FeatureSpec, ...]]
    is_static: ClassVar[bool] = False
    reads_text: ClassVar[bool] = False
    similarities: Mapping[FeatureSpec, Similarity] = field(default_factory=dict, kw_only=True)

    @classmethod
    @abstractmethod
    def from_inputs(cls, inputs: ComparatorInputs) -> Self | None:
        """Return the comparator for a run, or None if the graphs lack its evidence."""

    def fit(self, context: FitContext) -> Self:
        """Return a copy that is fitted to the current matches."""
        return self

    def compare_pairs(self, sources: Ints, targets: Ints) -> FeatureValues:
        """Return the features of each (`sources[i]`, `targets[i]`). By default, they are `similarities`."""
        return {spec: matrix.score_pairs(sources, targets) for spec, matrix in self.similarities.items()}
