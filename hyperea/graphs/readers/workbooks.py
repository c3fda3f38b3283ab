"""Excel workbooks.

calamine parses the values. It exposes neither formulas nor number formats, and it allocates the bounding
box of a sheet, so the sheet's XML is also searched directly.
"""

import io
import posixpath
import re
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np
lazy from lxml import etree
lazy from python_calamine import CalamineError, CalamineWorkbook

from hyperea.graphs.log import ReadLog
from hyperea.graphs.readers.files import CORRUPTION_ERRORS, InputFile, check_expansion
from hyperea.graphs.readers.table import Table
from hyperea.graphs.readers.typed import format_cell
from hyperea.utils.errors import InputError

MAX_COMMENT_SHEET_ROWS = 10
ALWAYS_ALLOWED_CELLS = 2**20

CELL_REFERENCE = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"')
COLUMN_REFERENCE = re.compile(rb' r="([A-Z]{1,3})\d')
ROW_REFERENCE = re.compile(rb' r="(\d{1,7})"')
CELL_TAG = re.compile(rb"<(?:\w+:)?c(\s[^<>]*)?>")
UNCACHED_FORMULA_END = re.compile(
    rb"(?:</(?:\w+:)?f>|<(?:\w+:)?f\b[^<>]*/>)\s*+(?:<(?:\w+:)?v\s*(?:/>|></(?:\w+:)?v>)\s*+)?</(?:\w+:)?c>"
)
MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
# A digit placeholder or a literal of a number format such as `00000`, `000\-0000` or `"C"0000`.
FORMAT_TOKEN = re.compile(r'0|"[^"]*"|\\.|[- ()]')


def read_workbook(file: InputFile, log: ReadLog) -> Table:
    """Return the one visible sheet of `file` that contains data. Raise `InputError` if there are several."""
    data = file.read()
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        check_expansion(str(file), len(data), sum(member.file_size for member in archive.infolist()))
        paths, hidden_names = _list_sheets(archive)
        tables = {name: _read_sheet(str(file), data, name, path) for name, path in paths.items()}
    except InputError:
        raise
    except (CalamineError, etree.XMLSyntaxError, LookupError, ValueError, *CORRUPTION_ERRORS) as error:
        raise InputError(f"{file} is not a valid xlsx file ({error}).") from error
    nonempty_names = [name for name, table in tables.items() if len(table)]
    names = [name for name in nonempty_names if not _is_comment_sheet(tables[name])] or nonempty_names
    if len(names) > 1:
        raise InputError(
            f"{file} has data in the sheets {', '.join(map(repr, names))}. Hide all but one, or save each "
            "sheet as a separate file."
        )
    skipped = [f"{name!r} (hidden)" for name in hidden_names]
    skipped += [f"{name!r} (no table)" for name in nonempty_names if name not in names]
    if names and skipped:
        log.add_note(f"{file}: read the sheet {names[0]!r}, and skipped {', '.join(skipped)}.")
    return tables[names[0]] if names else Table.from_rows(str(file), [])


def _is_comment_sheet(table: Table) -> bool:
    return len(table) <= MAX_COMMENT_SHEET_ROWS and table.nonempty_counts.max() == 1


def _parse_member(archive: zipfile.ZipFile, path: str) -> Any:
    return etree.fromstring(archive.read(path), etree.XMLParser(resolve_entities=False, no_network=True))


