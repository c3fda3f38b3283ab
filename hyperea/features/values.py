"""Normalization of dates and numbers to one canonical format."""

import datetime
import re
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hyperea.features.text import normalize_with_symbols
from hyperea.utils.arrays import Ints, Mask, Strings, matches_pattern, to_numpy, to_strings

ISO_DATE = r"^\d{4}-\d\d-\d\d$"
CANONICAL = rf"{ISO_DATE}|^(0|[1-9]\d*)$"
MAYBE_DATE_OR_NUMBER = r"^[^\d]{0,22}\d[^\pL]*(\pL{1,10}[^\pL]*){0,2}$"
DATE_OR_MONTH = r"^\d{4}(-\d\d-\d\d| (0[1-9]|1[0-2]))$"
CODE = r"^[a-z]{1,4} ?0*([1-9]\d{4,})$"
LETTER_CODE = r"^[A-Z]{2}$"
MISSING = r"^(n a|na|nan|null|none|nil|unknown|tbd)$"
SIGNIFICANT_DIGITS = 5
SPREADSHEET_EPOCH = np.datetime64("1899-12-30")

MONTHS = ("jan|ene|gen", "feb|f[eé]v", "m[aä]r|mrz", "a[pvb]r", "ma[yig]|mei", "jun|juin|giu", "jul|juil|lug",
          "aug|ao[uû]|ago", "se[pt]", "o[ckt]t", "nov", "d[eéi][cz]")  # fmt: skip
