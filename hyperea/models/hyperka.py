"""HyperKA: Sun et al., "Knowledge Association with Hyperbolic Knowledge Graph Embeddings", 2020."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor, nn

from hyperea.geometry import Ball, InnerProduct
from hyperea.models.base import Embeddings
from hyperea.models.schedule import Phase, ScheduledModel
from hyperea.models.task import Task
from hyperea.nn.edges import Edges, compute_squared_norms
from hyperea.nn.kernels.ball import add_tangents, compute_edge_distances, exp0
from hyperea.nn.layers.dense import create_glorot_parameter
from hyperea.nn.layers.dropout import dropout
from hyperea.nn.losses.translation import compute_translation_loss
from hyperea.nn.neighborhoods import build_symmetric_adjacency, complete_triples
from hyperea.nn.sampling.negatives import find_intra_graph_neighbors

LAYER_COUNT, MAX_NEIGHBORS, WARM_UP_LR_FACTOR = 2, 2000, 0.2
# The initial scale, the neighbor count and the steps per epoch follow the graph size. Their values on the 15K
# benchmarks are lower bounds: below them, accuracy stays at the random baseline.
MIN_INITIAL_NODES, MIN_NEIGHBORS, MIN_STEPS = 30_000, 301, 3


class HyperKA(ScheduledModel):
    """Translations among the input points of the Poincaré ball, and graph convolutions on them for the links.

    The tables hold tangent vectors. As in the authors' release, the map between the graphs stays a random
    rotation. A step on triples and a step on links alternate.

    Args:
        dim: The embedding dimension.
        triple_margin: The minimum distance for a corrupted triple.
        link_margin: The minimum distance for a negative link.
        negatives: Negatives per triple, and per link.
        neighbour_share: The nearest fraction of a graph (301 to 2,000 nodes) that supplies negatives.
        round_epochs: Epochs between neighbor searches.
        dropout: The dropout probability of a layer's input, without rescaling.
        warm_up_epochs: Epochs at a fifth of the learning rate.
        batch_size: Triples per step.
        lr: The learning rate of Adam. It is scaled up for an epoch of fewer than three steps.
    """

    interleave_phases = True
    triples: Tensor
    rotation: Tensor
    snapshot: Tensor
    c: Tensor

    def __init__(
        self,
        dim: int = 75,
        triple_margin: float = 0.1,
        link_margin: float = 0.4,
        negatives: int = 40,
        neighbour_share: float = 0.02,
        round_epochs: int = 10,
        dropout: float = 0.2,
        warm_up_epochs: int = 50,
        batch_size: int = 20000,
        lr: float = 0.0002,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        self.check_options(
            positive=("dim", "negatives", "round_epochs", "batch_size", "lr"),
            fractions=("dropout", "neighbour_share"),
        )

    @property
    def evidence(self) -> list[str]:
        return ["structure"]

    def build(self, task: Task) -> None:
        super().build(task)
        node_count, dim = sum(task.sizes), self.options.dim
        self.adjacency = build_symmetric_adjacency(
            complete_triples(task.triples, self.links, node_count)[:, ::2].T, node_count
        )
        self.entities, self.relations = (
            create_glorot_parameter(node_count, dim),
            create_glorot_parameter(int(task.triples[:, 1].max()) + 1, dim),
        )
        self.entities.data *= min((node_count + dim) / (MIN_INITIAL_NODES + dim), 1) ** 0.5
        self.weights = nn.ParameterList(create_glorot_parameter(dim, dim) for _ in range(LAYER_COUNT))
        self.biases = nn.Parameter(torch.zeros(LAYER_COUNT, dim))
        self.register_buffer("rotation", nn.init.orthogonal_(torch.empty(dim, dim)))
        # Checkpoints store the embeddings from which the much larger neighbor lists are recomputed.
        self.register_buffer("snapshot", torch.zeros_like(self.entities))
        self.register_buffer("triples", task.triples, persistent=False)
        self.register_buffer("c", torch.ones(()), persistent=False)
        self.steps = math.ceil(len(task.triples) / self.options.batch_size)

    def encode(self, generator: torch.Generator | None = None) -> Tensor:
        """Return the points of all nodes, with dropout if `generator` is given. Layers use tangents."""
        ball = Ball(self.c)
        x: Tensor = self.entities
        for depth, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True), 1):
            layer_input = dropout(x, self.options.dropout, generator, rescale=False) if generator else x
            y = add_tangents(ball, self.adjacency(layer_input) @ weight, bias)
            x = add_tangents(ball, y.tanh() if depth < LAYER_COUNT else y, x)
        return add_tangents(ball, x, self.entities, as_tangent=False)

    def embed(self) -> Embeddings:
        source, target = self.encode().split(self.task.sizes)
        return Embeddings(source @ self.rotation, target, Ball(self.c))

    def on_train_start(self) -> None:
        self._neighbors: Tensor | None = None

    def on_train_epoch_start(self) -> None:
        if self.current_epoch % self.options.round_epochs == 0:
            self.snapshot.copy_(self.entities.detach())
            self._neighbors = None

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        is_warm_up = self.current_epoch < self.options.warm_up_epochs
        lr = self.options.lr * max(MIN_STEPS / self.steps, 1)
        optimizer.param_groups[0]["lr"] = lr * (WARM_UP_LR_FACTOR if is_warm_up else 1)
        for parameter in self.parameters():
            if parameter.grad is not None:  # The Riemannian factor, as if each row were a point.
                parameter.grad.mul_(
                    (1 - compute_squared_norms(parameter.detach())).square_().div_(4)[:, None]
                )

    def get_phases(self) -> dict[str, Phase]:
        return {"triples": self.iterate_triple_losses, "links": self.iterate_link_losses}

    def iterate_triple_losses(self) -> Iterator[Tensor]:
        options, ball = self.options, Ball(self.c)
        if self._neighbors is None:
            size = min(self.task.sizes)
            k = min(max(int(options.neighbour_share * size) + 1, MIN_NEIGHBORS), MAX_NEIGHBORS, size)
            self._neighbors = find_intra_graph_neighbors(
                InnerProduct(), self.snapshot.split(self.task.sizes), k, self.distributed_context
            )
        k = self._neighbors.shape[1]
        # Evenly spaced indices from a random start are distinct, and need one random draw per triple.
        spacing = torch.arange(min(options.negatives, k), device=self.device) * max(k // options.negatives, 1)
        for batch in self.iterate_shards(self.triples):
            half = len(batch) // 2
            replaced = torch.cat([batch[:half, 0], batch[half:, 2]])
            indices = k * replaced[:, None] + (self.sample_integers(len(batch), 1) % k + spacing) % k
            negative_nodes = (
                self._neighbors.flatten().index_select(0, indices.flatten()).view_as(indices).long()
            )
            points, translations = exp0(ball, self.entities), exp0(ball, self.relations)
            yield compute_translation_loss(
                ball,
                points,
                translations,
                batch,
                negative_nodes[:half],
                negative_nodes[half:],
                options.triple_margin,
            )

    def iterate_link_losses(self) -> Iterator[Tensor]:
        ball, (sources, targets) = Ball(self.c), self.task.sizes
        for batch in self.iterate_batches(self.links, self.steps):
            points = self.encode(self.generator)
            left, right = points.index_select(0, batch.T.flatten()).chunk(2)
            random_values = self.sample_integers(2, len(batch), math.ceil(self.options.negatives / 2))
            negatives = torch.cat([sources + random_values[0] % targets, random_values[1] % sources])
            # Rotating a negative source equals applying the inverse rotation to its target.
            anchors = torch.cat([left @ self.rotation, right @ self.rotation.T])
            distances = compute_edge_distances(
                ball, anchors, points, Edges.from_lists(negatives, len(points))
            )
            is_negative = negatives != batch.flip(1).T.reshape(-1, 1)
            hinge_losses = (self.options.link_margin - distances).relu() * is_negative.flatten()
            yield ball.distance(anchors[: len(batch)], right).sum() + hinge_losses.sum()
