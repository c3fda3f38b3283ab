"""Decoding of the integer ids of id-coded benchmarks. The ids leak the links, so none may remain."""

import hashlib
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from hyperea.graphs.log import ReadLog, format_count
from hyperea.graphs.readers.table import Table
from hyperea.graphs.side_tables import build_qualifier_lists
from hyperea.utils.arrays import (
    Strings,
    factorize,
    find_indices,
    is_in,
    matches_pattern,
    to_numpy,
    to_strings,
)
from hyperea.utils.errors import InputError

INTEGER = r"^-?\d+$"


@dataclass(frozen=True)
class Codebook:
    """The content of a file such as `ent_ids_1`: `codes` and the text that each stands for."""

    origin: str
    codes: Strings
    texts: Strings

    @classmethod
    def from_table(cls, table: Table) -> Codebook:
        """Return the codebook of rows (id, text), or of rows (text, id) if only those are integer ids."""
        first, second = table.get_column(0), table.get_column(1)
        is_reversed = matches_pattern(second, INTEGER).all() and not matches_pattern(first, INTEGER).all()
        return cls(table.origin, second, first) if is_reversed else cls(table.origin, first, second)

    def decode(self, codes: Strings, file_name: str) -> Strings:
        rows = find_indices(codes, self.codes)
        if (rows < 0).any():
            raise InputError(f"{self.origin} lacks the id {codes[rows.argmin()]}, which {file_name} uses.")
        return self.texts.take(rows)


def hash_codes(codes: Strings, prefix: str, side: int) -> Strings:
    """Return an opaque identifier for each of `codes`. Neither its text nor its order follows the code."""
    vocabulary, indices = factorize(codes)
    digests = (hashlib.sha256(f"{side}:{code}".encode()).digest()[:8] for code in vocabulary.to_pylist())
    return to_strings([f"{prefix}{int.from_bytes(digest):020d}" for digest in digests]).take(indices)


def hash_integer_codes(codes: Strings, prefix: str, side: int) -> Strings:
    """Return `codes` with the integers hashed. Other cells are names, and are kept."""
    is_integer = matches_pattern(codes, INTEGER)
    return pc.replace_with_mask(codes, is_integer, hash_codes(codes.filter(is_integer), prefix, side))


def decode_times(qualifiers: pa.LargeListArray, codebook: Codebook, log: ReadLog) -> pa.LargeListArray:
    """Return `qualifiers` with time ids replaced by times. An id that `codebook` lacks means no time."""
    names, values = (field.dictionary_decode() for field in qualifiers.flatten().flatten())
    codes, times = codebook.codes, codebook.texts
    # Years are integers too, so the ids are in the column that the triples use.
    if is_in(values, times).sum() > is_in(values, codes).sum():
        codes, times = times, codes
    indices = find_indices(values, codes)
    is_known = indices >= 0
    if not is_known.all():
        log.add_note(
            f"{codebook.origin} lacks ids such as {values[is_known.argmin()]}. Skipped "
            f"{format_count(int((~is_known).sum()), 'time')}; their triples are kept."
        )
    rows = to_numpy(qualifiers.value_parent_indices())[is_known]
    return build_qualifier_lists(len(qualifiers), rows, names.filter(is_known), times.take(indices[is_known]))
