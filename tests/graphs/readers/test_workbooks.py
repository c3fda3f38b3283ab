import zipfile
from pathlib import Path

import openpyxl
import pytest

from hyperea import InputError
from hyperea.graphs import ReadLog
from hyperea.graphs.readers.files import InputFile
from hyperea.graphs.readers.workbooks import read_workbook

ROWS = [["id", "name"], ["c1", "Ann"], ["c2", "Bo"]]


def create_workbook(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def read_rows(workbook, log=None):
    workbook.save("t.xlsx")
    table = read_workbook(InputFile(Path("t.xlsx")), log or ReadLog())
    return [table.get_row(index) for index in range(len(table))]


def test_merged_cell_applies_to_each_row_but_not_to_each_column():
    workbook = create_workbook(data=[["Title"], ["id", "city"], ["c1", "Leeds"], ["c2"]])
    workbook["data"].merge_cells("A1:B1")
    workbook["data"].merge_cells("B3:B6")
    assert read_rows(workbook) == [["Title", ""], ["id", "city"], ["c1", "Leeds"], ["c2", "Leeds"]]


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (7, "00000", "00007"),
        (1234, "000", "1234"),
        (78051120, r"000\-00\-0000", "078-05-1120"),
        (7, '"C"000', "C007"),
        (7, "0.00", "7"),
        (7.5, "000", "7.5"),
        ("7", "000", "7"),
    ],
)
def test_zero_padded_number_format_is_applied(value, number_format, expected):
    workbook = create_workbook(data=[["id", "name"], [value, "Ann"]])
    workbook["data"]["A2"].number_format = number_format
    assert read_rows(workbook)[1] == [expected, "Ann"]


def test_formula_without_cached_value_is_rejected():
    with pytest.raises(InputError, match="sheet 'data', cell B4: the formula has no cached value"):
        read_rows(create_workbook(data=[*ROWS, ["c3", '=UPPER("cy")']]))


@pytest.mark.parametrize("value", ["CY", ""])
def test_formula_with_cached_value_is_read(value):
    create_workbook(data=[*ROWS, ["c3", "placeholder"]]).save("original.xlsx")
    cell = f'<c r="C4" t="str"><f>A1</f><v>{value}</v></c></row></sheetData>'.encode()
    with zipfile.ZipFile("original.xlsx") as original, zipfile.ZipFile("t.xlsx", "w") as output:
        for name in original.namelist():
            output.writestr(name, original.read(name).replace(b"</row></sheetData>", cell))
    table = read_workbook(InputFile(Path("t.xlsx")), ReadLog())
    assert table.get_column(2).to_pylist()[-1] == value


def test_hidden_and_comment_sheets_are_skipped():
    workbook = create_workbook(about=[["Exported in May"]], old=[["id", "x"], [1, 2]], current=ROWS, empty=[])
    workbook["old"].sheet_state = "hidden"
    log = ReadLog()
    assert read_rows(workbook, log) == ROWS
    assert "'old' (hidden), 'about' (no table)" in log.notes[0]


def test_several_sheets_with_data_are_rejected():
    with pytest.raises(InputError, match="has data in the sheets 'north', 'south'"):
        read_rows(create_workbook(north=ROWS, south=ROWS))


def test_distant_cell_does_not_allocate_the_bounding_box():
    workbook = create_workbook(data=ROWS)
    workbook["data"]["XFD1048576"] = 7
    workbook["data"]["XFD1048576"].number_format = "000"
    assert read_rows(workbook) == [*([*row, ""] for row in ROWS), ["", "", "007"]]
