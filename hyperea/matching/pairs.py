"""Sets of (source, target) pairs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hyperea.utils.arrays import Ints, Mask, invert_permutation, sort_unique


@dataclass(frozen=True)
class PairSet:
    """Distinct pairs, sorted by source and then by target. Each is one integer key."""

    keys: Ints

    @classmethod
    def from_indices(cls, sources: Ints, targets: Ints) -> PairSet:
        return cls(sort_unique(sources.astype(np.int64) << 32 | targets))

    @classmethod
    def union(cls, *sets: PairSet) -> PairSet:
        return cls(sort_unique(np.concatenate([np.empty(0, np.int64), *(pairs.keys for pairs in sets)])))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, selection: Mask | slice) -> PairSet:
        return PairSet(self.keys[selection])

    @cached_property
    def sources(self) -> Ints:
        return self.keys >> 32

    @cached_property
    def targets(self) -> Ints:
        return self.keys & 0xFFFFFFFF

    @property
    def endpoints(self) -> tuple[Ints, Ints]:
        return self.sources, self.targets

    def find_indices(self, other: PairSet) -> Ints:
        """Return each pair's index in `other`, or -1."""
        if not len(other):
            return np.full(len(self), -1)
        indices = np.minimum(other.keys.searchsorted(self.keys), len(other) - 1)
        return np.where(other.keys[indices] == self.keys, indices, -1)

    def is_in(self, other: PairSet) -> Mask:
        return self.find_indices(other) >= 0

    def match_endpoints(self, other: PairSet) -> tuple[Mask, Mask]:
        """Return whether each pair's source, and whether its target, occurs in `other`."""
        return (
            np.isin(self.sources, other.sources, kind="table"),
            np.isin(self.targets, other.targets, kind="table"),
        )

    def shares_endpoint(self, other: PairSet) -> Mask:
        return np.logical_or(*self.match_endpoints(other))

    def draw_sample(self, count: int, rng: np.random.Generator) -> PairSet:
        return PairSet(np.sort(rng.permutation(self.keys)[:count]))

    def renumber_entities(self, source_order: Ints, target_order: Ints) -> PairSet:
        """Return the pairs in the numbering whose i-th entity on each side is its `order[i]`."""
        return PairSet.from_indices(
            invert_permutation(source_order)[self.sources], invert_permutation(target_order)[self.targets]
        )


NO_PAIRS = PairSet.union()
