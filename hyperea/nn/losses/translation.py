"""HyperKA's translation loss in the Poincaré ball."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from hyperea.geometry import Ball, poincare
from hyperea.nn.edges import Edges, compute_squared_norms
from hyperea.nn.kernels.ball import compute_edge_distances


def compute_translation_loss(
    ball: Ball,
    points: Tensor,
    translations: Tensor,
    triples: Tensor,
    heads: Tensor,
    tails: Tensor,
    margin: float,
) -> Tensor:
    """Return Σ d(h ⊕ r, t) over `triples`, plus Σ [margin − d]₊ over their negatives.

    The first n triples are corrupted with `heads` [n, k], and the remaining triples with `tails`.
    """
    h, t = points.index_select(0, triples[:, ::2].T.flatten()).chunk(2)
    r, split = translations.index_select(0, triples[:, 1]), len(heads)
    a, b = poincare.compute_addition_weights(
        compute_squared_norms(h), compute_squared_norms(r), torch.linalg.vecdot(h, r), ball.c
    )
    translated = torch.addcmul(a[:, None] * h, b[:, None], r)
    positive = poincare.compute_distance(
        compute_squared_norms(translated),
        compute_squared_norms(t),
        compute_squared_norms(translated - t),
        ball.c,
    )
    head_distances = partial(_compute_corrupted_head_distances, ball, r[:split], t[:split], points)
    tail_distances = partial(compute_edge_distances, ball, translated[split:], points)
    return (
        positive.sum()
        + _compute_hinge_loss(head_distances, heads, len(points), margin)
        + _compute_hinge_loss(tail_distances, tails, len(points), margin)
    )


def _compute_corrupted_head_distances(
    ball: Ball, r: Tensor, t: Tensor, points: Tensor, edges: Edges
) -> Tensor:
    """Return d(points[column] ⊕ r[row], t[row]) for each edge."""
    rr, tt, rt = (
        part.index_select(0, edges.rows)
        for part in (compute_squared_norms(r), compute_squared_norms(t), torch.linalg.vecdot(r, t))
    )
    hh, hr = compute_squared_norms(points).index_select(0, edges.columns), edges.dot(r, points)
    a, b = poincare.compute_addition_weights(hh, rr, hr, ball.c)
    xx = poincare.compute_combination_square(a, b, hh, rr, hr)
    return poincare.compute_distance(xx, tt, xx + tt - 2 * (a * edges.dot(t, points) + b * rt), ball.c)


def _compute_hinge_loss(
    distances: Callable[[Edges], Tensor], lists: Tensor, node_count: int, margin: float
) -> Tensor:
    """Return Σ [margin − d]₊ over `lists`. Only the few negatives within `margin` are differentiated."""
    with torch.no_grad():
        all_edges = Edges.from_lists(lists, node_count, differentiable=False)
        violating = (distances(all_edges) < margin).nonzero()[:, 0]
    edges = Edges.from_sorted(
        all_edges.rows[violating], all_edges.columns[violating], (len(lists), node_count)
    )
    return (margin - distances(edges)).sum()
