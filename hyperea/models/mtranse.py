"""MTransE: Chen et al. 2017.

"Multilingual Knowledge Graph Embeddings for Cross-lingual Knowledge Alignment"
"""

from collections.abc import Iterator
from dataclasses import replace

import torch
from torch import Tensor, nn

from hyperea.models.base import Embeddings
from hyperea.models.schedule import Phase
from hyperea.models.task import Task
from hyperea.models.translation import Translation


class MTransE(Translation):
    """Translations without negatives, and a near-orthogonal matrix M from the source to the target.

    The link loss, Σ‖a·M − b‖² + ‖M·Mᵀ − I‖², updates both the entities and M.

    Args:
        dim: The embedding dimension.
        link_weight: The weight of the link loss.
        batch_size: Triples per step.
        lr: The learning rate of Adagrad.
    """

    initializer = "unit"

    def __init__(
        self, dim: int = 100, link_weight: float = 5.0, batch_size: int = 5000, lr: float = 0.01
    ) -> None:
        super().__init__()
        self.save_hyperparameters()

    def build(self, task: Task) -> None:
        super().build(task)
        self.matrix = nn.Parameter(nn.init.orthogonal_(torch.empty(self.options.dim, self.options.dim)))

    def embed(self) -> Embeddings:
        points = super().embed()
        return replace(points, source=points.source @ self.matrix)

    def get_phases(self) -> dict[str, Phase]:
        return {"triples": self.iterate_triple_losses, "links": self.iterate_link_losses}

    def iterate_triple_losses(self) -> Iterator[Tensor]:
        for batch in self.iterate_shards(self.triples.triples):
            yield self.compute_energy(batch).sum()

    def iterate_link_losses(self) -> Iterator[Tensor]:
        return self.iterate_mapping_losses(self.links, self.options.link_weight)

    def iterate_mapping_losses(self, pairs: Tensor, weight: float) -> Iterator[Tensor]:
        identity = torch.eye(self.options.dim, device=self.device)
        for batch in self.iterate_batches(pairs, self.steps):
            sources, targets = self.get_entity_vectors(batch.T)
            orthogonality_penalty = (self.matrix @ self.matrix.T - identity).square().sum()
            yield weight * ((sources @ self.matrix - targets).square().sum() + orthogonality_penalty)
