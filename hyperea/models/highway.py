"""The base of RDGCN and RNM: trainable name vectors, a gated GCN, and nearest-neighbor negatives."""

from abc import abstractmethod
from typing import ClassVar

import torch
from torch import Tensor, nn

from hyperea.geometry import Manhattan
from hyperea.models.base import Embeddings
from hyperea.models.schedule import ScheduledModel
from hyperea.models.task import Task
from hyperea.nn.layers.dense import create_glorot_linear
from hyperea.nn.neighborhoods import build_relation_endpoints, build_triple_count_adjacency
from hyperea.nn.sampling.negatives import ManhattanNegatives

LAYER_COUNT = 2


class HighwayModel(ScheduledModel):
    """Each layer is G ⊙ ReLU(Â·X ⊙ w) + (1 − G) ⊙ X, with the gate G = σ(X·W + b).

    The dimension is that of the name features. A subclass saves the hyperparameters `negatives` and `lr`.
    """

    self_loops: ClassVar[bool]

    @property
    def evidence(self) -> list[str]:
        return ["structure", "names"]

    def build(self, task: Task) -> None:
        super().build(task)
        node_count, dim = task.features.shape
        self.names = nn.Parameter(task.features.clone())
        self.adjacency = build_triple_count_adjacency(task.triples, node_count, self_loops=self.self_loops)
        self.relation_endpoints = build_relation_endpoints(task.triples, node_count).normalize_by_row()
        self.gates = nn.ModuleList(create_glorot_linear(dim, dim) for _ in range(LAYER_COUNT))
        self.gains = nn.Parameter(torch.ones(LAYER_COUNT, dim))
        self.nearest_negatives = ManhattanNegatives(len(task.links), node_count, self.options.negatives)

    @abstractmethod
    def compute_inputs(self) -> Tensor:
        """Return the input [nodes, dim] of the first layer."""

    def encode(self) -> Tensor:
        x = self.compute_inputs()
        for gate, gain in zip(self.gates, self.gains, strict=True):
            x = torch.lerp(x, self.adjacency(x * gain).relu_(), gate(x).sigmoid_())
        return x

    def embed(self) -> Embeddings:
        return self.placed(self.encode(), Manhattan())

    def compute_relation_means(self, x: Tensor) -> Tensor:
        """Return for each relation the mean of `x` over its heads, concatenated with that over its tails."""
        return self.relation_endpoints(x).view(-1, 2 * x.shape[1])
