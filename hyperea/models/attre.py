"""AttrE: Trisedya, Qi and Zhang 2019.

"Entity Alignment between Knowledge Graphs Using Attribute Embeddings"
"""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from hyperea.models.schedule import Phase
from hyperea.models.task import Task
from hyperea.models.translation import Translation
from hyperea.nn.layers.tables import NormalizedEmbedding
from hyperea.utils.arrays import Strings

PREFIX_LENGTH, MIN_CHARACTER_FRACTION = 5, 1e-4


class AttrE(Translation):
    """A second embedding of each entity plus an attribute's embedding approximates the value's prefix.

    A consistency loss ties it to the structure embedding, which ranking uses. Linked pairs share rows.

    Args:
        dim: The embedding dimension.
        margin: The required energy difference between a negative and its positive triple.
        batch_size: Triples per step.
        lr: The learning rate of SGD.
    """

    shares_linked_rows = True
    attribute_triples: Tensor
    character_ids: Tensor

    def __init__(self, dim: int = 100, margin: float = 1.5, batch_size: int = 5000, lr: float = 0.01) -> None:
        super().__init__()
        self.save_hyperparameters()

    @property
    def evidence(self) -> list[str]:
        return ["structure", "attributes"]

    def build(self, task: Task) -> None:
        super().build(task)
        self.register_buffer("attribute_triples", task.attribute_triples, persistent=False)
        character_ids = _encode_characters(pa.concat_arrays([task.source.values, task.target.values]))
        self.register_buffer("character_ids", character_ids, persistent=False)
        counts = (
            len(self.entities.weight),
            int(self.attribute_triples[:, 1].max()) + 1,
            int(character_ids.max()) + 1,
        )
        self.attribute_view, self.attributes, self.characters = (
            NormalizedEmbedding(count, self.options.dim) for count in counts
        )

    def create_optimizer(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.parameters(), self.options.lr)

    def get_phases(self) -> dict[str, Phase]:
        return {
            "triples": self.iterate_margin_losses,
            "attributes": self.iterate_attribute_losses,
            "joining": self.iterate_consistency_losses,
        }

    def iterate_attribute_losses(self) -> Iterator[Tensor]:
        # A value is the sum of the means of its prefixes, so its first characters weigh most.
        weights = (
            torch.arange(PREFIX_LENGTH, 0, -1, device=self.device)
            .to(self.characters.weight)
            .reciprocal()
            .cumsum(0)
            .flip(0)
        )
        for batch in self.iterate_shards(self.attribute_triples):
            nodes, attributes, values = batch.T
            value_vectors = embedding_bag(
                self.character_ids[values],
                self.characters(),
                mode="sum",
                per_sample_weights=weights.repeat(len(batch), 1),
            )
            expected = value_vectors - self.attributes().index_select(0, attributes)
            positive, negative = self.attribute_view(
                self.triples.rows[
                    torch.stack([nodes, self.triples.sample_intra_graph_nodes(nodes, self.generator)])
                ]
            )
            # Both are unit vectors, so their energies differ by one inner product.
            yield (self.options.margin + 2 * torch.linalg.vecdot(expected, negative - positive)).relu().sum()

    def iterate_consistency_losses(self) -> Iterator[Tensor]:
        nodes_per_row = torch.bincount(self.triples.rows).to(self.dtype)
        for _ in range(math.ceil(self.node_count / self.options.batch_size)):
            yield nodes_per_row @ (1 - torch.linalg.vecdot(self.entities(), self.attribute_view()))


def _encode_characters(values: Strings) -> Tensor:
    """Return character IDs for the prefixes of `values`. 0 denotes padding and rare characters."""
    for pattern, replacement in ((r'(?s) *\(.*|".*|[.,)]', ""), ("[_-]", " ")):
        values = pc.replace_substring_regex(values, pattern, replacement)
    code_points, counts = np.unique(
        np.frombuffer("".join(pc.unique(values).to_pylist()).encode("utf-32-le"), np.uint32),
        return_counts=True,
    )
    alphabet = np.union1d([0], code_points[counts >= MIN_CHARACTER_FRACTION * counts.sum()])
    prefixes = np.array(values.to_pylist(), f"U{PREFIX_LENGTH}").view(np.uint32).reshape(-1, PREFIX_LENGTH)
    return torch.tensor(np.where(np.isin(prefixes, alphabet), alphabet.searchsorted(prefixes), 0))
