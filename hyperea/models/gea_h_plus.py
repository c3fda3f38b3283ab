"""GEA-H+: this project's model, built from the components that improved validation scores."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from hyperea.geometry import Ball
from hyperea.geometry.products import linear
from hyperea.models.base import Embeddings
from hyperea.models.schedule import Phase, ScheduledModel
from hyperea.models.task import Task
from hyperea.nn.adjacency import Adjacency
from hyperea.nn.edges import Edges
from hyperea.nn.kernels.ball import compute_edge_distances, exp0
from hyperea.nn.layers.attention import RelationalMean
from hyperea.nn.layers.hyperbolic import Curvature
from hyperea.nn.layers.tables import normalize_rows
from hyperea.nn.proposals import PseudoLabelStore
from hyperea.nn.sampling.negatives import find_nearest_negatives
from hyperea.nn.triples import add_inverse_triples
from hyperea.utils.errors import InputError

# The tangent-space norm of the name inputs and of the outputs.
RADIUS = 0.5
INITIAL_SCALE = 0.03
# At the base learning rate, dense matrices overfit the links and scalars converge too slowly.
MATRIX_LR_FACTOR, SCALAR_LR_FACTOR, RELATION_LR_FACTOR = 0.2, 4, 30


class GeaHPlus(ScheduledModel):
    """Layers of hyperbolic neighbor means, combined into one embedding per entity.

    Before the first step, the aligner adds its confident links as pseudo-labels. It uses the training links
    and the same evidence types as the model.

    Args:
        dim: The dimension of every layer and of the output.
        layers: The number of message-passing layers.
        names: Whether the name features are an input.
        structure_vectors: Whether trainable vectors of entities and relations are an input.
        attention: Whether neighbors are weighted by their relation and degree.
        join_layers: Whether the output is made of all layers, or of the last.
        self_training: Whether the aligner's links are trained on.
        confidence: The probability that such a link must exceed. Below 0.5 it counts as 0.5.
        curvature: The initial c. With 0 the model is Euclidean.
        negatives: Nearest negatives per link endpoint.
        margin: The required difference in distance between a negative and the counterpart.
        temperature: The softmax temperature over the negatives. With None, the loss is GEA-H's mean hinge.
        steps: Steps per epoch. Each uses one batch of the links and encodes the full graph.
        lr: The learning rate of Adam.
    """

    x: Tensor
    relations: Tensor

    def __init__(
        self,
        dim: int = 100,
        layers: int = 3,
        names: bool = True,
        structure_vectors: bool = True,
        attention: bool = True,
        join_layers: bool = True,
        self_training: bool = True,
        confidence: float = 0.9,
        curvature: float = 1.0,
        negatives: int = 32,
        margin: float = 0.3,
        temperature: float | None = 0.05,
        steps: int = 5,
        lr: float = 0.005,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        optional = ["temperature"] * (temperature is not None)
        self.check_options(
            ("dim", "layers", "negatives", "steps", "lr", *optional), fractions=("confidence",)
        )
        if not (names or structure_vectors):
            raise InputError("names or structure_vectors must be true, got false for both.")

    @property
    def evidence(self) -> list[str]:
        return ["structure", "names"] if self.options.names else ["structure"]

    @property
    def trained_links(self) -> Tensor:
        return self.link_store.get_links().cpu() - torch.tensor([0, len(self.task.source)])

    def build(self, task: Task) -> None:
        super().build(task)
        options, node_count, edges = self.options, sum(task.sizes), add_inverse_triples(task.triples)
        (heads, relations, tails), self_indices, dim = edges.T, torch.arange(node_count), self.options.dim
        relation_count = int(relations.max()) + 1
        self.link_store = PseudoLabelStore(task.linked_nodes, task.sizes)
        self.graph = Adjacency(heads, tails, (node_count, node_count))
        self.register_buffer("relations", relations, persistent=False)
        self.curvature = Curvature(options.curvature, learned=True)
        if options.names:
            self.register_buffer("x", RADIUS * task.features, persistent=False)
            self.projection = _create_orthogonal(dim, self.x.shape[1])
        if options.structure_vectors:
            self.entities, self.relation_embeddings = (
                _create_embedding(node_count, dim),
                _create_embedding(relation_count, dim),
            )
            looped = torch.cat([heads, self_indices]), torch.cat([tails, self_indices])
            self.neighbor_mean = Adjacency(*looped, (node_count, node_count)).normalize_by_row()
            self.incoming_relations = Adjacency(
                tails, relations, (node_count, relation_count)
            ).normalize_by_row()
        self.layers = nn.ModuleList(
            RelationalMean(relation_count, attends=options.attention) for _ in range(options.layers)
        )
        joined_layer_count = options.layers + 1 if options.join_layers else 1
        self.log_gains, self.output_projection = (
            nn.Parameter(torch.zeros(joined_layer_count)),
            _create_orthogonal(dim, joined_layer_count * dim),
        )

    def create_optimizer(self) -> torch.optim.Optimizer:
        matrices = (
            [self.output_projection, self.projection] if self.options.names else [self.output_projection]
        )
        scalars = [self.log_gains, *self.curvature.parameters(), *self.layers.parameters()]
        lr_factors = (
            dict.fromkeys(self.parameters(), 1.0)
            | dict.fromkeys(matrices, MATRIX_LR_FACTOR)
            | dict.fromkeys(scalars, SCALAR_LR_FACTOR)
            | {layer.relation_scores: RELATION_LR_FACTOR for layer in self.layers}
        )
        groups = [{"params": [part], "lr": factor * self.options.lr} for part, factor in lr_factors.items()]
        return torch.optim.Adam(groups, fused=True)

    def embed(self) -> Embeddings:
        ball, tangents = self.curvature(), [self._compute_inputs()]
        for layer in self.layers:
            tangents.append(layer(tangents[-1], self.graph, self.relations, ball))
        weight = self.output_projection * self.log_gains.exp().repeat_interleave(self.options.dim)
        joined = linear(torch.cat(tangents[-len(self.log_gains) :], 1), weight)
        return self.placed(exp0(ball, normalize_rows(joined, RADIUS)), ball)

    def on_train_start(self) -> None:
        if self.options.self_training and not self.global_step:
            if not self.distributed_context.rank:
                self._add_pseudo_labels()
            self.distributed_context.broadcast_state(self.link_store)

    def get_phases(self) -> dict[str, Phase]:
        return {"links": self.iterate_link_losses}

    def iterate_link_losses(self) -> Iterator[Tensor]:
        for batch in self.iterate_batches(self.trained_links.to(self.device), self.options.steps):
            yield self.compute_loss(self.embed(), *batch.T)

    def compute_loss(self, points: Embeddings, sources: Tensor, targets: Tensor) -> Tensor:
        options, ball = self.options, points.space
        assert isinstance(ball, Ball)
        left, right = points.source.index_select(0, sources), points.target.index_select(0, targets)
        threshold, losses = ball.distance(left, right)[:, None] + options.margin, []
        for anchors, candidates, true_indices in (
            (left, points.target, targets),
            (right, points.source, sources),
        ):
            lists = find_nearest_negatives(
                ball, anchors, candidates, true_indices, options.negatives, self.distributed_context
            )
            edges = Edges.from_lists(lists, len(candidates))
            violations = threshold - compute_edge_distances(ball, anchors, candidates, edges).view_as(lists)
            is_soft = options.temperature is not None
            losses.append(
                softplus((violations / options.temperature).logsumexp(1)) if is_soft else violations.relu()
            )
        return losses[0].mean() + losses[1].mean()

    def _compute_inputs(self) -> Tensor:
        parts = [linear(self.x, self.projection)] if self.options.names else []
        if self.options.structure_vectors:
            # Linked entities share a vector, so the neighbors of both receive the same input.
            sources, targets = self.link_store.get_links().T
            nodes = torch.arange(len(self.entities), device=self.device)
            rows = nodes.scatter_reduce(0, targets, sources, "amin")
            parts += [
                self.neighbor_mean(self.entities.index_select(0, rows)),
                self.incoming_relations(self.relation_embeddings),
            ]
        return sum(parts[1:], parts[0])

    def _add_pseudo_labels(self) -> None:
        assert self.task.pseudo_label is not None
        links = self.task.pseudo_label(self.evidence, max(self.options.confidence, 0.5))
        sources, targets = self.links.new_tensor(links).T
        self.link_store.add(sources, targets + len(self.task.source))


def _create_orthogonal(rows: int, columns: int) -> nn.Parameter:
    return nn.Parameter(nn.init.orthogonal_(torch.empty(rows, columns)))


def _create_embedding(rows: int, dim: int) -> nn.Parameter:
    return nn.Parameter(INITIAL_SCALE * torch.randn(rows, dim))
