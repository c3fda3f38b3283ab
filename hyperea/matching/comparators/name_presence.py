"""Whether both entities have a name, without which a low name similarity is no evidence."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hyperea.matching.comparators.base import Comparator, ComparatorInputs
from hyperea.matching.types import FeatureSpec, FeatureValues
from hyperea.utils.arrays import Ints, Mask

BOTH_NAMED = FeatureSpec("both_named", "both named", prior_weight=-0.5)


@dataclass(frozen=True)
class NamePresenceComparator(Comparator):
    features = (BOTH_NAMED,)
    reads_text = True
    source_has_name: Mask
    target_has_name: Mask

    @classmethod
    def from_inputs(cls, inputs: ComparatorInputs) -> Self:
        indexes = inputs.indexes
        return cls(indexes.source.primary_names >= 0, indexes.augmented_target.primary_names >= 0)

    def compare_pairs(self, sources: Ints, targets: Ints) -> FeatureValues:
        return {
            BOTH_NAMED: (self.source_has_name[sources] & self.target_has_name[targets]).astype(np.float32)
        }
