"""Which candidates are links."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from hyperea.graphs import LinkList
from hyperea.graphs.cardinality import Cardinality
from hyperea.results.match_result import ORIGIN_NAMES, LinkOrigin, MatchResult
from hyperea.utils.arrays import Ints, Mask, to_strings
from hyperea.utils.errors import InputError


@dataclass(frozen=True)
class Selection:
    """Links are the given pairs, and each source's `top_k` candidates above `threshold`."""

    threshold: float = 0.5
    top_k: int = 1
    cardinality: Cardinality = Cardinality()

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise InputError(f"threshold must be in [0, 1], got {self.threshold}.")
        if self.top_k < 1:
            raise InputError(f"top_k must be at least 1, got {self.top_k}.")


@dataclass(frozen=True, eq=False)
class SelectedLinks:
    """A selection applied to a result. Its arrays have one entry for each candidate."""

    result: MatchResult
    selection: Selection

    @cached_property
    def is_requested(self) -> Mask:
        """The candidates between two entities whose links were requested."""
        source, target, candidates = *self.result.views, self.result.candidates
        return source.is_selected[candidates.sources] & target.is_selected[candidates.targets]

    @cached_property
    def ranks(self) -> Ints:
        """The number of requested candidates of the same source that come before each."""
        sources = self.result.candidates.sources
        counts: Ints = np.cumsum(self.is_requested) - self.is_requested
        return counts - counts[sources.searchsorted(sources)]

    @cached_property
    def is_given(self) -> Mask:
        return np.asarray(self.result.candidates.origins == LinkOrigin.GIVEN)

    @cached_property
    def is_link(self) -> Mask:
        probabilities, selection = self.result.candidates.probabilities, self.selection
        is_above = (probabilities > selection.threshold) | (selection.threshold == 0) | (probabilities == 1)
        is_further_match = (probabilities > 0.5) & (not selection.cardinality.source_has_one_match)
        is_listed = (self.ranks < selection.top_k) | is_further_match
        return self.is_requested & ((is_above & is_listed) | self.is_given)

    def to_arrow(self) -> pa.Table:
        result, candidates, rows = self.result, self.result.candidates, self.is_link
        return pa.table(
            {
                "source": result.source.entities.take(candidates.sources[rows]),
                "target": result.target.entities.take(candidates.targets[rows]),
                "probability": candidates.probabilities[rows],
                "origin": to_strings(ORIGIN_NAMES).take(candidates.origins[rows]),
                "rank": self.ranks[rows] + 1,
            }
        )

    def to_link_list(self) -> LinkList:
        table = self.to_arrow()
        sources, targets = (table[side].combine_chunks() for side in ("source", "target"))
        links = LinkList.from_columns("the alignment", sources, targets)
        return replace(
            links, probabilities=table["probability"].to_numpy(), is_given=self.is_given[self.is_link]
        )
