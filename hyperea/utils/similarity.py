"""Similarity matrices between sources and targets, of which only chosen cells are ever computed."""

from typing import Protocol

import numpy as np
import scipy.sparse as sp
from sparse_dot_topn import sp_matmul_topn

from hyperea.utils.arrays import Floats, Ints
from hyperea.utils.sparse import (
    Matrix,
    count_column_entries,
    count_row_entries,
    filter_entries,
    get_entry_rows,
    get_values,
    list_row_entries,
)

# A term that more entities share generates no candidates, which keeps the search linear.
MAX_TERM_ENTITIES = 300
# Copying a longer row once for each of its pairs would be quadratic.
LONG_ROW = 2000
ENTRIES_PER_CHUNK = 2**20
CELLS_PER_BLOCK = 2**22


class Similarity(Protocol):
    def score_pairs(self, sources: Ints, targets: Ints) -> Floats:
        """Return the similarity of each (`sources[i]`, `targets[i]`)."""

    def search_top_k(self, query_side: int, queries: Ints, indexed: Ints, k: int) -> tuple[Ints, Ints]:
        """Return pairs of (query, indexed entity): for each of `queries`, the `k` most similar of `indexed`.

        `query_side` is 0 if the queries are sources, and 1 if they are targets.
        """


class SparseProduct:
    """The inner products of sparse rows: one for each source, and one for each target."""

    def __init__(self, source: Matrix, target: Matrix) -> None:
        count_products = count_column_entries(source) * count_column_entries(target)
        self.sides = [filter_entries(side, (count_products > 0)[side.indices]) for side in (source, target)]
        for side in self.sides:
            side.sort_indices()
        self._is_searchable = count_products <= MAX_TERM_ENTITIES**2
        self._ones = np.ones(source.shape[1], np.float32)

    @property
    def is_empty(self) -> bool:
        return not self.sides[0].nnz

    def score_pairs(self, sources: Ints, targets: Ints) -> Floats:
        (source, target), scores = self.sides, np.zeros(len(sources), np.float32)
        lengths = count_row_entries(source, sources), count_row_entries(target, targets)
        min_lengths = np.minimum(*lengths)
        is_nonzero, is_long = min_lengths > 0, np.maximum(*lengths) > LONG_ROW
        short = np.flatnonzero(is_nonzero & ~is_long)
        for chunk in _split_by_cost(short, lengths[0][short] + lengths[1][short], ENTRIES_PER_CHUNK):
            scores[chunk] = source[sources[chunk]].multiply(target[targets[chunk]]) @ self._ones
        # For a pair with a long row, the entries of its shorter row are searched in the longer one.
        for scanned, searched, scanned_rows, searched_rows, is_shorter in (
            (source, target, sources, targets, lengths[0] <= lengths[1]),
            (target, source, targets, sources, lengths[0] > lengths[1]),
        ):
            pairs = np.flatnonzero(is_nonzero & is_long & is_shorter)
            # Each call of `get_values` makes one pass over all of `searched`.
            for chunk in _split_by_cost(pairs, min_lengths[pairs], max(ENTRIES_PER_CHUNK, searched.nnz)):
                indices, entries = list_row_entries(scanned, scanned_rows[chunk])
                values = get_values(searched, searched_rows[chunk][indices], scanned.indices[entries])
                scores[chunk] = np.bincount(indices, scanned.data[entries] * values, len(chunk))
        return scores

    def search_top_k(self, query_side: int, queries: Ints, indexed: Ints, k: int) -> tuple[Ints, Ints]:
        query_rows, index_rows = (
            filter_entries(rows, self._is_searchable[rows.indices])
            for rows in (self.sides[query_side][queries], self.sides[1 - query_side][indexed])
        )
        if not query_rows.nnz or not index_rows.nnz:
            return queries[:0], indexed[:0]
        top = sp_matmul_topn(
            sp.csr_matrix(query_rows), sp.csr_matrix(index_rows.T.tocsr()), top_n=k, threshold=0.0
        )
        return queries[get_entry_rows(top)], indexed[top.indices[: top.indptr[-1]]]


class DenseCosine:
    """The cosines of dense unit rows, clipped at 0. A zero row stands for an entity without a vector."""

    def __init__(self, source: Floats, target: Floats) -> None:
        self.sides = source, target

    def score_pairs(self, sources: Ints, targets: Ints) -> Floats:
        source, target = self.sides
        chunks = np.array_split(np.arange(len(sources)), len(sources) // 1024 + 1)
        cosines = [np.einsum("ij,ij->i", source[sources[chunk]], target[targets[chunk]]) for chunk in chunks]
        return np.maximum(np.concatenate(cosines), 0)

    def search_top_k(self, query_side: int, queries: Ints, indexed: Ints, k: int) -> tuple[Ints, Ints]:
        query_vectors, index_vectors = self.sides[query_side], self.sides[1 - query_side]
        queries = queries[query_vectors[queries].any(axis=1)]
        indexed = indexed[index_vectors[indexed].any(axis=1)]
        if not (k := min(k, len(indexed))):
            return queries[:0], indexed[:0]
        keys = index_vectors[indexed]
        blocks = np.array_split(queries, len(queries) * len(indexed) // CELLS_PER_BLOCK + 1)
        top = [np.argpartition(query_vectors[block] @ keys.T, -k, axis=1)[:, -k:].copy() for block in blocks]
        return queries.repeat(k), indexed[np.concatenate(top).ravel()]


def _split_by_cost(items: Ints, costs: Ints, chunk_cost: int) -> list[Ints]:
    ends = np.flatnonzero(np.diff(np.cumsum(costs, dtype=np.int64) // chunk_cost))
    return [chunk for chunk in np.split(items, ends) if len(chunk)]
