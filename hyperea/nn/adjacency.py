"""Constant sparse matrices, stored as module buffers."""

import warnings
from typing import Self

import torch
from torch import Tensor, nn
from torch_geometric import EdgeIndex

from hyperea.nn.edges import Edges


class Adjacency(nn.Module):
    """A sparse matrix, to multiply node vectors by.

    Args:
        weights: One per (row, column) pair; the weights of duplicate pairs are summed. With None, every
            distinct pair has weight 1.

    Attributes:
        edge_indices: For each input pair, its index in `edges`, which are distinct and sorted.
    """

    weights: Tensor
    edge_indices: Tensor

    def __init__(
        self, rows: Tensor, columns: Tensor, shape: tuple[int, int], weights: Tensor | None = None
    ) -> None:
        super().__init__()
        self.shape = shape
        keys, indices = (rows * shape[1] + columns).unique(return_inverse=True)
        edges = Edges.from_sorted(keys // shape[1], keys % shape[1], shape)
        for name, part in {**vars(edges), "edge_indices": indices, "weights": torch.ones(len(keys))}.items():
            self.register_buffer(name, part, persistent=False)
        if weights is not None:
            self.weights = self.sum_per_edge(weights)

    @property
    def edges(self) -> Edges:
        return Edges(*(self.get_buffer(name) for name in Edges.__dataclass_fields__))

    def forward(self, x: Tensor, weights: Tensor | None = None) -> Tensor:
        """Return the product with `x`. `weights`, one per input pair, replace the stored weights."""
        return self.edges.sum(self.weights if weights is None else self.sum_per_edge(weights), x)

    def to_csr(self) -> Tensor:
        """Return a CSR tensor for PyG's layers. It is not cached, because DDP rejects sparse buffers."""
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # "CSR support is in beta"
            edges = self.edges
            return torch.sparse_csr_tensor(
                edges.row_starts, edges.columns, self.weights, self.shape, check_invariants=False
            )

    def normalize_by_row(self) -> Self:
        """Scale each row in place to sum to 1, and return `self`."""
        self.weights /= self.edges.sum_scalars(self.weights)[self.edges.rows]
        return self

    def normalize_symmetrically(self, degrees: Tensor | None = None) -> Self:
        """Divide entry (i, j) in place by √(dᵢ·dⱼ), and return `self`. `degrees` default to column sums."""
        edges = self.edges
        degrees = edges.columns.bincount(self.weights, self.shape[1]) if degrees is None else degrees
        self.weights /= (degrees[edges.rows] * degrees[edges.columns]).sqrt()
        return self

    def sum_per_edge(self, weights: Tensor) -> Tensor:
        """Return the sum for each edge of `weights`, which has one value per input pair."""
        return weights.new_zeros(len(self.weights)).index_add(0, self.edge_indices, weights)


def sort_edge_index(edge_index: Tensor, node_count: int, receiver_count: int | None = None) -> EdgeIndex:
    """Return the distinct edges of `edge_index`, sorted by receiver and then by sender."""
    keys, size = (
        (edge_index[1] * node_count + edge_index[0]).unique(),
        (node_count, receiver_count or node_count),
    )
    return EdgeIndex(torch.stack([keys % node_count, keys // node_count]), sparse_size=size, sort_order="col")
