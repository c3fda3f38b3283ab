"""The weighted mean of each node's neighbors in the ball, without a vector for each edge."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch_geometric.utils import softmax

from hyperea.geometry import poincare
from hyperea.nn.edges import Edges, compute_squared_norms

# (a, b) denotes a·h + b·m, where h is a node's point and m a weighted sum of its neighbors.
type PlaneCoefficients = tuple[Tensor, Tensor]


class NeighborMean:
    """n_i = exp at h_i of Σ_j α_ij · log at h_i of h_j, for h = exp₀ v and each edge (i, j).

    The logarithm at h_i of h_j is a combination of the two. So n_i, like any combination of it and h_i, lies
    in one plane, and costs one inner product per edge, scalar arithmetic and one weighted sum.

    Args:
        edges: Their rows may be only the first nodes of v.
        compute_scores: Returns each edge's score, whose softmax is α, given the factor by which exp₀ clipped
            each node's vector.
    """

    def __init__(
        self, edges: Edges, v: Tensor, c: Tensor, compute_scores: Callable[[Tensor], Tensor]
    ) -> None:
        i, j, rows = edges.rows, edges.columns, len(edges.row_starts) - 1
        vv = compute_squared_norms(v)
        scale = poincare.compute_exp0_scale(vv, c)  # h = scale·v
        hh = scale * scale * vv
        scores = compute_scores(scale * poincare.compute_log0_scale(hh, c))
        # Even a full slice would cost a copy in the backward pass.
        self.v, self.scale, self.hh = (part[:rows] if rows < len(v) else part for part in (v, scale, hh))
        self.c, attention = c, softmax(scores, i, num_nodes=rows)

        scale_j = scale.index_select(0, j)
        products = scale.index_select(0, i) * scale_j * edges.dot(self.v, v)
        center_coefficients, neighbor_coefficients = poincare.compute_log_weights(
            hh.index_select(0, i), hh.index_select(0, j), products, c
        )
        weights = attention * neighbor_coefficients
        self.m = edges.sum(weights * scale_j, v)
        self.mm, self.hm = compute_squared_norms(self.m), edges.sum_scalars(weights * products)

        center_weight = edges.sum_scalars(attention * center_coefficients)
        step = poincare.compute_exp_scale(
            self.hh, self._compute_squared_norm((center_weight, torch.ones_like(center_weight))), c
        )
        self.mean = self.add_to_center((step * center_weight, step))

    def add_to_center(self, point: PlaneCoefficients) -> PlaneCoefficients:
        """Return the coefficients of h ⊕ `point`."""
        a, b = point
        h_weight, point_weight = poincare.compute_addition_weights(
            self.hh, self._compute_squared_norm(point), a * self.hh + b * self.hm, self.c
        )
        a, b = h_weight + point_weight * a, point_weight * b
        projection = poincare.compute_projection_scale(self._compute_squared_norm((a, b)), self.c)
        return projection * a, projection * b

    def compute_tangent(self, point: PlaneCoefficients) -> Tensor:
        """Return log₀ of `point` as a vector."""
        (a, b), factor = point, poincare.compute_log0_scale(self._compute_squared_norm(point), self.c)
        return torch.addcmul((factor * b)[:, None] * self.m, (factor * a * self.scale)[:, None], self.v)

    def _compute_squared_norm(self, point: PlaneCoefficients) -> Tensor:
        return poincare.compute_combination_square(*point, self.hh, self.mm, self.hm)