TIME = r"(?:[t ](\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?(?: ?([ap])m)?)?(?: ?(?:z|utc|([+-]\d\d):?(\d\d)))?"
DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)\w*,? )?\+?(\d{1,4}|[^\W\d]{3,10})(?:st|nd|rd|th)?(?:[-/., ]+| of )"
    rf"(\d\d?|[^\W\d]{{3,10}})(?:st|nd|rd|th)?[-/., ]+(\d{{1,4}})\.?{TIME}"
)
COMPACT_DATE = re.compile(r"(1[89]\d\d|20\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
UNIT = r"(?: ?(?:[$€£¥%]|usd|eur|gbp|chf) ?)?"
# The decimal mark, and the pattern of a number that uses it.
NUMBER_PATTERNS = {
    decimal_mark: re.compile(
        rf"([-+(]?){UNIT}(-?(?:[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+|\d*)(?:[{decimal_mark}]\d+)?(?:e[-+]?\d\d?)?){UNIT}\)?"
    )
    for decimal_mark, groups in ((".", ", '’"), (",", ". '’"))
}

# The parses of one value under the two conventions of its type; None where parsing fails.
type ParseCandidates = tuple[str | None, str | None]
type Column = tuple[int, Callable[[str], ParseCandidates]]


class ValueNormalizer:
    """A normalizer of the distinct (attribute, value) pairs of one graph.

    `03/04/2020` and `1.234` have two parses. Each attribute uses the convention that more of its values
    require or, on a tie, the one that yields more values of the other graph.
    """

    def __init__(self, attributes: Ints, values: Strings) -> None:
        values = pc.utf8_normalize(values, "NFKC")
        is_canonical, normalized = matches_pattern(values, CANONICAL), normalize_with_symbols(values)
        self._columns: dict[Column, list[tuple[int, ParseCandidates]]] = defaultdict(list)

        def find_matching_attributes(pattern: str) -> Mask:
            return np.bincount(attributes, matches_pattern(values, pattern)) > 0.8 * np.bincount(attributes)

        # Among two-letter codes, NA is Namibia or North America.
        is_letter_code = matches_pattern(values, LETTER_CODE)
        is_letter_code &= (np.bincount(attributes, is_letter_code) > 1)[attributes]
        is_letter_code &= find_matching_attributes(LETTER_CODE)[attributes]
        is_missing = matches_pattern(normalized, MISSING) & ~is_letter_code
        self._texts = pc.if_else(is_canonical, values, pc.if_else(is_missing, "", normalized))
        is_compact_date = find_matching_attributes(f"^{COMPACT_DATE.pattern}$")
        # Spreadsheets may store dates as serial day numbers.
        self._serials = np.flatnonzero(
            find_matching_attributes(r"^[1-5]?\d{3,4}$")[attributes] & matches_pattern(values, r"^\d{1,5}$")
        )
        self._serial_attributes = attributes[self._serials]
        rows = np.flatnonzero(
            (~is_canonical & matches_pattern(values, MAYBE_DATE_OR_NUMBER)) | is_compact_date[attributes]
        )
        for row, attribute, value in zip(
            rows.tolist(), attributes[rows].tolist(), values.take(rows).to_pylist(), strict=True
        ):
            value = " ".join(value.lower().replace("−", "-").split())
            if is_compact_date[attribute]:
                value = COMPACT_DATE.sub(r"\1-\2-\3", value)
            for parse in (_parse_date, _parse_number):
                if any(candidates := parse(value)):
                    self._columns[attribute, parse].append((row, candidates))
                    break
        self._canonical_values = values.filter(is_canonical)
        self.ambiguous_cells: list[tuple[int, int]] = []

    def normalize(self, other: ValueNormalizer) -> Strings:
        """Return the values as normalized text, ISO dates and plain numbers.

        `other` is the other graph's normalizer. Where both conventions tie and give different results,
        (attribute, row) is appended to `ambiguous_cells`.
        """
        known = set(other._iterate_unambiguous_values())
        replacements: dict[int, str] = {}
        for (attribute, _), cells in self._columns.items():
            votes = [
                (
                    sum(not candidates[1 - convention] for _, candidates in cells),
                    sum(_resolve_century(candidates[convention], known) in known for _, candidates in cells),
                )
                for convention in (0, 1)
            ]
            convention = int(votes[1] > votes[0])
            ambiguous_rows = [row for row, candidates in cells if candidates[0] != candidates[1]]
            if votes[0] == votes[1] and ambiguous_rows:
                self.ambiguous_cells.append((attribute, ambiguous_rows[0]))
            replacements |= {
                row: _resolve_century(candidates[convention] or candidates[1 - convention], known)
                for row, candidates in cells
            }
        days = to_numpy(self._texts.take(self._serials).cast(pa.int32()))
        dates = (SPREADSHEET_EPOCH + days.astype("timedelta64[D]")).astype(str).tolist()
        match_counts = np.bincount(self._serial_attributes, [date in known for date in dates])
        is_date_attribute = match_counts > 0.3 * np.bincount(self._serial_attributes) + 1
        replacements |= {
            row: date
            for row, date, is_date in zip(
                self._serials.tolist(), dates, is_date_attribute[self._serial_attributes], strict=True
            )
            if is_date
        }
        is_replaced = np.zeros(len(self._texts), bool)
        is_replaced[list(replacements)] = True
        return pc.replace_with_mask(
            self._texts, is_replaced, to_strings([replacements[row] for row in sorted(replacements)])
        )

    def _iterate_unambiguous_values(self) -> Iterator[str]:
        yield from self._canonical_values.to_pylist()
        for cells in self._columns.values():
            conventions = [
                convention for convention in (0, 1) if all(candidates[convention] for _, candidates in cells)
            ]
            for _, candidates in cells:
                if len(conventions) == 1 or candidates[0] == candidates[1]:
                    yield candidates[conventions[0] if conventions else 0] or ""


def add_coarse_values(normalized: Strings) -> tuple[Strings, Strings]:
    """Return the `normalized` values and a coarse version of each, which another graph may have instead.

    The coarse value is a date's year, a timestamp's date, a code's number, or a decimal's first five
    digits. January 1 usually means that only the year is known, so such a date keeps only its coarse value.
    """
    is_date, is_code = matches_pattern(normalized, DATE_OR_MONTH), matches_pattern(normalized, CODE)
    coarse_values = pc.if_else(is_date, pc.utf8_slice_codeunits(normalized, 0, 4), "")
    coarse_values = pc.replace_with_mask(
        coarse_values, is_code, pc.replace_substring_regex(normalized.filter(is_code), CODE, r"\1")
    )
    coarse_values = pc.if_else(
        matches_pattern(normalized, r"^\d{4}-\d\d-\d\dt"),
        pc.utf8_slice_codeunits(normalized, 0, 10),
        coarse_values,
    )
    is_long = matches_pattern(normalized, r"^-?\d+\.\d+$") & (
        to_numpy(pc.binary_length(normalized)) > SIGNIFICANT_DIGITS + 1
    )
    rounded = [
        f"{float(f'{float(text):.{SIGNIFICANT_DIGITS}g}'):.12g}"
        for text in normalized.filter(is_long).to_pylist()
    ]
    coarse_values = pc.replace_with_mask(coarse_values, is_long, to_strings(rounded))
    return pc.if_else(is_date & matches_pattern(normalized, "-01-01$"), "", normalized), coarse_values


def _parse_date(value: str) -> ParseCandidates:
    """Return the day-first and the month-first parse of `value`."""
    if not (match := DATE.fullmatch(value)):
        return None, None
    first, second, third, hour, minute, seconds, meridiem, offset_hours, offset_minutes = match.groups()
    hours = int(hour or 0) % 12 + 12 * (meridiem == "p") if meridiem else int(hour or 0)
    time = f"t{hours:02}:{minute or '00'}:{seconds or '00'}".removesuffix("t00:00:00")
    day_first, month_first = (date and date + time for date in _parse_day(first, second, third))
    if time and offset_hours:  # Midnight stands for the date, which has no time zone.
        offset = f"{offset_hours}:{offset_minutes}"
        return _convert_to_utc(day_first, offset), _convert_to_utc(month_first, offset)
    return day_first, month_first


def _convert_to_utc(timestamp: str | None, offset: str) -> str | None:
    try:
        utc = datetime.datetime.fromisoformat(f"{timestamp}{offset}").astimezone(datetime.UTC)
    except ValueError, OverflowError:  # There is no date, its century is unknown, or a field is out of range.
        return timestamp
    return utc.replace(tzinfo=None).isoformat("t").removesuffix("t00:00:00")


def _parse_day(first: str, second: str, third: str) -> ParseCandidates:
    if len(first) == 4 and first.isdigit():
        return (_format_iso_date(first, second, third),) * 2
    if not second.isdigit():
        return (_format_iso_date(third, second, first),) * 2
    if not first.isdigit():
        return (_format_iso_date(third, first, second),) * 2
    return _format_iso_date(third, second, first), _format_iso_date(third, first, second)


def _format_iso_date(year: str, month: str, day: str) -> str | None:
    if not month.isdigit():
        month = next((str(number) for number, name in enumerate(MONTHS, 1) if re.match(name, month)), "0")
    try:
        date = datetime.date(int(year) if len(year) == 4 else 2000 + int(year), int(month), int(day))
    except ValueError:
        return None
    return {4: date.isoformat(), 2: "??" + date.isoformat()[2:]}.get(len(year))


def _resolve_century(date: str | None, known: set[str]) -> str:
    """Return `date` with a two-digit year expanded to a century that is in `known`, else to 1930-2029."""
    if not date or not date.startswith("??"):
        return date or ""
    centuries = ("20", "19", "18") if date[2:4] < "30" else ("19", "20", "18")
    return next(
        (century + date[2:] for century in centuries if century + date[2:] in known),
        centuries[0] + date[2:],
    )


def _parse_number(value: str) -> ParseCandidates:
    """Return the parses of `value` with a decimal point and with a decimal comma."""
    return _normalize_number(value, "."), _normalize_number(value, ",")


def _normalize_number(value: str, decimal_mark: str) -> str | None:
    if not (match := NUMBER_PATTERNS[decimal_mark].fullmatch(value)):
        return None
    digits = re.sub(rf"[^\de+{decimal_mark}-]", "", match[2]).replace(decimal_mark, ".")
    sign = "-" if match[1] in ("-", "(") else ""
    if digits.isdigit():
        return sign + (digits.lstrip("0") or "0")
    try:
        number = float(sign + digits)
    except ValueError:
        return None
    return str(int(number)) if number.is_integer() else f"{number:.12g}"
