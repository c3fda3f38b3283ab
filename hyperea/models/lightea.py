"""LightEA: Mao et al., "LightEA: A Scalable, Robust, and Interpretable Entity Alignment Framework via
Three-view Label Propagation", 2022."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from hyperea.geometry import Cosine
from hyperea.models.base import AlignmentModel, Embeddings
from hyperea.models.task import Task
from hyperea.nn.layers.label_propagation import SLICE_WIDTH, LabelPropagation
from hyperea.nn.proposals import PseudoLabelStore
from hyperea.ranking.scores import Scores, UnitCosineScores
from hyperea.ranking.sinkhorn import Sinkhorn
from hyperea.utils.errors import InputError

# Columns sum to 1, so probabilities above 0.5 are one-to-one. The epsilon excludes rounded ties.
MIN_PROBABILITY = 0.5 + 1e-6
# Entities with the same edges get the same vector. As in the authors' code, ties are broken at random.
TIE_BREAK = 1e-7


class LightEA(AlignmentModel):
    """Propagates random labels from the links through entities and relations, then applies Sinkhorn.

    Nothing is trained. An epoch is a round: each after the first adds the previous round's confident pairs
    to the links.

    Args:
        dim: The dimension of the output.
        label_dim: The dimension of the labels.
        hops: The number of propagation steps.
        candidates: The targets that each source keeps for Sinkhorn.
        temperature: The divisor of the cosines in Sinkhorn.
        sinkhorn: Whether Sinkhorn also decodes the result. Otherwise targets are ranked by cosine.
    """

    seed: Tensor

    def __init__(
        self,
        dim: int = 4096,
        label_dim: int = 1024,
        hops: int = 2,
        candidates: int = 500,
        temperature: float = 0.02,
        sinkhorn: bool = True,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        self.check_options(positive=("dim", "label_dim", "hops", "candidates", "temperature"))
        if label_dim % SLICE_WIDTH:
            raise InputError(f"label_dim must be a multiple of {SLICE_WIDTH}, got {label_dim}.")
        self.automatic_optimization = False
        self.register_buffer("seed", torch.randint(2**40, ()))
        self._cache: tuple[tuple[object, ...], Tensor] | None = None

    @property
    def decoding(self) -> str:
        return "sinkhorn" if self.options.sinkhorn else "greedy"

    @property
    def evidence(self) -> list[str]:
        return ["structure"]

    def build(self, task: Task) -> None:
        task.require_triples("relation")
        self.link_store = PseudoLabelStore(task.linked_nodes, task.sizes)
        self.propagation = LabelPropagation(task.triples, sum(task.sizes))

    def embed(self) -> Embeddings:
        if not self.options.sinkhorn:
            return self.placed(self._get_points(), Cosine())
        source, target = self._get_points().split(self.task.sizes)
        generator = torch.Generator().manual_seed(int(self.seed))
        tie_breakers = torch.rand(len(target), generator=generator).to(target)
        return _SinkhornEmbeddings(
            source, target, Cosine(), self.options.candidates, self.options.temperature, tie_breakers
        )

    def training_step(self, batch: Any) -> None:
        sources, targets = self.link_store.find_unlinked_nodes()
        if self.current_epoch and len(sources) and len(targets):
            points, options = self._get_points(), self.options
            scores = Sinkhorn(
                UnitCosineScores(points[sources], points[targets]), options.candidates, options.temperature
            )
            logits, indices = scores.logits.max(1)
            is_confident = logits > math.log(MIN_PROBABILITY)
            self.link_store.add(
                sources[is_confident], targets[scores.lists[is_confident, indices[is_confident]]]
            )
            self.distributed_context.broadcast_state(self.link_store)
        self.log("train/links", float(len(self.link_store.get_links())), prog_bar=True)

    def configure_optimizers(self) -> None: ...

    def _get_points(self) -> Tensor:
        """Return the embeddings of all nodes, cached until the seed, links or device change."""
        links, options = self.link_store.get_links(), self.options
        cache_key = int(self.seed), links.tolist(), self.device
        if self._cache is None or self._cache[0] != cache_key:
            self._cache = None  # Frees the old points before the new ones are made.
            generator = torch.Generator().manual_seed(int(self.seed) + len(links))
            self._cache = (
                cache_key,
                self.propagation(links, options.label_dim, options.hops, options.dim, generator),
            )
        return self._cache[1]


@dataclass(frozen=True)
class _SinkhornEmbeddings(Embeddings):
    candidates: int
    temperature: float
    tie_breakers: Tensor

    def decode_scores(self, sources: Tensor, targets: Tensor) -> Scores:
        cosines = UnitCosineScores(self.source[sources], self.target[targets])
        scores = Sinkhorn(cosines, self.candidates, self.temperature)
        scores.logits += TIE_BREAK * self.tie_breakers[targets][scores.lists]
        return scores
