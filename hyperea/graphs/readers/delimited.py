"""Delimited text: TSV, CSV and similar formats."""

import csv
import re
from _csv import Reader
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from hyperea.graphs.readers.files import MAX_LINE_BYTES, InputFile
from hyperea.graphs.readers.log import TruncatedFileError
from hyperea.graphs.readers.table import Table
from hyperea.utils.arrays import matches_pattern, to_strings

SEPARATORS = "\t;,|"
SAMPLE_CHARACTERS = 200_000
QUOTED_CELL = re.compile(r'(?<![^\n\t;,| ])"(?:[^"\t]|"")*+"(?![^\n\t;,| ])')
# Exports write ="007" so that a spreadsheet keeps the leading zeros.
TEXT_FORMULA = r'^="([^"]*)"$'
LEADING_COMMENTS = re.compile(
    r"(?i)(?:(?:#(?! ?(?:id|source|subject|head)[\t;,|])(?:[^\t;,|\n]*|[ \w]+:.*| .*)|sep=.|)\n)*"
)

# The number of the line on which a row begins, and its cells.
type Record = tuple[int, list[str]]


def read_delimited(file: InputFile, *, is_quoted: bool | None = None) -> Table:
    """Return the table in `file`. `is_quoted` is as in `parse_delimited`."""
    text, encoding = file.decode_text()
    return replace(parse_delimited(str(file), text, is_quoted=is_quoted), encoding=encoding)


def parse_delimited(origin: str, text: str, *, is_quoted: bool | None = None) -> Table:
    """Return the table in `text`, whose lines end in LF.

    Quotes are CSV quoting if `is_quoted` is true, and cell content if it is false. If it is None, they are
    CSV quoting, except in tab-separated text for which `is_quoted_tsv` is false.
    """
    comments = LEADING_COMMENTS.match(text)
    comment_line_count = comments[0].count("\n") if comments else 0
    text = text[comments.end() :] if comments else text
    separator, width = _find_separator(text)
    if is_quoted is None and separator != "\t":
        is_quoted = True
    if '"' in text and (is_quoted_tsv(text) if is_quoted is None else is_quoted):
        lines = text.split("\n")
        records = _parse_valid_csv(lines, separator, width) if is_quoted else None
        starts, rows = zip(*(records or _recover_records(origin, lines, separator, width)), strict=True)
        table = Table.from_rows(origin, rows, np.array(starts))
    else:
        table = _split_unquoted(origin, text, separator)
    if '="' in text:
        table = replace(table, cells=pc.replace_substring_regex(table.cells, TEXT_FORMULA, r"\1"))
        table = table.select_rows(table.nonempty_counts > 0)
    unterminated_line = 0 if text.endswith("\n") else comment_line_count + text.count("\n") + 1
    return replace(
        table,
        lines=table.lines + comment_line_count,
        separator=separator,
        unterminated_line=unterminated_line,
    )


def read_unquoted_tsv(file: InputFile) -> Table:
    """Return the table in `file`, a benchmark file known to be tab-separated without quoting."""
    return replace(_split_unquoted(str(file), file.read_text(), "\t"), separator="\t")


def is_quoted_tsv(text: str) -> bool:
    """Return whether the quotes in the tab-separated `text` are CSV quoting rather than cell content.

    They are if all quoting is well-formed, and a cell requires it or is quoted where a triple has no quotes
    of its own. A triple has them in a literal, and in a subject such as `"Heroes"`.
    """
    cell = r'(?:=?"(?:[^"]|"")*"|[^"\t\n]*)'
    field, quoted_field = r"[^\t\n]*", r'"[^\t\n]*"'
    quoting_evidence = "|".join(
        [
            r'\A"',
            r'(?:^|\t)"[^"\t]*(?:""|[\n,]|\t[^"\t]*")',  # A cell that requires quoting.
            rf"^{field}\t(?:{field}\t(?:{field}\t)+)?{quoted_field}",  # Column 2, or after column 3.
            rf"^{quoted_field}(?:(?:\t{field})?$|(?:\t{field}){{3}})",  # Column 1, unless there are 3.
        ]
    )
    texts = to_strings([text])
    return bool(
        matches_pattern(texts, rf"^(?:{cell}[\t\n])*{cell}$")[0]
        and matches_pattern(texts, f"(?m){quoting_evidence}")[0]
    )


def _split_unquoted(origin: str, text: str, separator: str) -> Table:
    lines = pc.split_pattern(to_strings([text]), "\n").values
    return Table.from_lists(origin, pc.split_pattern(lines, separator))


def _find_separator(text: str) -> tuple[str, int]:
    """Return the separator that splits the most lines into the same number of cells, and that number."""
    unquoted = QUOTED_CELL.sub("x", text[:SAMPLE_CHARACTERS])
    lines = [line for line in unquoted.split("\n")[:500] if line.strip()]

    def score_separator(separator: str) -> tuple[float, int]:
        widths = Counter(line.count(separator) + 1 for line in lines if separator in line)
        if not widths:
            return 0, 1
        width, count = widths.most_common(1)[0]
        # Tabs are rare inside cells, so every line with one counts double.
        return (2 * widths.total() if separator == "\t" else count), width

    best_separator = max(SEPARATORS, key=lambda separator: score_separator(separator)[0])
    if (
        score_separator(best_separator)[0] < len(lines) / 4
        and score_separator(" ")[0] > 0.9 * len(lines)
        and " " in lines[0]  # Otherwise it is the header of a single column.
    ):
        best_separator = " "
    return best_separator, score_separator(best_separator)[1]


def _create_reader(lines: Iterable[str], separator: str) -> Reader:
    csv.field_size_limit(MAX_LINE_BYTES)
    return csv.reader(
        (line + "\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True
    )


def _parse_valid_csv(lines: list[str], separator: str, width: int) -> list[Record] | None:
    """Return the records in `lines` by RFC 4180, or None if the quoting is invalid."""
    reader = _create_reader(lines, separator)
    records, start = [], 0
    try:
        for row in reader:
            end = reader.line_num
            if (
                end > start + 1
                and len(row) != width
                and _are_complete_rows(lines[start:end], separator, width)
            ):
                return None
            records.append((start + 1, row))
            start = end
    except csv.Error:
        return None
    return records


def _recover_records(origin: str, lines: list[str], separator: str, width: int) -> Iterator[Record]:
    """Yield the records in `lines`. An unbalanced quote is cell content and consumes no later line."""
    start = 0
    while start < len(lines):
        offset = start
        reader = _create_reader(map(lines.__getitem__, range(offset, len(lines))), separator)
        try:
            for row in reader:
                end = offset + reader.line_num
                if end > start + 1 and _are_complete_rows(lines[start:end], separator, width):
                    break
                yield start + 1, row
                start = end
            else:
                return
        except csv.Error:
            if start == len(lines) - 1 and lines[start].count('"') % 2:
                raise TruncatedFileError(origin, start + 1) from None
        # Only the last line of the invalid record is parsed again, which keeps the time linear.
        end = max(offset + reader.line_num - 1, start + 1)
        yield from ((index + 1, _parse_line(lines[index], separator)) for index in range(start, end))
        start = end


def _are_complete_rows(lines: list[str], separator: str, width: int) -> bool:
    """Return whether all `lines` have `width` cells. A separator before a space indicates prose."""
    return all(line.count(separator) + 1 == width and f"{separator} " not in line for line in lines)


def _parse_line(line: str, separator: str) -> list[str]:
    if line.count('"') % 2:
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
