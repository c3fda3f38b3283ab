"""Embedding tables whose rows are normalized to unit length on lookup."""

from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from hyperea.nn.edges import Edges, compute_squared_norms

type Initializer = Literal["unit", "normal", "xavier", "short"]

MIN_NORM = 1e-6


def initialize_rows(row_count: int, dim: int, initializer: Initializer) -> Tensor:
    """Return unit rows for the `initializer` `unit`, or else normal rows truncated at twice the scale.

    That scale is 1/√dim for `normal`, √(2.6 / (rows + dim)) for `xavier` and 1/√rows for `short`.
    """
    weight = torch.randn(row_count, dim)
    if initializer == "unit":
        return normalize(weight)
    scale = {"normal": 1 / dim, "xavier": 2.6 / (row_count + dim), "short": 1 / row_count}[initializer] ** 0.5
    return nn.init.trunc_normal_(weight, 0, scale, -2 * scale, 2 * scale)


class NormalizedEmbedding(nn.Module):
    """Backpropagates through the row normalization, so the rows' scale acts as a learning rate."""

    def __init__(self, row_count: int, dim: int, initializer: Initializer = "normal") -> None:
        super().__init__()
        self.weight = nn.Parameter(initialize_rows(row_count, dim, initializer))

    def forward(self, indices: Tensor | None = None) -> Tensor:
        """Return the normalized rows at `indices`, or all rows."""
        if indices is None:
            return normalize_rows(self.weight)
        return _NormalizeRows.apply(self.weight, indices.flatten(), 1.0).unflatten(0, indices.shape)

    def compute_products(self, queries: Tensor, lists: Tensor) -> Tensor:
        """Return the inner products [n, k] of `queries` with the rows in `lists`, without gathering them."""
        edges = Edges.from_lists(lists, len(self.weight))
        scales = compute_squared_norms(self.weight).clamp_min(MIN_NORM**2).rsqrt()
        return (edges.dot(queries, self.weight) * scales.index_select(0, edges.columns)).view_as(lists)


def normalize_rows(x: Tensor, length: float = 1.0) -> Tensor:
    """Return `x` with each row scaled to `length`. Zero rows stay zero."""
    return _NormalizeRows.apply(x, None, length)


class _NormalizeRows(torch.autograd.Function):
    """`length * normalize(weight[indices])`, in a third of autograd's passes over the rows."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, indices: Tensor | None, length: float) -> Tensor:
        rows = weight if indices is None else weight.index_select(0, indices)
        scale = length / rows.norm(dim=1, keepdim=True).clamp_min_(MIN_NORM)
        rows = rows * scale if indices is None else rows.mul_(scale)
        ctx.shape, ctx.length = weight.shape, length
        ctx.save_for_backward(rows, scale, indices)
        return rows

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        rows, scale, indices = ctx.saved_tensors
        radial = torch.linalg.vecdot(grad, rows)[:, None]
        tangential = torch.addcmul(grad, rows, radial, value=-(ctx.length**-2)).mul_(scale)
        return (
            tangential if indices is None else grad.new_zeros(ctx.shape).index_add_(0, indices, tangential),
            None,
            None,
        )
