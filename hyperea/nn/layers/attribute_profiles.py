"""JAPE's embedding of an entity's attribute set."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from hyperea.nn.adjacency import Adjacency
from hyperea.nn.layers.tables import NormalizedEmbedding
from hyperea.nn.losses.nce import NoiseContrastiveLoss
from hyperea.nn.neighborhoods import build_incidence_matrix

KEPT_FRACTION, NOISE_FRACTION = 0.9, 0.2


class AttributeProfiles(nn.Module):
    """Skip-gram vectors of the attributes that occur together, and each node's mean of them.

    Args:
        rows: Each node's row in the entity table. Nodes that share a row merge their attributes, which
            aligns the attributes of the two graphs.
        attribute_triples: Rows of (node, attribute, value).
        source_attribute_count: The number of the source's attributes, which come first.
    """

    rows: Tensor
    pairs: Tensor
    cumulative: Tensor

    def __init__(
        self, rows: Tensor, attribute_triples: Tensor, source_attribute_count: int, dim: int
    ) -> None:
        super().__init__()
        frequencies = attribute_triples[:, 1].bincount()
        common = [
            part >= part.float().quantile(1 - KEPT_FRACTION)
            for part in frequencies.tensor_split([source_attribute_count])
        ]
        nodes, attributes, _ = attribute_triples[torch.cat(common)[attribute_triples[:, 1]]].T
        self.attribute_incidence = Adjacency(rows[nodes], attributes, (int(rows.max()) + 1, len(frequencies)))
        self.register_buffer("rows", rows, persistent=False)
        incidence_matrix = build_incidence_matrix(rows[nodes], attributes, self.attribute_incidence.shape)
        cooccurrences = (incidence_matrix.T @ incidence_matrix).tocoo()
        pairs, counts = (
            torch.tensor(np.column_stack(cooccurrences.coords)).long(),
            torch.tensor(cooccurrences.data),
        )
        self.register_buffer("pairs", pairs, persistent=False)
        # An attribute's pair with itself keeps a weight of 1, so that there is always a pair to draw.
        self.register_buffer(
            "cumulative", counts.where(pairs[:, 0] != pairs[:, 1], 1).cumsum(0), persistent=False
        )
        self.inputs, self.outputs = (NormalizedEmbedding(len(frequencies), dim, "xavier") for _ in range(2))
        self.contrast = NoiseContrastiveLoss(frequencies, NOISE_FRACTION * len(frequencies))

    def compute_loss(self, batch_size: int, generator: torch.Generator) -> Tensor:
        """Return the loss of `batch_size` attribute pairs, sampled in proportion to their co-occurrence."""
        random_values = torch.randint(
            int(self.cumulative[-1]), (batch_size,), generator=generator, device=self.pairs.device
        )
        centers, contexts = self.pairs[torch.searchsorted(self.cumulative, random_values, right=True)].T
        return self.contrast(self.inputs(centers), self.outputs(), contexts, generator)

    @torch.no_grad()
    def forward(self) -> Tensor:
        """Return a unit vector for each node, or zero for a node without attributes."""
        return normalize(self.attribute_incidence(self.inputs()))[self.rows]
