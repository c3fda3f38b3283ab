"""Vectors from a pretrained sentence encoder."""

import numpy as np
lazy from sentence_transformers import SentenceTransformer

from hyperea.utils.arrays import Floats, Strings, factorize, is_nonempty
from hyperea.utils.errors import InputError


def encode_sentences(texts: Strings, encoder: str) -> Floats:
    """Return a unit vector for each of `texts`, or zeros for an empty one.

    `encoder` is the hub name or the directory of a sentence-transformers model.
    """
    try:
        model = SentenceTransformer(encoder)
    except ImportError:
        raise InputError(
            'A sentence encoder requires an optional dependency. In the checkout: pip install ".[encoder]"'
        ) from None
    except Exception as error:
        raise InputError(
            f"Cannot load the encoder {encoder} ({type(error).__name__}). Check the name and the network, "
            "or pass the directory of a local copy."
        ) from error
    vocabulary, codes = factorize(texts)
    vectors = model.encode(
        vocabulary.to_pylist(), batch_size=128, normalize_embeddings=True, show_progress_bar=False
    )
    return np.asarray(vectors * is_nonempty(vocabulary)[:, None], np.float32)[codes]
