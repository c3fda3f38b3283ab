"""IPTransE: Zhu et al., "Iterative Entity Alignment via Joint Knowledge Embeddings", 2017."""

from collections.abc import Iterator

import torch
from torch import Tensor
lazy import pandas as pd

from hyperea.models.schedule import Phase
from hyperea.models.task import Task
from hyperea.models.translation import Translation
from hyperea.nn.proposals import generate_pseudo_labels
from hyperea.nn.triples import Corruption, find_counterparts, swap_counterparts

MAX_BRANCHING = 100


class IPTransE(Translation):
    """Translations in which two consecutive relations sum to the relation that joins their endpoints.

    Linked pairs share a row. Periodically, triples are copied to likely counterparts for one pass.

    Args:
        dim: The embedding dimension.
        margin: The required energy difference between a negative and its positive.
        path_weight: The weight of the loss on paths.
        threshold: The cosine above which a source's nearest target is a likely counterpart.
        self_train_every: Epochs between passes over the copied triples.
        batch_size: Triples per step.
        lr: The learning rate of Adagrad.
    """

    shares_linked_rows = True
    paths: Tensor

    def __init__(
        self,
        dim: int = 100,
        margin: float = 1.5,
        path_weight: float = 0.1,
        threshold: float = 0.7,
        self_train_every: int = 100,
        batch_size: int = 5000,
        lr: float = 0.01,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()

    def build(self, task: Task) -> None:
        super().build(task)
        self.register_buffer("paths", _find_shortcut_paths(task.triples), persistent=False)

    def get_phases(self) -> dict[str, Phase]:
        return {"self_training": self.iterate_self_training_losses, "triples": self.iterate_triple_losses}

    def iterate_triple_losses(self) -> Iterator[Tensor]:
        paths = self.iterate_shards(self.paths, self.steps)
        for batch in self.iterate_shards(self.triples.triples):
            yield self.compute_margin_losses(
                batch
            ).sum() + self.options.path_weight * self._compute_path_loss(next(paths, self.paths[:0]))

    def iterate_self_training_losses(self) -> Iterator[Tensor]:
        if not self.current_epoch or self.current_epoch % max(self.options.self_train_every, 1):
            return
        node_count = self.node_count
        points = self.entities(self.triples.rows).detach()
        pairs, _ = generate_pseudo_labels(
            points, *self.find_unlinked_nodes(), 1, self.options.threshold, self.distributed_context
        )
        counterparts = find_counterparts(node_count, pairs)
        copies, replaced_nodes = swap_counterparts(self.triples.triples, counterparts)
        weights = (points[replaced_nodes] * points[counterparts[replaced_nodes]]).sum(1)
        for part in self.iterate_shards(torch.arange(len(copies), device=self.device)):
            side_draws, negative_nodes = torch.randint(
                node_count, (2, len(part)), generator=self.generator, device=self.device
            )
            yield weights[part] @ self.compute_margin_losses(
                copies[part], Corruption(side_draws % 2 == 0, negative_nodes[:, None])
            )

    def _compute_path_loss(self, paths: Tensor) -> Tensor:
        first, second, shortcut, branching = paths.T
        relation_count, source_relation_count = self.triples.relation_count, len(self.task.source.relations)
        random_values = self.sample_integers(len(shortcut))
        negative_relations = torch.where(
            shortcut < source_relation_count,
            random_values % source_relation_count,
            source_relation_count + random_values % (relation_count - source_relation_count),
        )
        # For unit vectors, ‖r₁ + r₂ − r‖² depends on r only through −2⟨r₁, r⟩ − 2⟨r₂, r⟩.
        relations = self.relations()
        products = (relations @ relations.T).flatten()

        def score_relation(relation: Tensor) -> Tensor:
            return products.index_select(0, first * relation_count + relation) + products.index_select(
                0, second * relation_count + relation
            )

        return (
            (self.options.margin + 2 * (score_relation(negative_relations) - score_relation(shortcut))).relu()
            / branching
        ).sum()


def _find_shortcut_paths(triples: Tensor) -> Tensor:
    """Return rows of (r₁, r₂, r, w) for each h –r₁→ m –r₂→ t with h –r→ t.

    w is the product of the branching factors of (h, r₁) and (m, r₂).
    """
    edges = pd.DataFrame(triples.numpy(), columns=["start", "relation", "end"])
    steps = edges.assign(branching=edges.groupby(["start", "relation"])["end"].transform("size"))
    steps = steps[steps.branching <= MAX_BRANCHING]
    paths = steps.merge(steps, left_on="end", right_on="start", suffixes=("_1", "_2"))
    paths = paths.assign(branching=paths.branching_1 * paths.branching_2)
    paths = paths[paths.branching <= MAX_BRANCHING].merge(
        edges, left_on=["start_1", "end_2"], right_on=["start", "end"]
    )
    return torch.tensor(paths[["relation_1", "relation_2", "relation", "branching"]].to_numpy())
