"""GCN-Align: Wang et al. 2018.

"Cross-lingual Knowledge Graph Alignment via Graph Convolutional Networks"
"""

import logging
import math
from collections.abc import Iterator

import torch
from torch import Tensor

from hyperea.geometry import Manhattan
from hyperea.models.base import Embeddings
from hyperea.models.schedule import Phase, ScheduledModel
from hyperea.models.task import Task
from hyperea.nn.adjacency import Adjacency
from hyperea.nn.layers.tables import NormalizedEmbedding
from hyperea.nn.losses.manhattan import compute_link_margin_loss
from hyperea.nn.neighborhoods import build_functionality_adjacency

KEPT_ATTRIBUTE_FRACTION = 0.7


class GcnAlign(ScheduledModel):
    """Z = Â·ReLU(Â·X), on trainable entity vectors and on the sums of their attribute vectors.

    There are no layer weights. Without attributes in both graphs, only the structure channel is used.

    Args:
        dim: The dimension of each channel.
        attribute_weight: The weight of the attribute channel in the L1 distance. 0 disables it.
        negatives: Random negatives per link endpoint.
        margin: The required difference in distance between a negative and the counterpart.
        lr: The learning rate of SGD. It is large because the loss is a mean.
    """

    def __init__(
        self,
        dim: int = 100,
        attribute_weight: float = 0.1,
        negatives: int = 5,
        margin: float = 3.0,
        lr: float = 8.0,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        self.check_options(positive=("dim", "negatives", "lr"), fractions=("attribute_weight",))
        self.uses_attributes = attribute_weight > 0

    @property
    def evidence(self) -> list[str]:
        return ["structure", "attributes"] if self.uses_attributes else ["structure"]

    def build(self, task: Task) -> None:
        super().build(task)
        node_count = sum(task.sizes)
        self.adjacency = build_functionality_adjacency(task.triples, node_count)
        self.entities = NormalizedEmbedding(node_count, self.options.dim, "short")
        if self.uses_attributes and not (len(task.source.attributes) and len(task.target.attributes)):
            logging.getLogger("hyperea").warning(
                "A graph has no attributes, so GCN-Align uses only the structure."
            )
            self.uses_attributes = False
        if self.uses_attributes:
            nodes, attributes = task.attribute_triples[:, :2].unique(dim=0).T
            ranks = attributes.bincount().argsort(descending=True, stable=True).argsort()[attributes]
            attribute_count = math.ceil(KEPT_ATTRIBUTE_FRACTION * (int(ranks.max()) + 1))
            self.attribute_incidence = Adjacency(
                nodes[ranks < attribute_count], ranks[ranks < attribute_count], (node_count, attribute_count)
            )
            self.attributes = NormalizedEmbedding(attribute_count, self.options.dim, "short")

    def create_optimizer(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.parameters(), self.options.lr)

    def embed(self) -> Embeddings:
        attribute_weight = self.options.attribute_weight * self.uses_attributes
        channels = [
            weight * channel
            for weight, channel in zip(
                (1 - attribute_weight, attribute_weight), self._iterate_channels(), strict=False
            )
        ]
        return self.placed(torch.cat(channels, 1), Manhattan())

    def get_phases(self) -> dict[str, Phase]:
        return {"links": self.iterate_link_losses}

    def iterate_link_losses(self) -> Iterator[Tensor]:
        negatives = self.sample_integers(len(self.links), 2, self.options.negatives) % len(
            self.entities.weight
        )
        for channel in self._iterate_channels():
            yield compute_link_margin_loss(channel, self.links, negatives, self.options.margin)

    def _iterate_channels(self) -> Iterator[Tensor]:
        yield self._convolve(self.entities())
        if self.uses_attributes:
            yield self._convolve(self.attribute_incidence(self.attributes()))

    def _convolve(self, x: Tensor) -> Tensor:
        return self.adjacency(self.adjacency(x).relu_())
