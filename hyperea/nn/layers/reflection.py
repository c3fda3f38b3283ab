"""Dual-AMN's encoder."""

import torch
from torch import Tensor, nn
from torch_geometric.utils import softmax

from hyperea.geometry.products import linear
from hyperea.nn.adjacency import Adjacency
from hyperea.nn.edges import compute_squared_norms
from hyperea.nn.layers.dense import create_glorot_linear, create_glorot_parameter
from hyperea.nn.layers.tables import normalize_rows


class RelationalGraph(nn.Module):
    """The ordered pairs of neighbors. Pairs joined by the same set of relations share an edge type.

    Args:
        edges: Rows of (head, relation, tail), inverses included.
    """

    edge_types: Tensor

    def __init__(self, edges: Tensor, node_count: int) -> None:
        super().__init__()
        heads, relations, tails = edges.T
        self.neighbors = Adjacency(heads, tails, (node_count, node_count))
        pairs, relation_count = self.neighbors.edges, int(relations.max()) + 1
        # Sums of random integers hash the sets, without a pairs × relations matrix.
        random_values = torch.randint(2**62, (relation_count,), generator=torch.Generator().manual_seed(0))
        sums = random_values.new_zeros(len(pairs.rows)).index_add(
            0, self.neighbors.edge_indices, random_values[relations]
        )
        distinct, edge_types = sums.unique(return_inverse=True)
        self.register_buffer("edge_types", edge_types, persistent=False)
        self.type_relations = Adjacency(
            edge_types[self.neighbors.edge_indices], relations, (len(distinct), relation_count)
        )
        self.sender_types = Adjacency(pairs.columns, edge_types, (node_count, len(distinct)))
        self.receiver_types = Adjacency(pairs.rows, edge_types, (node_count, len(distinct)))

    def compute_directions(self, relations: Tensor) -> Tensor:
        """Return for each edge type the normalized sum of its rows in `relations`."""
        return normalize_rows(self.type_relations(relations))

    def apply_attention(self, x: Tensor, directions: Tensor, query: Tensor) -> Tensor:
        """Return Σ_j α_ij·(x_j − 2⟨x_j, u_ij⟩·u_ij), α = softmax ⟨u_ij, query⟩, without per-edge vectors."""
        pairs = self.neighbors.edges
        attention_weights = softmax(
            (directions @ query).index_select(0, self.edge_types), pairs.rows, num_nodes=len(x)
        )
        projections = self.sender_types.edges.dot(x, directions).index_select(
            0, self.sender_types.edge_indices
        )
        return pairs.sum(attention_weights, x) + self.receiver_types(
            directions, -2 * attention_weights * projections
        )


class ReflectionChannel(nn.Module):
    """Concatenated reflection attention layers, gated with their residual against learned proxies."""

    def __init__(self, dim: int, layer_count: int, proxy_count: int) -> None:
        super().__init__()
        width = dim * (layer_count + 1)
        self.queries = nn.ParameterList(create_glorot_parameter(dim, 1) for _ in range(layer_count))
        self.proxies, self.gate = (
            create_glorot_parameter(proxy_count, width),
            create_glorot_linear(width, width),
        )

    def forward(self, x: Tensor, graph: RelationalGraph, directions: Tensor) -> Tensor:
        layers = [x.tanh()]
        for query in self.queries:
            layers.append(graph.apply_attention(layers[-1], directions, query[:, 0]).tanh_())
        joined = torch.cat(layers, 1)
        cosines = (
            linear(joined, normalize_rows(self.proxies))
            / compute_squared_norms(joined).clamp_min(1e-12).sqrt()[:, None]
        )
        residual = linear(cosines.softmax(1), -self.proxies.T).add_(joined)
        return torch.lerp(residual, joined, self.gate(residual).sigmoid_())
