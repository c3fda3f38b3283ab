"""AliNet: Sun et al. 2020.

"Knowledge Graph Alignment Network with Gated Multi-hop Neighborhood Aggregation"
"""

from collections.abc import Iterator
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu
from torch_geometric.nn import GCNConv
from torch_geometric.utils import softmax

from hyperea.geometry import Cosine
from hyperea.geometry.products import linear
from hyperea.models.base import Embeddings
from hyperea.models.schedule import Phase, ScheduledModel
from hyperea.models.task import Task
from hyperea.nn.adjacency import Adjacency
from hyperea.nn.edges import Edges, compute_squared_norms
from hyperea.nn.layers.dense import NEGATIVE_SLOPE, Affine, create_glorot_parameter
from hyperea.nn.layers.tables import normalize_rows
from hyperea.nn.neighborhoods import build_symmetric_adjacency, complete_triples, find_two_hop_pairs
from hyperea.nn.sampling.negatives import NearestNegatives
from hyperea.utils.errors import InputError

MAX_NEIGHBORS = 500


class AliNet(ScheduledModel):
    """A GCN whose first layer gates between one-hop neighbors and attention over two-hop neighbors.

    The output concatenates the input and both layers, normalized to equal length. Triples between linked
    entities are copied to the other graph.

    Args:
        dims: The dimensions of the input and of the two layers.
        shares_sum_over: Whether a node's outgoing attention sums to 1, as benchmarked, or its incoming
            attention, as in the paper.
        margin: The minimum squared distance to a negative.
        negative_weight: The weight of the negatives' loss.
        relation_weight: The weight of the loss that makes head − tail constant within a relation.
        negatives: Negatives per link endpoint.
        neighbour_share: The nearest fraction of the other graph (at most 500 nodes) that supplies negatives.
        round_epochs: Epochs between neighbor searches. Before the first, negatives are sampled uniformly.
        batch_size: Links per step.
        lr: The learning rate of Adam.
    """

    pairs_by_relation: Tensor
    relation_starts: Tensor

    def __init__(
        self,
        dims: list[int] = [500, 400, 300],  # noqa: B006
        shares_sum_over: Literal["sent", "received"] = "sent",
        margin: float = 1.5,
        negative_weight: float = 0.1,
        relation_weight: float = 0.01,
        negatives: int = 10,
        neighbour_share: float = 0.02,
        round_epochs: int = 10,
        batch_size: int = 3000,
        lr: float = 0.001,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        self.check_options(
            positive=("dims", "negatives", "neighbour_share", "round_epochs", "batch_size", "lr")
        )
        if len(dims) != 3:
            raise InputError(f"dims must have 3 entries (the input and two layers), got {dims}.")

    @property
    def evidence(self) -> list[str]:
        return ["structure"]

    def build(self, task: Task) -> None:
        super().build(task)
        options, node_count, (input_dim, hidden_dim, output_dim) = (
            self.options,
            sum(task.sizes),
            self.options.dims,
        )
        triples = complete_triples(task.triples, self.links, node_count)
        graphs = task.triples.tensor_split([len(task.source.relation_triples)])
        two_hop = torch.cat([find_two_hop_pairs(part, node_count) for part in graphs], 1)
        self.one_hop_adjacency = build_symmetric_adjacency(triples[:, ::2].T, node_count)
        self.two_hop_attention = _TwoHopAttention(
            build_symmetric_adjacency(torch.cat([two_hop, two_hop[:1].expand_as(two_hop)], 1), node_count),
            input_dim,
            hidden_dim,
            options.shares_sum_over,
        )
        self.entities, self.gate = (
            create_glorot_parameter(node_count, input_dim),
            create_glorot_parameter(hidden_dim, hidden_dim),
        )
        self.affines = nn.ModuleList(Affine(width) for width in (input_dim, hidden_dim, hidden_dim))
        self.convolutions = nn.ModuleList(
            GCNConv(*widths, normalize=False)
            for widths in ((input_dim, hidden_dim), (hidden_dim, output_dim))
        )
        k = max(min(int(options.neighbour_share * min(task.sizes)), MAX_NEIGHBORS), options.negatives)
        self.negative_miners: Any = nn.ModuleList(
            NearestNegatives(len(task.links), size, k) for size in reversed(task.sizes)
        )
        relations, order = triples[:, 1].sort(stable=True)
        starts = torch.searchsorted(relations, torch.arange(int(relations.max()) + 2))
        self.register_buffer("pairs_by_relation", triples[order, ::2], persistent=False)
        self.register_buffer("relation_starts", starts, persistent=False)

    def encode(self) -> Tensor:
        (input_affine, hop_affine, mixture_affine), adjacency = self.affines, self.one_hop_adjacency.to_csr()
        one_hop = hop_affine(self.convolutions[0](input_affine(self.entities), adjacency).tanh_())
        two_hop = hop_affine(self.two_hop_attention(self.entities))
        mixture = torch.lerp(one_hop, two_hop, linear(two_hop, self.gate).relu_().tanh()).tanh_()
        last = self.convolutions[1](mixture_affine(mixture), adjacency).tanh_()
        return torch.cat([normalize_rows(layer, 3**-0.5) for layer in (self.entities, mixture, last)], 1)

    def embed(self) -> Embeddings:
        return self.placed(self.encode(), Cosine())

    def get_phases(self) -> dict[str, Phase]:
        return {"links": self.iterate_link_losses}

    def iterate_link_losses(self) -> Iterator[Tensor]:
        options, link_count = self.options, len(self.links)
        parts = self.iterate_batches(
            torch.arange(link_count, device=self.device), link_count // options.batch_size
        )
        for step, part in enumerate(parts):
            points = self.encode()
            if not step and self.current_epoch and self.current_epoch % options.round_epochs == 0:
                self._mine_negatives(points[:, -options.dims[2] :])
            endpoints, sample = self.links[part].T, self._sample_relation_pairs()
            rows = points.index_select(0, torch.cat([endpoints.flatten(), sample.flatten()]))
            anchors, related = rows.split([endpoints.numel(), sample.numel()])
            sources, targets = anchors.chunk(2)
            cosines = Edges.from_lists(self._sample_negatives(part), len(points)).dot(anchors, points)
            heads, tails = related.unflatten(0, sample.shape)
            differences = heads - tails
            yield (
                compute_squared_norms(sources - targets).sum()
                + options.negative_weight * (options.margin - 2 + 2 * cosines).relu().sum()
                + options.relation_weight
                * compute_squared_norms(differences - normalize_rows(differences.mean(1))[:, None]).sum()
            )

    def _mine_negatives(self, points: Tensor) -> None:
        graphs, (sources, targets) = points.split(self.task.sizes), self.links.T
        self.negative_miners[0].mine(
            Cosine(), points[sources], graphs[1], targets - len(graphs[0]), self.distributed_context
        )
        self.negative_miners[1].mine(Cosine(), points[targets], graphs[0], sources, self.distributed_context)

    def _sample_negatives(self, part: Tensor) -> Tensor:
        """Return negative targets for the link indices `part`, concatenated with negative sources."""
        negatives, (sources, targets) = [], self.task.sizes
        for miner, size, offset in zip(self.negative_miners, (targets, sources), (sources, 0), strict=True):
            random_values = self.sample_integers(len(part), self.options.negatives)
            is_mined = self.current_epoch >= self.options.round_epochs
            negatives.append(
                offset
                + (
                    miner.lists[part].gather(1, random_values % miner.lists.shape[1])
                    if is_mined
                    else random_values % size
                )
            )
        return torch.cat(negatives).long()

    def _sample_relation_pairs(self) -> Tensor:
        """Return heads and tails [2, relations, n], with n sampled pairs per relation."""
        starts, counts = self.relation_starts[:-1, None], self.relation_starts.diff()[:, None]
        random_values = self.sample_integers(len(starts), max(self.options.batch_size // len(starts), 2))
        return self.pairs_by_relation[starts + random_values % counts].permute(2, 0, 1)


class _TwoHopAttention(nn.Module):
    """Attention in which an edge's score is the sum of a quadratic form of each endpoint."""

    def __init__(self, adjacency: Adjacency, in_dim: int, out_dim: int, shares_sum_over: str) -> None:
        super().__init__()
        self.adjacency, self.shares_sum_over, self.affine = adjacency, shares_sum_over, Affine(in_dim)
        self.forms = nn.ParameterList(create_glorot_parameter(in_dim, in_dim) for _ in range(2))
        self.weight = create_glorot_parameter(out_dim, in_dim)

    def forward(self, x: Tensor) -> Tensor:
        x, edges = self.affine(x), self.adjacency.edges
        row_scores, column_scores = (
            torch.linalg.vecdot(linear(x, form), x).tanh().index_select(0, endpoints)
            for form, endpoints in zip(self.forms, (edges.rows, edges.columns), strict=True)
        )
        scores = leaky_relu(self.adjacency.weights * (row_scores + column_scores), NEGATIVE_SLOPE)
        groups = edges.columns if self.shares_sum_over == "sent" else edges.rows
        return edges.sum(softmax(scores, groups, num_nodes=len(x)), linear(x, self.weight)).tanh_()
