"""SEA: Pei et al., "Semi-Supervised Entity Alignment via Knowledge Graph Embedding with Awareness of Degree
Difference", 2019."""

from collections.abc import Iterator
from dataclasses import replace

import torch
from torch import Tensor, nn

from hyperea.models.base import Embeddings
from hyperea.models.schedule import Phase
from hyperea.models.task import Task
from hyperea.models.translation import Translation


class Sea(Translation):
    """Translations, a mapping matrix per direction, and a cycle-consistency loss on unlinked entities.

    As benchmarked, a mapped batch is normalized as one matrix, and the adversarial part is left out.

    Args:
        dim: The embedding dimension.
        margin: The required energy difference between a negative and its positive triple.
        link_weight: The weight of the loss on the training links.
        round_trip_weight: The weight of the loss on unlinked entities.
        batch_size: Triples per step.
        lr: The learning rate of Adam.
    """

    def __init__(
        self,
        dim: int = 100,
        margin: float = 1.5,
        link_weight: float = 2.5,
        round_trip_weight: float = 0.25,
        batch_size: int = 5000,
        lr: float = 0.01,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()

    def build(self, task: Task) -> None:
        super().build(task)
        shape = self.options.dim, self.options.dim
        self.source_to_target, self.target_to_source = (
            nn.Parameter(nn.init.orthogonal_(torch.empty(shape))) for _ in range(2)
        )

    def create_optimizer(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), self.options.lr, fused=True)

    def embed(self) -> Embeddings:
        points = super().embed()
        return replace(points, source=points.source @ self.source_to_target)

    def get_phases(self) -> dict[str, Phase]:
        return {"triples": self.iterate_margin_losses, "links": self.iterate_link_losses}

    def iterate_link_losses(self) -> Iterator[Tensor]:
        sources, targets = (self.iterate_batches(nodes, self.steps) for nodes in self.find_unlinked_nodes())
        for batch in self.iterate_batches(self.links, self.steps):
            parts = [*batch.T, next(sources, batch[:0, 0]), next(targets, batch[:0, 0])]
            x, y, unlinked_x, unlinked_y = self.get_entity_vectors(torch.cat(parts)).split(
                [len(part) for part in parts]
            )
            link_loss = _compute_mapping_loss(y, x @ self.source_to_target) + _compute_mapping_loss(
                x, y @ self.target_to_source
            )
            cycle_loss = _compute_mapping_loss(
                unlinked_x, unlinked_x @ self.source_to_target @ self.target_to_source
            ) + _compute_mapping_loss(unlinked_y, unlinked_y @ self.target_to_source @ self.source_to_target)
            yield self.options.link_weight * link_loss + self.options.round_trip_weight * cycle_loss


def _compute_mapping_loss(expected: Tensor, mapped: Tensor) -> Tensor:
    return (expected - mapped / mapped.norm().clamp_min(1e-6)).square().sum()
