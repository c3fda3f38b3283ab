"""Selection of the key column of an entity table."""

import re

import numpy as np
import pyarrow.compute as pc

from hyperea.graphs.names import is_label
from hyperea.graphs.readers.table import Table, normalize_header
from hyperea.utils.arrays import TEXT, Strings, is_nonempty, matches_pattern, to_numpy, to_strings
from hyperea.utils.errors import InputError

IDENTIFIER = re.compile(r"id|identifier|uri|iri|uuid|guid")
IDENTIFIER_LIKE = re.compile(r"(?i:[\W_](id|key)|^(key|entity|ref|sku))$|[a-z]I[dD]$")
# These may also denote a postal code or a phone number, unless the column is the first.
IDENTIFIER_IF_FIRST = re.compile(r"(?i)(^|[\W_])(code|no|nr|number|subject)\.?$")
# These suggest a key only in a column with unique values: `tid`, `Customer No`.
IDENTIFIER_IF_UNIQUE = re.compile(
    r"(?i)^[a-z]{1,2}id$|^(?!.*(phone|tel|fax|mobile|street|house)).*[\W_](no|nr|number)\.?$"
)
UNNAMED_COLUMN = re.compile(r"|Unnamed: \d+|\.\.\.\d+")
ROW_COUNTER = re.compile(r"|unnamed\d+|\d+|x|n[or]?|sno|index|idx|(row|line)(id|no|nr|num|number)?")
# From this many rows, consecutive integers are a row counter whatever the column's name.
MIN_COUNTER_ROWS = 20


def find_id_columns(header: list[str]) -> list[int]:
    """Return the columns whose names in `header` suggest identifiers, the most likely first."""
    first = next(column for column, name in enumerate(header) if name)
    return [
        *(column for column, name in enumerate(header) if is_id_name(name)),
        *(column for column, name in enumerate(header) if IDENTIFIER_LIKE.search(name)),
        *[first] * bool(IDENTIFIER_IF_FIRST.search(header[first])),
    ]


def is_id_name(name: str) -> bool:
    return bool(IDENTIFIER.fullmatch(normalize_header([name])[0]))


def find_key_candidates(header: list[str]) -> list[int]:
    """Return the columns whose names in `header` make them the key if their values are unique."""
    weak_candidates = [column for column, name in enumerate(header) if IDENTIFIER_IF_UNIQUE.search(name)]
    return list(dict.fromkeys(find_id_columns(header) + weak_candidates))


def find_key_column(header: list[str], body: Table, id_column: str | None) -> int | None:
    """Return the column `id_column`, else a column with unique values, else None."""
    if id_column is not None:
        if id_column in header:
            return header.index(id_column)
        if (normalized_name := normalize_header([id_column])[0]) not in normalize_header(header):
            raise InputError(f"{body.origin} has no column {id_column!r}. It has: {', '.join(header)}.")
        return normalize_header(header).index(normalized_name)
    # A row with a single cell may be a footer, which says nothing about the key.
    if (body.nonempty_counts > 1).any():
        body = body.select_rows(body.nonempty_counts > 1)
    candidates = find_key_candidates(header)
    unique_columns = [column for column in candidates if _find_repeated_key(body, column) is None]
    for column in unique_columns:
        empty_fraction = 1 - is_nonempty(body.get_column(column)).mean()
        if empty_fraction == 0 or (empty_fraction < 0.1 and is_id_name(header[column])):
            return column
    for column in unique_columns:
        if is_id_name(header[column]) or is_nonempty(body.get_column(column)).mean() > 0.9:
            return column
    if candidates and is_id_name(name := header[candidates[0]]):
        raise InputError(
            f"{body.origin}: different rows have the {name} {_find_repeated_key(body, candidates[0])!r}. "
            f"If they describe one entity, pass `--source-id {name}` or `--target-id {name}`. Otherwise "
            f"pass the key column with that option, or rename {name!r} to identify rows by number."
        )
    is_row_index = UNNAMED_COLUMN.fullmatch(header[0]) and matches_pattern(body.get_column(0), r"^\d+$").all()
    leading_columns = [1, 0] if is_row_index and len(header) > 2 and not is_label_name(header[1]) else [0]
    for column in leading_columns:
        if is_nonempty(body.get_column(column)).all() and _find_repeated_key(body, column) is None:
            return column
    return None


def is_label_name(name: str) -> bool:
    return bool(is_label(to_strings([name]))[0])


def is_row_counter(name: str, cells: Strings) -> bool:
    """Return whether the column `name` only numbers the rows."""
    if UNNAMED_COLUMN.fullmatch(name):
        return bool(matches_pattern(cells, r"^\d+$").all()) and len(pc.unique(cells)) == len(cells)
    if not len(cells) or cells[0].as_py() not in ("0", "1"):
        return False
    if len(cells) < MIN_COUNTER_ROWS and not ROW_COUNTER.fullmatch(normalize_header([name])[0]):
        return False
    return bool(cells.equals(pc.cast(np.arange(len(cells)) + int(cells[0].as_py()), TEXT)))


def _find_repeated_key(body: Table, column: int) -> str | None:
    """Return a value of `column` that two different rows have, or None. Exact copies of a row are allowed."""
    body = body.select_rows(is_nonempty(body.get_column(column)))
    keys = body.get_column(column).dictionary_encode()
    if len(keys.dictionary) == len(keys):
        return None
    codes = to_numpy(keys.indices)
    first_rows = np.unique(codes, return_index=True)[1][codes]
    for index in range(int(np.median(body.lengths))):
        cells = body.get_column(index)
        if (differs := to_numpy(pc.not_equal(cells, cells.take(first_rows)))).any():
            return str(keys[int(differs.argmax())].as_py())
    return None
