"""Tables of (subject, predicate, object)."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from hyperea.graphs.log import ReadLog, format_count
from hyperea.graphs.names import is_label
from hyperea.graphs.readers.log import report_invalid_lines
from hyperea.graphs.readers.statements import (
    CONTROL_CHARACTER,
    DATE_OR_DECIMAL,
    QUOTED_LITERAL,
    parse_literals,
)
from hyperea.graphs.readers.table import HEADER_SEARCH_ROWS, Table, find_column, normalize_header
from hyperea.graphs.side_tables import QUALIFIER_COLUMNS
from hyperea.graphs.statements import Statements, build_statements
from hyperea.utils.arrays import (
    Mask,
    Strings,
    factorize,
    is_in,
    is_nonempty,
    matches_pattern,
    to_mask,
    to_strings,
)

type Roles = tuple[int, int, int]

SUBJECT = r"(subject|subj|head|source|src|from|entity|node|item|start|s|h|e)(entity)?(id|uri|iri|1)?"
PREDICATE = r"(pred(icate)?|rel(ation(ship)?)?|attr(ibute)?|prop(erty)?|edge|p|r|a)(id|uri|iri|name|type)?"
OBJECT = r"(object|obj|tail|target|dst|to|entity|node|end|value|val|literal|o|t|v)(entity)?(id|uri|iri|2)?"
# These names denote the predicate only in a narrow table, such as `source, target, type`.
WEAK_PREDICATE = r"type|label|key|field|variable"
DATE_OR_TIME = r"^(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d\d?:\d\d|$)"


def parse_triple_table(table: Table, log: ReadLog, *, attributes: bool) -> Statements:
    """Return the statements of `table`. If `attributes` is true, all objects are literals."""
    if header := find_triple_header(table):
        body, roles = table.select_after(header[0]), header[1]
    else:
        body, roles = table.select_after(0) if table.has_header else table.drop_title_rows(3), (0, 1, 2)
    log.files.append(f"{table.origin}: {'attribute ' * attributes}triples, {format_count(len(body), 'row')}")
    column_names = table.get_row(header[0]) if header else table.get_row(0) if table.has_header else []
    subjects, predicates, objects, qualifiers = extract_triple_columns(
        body, log, roles, attributes=attributes, header=column_names
    )
    literal = np.ones(len(objects), bool) if attributes else _detect_literals(subjects, predicates, objects)
    return parse_literals(build_statements(subjects, predicates, objects, literal, qualifiers))


def extract_triple_columns(
    body: Table,
    log: ReadLog,
    roles: Roles = (0, 1, 2),
    *,
    attributes: bool = False,
    header: Sequence[str] = (),
) -> tuple[Strings, Strings, Strings, pa.LargeListArray | None]:
    """Return the subjects, predicates, objects and qualifiers of the valid rows of `body`.

    Qualifiers are the extra cells, named by `header`. They are None if there are none or if `attributes` is
    true. Invalid rows and extra columns are logged.
    """
    subjects, predicates, objects = (body.get_column(role) for role in roles)
    is_short = body.lengths <= max(roles)
    if len(body) > 1 and is_short[-1]:
        body.check_last_row()
    has_empty_value = ~is_short & ~is_nonempty(objects) & attributes
    incomplete = ~(is_nonempty(subjects) & is_nonempty(predicates) & is_nonempty(objects)) & ~has_empty_value
    has_control_character = matches_pattern(objects, CONTROL_CHARACTER) & (not attributes)
    if has_control_character.any():
        # A value may span lines, but an identifier may not.
        has_control_character &= ~_detect_literals(subjects, predicates, objects)
    has_control_character |= matches_pattern(subjects, CONTROL_CHARACTER)
    shifted = np.zeros(len(body), bool)
    if body.separator not in ("", "\t") and len(body):
        # An extra cell may come from a separator inside the subject, which shifts the other cells.
        has_extra_cells = body.find_overflowing_rows(max(int(np.median(body.lengths)), 3))
        shifted = has_extra_cells & ~is_in(predicates, predicates.filter(~has_extra_cells))
    is_invalid = incomplete | has_control_character | shifted
    reasons = body.list_line_errors(incomplete, "it lacks a subject, a predicate or an object")
    reasons += body.list_line_errors(
        has_control_character & ~incomplete, "an identifier contains a tab or a line break"
    )
    reasons += body.list_line_errors(
        shifted & ~incomplete & ~has_control_character, "too many cells; quote the text"
    )
    report_invalid_lines(log, body.origin, reasons, int((~is_invalid).sum()))
    kept = ~is_invalid & ~has_empty_value
    if (extra := kept & (body.nonempty_counts > 3)).any():
        log.add_note(
            f"{body.origin}: extra columns on {format_count(int(extra.sum()), 'line')}, first on line "
            f"{body.lines[extra][0]}, were not used. Columns {roles[0] + 1}, {roles[1] + 1} and "
            f"{roles[2] + 1} were read as subject, predicate and object."
        )
    qualifiers = (
        _extract_qualifiers(body.select_rows(kept), roles, header) if extra.any() and not attributes else None
    )
    return subjects.filter(kept), predicates.filter(kept), objects.filter(kept), qualifiers


def find_triple_header(table: Table) -> tuple[int, Roles] | None:
    """Return the index of the header row and the columns of subject, predicate and object, or None."""
    nonempty_counts = table.nonempty_counts[:HEADER_SEARCH_ROWS]
    # Only a title, which has fewer non-empty cells than the later rows, can precede the header.
    first_wide_row = int(np.argmax(nonempty_counts >= np.median(nonempty_counts)))
    for index in np.flatnonzero(nonempty_counts[: first_wide_row + 1] >= 3).tolist():
        column_names = normalize_header(table.get_row(index))
        subject = find_column(column_names, SUBJECT)
        if subject is None and len(column_names) <= 4:
            subject = find_column(column_names, "id|uri|iri")
        other_names = ["" if column == subject else name for column, name in enumerate(column_names)]
        predicate, object_ = find_column(other_names, PREDICATE), find_column(other_names, OBJECT)
        if (
            predicate is None
            and len(column_names) <= (3 if "id" in column_names[:1] and subject == 0 else 5)
            and "name" not in column_names
        ):
            predicate = find_column(other_names, WEAK_PREDICATE)
        if subject is None or predicate is None or object_ is None:
            continue
        # `id, title, start, end, type` describes entities: it has names, or its "subjects" are dates.
        has_names = not {"name", "title"}.isdisjoint(column_names)
        subjects = table.select_rows(slice(index + 1, index + HEADER_SEARCH_ROWS)).get_column(subject)
        has_dates = len(subjects) and matches_pattern(subjects, DATE_OR_TIME).all()
        if (has_names or has_dates) and column_names[subject] not in ("subject", "head"):
            continue
        # `s, r, t` can also be a triple, in which case its predicate recurs.
        if not is_in(
            table.get_column(predicate)[index + 1 :], to_strings([table.get_row(index)[predicate]])
        ).any():
            return index, (subject, predicate, object_)
    return None


def _detect_literals(subjects: Strings, predicates: Strings, objects: Strings) -> Mask:
    """Return a mask of the `objects` that are values: RDF literals, labels, dates, numbers and emails."""
    vocabulary, codes = factorize(predicates)
    is_subject = is_in(objects, subjects)

    def is_majority_per_predicate(mask: Mask) -> Mask:
        return np.bincount(codes, mask, len(vocabulary)) > 0.5 * np.bincount(codes, minlength=len(vocabulary))

    # Bare numbers are entities only in a graph that numbers its entities.
    value_pattern = (
        DATE_OR_DECIMAL
        + r"|^\S+@\S+\.\w+$"
        + r"|^\PL+$" * bool(matches_pattern(subjects[:1000], r"\pL").all())
    )
    is_attribute = (
        is_label(vocabulary) | is_majority_per_predicate(matches_pattern(objects, value_pattern))
    ) & ~is_majority_per_predicate(is_subject)
    return is_attribute[codes] | (matches_pattern(objects, QUOTED_LITERAL) & ~is_subject)


def _extract_qualifiers(body: Table, roles: Roles, header: Sequence[str]) -> pa.LargeListArray:
    """Return for each row of `body` the (name, value) of its non-empty cells outside the columns `roles`."""
    width = int(body.lengths.max())
    names = [*header, *[""] * width][:width]
    is_extra = ~to_mask(np.array(roles), width)
    if header and not header[0]:
        is_extra[0] = False  # An unnamed first column is the row index that pandas and R write.
    # One pass for each extra column, over the rows that reach it, keeps temporary arrays small.
    rows, rows_by_column = np.arange(len(body)), []
    is_filled = is_nonempty(body.cells)
    for column in range(width):
        rows = rows[body.lengths[rows] > column]
        rows_by_column.append(rows[is_filled[body.starts[rows] + column]] if is_extra[column] else rows[:0])
    columns = np.repeat(np.arange(width), [len(rows) for rows in rows_by_column])
    rows = np.concatenate(rows_by_column)
    order = np.argsort(rows, kind="stable")
    rows, columns = rows[order], columns[order]
    encoded_names = to_strings(
        [name or f"column {index + 1}" for index, name in enumerate(names)]
    ).dictionary_encode()
    values = body.cells.take(body.starts[rows] + columns).dictionary_encode()
    return pa.LargeListArray.from_arrays(
        np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=len(body)))]),
        pa.StructArray.from_arrays([encoded_names.take(columns), values], QUALIFIER_COLUMNS),
    )
