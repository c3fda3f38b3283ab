"""Tables with a single column of names, which are also the identifiers."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hyperea.graphs.log import ReadLog, format_count
from hyperea.graphs.readers.keys import find_id_columns, is_id_name, is_label_name
from hyperea.graphs.readers.table import Table, normalize_header
from hyperea.graphs.statements import Statements, build_statements
from hyperea.utils.arrays import TEXT, matches_pattern, to_strings
from hyperea.utils.errors import InputError

MAX_TITLE_ROWS = 4
LIST_HEADER = re.compile(
    r"(\w*name|title|label|compan(y|ie)|firma?|organi[sz]ation|customer|supplier|vendor|product|item|person"
    r"|author|cit(y|ie)|countr(y|ie)|place|entit(y|ie)|term|value|text)s?"
)


def is_name_list(table: Table) -> bool:
    """Return whether `table` has one column, whose cells may have been split at spaces or commas."""
    counts = table.nonempty_counts
    if counts.max() == 1:
        return True
    if table.separator in ("", "\t"):
        return False
    if any(counts[row] > 1 and find_id_columns(table.get_row(row)) for row in range(min(len(table), 10))):
        return False
    if counts[0] == 1 and (_is_list_header(table.get_row(0)[0]) and counts[1:].min() < 3):
        return True
    if table.separator == " ":
        # Space-separated triples have three cells in nearly every row.
        return bool((counts == 3).mean() < 0.9 or ".csv" in table.origin.lower())
    return bool((table.lengths == 1).mean() > 0.5)


def parse_name_list(table: Table, log: ReadLog, id_column: str | None) -> Statements:
    if title_count := _count_title_rows(table, id_column):
        log.add_note(f"{table.origin}: skipped the title {' '.join(table.get_row(0))!r}.")
        table = table.select_after(title_count - 1)
    names = _join_cells(table)
    first_cell = names[0].as_py()
    has_header = table.has_header or first_cell == id_column or _is_list_header(first_cell)
    if id_column is not None and normalize_header([id_column]) != normalize_header([first_cell]):
        raise InputError(f"{table.origin} has no column {id_column!r}. It has: {first_cell}.")
    if has_header:
        names = names.filter(pc.not_equal(names, first_cell))
    if len(names) and (is_id_name(first_cell) or not matches_pattern(names, r"\pL").any()):
        raise InputError(
            f"{table.origin} has a single column of identifiers, which are no evidence. Add the other "
            "columns or, if these are names, give them the header `name`."
        )
    if not has_header:
        log.add_note(
            f"{table.origin}: read as a list of names without a header. If {first_cell!r} is the header, "
            "pass it as --source-id or --target-id."
        )
    log.files.append(f"{table.origin}: list of names, {format_count(len(names), 'row')}")
    names = pc.replace_substring_regex(names, r"[\t\n\r]+", " ")
    return build_statements(names, pa.repeat(to_strings(["name"])[0], len(names)), names, True)


def _count_title_rows(table: Table, id_column: str | None) -> int:
    """Return the number of rows above the header, or 0 if there is no header."""
    if table.has_header:
        return 0
    for index, cell in enumerate(_join_cells(table.select_rows(slice(MAX_TITLE_ROWS + 1))).to_pylist()):
        if (
            cell == id_column
            or is_id_name(cell)
            or is_label_name(cell)
            or (not index and _is_list_header(cell))
        ):
            return index
    # Below the first row, a word such as `Company` could be a name, unless an empty row precedes it.
    gaps = (np.flatnonzero(np.diff(table.lines) > 1) + 1).tolist()
    has_title = len(gaps) == 1 and gaps[0] <= MAX_TITLE_ROWS and _is_list_header(table.get_row(gaps[0])[0])
    return int(gaps[0]) if has_title else 0


def _is_list_header(cell: str) -> bool:
    return is_id_name(cell) or is_label_name(cell) or bool(LIST_HEADER.fullmatch(normalize_header([cell])[0]))


def _join_cells(table: Table) -> pa.Array:
    offsets = np.concatenate([[0], np.cumsum(table.lengths)])
    indices = np.arange(offsets[-1]) + np.repeat(table.starts - offsets[:-1], table.lengths)
    rows = pa.LargeListArray.from_arrays(offsets, table.cells.take(indices))
    separator = table.separator.strip() + " "
    return pc.utf8_trim(pc.binary_join(rows, pa.scalar(separator, TEXT)), separator)
