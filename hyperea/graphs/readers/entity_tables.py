"""Tables with a header and one column for each property."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hyperea.graphs.codes import is_dense
from hyperea.graphs.log import ReadLog, format_count
from hyperea.graphs.names import IRI
from hyperea.graphs.readers.keys import (
    UNNAMED_COLUMN,
    find_id_columns,
    find_key_candidates,
    find_key_column,
    is_id_name,
    is_label_name,
    is_row_counter,
)
from hyperea.graphs.readers.log import report_invalid_lines
from hyperea.graphs.readers.statements import CONTROL_CHARACTER, DATE_OR_DECIMAL
from hyperea.graphs.readers.table import HEADER_SEARCH_ROWS, Table, normalize_header
from hyperea.graphs.statements import Statements, build_statements, concatenate_statements
from hyperea.utils.arrays import TEXT, Mask, Strings, is_in, is_nonempty, matches_pattern, to_strings
from hyperea.utils.errors import InputError

TITLE_ROWS = 10
TOTAL_LABEL = r"(?i)^((grand |sub-? ?)?totals?|sum|summe|gesamt(summe|ergebnis)?|totale|totaal):?$"


@dataclass(frozen=True)
class EntityTable:
    """The content of one entity table.

    Attributes:
        key_name: The header of the key column, or None for row numbers.
        keys: The distinct identifiers.
        has_local_keys: The identifiers are known to be neither names nor IRIs.
    """

    origin: str
    statements: Statements
    key_name: str | None
    keys: Strings
    has_local_keys: bool


def skip_to_header(table: Table) -> Table:
    """Return `table` from its header: the first row that names an identifier or has the typical width."""
    if table.has_header:
        return table
    typical_width = int(np.percentile(table.nonempty_counts[:HEADER_SEARCH_ROWS], 75, method="higher"))
    for index in range(min(len(table), TITLE_ROWS)):
        id_columns = find_id_columns(table.get_row(index))
        if (
            table.nonempty_counts[index] >= max(typical_width, 2)
            and id_columns
            and not _is_recurring_cell(table, index, id_columns[0])
        ):
            return table.select_after(index - 1)
    for index in range(min(len(table), TITLE_ROWS)):
        # A title such as `Exported by:,Jo` is as wide as a narrow table, but an empty row ends it.
        if table.nonempty_counts[index] >= typical_width and any(map(is_label_name, table.get_row(index))):
            if index and table.lines[index] > table.lines[index - 1] + 1 and table.get_row(0)[0][-1:] == ":":
                return table.select_after(index - 1)
            break
    return table.drop_title_rows(max(typical_width - 1, min(typical_width, 2)))


def parse_entity_table(
    table: Table, log: ReadLog, id_column: str | None, row_prefix: str = ""
) -> EntityTable:
    """Return the entities of `table`. If it has no key, they are `row_prefix` and the row's number."""
    table = skip_to_header(table)
    header, body = table.get_row(0), table.select_after(0)
    if id_column is None:
        _check_header(table)
    # Concatenated exports repeat the header, which is not an entity.
    body = body.select_rows(
        ~np.all(
            [is_in(body.get_column(index), to_strings([name])) for index, name in enumerate(header)], axis=0
        )
    )
    if not len(body):
        return EntityTable(table.origin, concatenate_statements([]), None, to_strings([]), True)
    if len(body) > 1 and body.lengths[-1] < body.lengths[:-1].min():
        body.check_last_row()
    body, row_numbers, reasons = _drop_malformed_rows(body, len(header), log)
    key_column = find_key_column(header, body, id_column) if len(body) else None
    if key_column is None:
        key_name, identifiers = None, pc.cast(row_numbers, TEXT)
        identifiers = pc.utf8_replace_slice(identifiers, 0, 0, row_prefix)
    else:
        key_name, identifiers = header[key_column], body.get_column(key_column)
    is_valid = is_nonempty(identifiers) & ~matches_pattern(identifiers, CONTROL_CHARACTER)
    reasons += body.list_line_errors(~is_valid, "it has no usable identifier")
    valid_count = int(is_valid.sum())
    if key_name is not None and not is_label_name(key_name):
        has_no_values = is_valid & (body.nonempty_counts == 1)
        reasons += body.list_line_errors(has_no_values, "it has an identifier, but no values")
        is_valid &= ~has_no_values
        valid_count += int(has_no_values.sum())
    report_invalid_lines(log, table.origin, reasons, valid_count)
    body, identifiers = body.select_rows(is_valid), identifiers.filter(is_valid)
    keys = pc.unique(identifiers)

    key_description = "row number" if key_name is None else repr(key_name)
    log.files.append(
        f"{table.origin}: entity table, {format_count(len(body), 'row')}, keyed by {key_description}"
    )
    if key_name is None:
        log.add_note(
            f"{table.origin} has no key column, so its identifiers are row numbers: {row_prefix}1 is the "
            "first row after the header, and empty rows are not counted. --source-id or --target-id selects "
            "a key column."
        )
    elif id_column is None and key_column not in find_id_columns(header):
        log.add_note(f"{table.origin}: no unique column is named `id`, so the key column is {key_name!r}.")
    if merged_count := len(body) - len(keys):
        log.add_note(
            f"{table.origin}: merged {format_count(merged_count, 'row')} into an earlier row with the "
            f"same {key_description}."
        )

    parts = []
    for column, name in enumerate(header):
        values = body.get_column(column)
        if is_label_name(name):
            pass
        elif column == key_column:
            # A guessed key, such as a tax number, is evidence unless it is a surrogate key.
            if id_column is not None or is_id_name(name) or UNNAMED_COLUMN.fullmatch(name):
                continue
            if is_dense(keys):
                log.files[-1] += ", a surrogate key that is not compared"
                continue
        elif is_row_counter(name, values) or (is_id_name(name) and is_dense(pc.unique(values))):
            if name:
                log.add_note(
                    f"{table.origin}: the column {name!r} only numbers the rows, and is not compared."
                )
            continue
        kept = is_nonempty(values)
        predicates = pa.repeat(to_strings([name or f"column {column + 1}"])[0], int(kept.sum()))
        parts.append(build_statements(identifiers.filter(kept), predicates, values.filter(kept), True))
    has_local_keys = key_column is None or (
        (key_column in find_key_candidates(header) or is_label_name(header[key_column]))
        and not matches_pattern(keys, IRI).any()
    )
    return EntityTable(table.origin, concatenate_statements(parts), key_name, keys, has_local_keys)


