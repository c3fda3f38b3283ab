"""GEA-H: Hui, Xia and Ku, "A Localized Geometric Method to Match Knowledge in Low-dimensional
Hyperbolic Space", EMNLP 2022."""

from itertools import pairwise
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding
from torch_geometric import EdgeIndex
from torch_geometric.utils import add_self_loops, remove_self_loops, to_undirected

from hyperea.geometry import Ball
from hyperea.models.base import AlignmentModel, Embeddings
from hyperea.models.task import Task
from hyperea.nn.adjacency import sort_edge_index
from hyperea.nn.kernels.ball import exp0
from hyperea.nn.layers.attention import HyperbolicAttention
from hyperea.nn.layers.hyperbolic import Curvature, create_riemannian_adam
from hyperea.nn.layers.mappings import MAPPINGS, MappingName
from hyperea.nn.layers.stack import AttentionStack
from hyperea.nn.layers.tables import normalize_rows
from hyperea.nn.sampling.negatives import NearestNegatives
from hyperea.utils.errors import InputError

NEAR_BOUNDARY = 0.95
MAX_FULL_BATCH_NODES = 50_000


class GeaH(AlignmentModel):
    """Hyperbolic attention over both graphs, then a rotation of each source toward its target.

    The defaults differ from the paper, whose settings are in the config `gea_h_paper`.
    The loss is the mean of [d⁺ − d⁻ + margin]₊ over each link's nearest negatives, in both directions.
    An epoch is one step: on the whole graph, or on a batch of links with sampled neighborhoods.

    Args:
        dim: The dimension of the output.
        hidden_dims: The dimensions of the layers before the last.
        inputs: Frozen name features, or trainable Xavier-normal vectors (the paper's Xavier-I).
        input_norm: The length of the name features in the tangent space.
        input_dim: The dimension of Xavier inputs.
        mapping: A rotation per source, a shared rotation (Unified-R), a Möbius linear map
            (Linear-T), or none.
        curvature: The initial c. With 0 the model is Euclidean.
        learn_curvature: Whether c is trained.
        self_loops: Whether an entity is among the neighbors that it attends to.
        negative_slope: If set, a LeakyReLU of this slope is applied to the attention scores.
        negatives: Negatives per link endpoint.
        mine_every: Epochs between searches for negatives.
        margin: The required difference in distance between a negative and the counterpart.
        lr: The learning rate of Riemannian Adam.
        weight_decay: The L2 penalty on everything but the curvature.
        input_lr: The learning rate of Xavier inputs, if it is not `lr`.
        mini_batches: Whether to use mini-batches. By default, with name inputs and over 50,000 entities.
        batch_size: The links in a batch, over all processes.
        batch_negatives: Negatives sampled per link endpoint in a batch.
        batch_neighbours: Neighbors sampled per entity in a batch.
        output_norm: The length of every output in the tangent space. With None, as in the paper, the length
            falls with the node's degree, which distorts the distances.
    """

    x: Tensor
    links: Tensor

    def __init__(
        self,
        dim: int = 100,
        hidden_dims: list[int] = [200],  # noqa: B006
        inputs: Literal["names", "xavier"] = "names",
        input_norm: float = 0.25,
        input_dim: int = 300,
        mapping: MappingName = "rotation",
        curvature: float = 1.0,
        learn_curvature: bool = True,
        self_loops: bool = True,
        negative_slope: float | None = None,
        negatives: int = 125,
        mine_every: int = 10,
        margin: float = 1.0,
        lr: float = 0.002,
        weight_decay: float = 0.0,
        input_lr: float | None = None,
        mini_batches: bool | None = None,
        batch_size: int = 512,
        batch_negatives: int = 4,
        batch_neighbours: int = 10,
        output_norm: float | None = 0.5,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        count_options = "negatives", "mine_every", "batch_size", "batch_negatives", "batch_neighbours"
        optional = [name for name in ("input_lr", "output_norm") if self.hparams[name] is not None]
        self.check_options(
            positive=("dim", "hidden_dims", "input_dim", "input_norm", "lr", *count_options, *optional)
        )
        if weight_decay < 0:
            raise InputError(f"weight_decay must be at least 0, got {weight_decay}.")

    @property
    def evidence(self) -> list[str]:
        return ["structure", "names"] if self.options.inputs == "names" else ["structure"]

    def build(self, task: Task) -> None:
        options, (source_count, target_count) = self.options, task.sizes
        self.curvature = Curvature(options.curvature, options.learn_curvature)
        self.mapping = MAPPINGS[options.mapping](options.dim, self.curvature)
        if options.inputs == "names":
            self.register_buffer("x", options.input_norm * task.features, persistent=False)
        else:
            self.x = nn.Parameter(
                nn.init.xavier_normal_(torch.empty(source_count + target_count, options.input_dim))
            )
        self.layers = AttentionStack(
            HyperbolicAttention(*widths, self.curvature, options.negative_slope)
            for widths in pairwise([self.x.shape[1], *options.hidden_dims, options.dim])
        )
        self.negative_targets = NearestNegatives(len(task.links), target_count, options.negatives)
        self.negative_sources = NearestNegatives(len(task.links), source_count, options.negatives)
        self.register_buffer("links", task.links, persistent=False)
        edges = to_undirected(
            remove_self_loops(task.graph.edge_index)[0], num_nodes=source_count + target_count
        )
        if options.self_loops:
            edges = add_self_loops(edges, num_nodes=source_count + target_count)[0]
        self._edge_index = sort_edge_index(edges, source_count + target_count)
        # A mini-batch would update few of the Xavier inputs.
        is_large = source_count + target_count > MAX_FULL_BATCH_NODES and options.inputs == "names"
        self.uses_mini_batches = is_large if options.mini_batches is None else options.mini_batches
        self.seed = torch.initial_seed()

    @property
    def edge_index(self) -> EdgeIndex:
        """The edges on the model's device. Not a buffer, because DDP rejects subclasses of Tensor."""
        if self._edge_index.device != self.x.device:
            # In inference mode, `to` would return a plain tensor.
            with torch.inference_mode(False):
                self._edge_index = self._edge_index.to(self.x.device)
        return self._edge_index

    def embed(self) -> Embeddings:
        ball, x, graph = self.curvature(), self.x, self.edge_index
        if not self.uses_mini_batches:
            return self._create_embeddings(
                self.layers.encode_full_graph(x, graph, ball), self.task.sizes[0], ball
            )
        return self._create_embeddings(
            self.layers.encode_in_blocks(x, graph, ball, self.distributed_context), self.task.sizes[0], ball
        )

    def compute_loss(self, points: Embeddings, *, mine: bool) -> Tensor:
        ball, (sources, targets) = points.space, self.links.T
        assert isinstance(ball, Ball)
        if mine:
            self._mine_negatives(points)
        left, right = points.source.index_select(0, sources), points.target.index_select(0, targets)
        negative_distances = (
            self.negative_targets(ball, left, points.target),
            self.negative_sources(ball, right, points.source),
        )
        return self._compute_hinge_loss(ball.distance(left, right), *negative_distances)

    def compute_batch_loss(self, rows: Tensor, generator: torch.Generator) -> tuple[Tensor, Embeddings]:
        """Return an estimate of `compute_loss` from the links at `rows`, and the embeddings it used."""
        endpoints = []
        for side, negatives in enumerate((self.negative_sources, self.negative_targets)):
            shape = len(rows), self.options.batch_negatives
            random_values = torch.randint(
                negatives.lists.shape[1], shape, generator=generator, device=self.device
            )
            endpoints.append(
                torch.cat([self.links[rows, side, None], negatives.lists[rows].gather(1, random_values)], 1)
            )
        (sources, source_inverse), (targets, target_inverse) = (
            end.unique(return_inverse=True) for end in endpoints
        )
        nodes, ball = torch.cat([sources, targets + self.task.sizes[0]]), self.curvature()
        encoded = self.layers.encode_sampled(
            self.x, self.edge_index, ball, nodes, self.options.batch_neighbours, generator
        )
        points = self._create_embeddings(encoded, len(sources), ball)
        left, right = embedding(source_inverse, points.source), embedding(target_inverse, points.target)
        to_targets, to_sources = ball.distance(left[:, :1], right), ball.distance(right[:, :1], left[:, 1:])
        return self._compute_hinge_loss(to_targets[:, 0], to_targets[:, 1:], to_sources), points

    def training_step(self, batch: Any) -> Tensor:
        if self.uses_mini_batches:
            loss, points = self._run_batch_step()
        else:
            points = self.embed()
            loss = self.compute_loss(points, mine=self.current_epoch % self.options.mine_every == 0)
        self.log("train/loss", loss, prog_bar=True)
        with torch.no_grad():
            c = self.curvature().c
            radii = torch.cat([points.source.norm(dim=1), points.target.norm(dim=1)]) * c.sqrt()
            self.log_dict(
                {"train/curvature": c, "train/near_boundary": (radii > NEAR_BOUNDARY).float().mean()}
            )
        return loss

    def configure_optimizers(self) -> torch.optim.Optimizer:
        options = self.options
        lr_overrides = {self.x: options.input_lr} if options.inputs == "xavier" and options.input_lr else {}
        return create_riemannian_adam(self, self.curvature, options.lr, options.weight_decay, lr_overrides)

    def _run_batch_step(self) -> tuple[Tensor, Embeddings]:
        options, context, link_count = self.options, self.distributed_context, len(self.links)
        period, step = divmod(self.current_epoch, options.mine_every)
        # The batches up to the next search are drawn at once, so that only their links need negatives.
        size = max(min(options.batch_size, link_count), context.size)
        order = torch.randperm(
            link_count, generator=torch.Generator().manual_seed((self.seed << 16) % 2**63 + period)
        )
        batches = order[torch.arange(options.mine_every * size) % link_count].view(-1, size).to(self.device)
        if not step:
            with torch.no_grad():
                self._mine_negatives(self.embed(), batches.unique())
        rows = context.get_shard(batches[step])
        loss, points = self.compute_batch_loss(
            rows, context.create_generator(self.seed + self.current_epoch, self.device)
        )
        return loss * (len(rows) * context.size / size), points

    def _mine_negatives(self, points: Embeddings, rows: Tensor | slice = slice(None)) -> None:
        (sources, targets), ball = self.links.T, points.space
        self.negative_targets.mine(
            ball, points.source[sources], points.target, targets, self.distributed_context, rows
        )
        self.negative_sources.mine(
            ball, points.target[targets], points.source, sources, self.distributed_context, rows
        )

    def _compute_hinge_loss(self, positive: Tensor, *negative_distances: Tensor) -> Tensor:
        threshold = positive[:, None] + self.options.margin
        return torch.stack([(threshold - distances).relu().mean() for distances in negative_distances]).mean()

    def _create_embeddings(self, points: Tensor, source_count: int, ball: Ball) -> Embeddings:
        if self.options.output_norm is not None:
            points = exp0(ball, normalize_rows(points, self.options.output_norm))
        source, target = points.split([source_count, len(points) - source_count])
        return Embeddings(self.mapping(source, ball), target, ball)
