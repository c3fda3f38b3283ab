"""TransE (Bordes et al. 2013) on the union of the two graphs: the simplest structural baseline."""

import torch
from torch import Tensor

from hyperea.models.schedule import Phase
from hyperea.models.translation import Translation


class TransE(Translation):
    """The training links become triples of one more relation, in both directions.

    That relation's vector is fixed at zero. A learned one would enforce b ≈ a + r while ranking compares a
    with b, which scores at the random baseline.

    Args:
        dim: The embedding dimension.
        margin: The required energy difference between a negative and its positive triple.
        batch_size: Triples per step.
        lr: The learning rate of Adagrad.
    """

    def __init__(self, dim: int = 100, margin: float = 1.5, batch_size: int = 5000, lr: float = 0.1) -> None:
        super().__init__()
        self.save_hyperparameters()

    def build_training_triples(self, triples: Tensor) -> Tensor:
        self.same_as_relation = int(triples[:, 1].max()) + 1
        heads, tails = torch.cat([self.links, self.links.flip(1)]).T
        return torch.cat(
            [triples, torch.stack([heads, torch.full_like(heads, self.same_as_relation), tails], 1)]
        )

    def get_relation_vectors(self, relations: Tensor) -> Tensor:
        return super().get_relation_vectors(relations) * (relations != self.same_as_relation)[:, None]

    def get_phases(self) -> dict[str, Phase]:
        return {"triples": self.iterate_margin_losses}
