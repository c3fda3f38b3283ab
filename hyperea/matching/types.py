"""The input of the aligner, and the types that its stages share."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from hyperea.graphs import KnowledgeGraph
from hyperea.graphs.cardinality import Cardinality
from hyperea.matching.pairs import PairSet
from hyperea.utils.arrays import Floats, Ints, Mask

EVIDENCE = ("names", "attributes", "structure")

type Graphs = tuple[KnowledgeGraph, KnowledgeGraph]
type FeatureValues = dict[FeatureSpec, Floats]


@dataclass(frozen=True)
class AlignConfig:
    """The options of a run.

    Attributes:
        evidence: The kinds of `EVIDENCE` to use.
        encoder: A sentence encoder for the names.
        seed: The random seed.
        top_k: The minimum number of candidates to keep for each source.
    """

    evidence: tuple[str, ...] = EVIDENCE
    cardinality: Cardinality = Cardinality()
    encoder: str | None = None
    seed: int = 0
    top_k: int = 1


@dataclass(frozen=True)
class TrainedModel:
    """The scores of a trained embedding model.

    Attributes:
        score_pairs: Returns 0 for a distant pair, and up to 4 for one much nearer than its competitors.
        nearest_neighbors: Each entity's nearest entities in the other graph.
        training_links: The links that the model was trained on.
    """

    score_pairs: Callable[[Ints, Ints], Floats]
    nearest_neighbors: PairSet
    training_links: PairSet

    def renumber_entities(self, source_order: Ints, target_order: Ints) -> TrainedModel:
        return TrainedModel(
            lambda sources, targets: self.score_pairs(source_order[sources], target_order[targets]),
            self.nearest_neighbors.renumber_entities(source_order, target_order),
            self.training_links.renumber_entities(source_order, target_order),
        )

    def was_trained_on(self, links: PairSet) -> Mask:
        return links.shares_endpoint(self.training_links)


@dataclass(frozen=True)
class AlignmentTask:
    """Two graphs and what is known about their matches, in the graphs' own numbering.

    Attributes:
        seeds: Rows of (source, target) that match.
        rejected: Rows of (source, target) that do not. None of them is a seed.
        is_selected: For each graph, the entities to link; None for all.
    """

    graphs: Graphs
    seeds: Ints
    rejected: Ints
    config: AlignConfig = AlignConfig()
    is_selected: tuple[Mask | None, Mask | None] = (None, None)
    model: TrainedModel | None = None


@dataclass(frozen=True)
class FeatureSpec:
    """One number that a comparator computes for each pair.

    The prior weights are a logistic regression on the training links of several benchmarks and generated
    pairs, rounded. Those of name embeddings, type conflicts, unexpected conflicts, edge odds and the trained
    model are set by hand.

    Attributes:
        key: Identifies the feature in learned weights and stored files. It never changes.
        label: The name that users see.
        prior_weight: Its weight in the log odds before any training.
        margin_weight: The prior weight of its margin over the competing pairs of the source, and of the
            target. With 0 there are no margin columns. Otherwise its values must not be negative.
    """

    key: str
    label: str
    prior_weight: float = 0
    margin_weight: float = 0


class LabelOrigin(IntEnum):
    USER = 0
    SHARED_IRI = 1
    UNIQUE_KEY = 2


@dataclass(frozen=True)
class LabeledPairs:
    """Every pair that has a label before the first iteration, with one column for each property.

    Attributes:
        is_match: The label.
        origins: Each label's `LabelOrigin`.
        has_unique_key: Whether the two entities share a name or value that no other entity has.
        is_reliable: Whether that key is unlikely to be shared by chance.
        is_training: Whether the scorer trains on the pair.
    """

    pairs: PairSet
    is_match: Mask
    origins: Ints
    has_unique_key: Mask
    is_reliable: Mask
    is_training: Mask

    @property
    def is_known(self) -> Mask:
        return np.asarray(self.is_match & (self.origins != LabelOrigin.UNIQUE_KEY))

    @property
    def seeds(self) -> PairSet:
        return self.pairs[self.is_match & (self.origins == LabelOrigin.USER)]

    @property
    def known(self) -> PairSet:
        """The seeds and the shared IRIs, which are links whatever the evidence says."""
        return self.pairs[self.is_known]

    @property
    def pseudo_labels(self) -> PairSet:
        """The pairs with a unique key. They start as matches, and are scored like any other pair."""
        return self.pairs[self.origins == LabelOrigin.UNIQUE_KEY]

    @property
    def matches(self) -> PairSet:
        return self.pairs[self.is_match]

    @property
    def rejected(self) -> PairSet:
        return self.pairs[~self.is_match]

    @property
    def training(self) -> PairSet:
        return self.pairs[self.is_training]

    @property
    def held_out(self) -> PairSet:
        """The known links that the scorer trains on. They are not structural evidence meanwhile."""
        return self.pairs[self.is_training & self.is_known]
