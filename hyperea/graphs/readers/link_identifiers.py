"""Identifiers that a spreadsheet or pandas converted to numbers or dates."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hyperea.graphs.log import ReadLog
from hyperea.graphs.readers.link_list import KnownIdentifiers, LinkList
from hyperea.utils.arrays import Ints, Strings, is_in, matches_pattern, to_numpy
from hyperea.utils.errors import InputError

NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$"
# The form in which a spreadsheet writes a number.
CANONICAL_NUMBER = r"^-?(0|[1-9]\d{0,14})(\.\d*[1-9])?$"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
# Rounded numbers and dates, from which the original text cannot be recovered.
LOSSY_CONVERSION = (
    rf"(?i)^(\d([.,]\d+)?e\+\d+|\d{{15,}}0|\d{{16,}}\.0|\d\d?[- ]{_MONTH}(-\d+)?|{_MONTH}-\d+"
    r"|\d\d?[/.]\d\d?[/.]\d{2,4}|\d{4}-\d\d-\d\d( 00:00:00)?)$"
)
ADVICE = "Restore the identifiers, and import their columns as text when editing the file."


def restore_identifiers(
    links: LinkList, known: KnownIdentifiers, is_verbatim: bool, log: ReadLog
) -> LinkList:
    """Return `links` with converted identifiers restored. Raise `InputError` where that is ambiguous.

    With `is_verbatim`, an identifier that is in `known` is taken as written.
    """

    def restore_column(column: Strings, entities: Strings, opposite: Strings) -> Strings:
        if not matches_pattern(column, rf"^['\d.+-]|{LOSSY_CONVERSION}").any():
            return column
        unguarded = pc.replace_substring_regex(column, "^'", "")
        is_guarded = ~is_in(column, entities) & is_in(unguarded, entities)
        column = pc.if_else(is_guarded, unguarded, column)
        is_known = is_in(column, entities)
        if not known.is_complete:
            if _is_zero_padded(column) != _is_zero_padded(entities):
                rows = np.flatnonzero(~is_known & matches_pattern(column, r"^\d{1,15}(\.0)?$"))
                return _restore_numbers(column, rows, pc.unique(entities), links.origin, log)
            is_float_column = not is_known.any() and matches_pattern(column, r"^\d+\.0$").all()
            return pc.replace_substring_regex(column, r"\.0$", "") if is_float_column else column
        is_unknown = ~is_known & (is_known.any() | ~is_in(column, opposite))
        if len(lossy := column.filter(is_unknown & matches_pattern(column, LOSSY_CONVERSION))) and (
            not matches_pattern(entities, LOSSY_CONVERSION).all()
        ):
            raise InputError(
                f"{links.origin}: '{lossy[0]}' is not an entity, and looks like an identifier that a "
                f"spreadsheet converted to a rounded number or a date. {ADVICE}"
            )
        is_number, is_canonical = (matches_pattern(column, form) for form in (NUMBER, CANONICAL_NUMBER))
        # A surviving leading zero or apostrophe shows that the column was kept as text.
        is_text = is_verbatim or (is_guarded | (is_known & matches_pattern(column, r"^0\d+$"))).any()
        is_float = matches_pattern(column, r"^\d{1,15}\.0$")
        is_suspect = is_number & (is_unknown | (is_known & (is_canonical | is_float) & (not is_text)))
        is_suspect &= ~matches_pattern(column, r"\d{16}")
        return _restore_numbers(column, np.flatnonzero(is_suspect), entities, links.origin, log)

    return replace(
        links,
        sources=restore_column(links.sources, known.sources, known.targets),
        targets=restore_column(links.targets, known.targets, known.sources),
    )


def _is_zero_padded(identifiers: Strings) -> bool:
    """Return whether `identifiers` are integers of one width, some with leading zeros."""
    return bool(
        matches_pattern(identifiers, r"^0\d+$").any()
        and matches_pattern(identifiers, rf"^\d{{{len(identifiers[0].as_py())}}}$").all()
    )


def _restore_numbers(column: Strings, rows: Ints, entities: Strings, origin: str, log: ReadLog) -> Strings:
    """Return `column` with each of `rows` replaced by the entity that has the same numeric value."""
    if not len(rows):
        return column
    numbers = entities.filter(matches_pattern(entities, NUMBER))
    entity_values, values = (
        to_numpy(pc.utf8_ltrim(texts, "+").cast(pa.float64())) for texts in (numbers, column.take(rows))
    )
    order = np.argsort(entity_values, kind="stable")
    starts, ends = (np.searchsorted(entity_values[order], values, side) for side in ("left", "right"))
    if (is_ambiguous := ends - starts > 1).any():
        index = int(is_ambiguous.argmax())
        first, second = numbers.take(order[starts[index] :][:2])
        raise InputError(
            f"{origin}: '{column[rows[index]]}' could be the entity '{first}' or '{second}', since "
            f"spreadsheets and pandas rewrite numbers. Write the intended one after an apostrophe: '{first}"
        )
    is_found = ends > starts
    mask = np.zeros(len(column), bool)
    mask[rows[is_found]] = True
    restored = pc.replace_with_mask(column, mask, numbers.take(order[starts[is_found]]))
    if len(changed := np.flatnonzero(to_numpy(pc.not_equal(restored, column)))):
        log.add_note(
            f"{origin}: matched identifiers by numeric value, such as '{column[changed[0]]}' to "
            f"'{restored[changed[0]]}'."
        )
    return restored