def check_shared_keys(tables: Sequence[EntityTable]) -> None:
    """Raise `InputError` if two `tables` of one graph may use the same key for different entities."""
    if len(tables) < 2 or len(pc.unique(keys := pa.concat_arrays([table.keys for table in tables]))) == len(
        keys
    ):
        return
    for first, second in combinations(tables, 2):
        shared_keys = first.keys.filter(is_in(first.keys, second.keys))
        if not len(shared_keys) or matches_pattern(shared_keys, IRI).all():
            continue
        key_names = normalize_header([first.key_name or "", second.key_name or ""])
        is_same_entity = _compare_shared_columns(first.statements, second.statements)
        if is_same_entity is None:
            # Any two tables that count from 1 share keys. Only a name like `customer_id` joins them.
            has_same_key_name = key_names[0] == key_names[1] and not is_id_name(key_names[0] or "id")
            is_same_entity = has_same_key_name or not matches_pattern(shared_keys, r"^\d+$").all()
        if not is_same_entity:
            raise InputError(
                f"{first.origin} and {second.origin} both have the identifier {shared_keys[0].as_py()!r}, "
                "which may denote different entities. If it does, align one file at a time or make the "
                "identifiers distinct. To join the tables, name their key column with --source-id or "
                "--target-id."
            )


