"""The base of the translation methods: tables of unit vectors in which h + r ≈ t."""

import math
from collections.abc import Iterator
from typing import ClassVar

import torch
from torch import Tensor

from hyperea.geometry import Cosine
from hyperea.models.base import Embeddings
from hyperea.models.schedule import ScheduledModel
from hyperea.models.task import Task
from hyperea.nn.edges import compute_squared_norms
from hyperea.nn.layers.tables import Initializer, NormalizedEmbedding
from hyperea.nn.triples import Corruption, Triples, assign_shared_rows


class Translation(ScheduledModel):
    """The energy of a triple is ‖h + r − t‖². Losses are sums, as in the OpenEA study (Sun et al. 2020).

    A subclass saves the hyperparameters `dim`, `batch_size` and `lr`.

    Attributes:
        steps: The number of steps per pass over the triples. Other phases often use the same number.
    """

    initializer: ClassVar[Initializer] = "normal"
    shares_linked_rows = False

    @property
    def evidence(self) -> list[str]:
        return ["structure"]

    def build(self, task: Task) -> None:
        self.check_options(positive=("dim", "batch_size", "lr"))
        super().build(task)
        self.node_count = sum(task.sizes)
        rows = (
            assign_shared_rows(self.node_count, self.links)
            if self.shares_linked_rows
            else torch.arange(self.node_count)
        )
        triples = self.build_training_triples(task.triples)
        self.triples = Triples(triples, len(task.source), rows, int(triples[:, 1].max()) + 1)
        self.entities = NormalizedEmbedding(int(rows.max()) + 1, self.options.dim, self.initializer)
        self.relations = NormalizedEmbedding(self.triples.relation_count, self.options.dim, self.initializer)
        self.steps = math.ceil(len(triples) / self.options.batch_size)

    def build_training_triples(self, triples: Tensor) -> Tensor:
        """Return the triples to train on. A subclass may extend the graphs' `triples`."""
        return triples

    def create_optimizer(self) -> torch.optim.Optimizer:
        # With PyTorch's default accumulator of 0, the first step would change every weight by `lr`.
        return torch.optim.Adagrad(
            self.parameters(), self.options.lr, initial_accumulator_value=0.1, fused=self.device.type == "cpu"
        )

    def embed(self) -> Embeddings:
        return self.placed(self.entities(self.triples.rows), Cosine())

    def get_entity_vectors(self, nodes: Tensor) -> Tensor:
        return self.entities(self.triples.rows[nodes])

    def get_relation_vectors(self, relations: Tensor) -> Tensor:
        return self.relations().index_select(0, relations)

    def compute_energy(self, batch: Tensor) -> Tensor:
        heads, tails = self.get_entity_vectors(batch[:, ::2].T)
        return compute_squared_norms(heads + self.get_relation_vectors(batch[:, 1]) - tails)

    def compute_contrastive_energies(
        self, batch: Tensor, corruption: Corruption | None = None
    ) -> tuple[Tensor, Tensor]:
        """Return the energies of the triples in `batch` [n] and of their negatives [n, k].

        Without `corruption`, each triple has one uniformly sampled negative.
        """
        corruption = corruption or self.triples.corrupt(batch, 1, self.generator)
        endpoints = torch.where(corruption.replaces_head[:, None], batch[:, [2, 0]], batch[:, ::2])
        signs = 1 - 2 * corruption.replaces_head[:, None].to(self.dtype)
        # With q = h + r for a new tail, or t − r for a new head, entity e has energy ‖q‖² + 1 − 2⟨q, e⟩.
        queries = torch.addcmul(
            self.get_entity_vectors(endpoints[:, 0]), signs, self.get_relation_vectors(batch[:, 1])
        )
        candidates = self.triples.rows[torch.cat([endpoints[:, 1:], corruption.nodes], 1)]
        energies = (
            compute_squared_norms(queries)[:, None]
            + 1
            - 2 * self.entities.compute_products(queries, candidates)
        )
        return energies[:, 0], energies[:, 1:]

    def compute_margin_losses(self, batch: Tensor, corruption: Corruption | None = None) -> Tensor:
        """Return [margin + f(triple) − f(negative)]₊ for each triple in `batch`."""
        positive, negative = self.compute_contrastive_energies(batch, corruption)
        return (self.options.margin + positive[:, None] - negative).relu().sum(1)

    def iterate_margin_losses(self) -> Iterator[Tensor]:
        for batch in self.iterate_shards(self.triples.triples):
            yield self.compute_margin_losses(batch).sum()
