"""Batched operations in the ball, which compute with inner products and scale the vectors last."""

import torch
from torch import Tensor

from hyperea.geometry import Ball, poincare
from hyperea.nn.edges import Edges, compute_squared_norms


def exp0(ball: Ball, v: Tensor) -> Tensor:
    return poincare.compute_exp0_scale(compute_squared_norms(v), ball.c)[:, None] * v


def add_tangents(ball: Ball, u: Tensor, v: Tensor, *, as_tangent: bool = True) -> Tensor:
    """Return exp₀ u ⊕ exp₀ v, or its log₀ if `as_tangent`. `v` has the shape of `u` or is one vector."""
    c, uu, vv = ball.c, compute_squared_norms(u), compute_squared_norms(v)
    u_scale, v_scale = poincare.compute_exp0_scale(uu, c), poincare.compute_exp0_scale(vv, c)
    uv = u @ v if v.dim() == 1 else torch.linalg.vecdot(u, v)
    products = u_scale * u_scale * uu, v_scale * v_scale * vv, u_scale * v_scale * uv
    a, b = poincare.compute_addition_weights(*products, c)
    compute_output_scale = poincare.compute_log0_scale if as_tangent else poincare.compute_projection_scale
    output_scale = compute_output_scale(poincare.compute_combination_square(a, b, *products), c)
    u_term, v_scale = (output_scale * a * u_scale)[:, None] * u, output_scale * b * v_scale
    return torch.addr(u_term, v_scale, v) if v.dim() == 1 else torch.addcmul(u_term, v_scale[:, None], v)


def compute_edge_distances(ball: Ball, left: Tensor, right: Tensor, edges: Edges) -> Tensor:
    """Return d(left[row], right[column]) for each edge."""
    xx, yy = (
        compute_squared_norms(left).index_select(0, edges.rows),
        compute_squared_norms(right).index_select(0, edges.columns),
    )
    return poincare.compute_distance(xx, yy, torch.add(xx + yy, edges.dot(left, right), alpha=-2), ball.c)
