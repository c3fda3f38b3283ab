"""Input features of the entities of both graphs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from hyperea.features.cache import get_model_version, load_or_compute
from hyperea.features.sentences import encode_sentences
from hyperea.features.subwords import (
    encode_fitted_fasttext,
    encode_hashed_ngrams,
    encode_pretrained_fasttext,
    normalize_vectors,
)
from hyperea.utils.arrays import Floats, Strings
from hyperea.utils.errors import InputError

type FeatureKind = Literal["fasttext", "ngrams", "sentence"]

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Increment when an encoder changes, to invalidate cache entries.
CACHE_VERSION = 1


@dataclass(frozen=True)
class NodeFeatures:
    """An encoder of entity names.

    Attributes:
        dim: The feature dimension, unless a pretrained model sets it.
        models: A pretrained model for the source and for the target: fastText vectors or a sentence encoder.
    """

    kind: FeatureKind = "fasttext"
    dim: int = 300
    models: tuple[str | None, str | None] = (None, None)

    def __post_init__(self) -> None:
        if self.dim < 1:
            raise InputError(f"The feature dimension must be positive, got {self.dim}.")
        if self.kind == "ngrams" and any(self.models):
            raise InputError(
                f"N-gram features take no pretrained vectors, got {self.models}. Remove one of the two "
                "options."
            )

    def __call__(self, source_names: Strings, target_names: Strings) -> Floats:
        """Return a unit row for each source name, then each target name. Unusable names get zero rows."""
        names = pa.concat_arrays([source_names, target_names])
        cache_key = (
            CACHE_VERSION,
            self.kind,
            self.dim,
            len(source_names),
            *map(get_model_version, self.models),
        )
        return load_or_compute(
            names,
            cache_key,
            lambda: normalize_vectors(self._encode(names, len(source_names))).astype(np.float32),
        )

    def _encode(self, names: Strings, source_count: int) -> Floats:
        if self.kind != "sentence" and not any(self.models):
            encode_subwords = encode_fitted_fasttext if self.kind == "fasttext" else encode_hashed_ngrams
            return _whiten(encode_subwords(names, source_count, self.dim))
        # A single model is used for both graphs, since only vectors of one space are comparable.
        source_model, target_model = (
            model or self.models[0] or self.models[1] or DEFAULT_ENCODER for model in self.models
        )
        encode = encode_sentences if self.kind == "sentence" else encode_pretrained_fasttext
        if source_model == target_model:
            return encode(names, source_model)
        vectors = encode(names[:source_count], source_model), encode(names[source_count:], target_model)
        if vectors[0].shape[1] != vectors[1].shape[1]:
            raise InputError(
                f"{source_model} has {vectors[0].shape[1]} dimensions, but {target_model} has "
                f"{vectors[1].shape[1]}."
            )
        return np.concatenate(vectors)


def _whiten(vectors: Floats) -> Floats:
    """Center and whiten the nonzero rows of `vectors` in place, which downweights frequent words."""
    is_nonzero = vectors.any(axis=1)
    count, dim = int(is_nonzero.sum()), vectors.shape[1]
    if count < 2:
        return vectors
    rows = normalize_vectors(vectors[is_nonzero])
    rows -= rows.mean(axis=0)
    covariance = (rows.T @ rows).astype(np.float64) / count
    # With few names the covariance is mostly noise, so it is shrunk toward the identity.
    variances, eigenvectors = np.linalg.eigh(covariance + np.eye(dim) / count)
    vectors[is_nonzero] = rows @ ((eigenvectors / np.sqrt(variances)) @ eigenvectors.T).astype(np.float32)
    return vectors
