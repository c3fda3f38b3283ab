"""RDGCN: Wu et al., "Relation-Aware Entity Alignment for Heterogeneous Knowledge Graphs", 2019."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu
from torch_geometric.utils import softmax

from hyperea.models.highway import HighwayModel
from hyperea.models.schedule import Phase
from hyperea.models.task import Task
from hyperea.nn.adjacency import Adjacency
from hyperea.nn.layers.dense import NEGATIVE_SLOPE, create_glorot_linear
from hyperea.nn.losses.manhattan import compute_link_margin_loss
from hyperea.nn.neighborhoods import build_relation_overlaps


class Rdgcn(HighwayModel):
    """Relations attend to relations with shared entities, then weight each entity's outgoing triples.

    An epoch is one step on the whole graph.

    Args:
        input_norm: The initial length of the name vectors.
        interaction_weights: For each round of attention, the weight of its output in the sum with the names.
        negatives: Negatives per link endpoint.
        mine_every: Epochs between searches for negatives.
        margin: The required difference in distance between a negative and the counterpart.
        lr: The learning rate of Adam.
    """

    self_loops = True
    triples: Tensor

    def __init__(
        self,
        input_norm: float = 1.0,
        interaction_weights: list[float] = [0.1, 0.3],  # noqa: B006
        negatives: int = 125,
        mine_every: int = 10,
        margin: float = 1.0,
        lr: float = 0.002,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        self.check_options(positive=("input_norm", "negatives", "mine_every", "lr"))

    def build(self, task: Task) -> None:
        super().build(task)
        node_count, dim = self.names.shape
        self.names.detach().mul_(self.options.input_norm)
        self.register_buffer("triples", task.triples, persistent=False)
        self.outgoing = Adjacency(task.triples[:, 0], task.triples[:, 2], (node_count, node_count))
        self.overlaps = build_relation_overlaps(task.triples, node_count)
        self.rounds = nn.ModuleList(_RelationAttention(dim) for _ in self.options.interaction_weights)

    def compute_inputs(self) -> Tensor:
        x: Tensor = self.names
        states = None
        for attention, weight in zip(self.rounds, self.options.interaction_weights, strict=True):
            means = self.compute_relation_means(x)
            states, scores = attention(means, means if states is None else states, self.overlaps)
            attention_weights = softmax(
                scores.index_select(0, self.triples[:, 1]), self.triples[:, 0], num_nodes=len(x)
            )
            x = torch.add(self.names, self.outgoing(x, attention_weights).relu_(), alpha=weight)
        return x

    def get_phases(self) -> dict[str, Phase]:
        return {"links": self.iterate_link_losses}

    def iterate_link_losses(self) -> Iterator[Tensor]:
        points = self.encode()
        if self.current_epoch % self.options.mine_every == 0:
            self.nearest_negatives.mine(points, self.links, self.distributed_context)
        yield compute_link_margin_loss(points, self.links, self.nearest_negatives.lists, self.options.margin)


class _RelationAttention(nn.Module):
    def __init__(self, dim: int) -> None:
        super().__init__()
        self.keys = nn.Sequential(create_glorot_linear(2 * dim, dim), create_glorot_linear(dim, 2))
        self.score = create_glorot_linear(2 * dim, 1)

    def forward(self, means: Tensor, states: Tensor, overlaps: Adjacency) -> tuple[Tensor, Tensor]:
        """Return each relation's new state and its score."""
        edges, (row_scores, column_scores) = overlaps.edges, self.keys(means).T
        affinities = overlaps.weights * (
            row_scores.index_select(0, edges.rows) + column_scores.index_select(0, edges.columns)
        )
        attention_weights = softmax(leaky_relu(affinities, NEGATIVE_SLOPE), edges.rows, num_nodes=len(means))
        states = edges.sum(attention_weights, states).relu()
        return states, leaky_relu(self.score(states)[:, 0], NEGATIVE_SLOPE)
