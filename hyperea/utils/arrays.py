"""Small operations on columns of numbers (NumPy) and of text (Arrow)."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

type Strings = pa.LargeStringArray
type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]
type Mask = NDArray[np.bool_]

TEXT = pa.large_string()


def to_strings(values: Iterable[str]) -> Strings:
    return pa.array(values, TEXT)


def to_numpy(values: pa.Array) -> NDArray[Any]:
    return np.asarray(values.to_numpy(zero_copy_only=False))


def matches_pattern(texts: Strings, pattern: str) -> Mask:
    return to_numpy(pc.match_substring_regex(texts, pattern))


def is_nonempty(texts: Strings) -> Mask:
    return to_numpy(pc.binary_length(texts)) > 0


def is_in(texts: Strings, vocabulary: Strings) -> Mask:
    return to_numpy(pc.is_in(texts, vocabulary))


def join_strings(*parts: Strings | str) -> Strings:
    """Return the row-wise concatenation of `parts`. A `str` is broadcast to every row."""
    columns = [pa.scalar(part, TEXT) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*columns)


def find_indices(texts: Strings, vocabulary: Strings) -> Ints:
    """Return the index of each of `texts` in `vocabulary`, or -1 if it is absent."""
    return to_numpy(pc.index_in(texts, vocabulary).fill_null(-1))


def match_letter_case(texts: Strings, vocabulary: Strings) -> Strings:
    """Return `texts` with each one replaced by its unique case-insensitive match in `vocabulary`, if any."""
    absent = ~is_in(texts, vocabulary)
    if not absent.any():
        return texts
    vocabulary = pc.unique(vocabulary)
    lowercase, codes = factorize(pc.utf8_lower(vocabulary))
    unambiguous = np.flatnonzero(np.bincount(codes)[codes] == 1)
    indices = pc.index_in(pc.utf8_lower(texts.filter(absent)), lowercase.take(codes[unambiguous]))
    return pc.replace_with_mask(
        texts, absent, pc.coalesce(vocabulary.take(unambiguous).take(indices), texts.filter(absent))
    )


def factorize(texts: Strings) -> tuple[Strings, Ints]:
    """Return the sorted distinct `texts`, and the index of each text among them."""
    encoded = texts.dictionary_encode()
    order = to_numpy(pc.sort_indices(encoded.dictionary))
    return encoded.dictionary.take(order), invert_permutation(order)[to_numpy(encoded.indices)]


def invert_permutation(permutation: Ints) -> Ints:
    inverse = np.empty(len(permutation), np.int32)
    inverse[permutation] = np.arange(len(permutation), dtype=np.int32)
    return inverse


def mark_run_starts(ordered: NDArray[Any]) -> Mask:
    """Return a mask of the elements, or rows, of `ordered` that differ from their predecessor."""
    differs = ordered[1:] != ordered[:-1]
    starts = np.ones(len(ordered), bool)
    starts[1:] = differs.any(axis=1) if ordered.ndim > 1 else differs
    return starts


def sort_unique(values: Ints) -> Ints:
    """Return the sorted distinct values, or rows. Several times faster than `np.unique`, which hashes."""
    ordered = np.sort(values) if values.ndim == 1 else values[np.lexsort(values.T[::-1])]
    return ordered[mark_run_starts(ordered)]


def to_mask(indices: Ints, size: int) -> Mask:
    mask = np.zeros(size, bool)
    mask[indices] = True
    return mask


def concatenate_ranges(starts: Ints, lengths: Ints) -> Ints:
    """Return the concatenation of `np.arange(start, start + length)` over `starts` and `lengths`."""
    ends = np.cumsum(lengths)
    return np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts - ends + lengths, lengths)


def factorize_rows(rows: Ints) -> tuple[Ints, Ints]:
    """Return the sorted distinct `rows`, and the index of each row among them."""
    order = np.lexsort(rows.T[::-1])
    ordered = rows[order]
    is_first = mark_run_starts(ordered)
    indices = np.empty(len(rows), np.int32)
    indices[order] = np.cumsum(is_first, dtype=np.int32) - 1
    return ordered[is_first], indices
