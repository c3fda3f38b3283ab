"""Operations on float32 CSR matrices."""

import numpy as np
import scipy.sparse as sp

from hyperea.utils.arrays import Floats, Ints, Mask, concatenate_ranges
from hyperea.utils.groups import compute_group_ranks

type Matrix = sp.csr_array


def build_matrix(rows: Ints, columns: Ints, shape: tuple[int, int], values: Floats | None = None) -> Matrix:
    """Return a matrix with `values` (by default 1) at (`rows`, `columns`). Repeated entries are summed."""
    data = np.ones(len(rows), np.float32) if values is None else values.astype(np.float32)
    return sp.csr_array((data, (rows.astype(np.int32), columns.astype(np.int32))), shape)


def replace_data(pattern: Matrix, data: Floats) -> Matrix:
    return sp.csr_array((data.astype(np.float32, copy=False), pattern.indices, pattern.indptr), pattern.shape)


def binarize_entries(matrix: Matrix) -> Matrix:
    return replace_data(matrix, np.ones_like(matrix.data))


def get_entry_rows(matrix: Matrix) -> Ints:
    """Return the row index of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def scale_rows(matrix: Matrix, factors: Floats) -> Matrix:
    return replace_data(matrix, matrix.data * np.repeat(factors.astype(np.float32), np.diff(matrix.indptr)))


def scale_columns(matrix: Matrix, factors: Floats) -> Matrix:
    return replace_data(matrix, matrix.data * factors.astype(np.float32)[matrix.indices])


def normalize_rows(matrix: Matrix) -> Matrix:
    squares = replace_data(matrix, matrix.data**2) @ np.ones(matrix.shape[1], np.float32)
    return scale_rows(matrix, 1 / np.sqrt(np.maximum(squares, 1e-12)))


def count_column_entries(matrix: Matrix) -> Ints:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def count_row_entries(matrix: Matrix, rows: Ints) -> Ints:
    return np.asarray(matrix.indptr[rows + 1] - matrix.indptr[rows])


def filter_entries(matrix: Matrix, is_kept: Mask) -> Matrix:
    entries = np.flatnonzero(is_kept)
    row_starts = entries.searchsorted(matrix.indptr).astype(np.int32)
    return sp.csr_array((matrix.data[entries], matrix.indices[entries], row_starts), matrix.shape)


def keep_row_top_k(matrix: Matrix, k: int) -> Matrix:
    return filter_entries(matrix, compute_group_ranks(get_entry_rows(matrix), matrix.data) < k)


def list_row_entries(matrix: Matrix, rows: Ints) -> tuple[Ints, Ints]:
    """Return, for every entry of `rows`, the index of its row in `rows` and its index in `matrix.data`."""
    lengths = count_row_entries(matrix, rows)
    return np.repeat(np.arange(len(rows)), lengths), concatenate_ranges(matrix.indptr[rows], lengths)


def get_values(matrix: Matrix, rows: Ints, columns: Ints) -> Floats:
    """Return `matrix[rows, columns]` by binary search. SciPy would scan each row, which is slow for hubs."""
    if not matrix.nnz:
        return np.zeros(len(rows), np.float32)
    matrix = matrix if matrix.has_sorted_indices else matrix.sorted_indices()
    keys = get_entry_rows(matrix).astype(np.int64) * matrix.shape[1] + matrix.indices
    queries = rows.astype(np.int64) * matrix.shape[1] + columns
    entries = np.minimum(keys.searchsorted(queries), len(keys) - 1)
    return np.where(keys[entries] == queries, matrix.data[entries], 0)
