"""A table of text cells, independent of the file format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hyperea.graphs.readers.log import TruncatedFileError
from hyperea.utils.arrays import TEXT, Ints, Mask, Strings, is_nonempty, to_numpy

HEADER_SEARCH_ROWS = 50


@dataclass(frozen=True)
class Table:
    """Rows that may differ in length. Row i is `cells[starts[i] : starts[i] + lengths[i]]`.

    Attributes:
        origin: The file's name, for messages.
        lines: The line of the file on which each row begins.
        separator: The cell delimiter, if the file was text.
        encoding: The encoding that the text was decoded from.
        has_header: The first row is known to be column names, as in Parquet.
        unterminated_line: The number of the last line if it has no line terminator, else 0.
    """

    origin: str
    cells: Strings
    starts: Ints
    lengths: Ints
    lines: Ints
    separator: str = ""
    has_header: bool = False
    unterminated_line: int = 0
    encoding: str = "utf-8"

    @classmethod
    def from_lists(cls, origin: str, rows: pa.Array, lines: Ints | None = None) -> Table:
        """Return a table of `rows` with trimmed cells, without empty rows and leading empty columns."""
        offsets = to_numpy(rows.offsets).astype(np.int64)
        cells = pc.utf8_trim(rows.values.cast(TEXT), " \t\n\0\u00a0")
        lines = np.arange(1, len(rows) + 1) if lines is None else lines
        table = cls(origin, cells, offsets[:-1], np.diff(offsets), lines)
        table = table.select_rows(table.nonempty_counts > 0)
        while len(table) and not table._is_nonempty[table.starts].any():
            table = replace(table, starts=table.starts + 1, lengths=table.lengths - 1)
        return table

    @classmethod
    def from_rows(cls, origin: str, rows: Sequence[Sequence[str]], lines: Ints | None = None) -> Table:
        return cls.from_lists(origin, pa.array(rows, pa.large_list(TEXT)), lines)

    def __len__(self) -> int:
        return len(self.starts)

    def get_row(self, index: int) -> list[str]:
        return list(self.cells.slice(self.starts[index], self.lengths[index]).to_pylist())

    def get_column(self, index: int) -> Strings:
        """Return cell `index` of each row, or an empty string where the row is shorter."""
        return self.cells.take(pa.array(self.starts + index, mask=self.lengths <= index)).fill_null("")

    def select_rows(self, rows: Mask | slice) -> Table:
        return replace(self, starts=self.starts[rows], lengths=self.lengths[rows], lines=self.lines[rows])

    def select_after(self, index: int) -> Table:
        return self.select_rows(slice(index + 1, None))

    def drop_title_rows(self, width: int) -> Table:
        """Return the table without the leading rows that have fewer than `width` non-empty cells."""
        wide_rows = np.flatnonzero(self.nonempty_counts[:HEADER_SEARCH_ROWS] >= width)
        return self.select_rows(slice(wide_rows[0], None)) if len(wide_rows) and not self.has_header else self

    @cached_property
    def nonempty_counts(self) -> Ints:
        """The number of non-empty cells in each row."""
        return (
            self._nonempty_prefix_sums[self.starts + self.lengths] - self._nonempty_prefix_sums[self.starts]
        )

    def find_overflowing_rows(self, width: int) -> Mask:
        """Return a mask of the rows that have a non-empty cell after the first `width` cells."""
        ends = self.starts + self.lengths
        return (
            self._nonempty_prefix_sums[ends]
            > self._nonempty_prefix_sums[np.minimum(self.starts + width, ends)]
        )

    def check_last_row(self) -> None:
        """Raise `TruncatedFileError` if the last row is unterminated and not a footer like `Total: 40`."""
        if self.lines[-1] == self.unterminated_line:
            first_cell = self.get_row(-1)[0]
            if (
                self.nonempty_counts[-1] > 1
                or " " not in first_cell
                or pc.any(pc.starts_with(self.get_column(0)[:-1], first_cell)).as_py()
            ):
                raise TruncatedFileError(self.origin, self.unterminated_line)

    def list_line_errors(self, rows: Mask, reason: str) -> list[tuple[int, str]]:
        return [(line, reason) for line in self.lines[rows].tolist()]

    @cached_property
    def _is_nonempty(self) -> Mask:
        return is_nonempty(self.cells)

    @cached_property
    def _nonempty_prefix_sums(self) -> Ints:
        return np.concatenate([[0], np.cumsum(self._is_nonempty)])


def normalize_header(row: Sequence[str]) -> list[str]:
    """Return the column names in `row`, case-folded and without spaces or punctuation."""
    return [re.sub(r"[\W_]+", "", cell.casefold()) for cell in row]


def find_column(column_names: Sequence[str], pattern: str) -> int | None:
    return next((index for index, name in enumerate(column_names) if re.fullmatch(pattern, name)), None)
