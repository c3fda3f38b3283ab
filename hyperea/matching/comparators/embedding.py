"""The cosine of names under a multilingual sentence encoder."""

from dataclasses import dataclass
from typing import Self

from hyperea.matching.comparators.base import Comparator, ComparatorInputs
from hyperea.matching.types import FeatureSpec

NAME_EMBEDDING = FeatureSpec("name_embedding", "meaning", 2.0, 3.0)


@dataclass(frozen=True)
class EmbeddingComparator(Comparator):
    features = (NAME_EMBEDDING,)
    is_static = reads_text = True

    @classmethod
    def from_inputs(cls, inputs: ComparatorInputs) -> Self | None:
        return cls(similarities={NAME_EMBEDDING: inputs.name_vectors}) if inputs.name_vectors else None
