"""RNM: Zhu et al., "Relation-Aware Neighborhood Matching Model for Entity Alignment", 2021."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from hyperea.geometry import Manhattan
from hyperea.models.base import Embeddings
from hyperea.models.highway import HighwayModel
from hyperea.models.schedule import Phase
from hyperea.models.task import Task
from hyperea.nn.layers.dense import create_glorot_parameter
from hyperea.nn.layers.tables import normalize_rows
from hyperea.nn.losses.manhattan import compute_link_margin_loss
from hyperea.ranking.neighbor_matching import match_neighbors
from hyperea.ranking.scores import AdjustedScores, Scores


class Rnm(HighwayModel):
    """A gated GCN on names. Decoding reduces distances where the neighbors and their relations match.

    The matching runs among all entities outside the training links, regardless of which are scored.

    Args:
        negatives: Negatives per link endpoint.
        margin: The required difference in distance between a negative and the counterpart.
        slices: Steps per epoch, each on a batch of the links and the full graph.
        link_epochs: Epochs before negatives are mined again and the triple loss is added.
        triple_weight: The weight of the triple loss.
        matching_rounds: Rounds of matching. With 0, targets are ranked by distance alone.
        lr: The learning rate of Adam.
    """

    self_loops = False
    triples: Tensor

    def __init__(
        self,
        negatives: int = 125,
        margin: float = 1.0,
        slices: int = 20,
        link_epochs: int = 50,
        triple_weight: float = 0.001,
        matching_rounds: int = 4,
        lr: float = 0.001,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        self.check_options(positive=("negatives", "slices", "lr"))

    @property
    def decoding(self) -> str:
        return "neighbour matching" if self.options.matching_rounds > 0 else "greedy"

    def build(self, task: Task) -> None:
        super().build(task)
        self.register_buffer("triples", task.triples, persistent=False)
        self.translation = create_glorot_parameter(2 * self.names.shape[1], self.names.shape[1])

    def compute_inputs(self) -> Tensor:
        return normalize_rows(self.names)

    def embed(self) -> Embeddings:
        points = self.encode()
        if self.options.matching_rounds <= 0:
            return self.placed(points, Manhattan())
        source, target = points.split(self.task.sizes)
        return _NeighborMatchingEmbeddings(
            source, target, Manhattan(), self, self.compute_relation_means(points)
        )

    def on_train_epoch_start(self) -> None:
        if self.current_epoch in (0, self.options.link_epochs):
            with torch.no_grad():
                self.nearest_negatives.mine(self.encode(), self.links, self.distributed_context)

    def get_phases(self) -> dict[str, Phase]:
        # The second stage is a separate phase, so that it starts with a new optimizer.
        return {
            "links": lambda: self.iterate_stage_losses(joint=False),
            "joint": lambda: self.iterate_stage_losses(joint=True),
        }

    def iterate_stage_losses(self, *, joint: bool) -> Iterator[Tensor]:
        options = self.options
        if joint != (self.current_epoch >= options.link_epochs):
            return
        parts = self.iterate_batches(torch.arange(len(self.links), device=self.device), options.slices)
        for part, triples in zip(parts, self.iterate_batches(self.triples, options.slices), strict=False):
            points = self.encode()
            loss = compute_link_margin_loss(
                points, self.links[part], self.nearest_negatives.lists[part], options.margin
            )
            if joint:
                heads, tails = points.index_select(0, triples[:, ::2].T.flatten()).chunk(2)
                translations = (self.compute_relation_means(points) @ self.translation).index_select(
                    0, triples[:, 1]
                )
                loss = loss + options.triple_weight * Manhattan().distance(heads + translations, tails).mean()
            yield loss


@dataclass(frozen=True)
class _NeighborMatchingEmbeddings(Embeddings):
    model: Rnm
    relations: Tensor

    def decode_scores(self, sources: Tensor, targets: Tensor) -> Scores:
        model, source_relation_count = self.model, len(self.model.task.source.relations)
        points, offset = torch.cat([self.source, self.target]), len(self.source)
        pairs, gains = match_neighbors(
            points,
            self.relations,
            source_relation_count,
            model.triples,
            model.links,
            model.find_unlinked_nodes(),
            model.options.matching_rounds,
        )
        base = super().decode_scores(sources, targets)
        return AdjustedScores(base, sources, targets + offset, pairs, gains)
