"""The header of a link table, and which columns contain its sources and targets."""

import re
from itertools import product

import numpy as np
import pyarrow.compute as pc

from hyperea.graphs.escaping import percent_encode
from hyperea.graphs.readers.link_list import KnownIdentifiers
from hyperea.graphs.readers.table import HEADER_SEARCH_ROWS, Table, normalize_header
from hyperea.utils.arrays import Mask, Strings, is_in, is_nonempty, matches_pattern
from hyperea.utils.errors import InputError

_ID = r"(entity|record|unique)?(id|uri|iri|key|identifier)?"
_NUMBERED = r"(entity|ent|id|uri|iri|kg|graph)"
SOURCE = rf"{_ID}(source|src|subject|left|from|ltable){_ID}|{_NUMBERED}(1|a)|e1|aid|(unique)?idl"
TARGET = rf"{_ID}(target|tgt|object|right|to|rtable){_ID}|{_NUMBERED}(2|b)|e2|bid|(unique)?idr"
ROW_NUMBER = r"|unnamed0|index|row(id|number)?|no|nr|n"
# Two pairs of columns are ambiguous if one resolves at least this fraction of the other's rows.
MIN_AMBIGUOUS_RATIO = 0.75
HEADER_ADVICE = "Write a header that names the two identifier columns source and target."

# For the source and the target, a mask of the table's cells that are identifiers of that side.
type CellMasks = tuple[Mask, Mask]


def mark_known_cells(table: Table, known: KnownIdentifiers | None) -> CellMasks:
    if known is None:
        return np.zeros(len(table.cells), bool), np.zeros(len(table.cells), bool)

    def mark_side(identifiers: Strings) -> Mask:
        is_known = is_in(table.cells, identifiers)
        if 2 * is_known.sum() > len(table):
            return is_known
        keys = [_to_lookup_keys(texts) for texts in (table.cells, identifiers)]
        return is_in(*keys) if is_known.any() else is_in(*map(pc.ascii_lower, keys))

    return mark_side(known.sources), mark_side(known.targets)


def find_columns(names: list[str], pattern: str) -> list[int]:
    return [column for column, name in enumerate(names) if re.fullmatch(pattern, name)]


def find_named_header(table: Table, masks: CellMasks) -> int | None:
    """Return the index of the row that names a source and a target column, unless links precede it."""
    for index in range(min(len(table), 1 if table.has_header else HEADER_SEARCH_ROWS)):
        if not table.has_header and all(_has_known_cell(table, index, mask) for mask in masks):
            return None
        names = normalize_header(table.get_row(index))
        columns = [find_columns(names, pattern)[:1] for pattern in (SOURCE, TARGET)]
        if all(columns) and (table.has_header or not _resembles_rows(table, index, columns[0] + columns[1])):
            return index
    return None


def split_header(table: Table, masks: CellMasks, is_complete: bool) -> tuple[Table, list[str]]:
    """Return the body of `table` and its header, which is empty if it has none.

    With `is_complete`, `masks` marks every identifier of the two graphs.
    """
    if (index := find_named_header(table, masks)) is not None:
        return table.select_after(index), table.get_row(index)
    table = table.drop_title_rows(2)
    row, body = table.get_row(0), table.select_after(0)
    if table.has_header:
        return body, row
    columns = [column for column, cell in enumerate(row) if cell]
    if (
        not len(body)
        or any(_has_known_cell(table, 0, mask) for mask in masks)
        or any(re.search(r"^[\W\d]+$|://", cell) for cell in row if cell != "#")
        or _resembles_rows(table, 0, columns)
    ):
        return table, []
    code_count = sum(
        not re.search(r"[\d/:]", row[column]) and _contains_codes(body.get_column(column))
        for column in columns
    )
    has_counter = len(row) > 2 and is_row_counter(body.get_column(0))
    return (body, row) if is_complete or code_count >= 2 or has_counter else (table, [])


