"""The layers of GEA-H and GEA-H+."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu
from torch_geometric import EdgeIndex
from torch_geometric.nn import MessagePassing

from hyperea.geometry import Ball
from hyperea.nn.adjacency import Adjacency, sort_edge_index
from hyperea.nn.edges import Edges
from hyperea.nn.kernels.neighbor_mean import NeighborMean
from hyperea.nn.layers.hyperbolic import Curvature, MobiusLinear


class HyperbolicAttention(MessagePassing):
    """Attention over neighbors in each node's tangent space (Hui et al. 2022, Eqs. 6 and 8 to 10).

        α_ij = softmax over j of Q·[log₀ h_i ; log₀ h_j] + q
        n_i  = exp at h_i of Σ_j α_ij · log at h_i of h_j
        h′_i = exp₀(W·log₀(h_i ⊕ n_i)) ⊕ b

    The terms in h_i and q cancel in the softmax, so they exist only with a `negative_slope`, which
    applies a LeakyReLU to the score.

    Where there are fewer receivers than senders, the receivers are the first nodes.
    """

    SUPPORTS_FUSED_EDGE_INDEX = True

    def __init__(
        self, in_channels: int, out_channels: int, curvature: Curvature, negative_slope: float | None = None
    ) -> None:
        super().__init__(aggr="sum")
        self.negative_slope = negative_slope
        self.neighbor_score = nn.Parameter(torch.zeros(in_channels))
        self.self_score = None if negative_slope is None else nn.Linear(in_channels, 1)
        self.linear = MobiusLinear(in_channels, out_channels, curvature)

    def forward(self, v: Tensor, edge_index: Tensor, ball: Ball, *, as_tangent: bool = False) -> Tensor:
        """Map tangent vectors v = log₀ h [n, in] to points [n, out], or to their logarithms.

        `edge_index` holds distinct edges. An `EdgeIndex` sorted by column is used as it is.
        """
        if not (isinstance(edge_index, EdgeIndex) and edge_index.is_sorted_by_col):
            edge_index = sort_edge_index(edge_index, len(v))
        # propagate_type: (v: Tensor, c: Tensor)
        joined = self.propagate(edge_index, v=v, c=ball.c)
        return self.linear(joined, ball, as_tangent=as_tangent)

    def message_and_aggregate(self, edge_index: Tensor, v: Tensor, c: Tensor) -> Tensor:
        """Return log₀(h_i ⊕ n_i) for every node."""
        edges = _to_kernel_edges(edge_index)
        neighborhood = NeighborMean(edges, v, c, partial(self._compute_scores, v, edges))
        return neighborhood.compute_tangent(neighborhood.add_to_center(neighborhood.mean))

    def _compute_scores(self, v: Tensor, edges: Edges, clipping: Tensor) -> Tensor:
        scores = (clipping * (v @ self.neighbor_score)).index_select(0, edges.columns)
        if self.self_score is not None and self.negative_slope is not None:
            self_scores = clipping * (v @ self.self_score.weight[0]) + self.self_score.bias
            scores = leaky_relu(scores + self_scores.index_select(0, edges.rows), self.negative_slope)
        return scores


class RelationalMean(nn.Module):
    """The mean of a node's neighbors in the ball, weighted by their degree and the relations to them."""

    def __init__(self, relation_count: int, *, attends: bool = True) -> None:
        super().__init__()
        self.relation_scores = nn.Parameter(torch.zeros(relation_count), requires_grad=attends)
        self.degree_score = nn.Parameter(torch.zeros(()), requires_grad=attends)

    def forward(self, v: Tensor, graph: Adjacency, relations: Tensor, ball: Ball) -> Tensor:
        """Return the means of `v`. Both are tangent vectors at the origin. Isolated nodes are unchanged.

        `relations` has one entry per input pair of `graph`.
        """
        edges = graph.edges
        degrees = edges.row_starts.diff().index_select(0, edges.columns).to(v)
        scores = graph.sum_per_edge(self.relation_scores.index_select(0, relations))
        neighborhood = NeighborMean(edges, v, ball.c, lambda _: scores + self.degree_score * degrees.log())
        return neighborhood.compute_tangent(neighborhood.mean)


def _to_kernel_edges(edge_index: EdgeIndex) -> Edges:
    # EdgeIndex caches both compressed formats.
    (receiver_starts, senders), _ = edge_index.get_csc()
    (sender_starts, receivers_by_sender), by_sender = edge_index.get_csr()
    parts = (
        edge_index.as_tensor()[1],
        senders,
        receiver_starts,
        sender_starts,
        by_sender,
        receivers_by_sender,
    )
    return Edges(*(part.as_tensor() if hasattr(part, "as_tensor") else part for part in parts))
