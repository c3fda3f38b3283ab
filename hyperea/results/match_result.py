"""Everything that a run of the aligner found."""

from dataclasses import dataclass
from enum import IntEnum

import pyarrow as pa

from hyperea.utils.arrays import Floats, Ints, Mask, Strings

PREDICATE_SCHEMA = pa.schema(
    {"source": pa.string(), "target": pa.string(), "score": pa.float64(), "kind": pa.string()}
)
# The `origin` column of a link file, indexed by `LinkOrigin`.
ORIGIN_NAMES = ("given", "mined", "inferred")


class LinkOrigin(IntEnum):
    GIVEN = 0
    MINED = 1
    INFERRED = 2


@dataclass(frozen=True)
class GraphView:
    """The part of a graph that is needed to explain a link.

    Attributes:
        facts: Rows of (entity, attribute, text), for the texts that both graphs contain.
        edges: Rows of (head, relation, tail).
        is_selected: The entities whose links were requested.
        has_evidence: The entities that have some of the evidence in use.
    """

    entities: Strings
    names: Strings
    attributes: Strings
    relations: Strings
    facts: Ints
    edges: Ints
    is_selected: Mask
    has_evidence: Mask


@dataclass(frozen=True)
class Candidates:
    """Pairs sorted by source, each source's best first.

    Attributes:
        origins: Each pair's `LinkOrigin`.
        feature_values: [features, pairs].
        feature_contributions: What each feature added to the log odds, as [features, pairs].
    """

    sources: Ints
    targets: Ints
    probabilities: Floats
    origins: Ints
    feature_values: Floats
    feature_contributions: Floats


@dataclass(frozen=True)
class MatchResult:
    """The outcome of a run, before a threshold is applied.

    Attributes:
        texts: The normalized names and values that both graphs contain.
        feature_keys: The stable key of each feature of `candidates`.
        feature_labels: Their names for users.
        base_score: The log odds of a pair without evidence.
        contradictions: Rows of (source, target) of a seed, then of the pair that the evidence prefers.
        rejected: Rows of (source, target) that the user rejected.
        predicates: The corresponding relations and attributes, with `PREDICATE_SCHEMA`.
        had_evidence: Whether both graphs had names or values to compare.
    """

    source: GraphView
    target: GraphView
    texts: Strings
    candidates: Candidates
    feature_keys: list[str]
    feature_labels: list[str]
    base_score: float
    contradictions: Ints
    rejected: Ints
    predicates: pa.Table
    had_evidence: bool

    @property
    def views(self) -> tuple[GraphView, GraphView]:
        return self.source, self.target
