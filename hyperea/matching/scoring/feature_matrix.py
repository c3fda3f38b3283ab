"""The scorer's input: each feature, and its margins over the competing pairs."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from hyperea.graphs.cardinality import Cardinality
from hyperea.matching.pairs import PairSet
from hyperea.matching.types import FeatureSpec, FeatureValues
from hyperea.utils.arrays import Floats, Mask
from hyperea.utils.groups import compute_group_margins


class Column(NamedTuple):
    """A feature's value, or its margin over the other pairs of the source or of the target."""

    feature: FeatureSpec
    kind: Literal["value", "source_margin", "target_margin"]

    @property
    def key(self) -> str:
        return f"{self.feature.key}/{self.kind}"


@dataclass(frozen=True)
class FeatureMatrix:
    """`values` [columns, pairs], and the prior weight of each column."""

    columns: tuple[Column, ...]
    values: Floats
    prior_weights: Floats

    @classmethod
    def from_values(
        cls, values: FeatureValues, pairs: PairSet, cardinality: Cardinality, executor: Executor
    ) -> FeatureMatrix:
        """Return the matrix of `pairs`, with margins for each side that has at most one match.

        This empties `values` as it copies them, so that they are never in memory twice.
        """
        endpoints = {"source_margin": pairs.sources, "target_margin": pairs.targets}
        margins = [kind for kind, has_one_match in zip(endpoints, cardinality, strict=True) if has_one_match]
        weights: dict[Column, float] = {}
        for spec in values:
            # The weight of a margin that does not exist moves to the value.
            weights[Column(spec, "value")] = spec.prior_weight + spec.margin_weight * (2 - len(margins)) / 2
            if spec.margin_weight:
                weights |= {Column(spec, kind): spec.margin_weight for kind in margins}  # type: ignore[arg-type]
        matrix = np.empty((len(weights), len(pairs)), np.float32)
        rows = dict(zip(weights, matrix, strict=True))

        def fill_rows(spec: FeatureSpec) -> None:
            (row := rows[Column(spec, "value")])[:] = values.pop(spec)
            for column in rows:
                if column.feature == spec and column.kind != "value":
                    rows[column][:] = compute_group_margins(endpoints[column.kind], row)

        list(executor.map(fill_rows, list(values)))
        return cls(tuple(weights), matrix, np.array(list(weights.values()), np.float32))

    def __getitem__(self, is_kept: Mask) -> FeatureMatrix:
        return FeatureMatrix(self.columns, self.values.compress(is_kept, axis=1), self.prior_weights)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple(column.key for column in self.columns)

    def get_values(self) -> FeatureValues:
        rows = zip(self.columns, self.values, strict=True)
        return {column.feature: row for column, row in rows if column.kind == "value"}
