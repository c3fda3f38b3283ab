"""IMUSE: He et al., "Unsupervised Entity Alignment Using Attribute Triples and Relation Triples", 2019."""

import logging
import math
from collections.abc import Iterator

import torch
from torch import Tensor

from hyperea.features.similar_values import find_similar_entities
from hyperea.models.schedule import Phase
from hyperea.models.task import Task
from hyperea.models.translation import Translation


class Imuse(Translation):
    """Pairs entities with similar attribute values once, and minimizes their distance in TransE.

    Args:
        dim: The embedding dimension.
        margin: The required energy difference between a negative and its positive triple.
        attribute_threshold: The similarity of names above which two attributes are compared.
        entity_threshold: The mean similarity of values above which two entities are paired.
        use_seeds: Whether the training links share rows, as benchmarked. The paper uses none.
        batch_size: Triples per step.
        lr: The learning rate of SGD.
    """

    pairs: Tensor

    def __init__(
        self,
        dim: int = 100,
        margin: float = 1.5,
        attribute_threshold: float = 0.6,
        entity_threshold: float = 0.6,
        use_seeds: bool = True,
        batch_size: int = 5000,
        lr: float = 0.01,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        self.shares_linked_rows = use_seeds

    @property
    def evidence(self) -> list[str]:
        return ["structure", "attributes"]

    def build(self, task: Task) -> None:
        super().build(task)
        task.require_triples("attribute")

    def on_train_start(self) -> None:
        source, target = self.task.source, self.task.target
        similar_pairs = find_similar_entities(
            source, target, self.options.attribute_threshold, self.options.entity_threshold
        )
        logging.getLogger("hyperea").info(f"Paired {len(similar_pairs):,} entities by their values")
        self.pairs = (torch.tensor(similar_pairs) + torch.tensor([0, len(source)])).to(self.device)

    def create_optimizer(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.parameters(), self.options.lr)

    def get_phases(self) -> dict[str, Phase]:
        return {"triples": self.iterate_margin_losses, "pairs": self.iterate_pair_losses}

    def iterate_pair_losses(self) -> Iterator[Tensor]:
        for _ in range(math.ceil(len(self.pairs) / self.options.batch_size)):
            sources, targets = self.get_entity_vectors(self.pairs.T)
            yield (sources - targets).square().sum()
