"""Write a table as TSV, CSV or Parquet."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet as pq

from hyperea.graphs.readers.delimited import is_quoted_tsv
from hyperea.graphs.readers.links import ACTIVE_FORMULA, FORMULA
from hyperea.utils.arrays import TEXT, Strings, matches_pattern, to_strings

DECIMALS = 4


def write_tsv(table: pa.Table, path: Path) -> None:
    """Write cells unquoted, unless a reader could confuse them with quoted cells."""
    columns = _escape_formulas(table, ACTIVE_FORMULA)
    text = "".join("\t".join(row) + "\n" for row in _iterate_rows(table, columns))
    if any(matches_pattern(column, r"[\t\n\r]").any() for column in columns) or (
        '"' in text and is_quoted_tsv(text)
    ):
        text = format_csv(_iterate_rows(table, columns), "\t", csv.QUOTE_ALL)
    write_text(text, path)


def write_csv(table: pa.Table, path: Path) -> None:
    """Write CSV with an apostrophe before each formula-like cell. The link reader removes it.

    Cells are quoted if an identifier is a number. A program that converts it also removes the quotes, so
    the link reader can tell whether `7` may have been `007`.
    """
    columns = _escape_formulas(table, FORMULA)
    has_numeric_identifier = any(
        name in ("source", "target") and matches_pattern(column, r"^\d[\d.]*$").any()
        for name, column in zip(table.column_names, columns, strict=True)
    )
    quoting = csv.QUOTE_ALL if has_numeric_identifier else csv.QUOTE_MINIMAL
    write_text(format_csv(_iterate_rows(table, columns), ",", quoting), path)


def write_parquet(table: pa.Table, path: Path) -> None:
    pq.write_table(table, path)


def write_text(text: str, path: Path) -> None:
    path.write_text(text, encoding="utf-8", newline="")


def to_text_columns(table: pa.Table) -> list[Strings]:
    return [
        to_strings([f"{value:.{DECIMALS}f}" for value in column.to_numpy().tolist()])
        if pa.types.is_floating(column.type)
        else column.combine_chunks().cast(TEXT).fill_null("")
        for column in table.columns
    ]


def format_csv(rows: Iterable[Iterable[str]], separator: str, quoting: int = csv.QUOTE_MINIMAL) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting).writerows(rows)  # type: ignore[arg-type]
    return text.getvalue()


def _escape_formulas(table: pa.Table, pattern: str) -> list[Strings]:
    return [pc.replace_substring_regex(column, f"^({pattern})", r"'\1") for column in to_text_columns(table)]


def _iterate_rows(table: pa.Table, columns: list[Strings]) -> Iterable[Iterable[str]]:
    yield table.column_names
    yield from zip(*(column.to_pylist() for column in columns), strict=True)