def _compare_shared_columns(first: Statements, second: Statements) -> bool | None:
    """Return whether most cells with the same key and column are equal, or None if there are none."""
    cells = first.join(second, ["subject", "predicate"], join_type="inner", right_suffix="_second")
    return pc.mean(pc.equal(cells["object"], cells["object_second"])).as_py() > 0.5 if len(cells) else None


def _check_header(table: Table) -> None:
    header = table.get_row(0)
    if table.has_header or find_key_candidates(header) or any(map(is_label_name, header)):
        return
    looks_like_data = matches_pattern(to_strings(header), DATE_OR_DECIMAL).any()
    if looks_like_data or (header[0] and matches_pattern(table.get_column(0), r"\d").all()):
        raise InputError(
            f"{table.origin}, line {table.lines[0]}: this looks like data, but an entity table needs a "
            "header. Add one, and call the column of identifiers `id`."
        )


def _drop_malformed_rows(
    body: Table, width: int, log: ReadLog
) -> tuple[Table, np.ndarray, list[tuple[int, str]]]:
    """Return the rows that are entities, their numbers from 1, and the line errors of the other rows."""
    is_total = _find_total_rows(body, width)
    if is_total.any():
        log.add_note(
            f"{body.origin}: skipped {format_count(int(is_total.sum()), 'total row')}, first on line "
            f"{body.lines[is_total][0]}."
        )
    is_too_long = body.find_overflowing_rows(width)
    is_short = (body.lengths < width) & (body.nonempty_counts > 1) & ~is_total & bool(body.separator)
    is_shifted = _find_shifted_rows(body, is_short, width)
    if (is_padded := is_short & ~is_shifted).any():
        log.add_note(
            f"{body.origin}: missing cells on {format_count(int(is_padded.sum()), 'line')}, "
            f"first on line {body.lines[is_padded][0]}. The last columns were read as empty."
        )
    reasons = body.list_line_errors(is_too_long, "more cells than the header has; quote the text")
    reasons += body.list_line_errors(is_shifted, "a cell is missing, so the others are in the wrong columns")
    kept = ~(is_total | is_too_long | is_shifted)
    return body.select_rows(kept), np.flatnonzero(kept) + 1, reasons


def _find_total_rows(body: Table, width: int) -> Mask:
    """Return a mask of the rows with a label such as `Total` and numbers, which have gaps or are sums."""
    is_total = np.any([matches_pattern(body.get_column(index), TOTAL_LABEL) for index in (0, 1)], axis=0)
    if not is_total.any() or is_total.all():
        return np.zeros(len(body), bool)
    text_counts = np.zeros(len(body), int)
    is_summary = body.nonempty_counts < np.median(body.nonempty_counts[~is_total])
    for column in range(width):
        cells = body.get_column(column)
        text_counts += matches_pattern(cells, r"\pL{4}|^\pL+:?$")
        is_number = matches_pattern(cells, r"^-?\d{1,18}(\.\d+)?$")
        numbers = np.zeros(len(body))
        numbers[is_number] = cells.filter(is_number).cast("float64")
        is_summary |= is_number & np.isclose(numbers, numbers[~is_total].sum())
    return is_total & (text_counts == 1) & is_summary


def _find_shifted_rows(body: Table, is_short: Mask, width: int) -> Mask:
    """Return a mask of the short rows that have text in a column of numbers, or the reverse."""
    is_shifted = np.zeros(len(body), bool)
    for column in range(width if is_short.any() else 0):
        cells = body.get_column(column)
        is_filled, is_text = is_nonempty(cells), matches_pattern(cells, r"\pL")
        cell_types = np.unique(is_text[is_filled & (body.lengths >= width)])
        if len(cell_types) == 1:
            is_shifted |= is_short & is_filled & (is_text != cell_types[0])
    return is_shifted


def _is_recurring_cell(table: Table, row: int, column: int) -> bool:
    """Return whether the cell recurs in its column, as `id` does when it is a predicate of triples."""
    return column > 0 and bool(
        is_in(table.select_after(row).get_column(column), to_strings([table.get_row(row)[column]])).sum() > 1
    )
