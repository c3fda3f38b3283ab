"""Text normalization and tokenization into words or character n-grams."""

import itertools
import re

import numpy as np
import pyarrow.compute as pc

from hyperea.utils.arrays import (
    Ints,
    Strings,
    concatenate_ranges,
    factorize,
    is_nonempty,
    join_strings,
    matches_pattern,
    to_numpy,
    to_strings,
)

# Latin letters with a stroke or a ligature, which Unicode does not decompose.
LETTER_REPLACEMENTS = {"ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ς": "σ"}
# The minus sign of a leading number, and the symbols after a short code such as A+, C#, C++ or a final AB-.
SYMBOL_WORD = r"^\s*[-−]\d+|(?:^|[\s(/,])[A-Za-z]{1,2}(?:(?:\+\+?|#)\B|[-−]$)"
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def normalize_text(texts: Strings) -> Strings:
    """Return `texts` as lowercase words separated by single spaces, without accents or punctuation."""
    is_non_ascii = ~to_numpy(pc.string_is_ascii(texts))
    normalized = pc.utf8_lower(pc.utf8_normalize(texts.filter(is_non_ascii), "NFKD"))
    normalized = pc.replace_substring_regex(normalized, r"[\x{300}-\x{36f}]", "")
    for letter, replacement in LETTER_REPLACEMENTS.items():
        normalized = pc.replace_substring(normalized, letter, replacement)
    texts = pc.replace_with_mask(pc.ascii_lower(texts), is_non_ascii, normalized)
    return pc.ascii_trim(
        pc.replace_substring_regex(texts, r"[^\pL\pN\pM ][^\pL\pN\pM]*| [^\pL\pN\pM]+", " "), " "
    )


def normalize_with_symbols(texts: Strings) -> Strings:
    """Return `texts` as `normalize_text` does, but with the symbols that tell -5 from 5 and A+ from A-."""
    has_symbol = matches_pattern(texts, SYMBOL_WORD)
    # The odd parts of each text are the words with a symbol.
    split = [
        re.split(f"({SYMBOL_WORD})", text, flags=re.ASCII) for text in texts.filter(has_symbol).to_pylist()
    ]
    plain_parts = iter(
        normalize_text(to_strings([part for parts in split for part in parts[::2]])).to_pylist()
    )
    rewritten = []
    for parts in split:
        parts[1::2] = (word.lower().replace("−", "-").strip().strip("(,;)/") for word in parts[1::2])
        parts[::2] = itertools.islice(plain_parts, len(parts) // 2 + 1)
        rewritten.append(" ".join(filter(None, parts)))
    return pc.replace_with_mask(normalize_text(texts), has_symbol, to_strings(rewritten))


def tokenize_words(texts: Strings) -> tuple[Ints, Ints, Strings]:
    """Return the text index and vocabulary index of each word in `texts`, and the sorted vocabulary."""
    split = pc.split_pattern(texts, " ")
    is_word = is_nonempty(split.values)
    vocabulary, codes = factorize(split.values.filter(is_word))
    return to_numpy(pc.list_parent_indices(split))[is_word], codes, vocabulary


def hash_ngrams(texts: Strings, size: int) -> tuple[Ints, Ints]:
    """Return the text index and the 64-bit hash of each `size`-gram of the space-padded `texts`."""
    padded = join_strings(" ", texts, " ")
    lengths = to_numpy(pc.utf8_length(padded))
    code_points = np.frombuffer("".join(padded.to_pylist()).encode("utf-32-le"), np.uint32)
    counts = np.where(is_nonempty(texts), np.maximum(lengths - size + 1, 0), 0)
    window_count = max(len(code_points) - size + 1, 0)
    hashes = np.zeros(window_count, np.uint64)
    for offset in range(size):
        hashes += code_points[offset : offset + window_count]
        hashes *= HASH_MULTIPLIER
    return np.repeat(np.arange(len(texts), dtype=np.int32), counts), hashes[
        concatenate_ranges(np.cumsum(lengths) - lengths, counts)
    ]
