"""Two kernels over a fixed set of edges, neither of which builds an edges × dimensions tensor.

`dot` is one inner product per edge, and `sum` a weighted sum per row. Each is the other's backward
pass. (`torch.sparse.mm` is unsuitable: its gradient for the weights is a dense N × N matrix.)
"""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag


@dataclass(frozen=True)
class Edges:
    """(row, column) pairs, sorted by row, with the order that sorts them by column."""

    rows: Tensor
    columns: Tensor
    row_starts: Tensor
    column_starts: Tensor
    column_order: Tensor
    rows_by_column: Tensor

    @classmethod
    def from_sorted(cls, rows: Tensor, columns: Tensor, shape: tuple[int, int]) -> Edges:
        column_order = columns.argsort(stable=True)
        return cls(
            rows,
            columns,
            _compute_offsets(rows, shape[0]),
            _compute_offsets(columns, shape[1]),
            column_order,
            rows[column_order],
        )

    @classmethod
    def from_lists(cls, lists: Tensor, column_count: int, *, differentiable: bool = True) -> Edges:
        """Return the edges from row i to `lists[i]`. Only `differentiable` edges are sorted by column."""
        rows = torch.arange(len(lists), device=lists.device).repeat_interleave(lists.shape[1])
        if differentiable:
            return cls.from_sorted(rows, lists.flatten(), (len(lists), column_count))
        starts = lists.shape[1] * torch.arange(len(lists) + 1, device=lists.device)
        return cls(rows, lists.flatten(), starts, *[rows[:0]] * 3)

    @cached_property
    def csr_pattern(self) -> tuple[Tensor, Tensor, Tensor | None]:
        """Row starts and columns that are sorted and distinct within each row, as CSR requires.

        The third item is each edge's index in them, or None if the edges already have that form.
        """
        keys = self.rows << 32 | self.columns
        if (keys[1:] > keys[:-1]).all():
            return self.row_starts, self.columns, None
        keys, indices = keys.unique(return_inverse=True)
        return _compute_offsets(keys >> 32, len(self.row_starts) - 1), keys & 0xFFFFFFFF, indices

    def dot(self, left: Tensor, right: Tensor) -> Tensor:
        """Return ⟨left[row], right[column]⟩ for each edge."""
        return _Dot.apply(self, left, right)

    def sum(self, weights: Tensor, values: Tensor) -> Tensor:
        """Return Σ weight · values[column] for each row."""
        return _Sum.apply(self, weights, values)

    def sum_scalars(self, scalars: Tensor) -> Tensor:
        """Return the sum for each row of `scalars`, which has one value per edge."""
        return scalars.new_zeros(len(self.row_starts) - 1).index_add(0, self.rows, scalars)


def compute_squared_norms(x: Tensor) -> Tensor:
    """Return the squared norm of each row of `x`, in one forward and one backward pass over it."""
    return _SquaredNorm.apply(x)


def _compute_offsets(indices: Tensor, size: int) -> Tensor:
    return torch.cat([indices.new_zeros(1), torch.bincount(indices, minlength=size).cumsum(0)])


def _compute_dot_products(edges: Edges, left: Tensor, right: Tensor) -> Tensor:
    row_starts, columns, indices = edges.csr_pattern
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # "CSR support is in beta"
        pattern = torch.sparse_csr_tensor(
            row_starts, columns, left.new_zeros(len(columns)), (len(left), len(right)), check_invariants=False
        )
    products = torch.sparse.sampled_addmm(pattern, left, right.T, beta=0).values()
    return products if indices is None else products.index_select(0, indices)


def _sum_segments(indices: Tensor, starts: Tensor, weights: Tensor, values: Tensor) -> Tensor:
    # With detached inputs, embedding_bag saves no state for its own backward pass.
    return embedding_bag(
        indices,
        values.detach().contiguous(),
        starts,
        mode="sum",
        per_sample_weights=weights.detach().contiguous(),
        include_last_offset=True,
    )


def _sum_rows(edges: Edges, weights: Tensor, values: Tensor) -> Tensor:
    return _sum_segments(edges.columns, edges.row_starts, weights, values)


def _sum_columns(edges: Edges, weights: Tensor, values: Tensor) -> Tensor:
    return _sum_segments(
        edges.rows_by_column, edges.column_starts, weights.index_select(0, edges.column_order), values
    )


class _Dot(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, edges: Edges, left: Tensor, right: Tensor) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(left, right)
        return _compute_dot_products(edges, left, right)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        left, right = ctx.saved_tensors
        return (
            None,
            _sum_rows(ctx.edges, grad, right) if ctx.needs_input_grad[1] else None,
            _sum_columns(ctx.edges, grad, left) if ctx.needs_input_grad[2] else None,
        )


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, edges: Edges, weights: Tensor, values: Tensor) -> Tensor:
        ctx.edges = edges
        ctx.save_for_backward(weights, values)
        return _sum_rows(edges, weights, values)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        weights, values = ctx.saved_tensors
        return (
            None,
            _compute_dot_products(ctx.edges, grad.contiguous(), values) if ctx.needs_input_grad[1] else None,
            _sum_columns(ctx.edges, weights, grad) if ctx.needs_input_grad[2] else None,
        )


class _SquaredNorm(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        ctx.save_for_backward(x)
        return torch.linalg.vector_norm(x, dim=-1).square()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return ctx.saved_tensors[0] * (2 * grad)[..., None]
