"""MultiKE: Zhang et al., "Multi-view Knowledge Graph Embedding for Entity Alignment", 2019."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, softplus

from hyperea.geometry import Cosine
from hyperea.models.base import Embeddings
from hyperea.models.schedule import Phase
from hyperea.models.task import Task
from hyperea.models.translation import Translation
from hyperea.nn.edges import compute_squared_norms
from hyperea.nn.layers.attribute_encoder import AttributeEncoder
from hyperea.nn.layers.predicate_matching import PredicateMatcher
from hyperea.nn.layers.tables import NormalizedEmbedding, initialize_rows
from hyperea.nn.triples import find_counterparts, swap_counterparts
from hyperea.utils.arrays import matches_pattern

MIN_ATTRIBUTE_COUNT = 10


class MultiKE(Translation):
    """A name view, a relation view and an attribute view, tied to a combined table that ranking uses.

    Linked entities, and predicates with similar names, are swapped into each other's triples.

    Args:
        dim: The embedding dimension. Names and values are projected to it at random.
        negatives: Negatives per relation triple.
        round_epochs: Epochs between updates of the predicate matches, and before their first use.
        batch_size: Triples or entities per step.
        lr: The learning rate of SGD.
        joining_lr: The learning rate of the consistency loss between the views.
    """

    initializer = "xavier"
    names: Tensor

    def __init__(
        self,
        dim: int = 100,
        negatives: int = 10,
        round_epochs: int = 10,
        batch_size: int = 5000,
        lr: float = 0.001,
        joining_lr: float = 0.004,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        self.check_options(positive=("negatives", "round_epochs", "joining_lr"))

    @property
    def evidence(self) -> list[str]:
        return ["structure", "names", "attributes"]

    def build(self, task: Task) -> None:
        super().build(task)
        task.require_triples("attribute")
        source, target, dim = task.source, task.target, self.options.dim
        self.register_buffer("names", self._project_vectors(task.features), persistent=False)
        # The relation view is the inherited `entities`.
        self.combined, self.attribute_view = (
            NormalizedEmbedding(sum(task.sizes), dim, "xavier") for _ in range(2)
        )
        self.attributes = nn.Parameter(
            initialize_rows(len(source.attributes) + len(target.attributes), dim, "xavier")
        )
        self.encoders = nn.ModuleDict(
            {
                encoder_name: AttributeEncoder(dim)
                for encoder_name in ("attribute_view", "combined", "swapped", "renamed")
            }
        )
        self.relation_pairs = PredicateMatcher(source.relations, target.relations)
        self.attribute_pairs = PredicateMatcher(source.attributes, target.attributes)

    def on_train_start(self) -> None:
        values, attribute_triples = (
            (self.task.source.values, self.task.target.values),
            self.task.attribute_triples,
        )
        is_text = torch.cat([torch.tensor(~matches_pattern(part, "http")) for part in values])
        is_common = attribute_triples[:, 1].bincount() >= MIN_ATTRIBUTE_COUNT
        self.attribute_triples = attribute_triples[
            is_common[attribute_triples[:, 1]] & is_text[attribute_triples[:, 2]]
        ].to(self.device)
        self.values = self._project_vectors(torch.tensor(self.task.encode(*values))).to(self.names)
        self.counterparts = find_counterparts(len(self.names), self.links)

    def create_optimizer(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.parameters(), self.options.lr)

    def embed(self) -> Embeddings:
        return self.placed(self.combined(), Cosine())

    def get_phases(self) -> dict[str, Phase]:
        return {
            "triples": self.iterate_triple_losses,
            "joining": self.iterate_consistency_losses,
            "copied_triples": self.iterate_swapped_triple_losses,
            "attributes": self.iterate_attribute_losses,
            "joining_again": self.iterate_consistency_losses,
            "copied_attributes": self.iterate_swapped_attribute_losses,
        }

    def on_train_epoch_start(self) -> None:
        if self.current_epoch and self.current_epoch % self.options.round_epochs == 0:
            self.relation_pairs.update_strengths(self.relations.weight)
            self.attribute_pairs.update_strengths(self.attributes)
            for pairs in (self.relation_pairs, self.attribute_pairs):
                self.distributed_context.broadcast_state(pairs)

    def iterate_triple_losses(self) -> Iterator[Tensor]:
        for batch in self.iterate_shards(self.triples.triples):
            positive, negative = self.compute_contrastive_energies(
                batch, self.triples.corrupt(batch, self.options.negatives, self.generator)
            )
            endpoints, relations = batch[:, ::2].T, self.get_relation_vectors(batch[:, 1])
            (heads, tails), combined = self.entities(endpoints), self.combined(endpoints)
            head_losses = compute_squared_norms(combined[0] + relations - tails)
            cross_view_losses = head_losses + compute_squared_norms(heads + relations - combined[1])
            name_loss = compute_squared_norms(combined - self.names[endpoints]).sum() / 2
            yield softplus(positive).sum() + softplus(-negative).sum() + cross_view_losses.sum() + name_loss

    def iterate_consistency_losses(self) -> Iterator[Tensor]:
        for nodes in self.iterate_shards(torch.arange(len(self.names), device=self.device)):
            combined, views = (
                self.combined(nodes),
                (self.names[nodes], self.entities(nodes), self.attribute_view(nodes)),
            )
            squared_distances = torch.stack([compute_squared_norms(combined - view) for view in views])
            yield self.options.joining_lr / self.options.lr * squared_distances.sum()

    def iterate_swapped_triple_losses(self) -> Iterator[Tensor]:
        for batch in self.iterate_shards(swap_counterparts(self.triples.triples, self.counterparts)[0]):
            yield 2 * self.compute_energy(batch).sum()
        for batch in self._iterate_swapped_predicates(self.relation_pairs, self.triples.triples):
            yield 2 * self.relation_pairs.strengths[batch[:, 1]] @ softplus(self.compute_energy(batch))

    def iterate_attribute_losses(self) -> Iterator[Tensor]:
        weights = (1 - 2.5 * (1 - self.attribute_pairs.strengths)).clamp_min(0.2)
        for batch in self.iterate_batches(self.attribute_triples):
            combined = self.combined(batch[:, 0])
            yield (
                weights[batch[:, 1]]
                @ self._compute_attribute_losses("attribute_view", batch, self.attribute_view(batch[:, 0]))
                + self._compute_attribute_losses("combined", batch, combined).sum()
                + compute_squared_norms(combined - self.names[batch[:, 0]]).sum() / 2
            )

    def iterate_swapped_attribute_losses(self) -> Iterator[Tensor]:
        copies = self.attribute_triples[self.counterparts[self.attribute_triples[:, 0]] >= 0]
        for batch in self.iterate_batches(copies):
            entity_vectors = self.attribute_view(self.counterparts[batch[:, 0]])
            yield 2 * self._compute_attribute_losses("swapped", batch, entity_vectors).sum()
        for batch in self._iterate_swapped_predicates(self.attribute_pairs, self.attribute_triples):
            strengths = self.attribute_pairs.strengths[batch[:, 1]]
            yield strengths @ self._compute_attribute_losses(
                "renamed", batch, self.attribute_view(batch[:, 0])
            )

    def _iterate_swapped_predicates(self, pairs: PredicateMatcher, triples: Tensor) -> Iterator[Tensor]:
        if self.current_epoch >= self.options.round_epochs:
            yield from self.iterate_batches(pairs.swap_predicates(triples))

    def _compute_attribute_losses(
        self, encoder_name: str, attribute_triples: Tensor, entity_vectors: Tensor
    ) -> Tensor:
        codes = self.encoders[encoder_name](
            self.attributes.index_select(0, attribute_triples[:, 1]), self.values[attribute_triples[:, 2]]
        )
        return softplus(compute_squared_norms(entity_vectors - codes))

    def _project_vectors(self, vectors: Tensor) -> Tensor:
        projection = torch.empty(vectors.shape[1], self.options.dim)
        return normalize(
            vectors @ nn.init.orthogonal_(projection, generator=torch.Generator().manual_seed(0))
        )
