"""Tables whose cells have types: Parquet and DataFrames."""

import math
import uuid
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet as pq

from hyperea.graphs.readers.files import InputFile, check_expansion
from hyperea.graphs.readers.table import Table
from hyperea.utils.arrays import TEXT, Strings, to_strings
from hyperea.utils.errors import InputError

DELTA_BATCH_ROWS = 128


def read_parquet(file: InputFile) -> Table:
    try:
        table = _read_within_limits(str(file), file.read())
        columns = [
            (name, pa.chunked_array(map(_format_column, cells.chunks), TEXT).combine_chunks())
            for name, cells in _list_columns(table)
        ]
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError, OverflowError) as error:
        raise InputError(f"{file} is not a valid Parquet file ({error}).") from error
    return _build_table(str(file), [name for name, _ in columns], [cells for _, cells in columns])


def _list_columns(table: pa.Table) -> list[tuple[str, pa.ChunkedArray]]:
    """Return (name, cells) of each column. A named or string pandas index is first; others are dropped."""
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    columns = sorted(
        zip(table.column_names, table.columns, strict=True), key=lambda column: column[0] not in index
    )
    for level in index:
        # pandas stores a RangeIndex in the metadata alone. It is stale if rows were filtered since.
        if isinstance(level, dict) and level["name"] not in (None, *table.column_names):
            values = range(level["start"], level["stop"], level["step"])
            if len(values) == len(table):
                columns.insert(0, (str(level["name"]), pa.chunked_array([pa.array(values, pa.int64())])))
    if "id" not in table.column_names:
        columns = [
            ("id" if name == "__index_level_0__" and _is_text(cells.type) else name, cells)
            for name, cells in columns
        ]
    return [(name, cells) for name, cells in columns if not name.startswith("__index_level_")]


def _is_text(data_type: pa.DataType) -> bool:
    return (data_type.value_type if pa.types.is_dictionary(data_type) else data_type) in (pa.string(), TEXT)


def _read_within_limits(origin: str, data: bytes) -> pa.Table:
    """Return the Parquet table in `data`, after checking the size that it has once decoded."""
    metadata = pq.read_metadata(pa.BufferReader(data))
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    # Run-length encoding stores any number of values in a few bytes.
    size = sum(
        chunk.total_uncompressed_size + chunk.num_values * max(4, metadata.schema.column(index).length)
        for group in groups
        for index, chunk in enumerate(map(group.column, range(group.num_columns)))
    )
    check_expansion(origin, len(data), size)
    # Dictionaries stay encoded until their decoded size is known. Arrow cannot do so for delta encodings.
    paths = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page}
    delta_paths = {chunk.path_in_schema for chunk in chunks if "DELTA" in "".join(chunk.encodings)}
    parquet = pq.ParquetFile(pa.BufferReader(data), read_dictionary=sorted(paths - delta_paths))
    if delta_paths:
        # A value can repeat a long prefix of the previous one, so small batches are measured first.
        decoded_size = 0
        for batch in parquet.iter_batches(DELTA_BATCH_ROWS, columns=sorted(delta_paths)):
            decoded_size += batch.nbytes
            check_expansion(origin, len(data), decoded_size)
    parts = [parquet.read_row_group(index) for index in range(len(groups))]
    table = pa.concat_tables(parts) if parts else parquet.read()
    size += sum(_count_dictionary_bytes(chunk) for column in table.columns for chunk in column.chunks)
    check_expansion(origin, len(data), size)
    return table


def _count_dictionary_bytes(array: pa.Array) -> int:
    """Return the decoded size of the dictionary-encoded strings in `array`, at any depth."""
    if isinstance(array, pa.DictionaryArray):
        if array.type.value_type not in (pa.string(), TEXT, pa.binary(), pa.large_binary()):
            return 0
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if isinstance(array, pa.StructArray):
        return sum(map(_count_dictionary_bytes, array.flatten()))
    return _count_dictionary_bytes(array.values) if hasattr(array, "values") else 0


def read_frame(frame: Any, origin: str) -> Table:
    """Return the pandas DataFrame `frame` as a table. A named or string index is the first column."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif (
        frame.index.nlevels == 1
        and frame.index.inferred_type == "string"
        and not frame.index.name
        and "id" not in frame.columns
    ):
        frame = frame.reset_index(names="id")
    columns = [
        to_strings([format_cell(cell) for cell in column.astype(object).where(column.notna(), None)])
        if column.dtype in (object, "category")
        else _format_column(pa.chunked_array(pa.table({"cells": column})["cells"]).combine_chunks())
        for _, column in frame.items()
    ]
    return _build_table(origin, [str(name) for name in frame.columns], columns)


def _build_table(origin: str, names: list[str], columns: list[Strings]) -> Table:
    if not columns:
        return Table.from_rows(origin, [])
    has_header = names != [str(index) for index in range(len(names))]
    if has_header:
        columns = [
            pa.concat_arrays([to_strings([name]), cells]) for name, cells in zip(names, columns, strict=True)
        ]
    row_count, column_count = len(columns[0]), len(columns)
    by_row = pa.concat_arrays(columns).take(
        np.arange(column_count * row_count).reshape(column_count, row_count).T.ravel()
    )
    rows = pa.LargeListArray.from_arrays(np.arange(row_count + 1) * column_count, by_row)
    return replace(Table.from_lists(origin, rows), has_header=has_header)


def _format_column(column: pa.Array) -> Strings:
    if pa.types.is_dictionary(column.type):
        if _is_text(column.type):  # The decoded column may exceed 32-bit offsets.
            return column.dictionary.cast(TEXT).take(column.indices).fill_null("")
        column = column.dictionary_decode()
    if pa.types.is_integer(column.type) or column.type in (pa.string(), TEXT):
        return column.cast(TEXT).fill_null("")
    if pa.types.is_floating(column.type):  # NumPy converts faster, and turns nulls into NaN.
        return to_strings([format_cell(cell) for cell in column.to_numpy(zero_copy_only=False).tolist()])
    return to_strings([format_cell(cell) for cell in column.to_pylist()])


def format_cell(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, float):
        # Spreadsheets store integers, including identifiers, as floats.
        return "" if math.isnan(cell) else str(int(cell)) if cell.is_integer() else str(cell)
    if isinstance(cell, bytes):
        try:
            return cell.decode()
        except UnicodeDecodeError:
            return str(uuid.UUID(bytes=cell)) if len(cell) == 16 else cell.hex()
    if isinstance(cell, list | tuple):
        return "; ".join(map(format_cell, cell))
    return str(cell)