def find_endpoint_columns(
    body: Table, header: list[str], candidates: list[int], masks: CellMasks
) -> tuple[int, int]:
    """Return the source column and the target column among `candidates`."""
    names = normalize_header(header)
    named_pairs = list(product(find_columns(names, SOURCE), find_columns(names, TARGET)))
    if len(candidates) < 2:
        raise InputError(f"{body.origin} has fewer than two columns of identifiers. {HEADER_ADVICE}")
    is_source, is_target = (
        {column: rows for column in candidates if (rows := _mark_column(body, column, mask)).any()}
        for mask in masks
    )

    def mark_resolved(source: int, target: int) -> Mask:
        unresolved = np.zeros(len(body), bool)
        return is_source.get(source, unresolved) & is_target.get(target, unresolved)

    pairs = [pair for pair in named_pairs if (mark_resolved(*pair) | mark_resolved(*pair[::-1])).any()]
    if not pairs:
        # The columns with the most identifiers suffice to find the best pair and a competitor.
        best_columns = (
            sorted(side, key=lambda column: -side[column].sum())[:8] for side in (is_source, is_target)
        )
        pairs = [(a, b) for a, b in product(*best_columns) if a != b and mark_resolved(a, b).any()]
        if named_pairs and all(len(pc.unique(body.get_column(column))) > 1 for column in named_pairs[0]):
            # Numbers can be identifiers by coincidence, so they do not override the header.
            pairs = [pair for pair in pairs if not _contains_integers(body.get_column(pair[0]))]
    if not pairs:
        if not named_pairs and len(candidates) > 2 and is_row_counter(body.get_column(candidates[0])):
            raise InputError(f"{body.origin}: its first column may be row numbers. {HEADER_ADVICE}")
        return named_pairs[0] if named_pairs else (candidates[0], candidates[1])
    counts = {pair: int(mark_resolved(*pair).sum()) for pair in sorted(pairs)}
    best = max(counts, key=counts.__getitem__)
    for other, count in counts.items():
        if count < MIN_AMBIGUOUS_RATIO * counts[best] or all(
            body.get_column(first).equals(body.get_column(second))
            for first, second in zip(best, other, strict=True)
        ):
            continue
        if other == best[::-1] and not (header and (mark_resolved(*best) & mark_resolved(*other)).any()):
            best = min(best, other)  # Without a header the source is first. Reversed rows are swapped later.
            continue
        descriptions = [
            " to ".join(describe_column(header, column) for column in pair) for pair in (best, other)
        ]
        raise InputError(
            f"{body.origin}: the links could be from {descriptions[0]} or from {descriptions[1]}, since both "
            f"pairs contain known identifiers. {HEADER_ADVICE}"
        )
    return best


def describe_column(header: list[str], column: int) -> str:
    return f"column '{header[column]}'" if column < len(header) and header[column] else f"column {column + 1}"


def is_row_counter(cells: Strings) -> bool:
    first = int(len(cells) > 0 and cells[0].as_py() == "1")
    return all(cell.as_py() == str(number) for number, cell in enumerate(cells, first))


def _contains_integers(cells: Strings) -> bool:
    return bool(matches_pattern(cells, r"^\d*$").all())


def _to_lookup_keys(identifiers: Strings) -> Strings:
    """Return `identifiers` without the differences that later steps correct: escaping and zeros."""
    return pc.replace_substring_regex(percent_encode(identifiers), r"^'?0*|\.0$", "")


def _mark_column(table: Table, column: int, mask: Mask) -> Mask:
    rows = (table.lengths > column) & is_nonempty(table.get_column(column))
    rows[rows] = mask[table.starts[rows] + column]
    return rows


def _has_known_cell(table: Table, index: int, mask: Mask) -> bool:
    return any(cell and mask[offset] for offset, cell in enumerate(table.get_row(index), table.starts[index]))


def _resembles_rows(table: Table, index: int, columns: list[int]) -> bool:
    """Return whether a cell of row `index` differs only in its digits from another cell of its column."""
    sample = table.select_rows(slice(2 * HEADER_SEARCH_ROWS))
    for column in columns:
        cells = sample.get_column(column).to_pylist()
        shapes = [re.sub(r"\d+", "0", cell) for cell in set(cells)]
        if shapes.count(re.sub(r"\d+", "0", cells[index])) > 1:
            return True
    return False


def _contains_codes(cells: Strings) -> bool:
    """Return whether `cells` are IRIs or serial numbers, which a header word cannot be."""
    return bool(
        matches_pattern(cells, "[/:]").all()
        or (
            matches_pattern(cells, r"[\d/:]").all()
            and (len(cells) >= 10 or len(pc.unique(pc.replace_substring_regex(cells, r"\d+", ""))) == 1)
        )
    )
