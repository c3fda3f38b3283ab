"""The comparison stage: the features of candidate pairs, computed partition by partition."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from itertools import product

import numpy as np

from hyperea.matching.comparators.base import Comparator
from hyperea.matching.pairs import NO_PAIRS, PairSet
from hyperea.matching.types import FeatureValues
from hyperea.utils.executor import partition_range, run_jobs

MIN_PARTITION_PAIRS = 2**15


@dataclass(frozen=True)
class FeatureCache:
    """The values of the static comparators for every pair that they have compared."""

    pairs: PairSet = NO_PAIRS
    values: FeatureValues = field(default_factory=dict)

    def add_pairs(self, pairs: PairSet, values: FeatureValues) -> FeatureCache:
        """Return a cache that also holds the `values` of `pairs`, none of which is cached yet."""
        if not len(self.pairs):
            return FeatureCache(pairs, values)
        indices = self.pairs.keys.searchsorted(pairs.keys) + np.arange(len(pairs))
        is_cached = np.ones(len(self.pairs) + len(pairs), bool)
        is_cached[indices] = False

        def merge_columns(cached: np.ndarray, new: np.ndarray) -> np.ndarray:
            merged = np.empty(len(is_cached), cached.dtype)
            merged[is_cached], merged[indices] = cached, new
            return merged

        merged_values = {spec: merge_columns(self.values[spec], values[spec]) for spec in values}
        return FeatureCache(PairSet(merge_columns(self.pairs.keys, pairs.keys)), merged_values)


def compute_features(
    comparators: Sequence[Comparator], pairs: PairSet, cache: FeatureCache, executor: Executor
) -> tuple[FeatureValues, FeatureCache]:
    """Return the features of `pairs`, the static ones first, and `cache` extended by them."""
    uncached = pairs[~pairs.is_in(cache.pairs)]
    if static := [comparator for comparator in comparators if comparator.is_static]:
        cache = cache.add_pairs(uncached, _compare_partitions(static, uncached, executor))
    indices = pairs.find_indices(cache.pairs)
    values = {spec: column[indices] for spec, column in cache.values.items()}
    dynamic = [comparator for comparator in comparators if not comparator.is_static]
    return values | _compare_partitions(dynamic, pairs, executor), cache


def _compare_partitions(
    comparators: Sequence[Comparator], pairs: PairSet, executor: Executor
) -> FeatureValues:
    """Pairs are sorted by source, so a partition of them covers one range of sources."""
    tasks = list(product(comparators, partition_range(len(pairs), MIN_PARTITION_PAIRS)))
    jobs = (
        partial(comparator.compare_pairs, pairs.sources[partition], pairs.targets[partition])
        for comparator, partition in tasks
    )
    values: FeatureValues = {}
    for (comparator, partition), result in zip(tasks, run_jobs(executor, jobs), strict=True):
        for spec, column in result.items():
            if spec not in values:
                assert spec in comparator.features, f"{type(comparator).__name__} does not declare {spec.key}"
                values[spec] = np.empty(len(pairs), column.dtype)
            values[spec][partition] = column
    return values
