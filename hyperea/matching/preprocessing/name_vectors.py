"""Sentence embeddings of the primary names."""

import logging

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hyperea.features.cache import get_model_version, load_or_compute
from hyperea.features.sentences import encode_sentences
from hyperea.features.subwords import normalize_vectors
from hyperea.graphs import ReadLog
from hyperea.matching.preprocessing.prepare import PreparedPair
from hyperea.utils.arrays import Strings, factorize, is_nonempty, matches_pattern
from hyperea.utils.similarity import DenseCosine

logger = logging.getLogger("hyperea")

SUGGESTED_ENCODER = "sentence-transformers/LaBSE"
MIN_NAMES_TO_CENTER = 100
SCRIPTS = (
    "Latin",
    "Han",
    "Cyrillic",
    "Arabic",
    "Hangul",
    "Greek",
    "Hebrew",
    "Devanagari",
    "Thai",
    "Katakana",
)


def encode_names(prepared: PreparedPair, log: ReadLog) -> DenseCosine | None:
    """Return the names' vectors if the run has an encoder. Otherwise suggest one where the scripts differ."""
    config = prepared.task.config
    if "names" not in config.evidence:
        return None
    names = [
        pc.if_else(graph.primary_names >= 0, original.names.primary.take(graph.original_indices), "")
        for original, graph in zip(prepared.task.graphs, prepared.graphs, strict=True)
    ]
    if config.encoder:
        logger.info(f"Encoding the names with {config.encoder}")
        return _compute_vectors(names, config.encoder)
    source_script, target_script = map(_find_main_script, names)
    if source_script and target_script and source_script != target_script:
        log.add_note(
            f"The source's names are mostly in {source_script} script, and the target's in {target_script}. "
            f"A multilingual encoder can compare them: --encoder {SUGGESTED_ENCODER}"
        )
    return None


def _compute_vectors(names: list[Strings], encoder: str) -> DenseCosine:
    texts, codes = factorize(pa.concat_arrays(names))
    cache_key = "meaning", get_model_version(encoder)
    vectors = load_or_compute(texts, cache_key, lambda: encode_sentences(texts, encoder))
    sides = np.split(vectors[codes], [len(names[0])])
    for side, is_named in zip(sides, map(is_nonempty, names), strict=True):
        if is_named.sum() > MIN_NAMES_TO_CENTER:  # A graph's mean vector mostly encodes its language.
            side[is_named] = normalize_vectors(side[is_named] - side[is_named].mean(axis=0))
    return DenseCosine(*sides)


def _find_main_script(names: Strings) -> str | None:
    sample = names[:: max(len(names) // 2000, 1)]
    counts = [matches_pattern(sample, rf"\p{{{script}}}").sum() for script in SCRIPTS]
    return SCRIPTS[int(np.argmax(counts))] if max(counts) else None
