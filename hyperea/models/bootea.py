"""BootEA: Sun et al., "Bootstrapping Entity Alignment with Knowledge Graph Embedding", 2018."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn.functional import softplus

from hyperea.geometry import Cosine
from hyperea.models.schedule import Phase
from hyperea.models.task import Task
from hyperea.models.translation import Translation
from hyperea.nn.proposals import generate_pseudo_labels, select_one_to_one
from hyperea.nn.sampling.negatives import find_intra_graph_neighbors
from hyperea.nn.triples import find_counterparts, swap_counterparts
from hyperea.ranking.search import is_group_maximum

CANDIDATE_COUNT, MAX_NEIGHBORS = 10, 2000


class BootEA(Translation):
    """A limit-based loss on energies, negatives from nearest neighbors, and revisable pseudo-labels.

    Linked entities are swapped into each other's triples. Each round pseudo-labels confident pairs,
    one-to-one, and makes one pass over their swapped triples.

    Args:
        dim: The embedding dimension.
        true_limit: The upper limit on the energy of a positive triple.
        false_limit: The lower limit on the energy of a negative triple.
        negative_weight: The weight of the negatives' loss.
        negatives: Negatives per triple.
        neighbour_share: The nearest fraction of a graph (at most 2,000 nodes) that supplies negatives.
        threshold: The cosine above which a pair may be pseudo-labeled.
        round_epochs: Epochs per round.
        batch_size: Triples per step.
        lr: The learning rate of Adagrad.
    """

    pseudo_labels: Tensor
    snapshot: Tensor

    def __init__(
        self,
        dim: int = 100,
        true_limit: float = 0.01,
        false_limit: float = 2.0,
        negative_weight: float = 0.2,
        negatives: int = 10,
        neighbour_share: float = 0.1,
        threshold: float = 0.7,
        round_epochs: int = 10,
        batch_size: int = 5000,
        lr: float = 0.01,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        self._neighbors: Tensor | None = None

    def build(self, task: Task) -> None:
        super().build(task)
        self.register_buffer("pseudo_labels", torch.full((len(task.source),), -1))
        # Checkpoints store the embeddings from which the much larger neighbor lists are recomputed.
        self.register_buffer("snapshot", torch.zeros_like(self.entities.weight))

    def build_training_triples(self, triples: Tensor) -> Tensor:
        self.original_triple_count = len(triples)
        return torch.cat(
            [triples, swap_counterparts(triples, find_counterparts(self.node_count, self.links))[0]]
        )

    def on_train_start(self) -> None:
        self._neighbors = self._find_neighbors() if self.snapshot.any() else None

    def get_phases(self) -> dict[str, Phase]:
        return {"labels": self.iterate_pseudo_label_losses, "triples": self.iterate_triple_losses}

    def iterate_triple_losses(self) -> Iterator[Tensor]:
        options = self.options
        for batch in self.iterate_shards(self.triples.triples):
            positive, negative = self.compute_contrastive_energies(
                batch, self.triples.corrupt(batch, options.negatives, self.generator, self._neighbors)
            )
            yield (positive - options.true_limit).relu().sum() + options.negative_weight * (
                options.false_limit - negative
            ).relu().sum()

    def iterate_pseudo_label_losses(self) -> Iterator[Tensor]:
        if not self.current_epoch or self.current_epoch % max(self.options.round_epochs, 1):
            return
        pairs = self._update_pseudo_labels(self.entities(self.triples.rows).detach())
        copies, _ = swap_counterparts(
            self.triples.triples[: self.original_triple_count], find_counterparts(self.node_count, pairs)
        )
        for batch in self.iterate_shards(copies):
            yield softplus(self.compute_energy(batch)).sum()
        self.snapshot.copy_(self.entities.weight.detach())
        self._neighbors = self._find_neighbors()

    def _update_pseudo_labels(self, points: Tensor) -> Tensor:
        """Return the updated pseudo-labels. One is replaced only by a better pair with a shared endpoint."""
        labeled_sources = (self.pseudo_labels >= 0).nonzero()[:, 0]
        new_pairs = select_one_to_one(
            *generate_pseudo_labels(
                points,
                *self.find_unlinked_nodes(),
                CANDIDATE_COUNT,
                self.options.threshold,
                self.distributed_context,
            )
        )
        pairs = torch.cat([new_pairs, torch.stack([labeled_sources, self.pseudo_labels[labeled_sources]], 1)])
        for end in (0, 1):
            pairs = pairs[is_group_maximum(pairs[:, end], points[pairs].prod(1).sum(1))]
        pairs = self.distributed_context.broadcast_rows(pairs)
        self.pseudo_labels.fill_(-1)[pairs[:, 0]] = pairs[:, 1]
        return pairs

    def _find_neighbors(self) -> Tensor:
        k = min(max(int(self.options.neighbour_share * min(self.task.sizes)), 1), MAX_NEIGHBORS)
        return find_intra_graph_neighbors(
            Cosine(), self.snapshot.split(self.task.sizes), k, self.distributed_context
        )