def _list_sheets(archive: zipfile.ZipFile) -> tuple[dict[str, str], list[str]]:
    """Return a map from each visible sheet's name to its path in `archive`, and the hidden sheets' names."""
    targets = {
        relationship.get("Id"): posixpath.normpath(posixpath.join("/xl", relationship.get("Target", "")))[1:]
        for relationship in _parse_member(archive, "xl/_rels/workbook.xml.rels")
    }
    paths, hidden_names = {}, []
    for sheet in _parse_member(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        if sheet.get("state", "visible") == "visible":
            paths[sheet.attrib["name"]] = targets[sheet.xpath("string(@*[local-name()='id'])")]
        else:
            hidden_names.append(sheet.attrib["name"])
    return paths, hidden_names


def _read_sheet(origin: str, data: bytes, name: str, path: str) -> Table:
    archive = zipfile.ZipFile(io.BytesIO(data))
    xml = archive.read(path)
    if b"sheetData" not in xml:  # A chart sheet.
        return Table.from_rows(origin, [])
    location = f"{origin}, sheet {name!r}"
    _check_formulas(location, xml)
    merged_ranges = MERGED_RANGE.findall(xml)
    row_numbers: Sequence[int] = sorted(set(map(int, ROW_REFERENCE.findall(xml))))
    column_numbers: Sequence[int] = sorted(map(_parse_column, set(COLUMN_REFERENCE.findall(xml))))
    max_cell_count = max(ALWAYS_ALLOWED_CELLS, len(xml))
    if len(row_numbers) * len(column_numbers) > max_cell_count:
        raise InputError(
            f"{location} spans {len(row_numbers):,} rows and {len(column_numbers):,} columns, and almost "
            "all of those cells are empty. Delete the cells outside the table."
        )
    is_sparse = max(row_numbers, default=0) * max(column_numbers, default=0) > max_cell_count
    if is_sparse:
        data = _replace_member(archive, path, _compact_sheet(xml, row_numbers, column_numbers))
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_name(name, load_merged_cells=False)
    rows = [
        [cell if type(cell) is str else format_cell(cell) for cell in row]
        for row in sheet.to_python(skip_empty_area=False)
    ]
    if not rows:
        return Table.from_rows(origin, [])
    if not is_sparse:
        row_numbers, column_numbers = range(1, len(rows) + 1), range(1, len(rows[0]) + 1)
    row_numbers, column_numbers = row_numbers[: len(rows)], column_numbers[: len(rows[0])]
    for row_number, column_number, number_format in _find_padded_cells(archive, xml):
        row, column = bisect_left(row_numbers, row_number), bisect_left(column_numbers, column_number)
        if row < len(rows) and column < len(column_numbers):
            rows[row][column] = _apply_number_format(rows[row][column], number_format)
    _fill_merged_ranges(rows, merged_ranges, row_numbers, column_numbers)
    return Table.from_rows(origin, rows, np.array(row_numbers))


def _check_formulas(location: str, xml: bytes) -> None:
    if not any(tag in xml for tag in (b"<f>", b"<f ", b":f>", b":f ")):
        return
    for match in UNCACHED_FORMULA_END.finditer(xml):
        tag_start = match.start()
        while tag_start > 0 and not CELL_TAG.match(xml, tag_start):
            tag_start = xml.rfind(b"<", 0, tag_start)
        tag = xml[tag_start : xml.find(b">", tag_start)]
        if b't="str"' not in tag:  # With this type, the cached value is the empty string.
            reference = CELL_REFERENCE.search(tag)
            cell = f", cell {b''.join(reference.groups()).decode()}" if reference else ""
            raise InputError(
                f"{location}{cell}: the formula has no cached value. Open the file in a spreadsheet "
                "program and save it, which computes the values."
            )


def _parse_column(letters: bytes) -> int:
    """Return the 1-based number of the column `letters`, such as 27 for `AA`."""
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _format_column(number: int) -> bytes:
    quotient, remainder = divmod(number - 1, 26)
    return (_format_column(quotient) if quotient else b"") + bytes([ord("A") + remainder])


def _compact_sheet(xml: bytes, row_numbers: Sequence[int], column_numbers: Sequence[int]) -> bytes:
    """Return `xml` with its rows and columns renumbered to their ranks in the two sorted sequences."""

    def renumber_cell(match: re.Match[bytes]) -> bytes:
        column = _format_column(bisect_left(column_numbers, _parse_column(match[1])) + 1)
        return b' r="%s%d"' % (column, bisect_left(row_numbers, int(match[2])) + 1)

    xml = re.sub(rb"<(?:\w+:)?dimension [^<>]*/>", b"", xml, count=1)
    xml = ROW_REFERENCE.sub(lambda match: b' r="%d"' % (bisect_left(row_numbers, int(match[1])) + 1), xml)
    return CELL_REFERENCE.sub(renumber_cell, xml)


def _replace_member(archive: zipfile.ZipFile, path: str, content: bytes) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as output:
        for member in dict.fromkeys(archive.namelist()):
            output.writestr(member, content if member == path else archive.read(member))
    return buffer.getvalue()


def _find_padded_cells(archive: zipfile.ZipFile, xml: bytes) -> list[tuple[int, int, str]]:
    """Return (row number, column number, number format) of the numbers whose format pads with zeros."""
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = _parse_member(archive, "xl/styles.xml")
    codes = {
        element.get("numFmtId"): code
        for element in styles.iterfind("{*}numFmts/{*}numFmt")
        if "00" in (code := element.get("formatCode", "").partition(";")[0])
        and not FORMAT_TOKEN.sub("", code)
    }
    style_formats = {
        b"%d" % index: codes[style.get("numFmtId")]
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in codes
    }
    return [
        (int(reference[2]), _parse_column(reference[1]), style_formats[style[1]])
        for attributes in (CELL_TAG.findall(xml) if style_formats else [])
        if (style := re.search(rb' s="(\d+)"', attributes))
        and style[1] in style_formats
        and not re.search(rb' t="[^n]', attributes)
        and (reference := CELL_REFERENCE.search(attributes))
    ]


def _apply_number_format(text: str, number_format: str) -> str:
    """Return `text` as `number_format` displays it, or unchanged if it is not a non-negative integer."""
    tokens = FORMAT_TOKEN.findall(number_format)
    if not text.isdecimal() or not (digit_count := tokens.count("0")):
        return text
    text = text.zfill(digit_count)
    # The first placeholder takes any surplus digits.
    surplus = len(text) - digit_count
    digits = iter([text[: surplus + 1], *text[surplus + 1 :]])
    return "".join(next(digits) if token == "0" else token.strip('"').removeprefix("\\") for token in tokens)


def _fill_merged_ranges(
    rows: list[list[str]],
    merged_ranges: list[tuple[bytes, bytes, bytes]],
    row_numbers: Sequence[int],
    column_numbers: Sequence[int],
) -> None:
    """Copy the value of each (column, first row, last row) of `merged_ranges` to its non-empty `rows`.

    It is not copied to other columns, since a merged title would then be read as a header.
    """
    if not merged_ranges:
        return
    is_nonempty = [any(row) for row in rows]
    remaining_count = len(rows) * len(column_numbers)
    for letters, first_row, last_row in merged_ranges:
        start, end = bisect_left(row_numbers, int(first_row)), bisect_right(row_numbers, int(last_row))
        if _parse_column(letters) not in column_numbers:
            continue
        column = bisect_left(column_numbers, _parse_column(letters))
        remaining_count -= max(end - start, 0)
        if remaining_count < 0:
            raise ValueError("its merged ranges overlap")
        for index in range(start + 1, end):
            if is_nonempty[index]:
                rows[index][column] = rows[start][column]
