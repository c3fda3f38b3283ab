"""KDCoE: Chen et al. 2018.

"Co-training Embeddings of Knowledge Graphs and Entity Descriptions for Cross-lingual Entity Alignment"
"""

from collections.abc import Iterator
from functools import cached_property

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, softplus

from hyperea.features.descriptions import encode_first_words, get_descriptions
from hyperea.models.mtranse import MTransE
from hyperea.models.schedule import Phase
from hyperea.models.task import Task
from hyperea.nn.layers.dense import create_glorot_linear
from hyperea.nn.proposals import generate_pseudo_labels

WORD_COUNT, ENCODING_BATCH_SIZE = 4, 2048


class KDCoE(MTransE):
    """Co-training of MTransE with negatives and a text encoder, which exchange pseudo-labels.

    The encoder reads the first four words of an entity's description, or else of its name. A round takes
    pseudo-labels from the structure, trains the encoder, then takes its pseudo-labels. Ranking uses only the
    structure embeddings.

    Args:
        dim: The dimension of the structure vectors.
        margin: The required energy difference between a negative and its positive triple.
        link_weight: The weight of the loss on the training links.
        proposal_weight: The weight of the loss on pseudo-labels.
        text_threshold: The cosine above which the encoder pseudo-labels a source's nearest target.
        structure_threshold: The corresponding threshold for the structure embeddings.
        round_epochs: Epochs per round.
        text_steps: Encoder steps per round.
        text_batch_size: Pairs per encoder step.
        batch_size: Triples per step.
        lr: The learning rate of Adagrad.
    """

    pseudo_labels: Tensor

    def __init__(
        self,
        dim: int = 100,
        margin: float = 1.5,
        link_weight: float = 5.0,
        proposal_weight: float = 0.1,
        text_threshold: float = 0.95,
        structure_threshold: float = 0.8,
        round_epochs: int = 100,
        text_steps: int = 100,
        text_batch_size: int = 512,
        batch_size: int = 5000,
        lr: float = 0.01,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        self.check_options(positive=("round_epochs", "text_batch_size"))

    @property
    def evidence(self) -> list[str]:
        return ["structure", "names", "attributes"]

    def build(self, task: Task) -> None:
        super().build(task)
        self.encoder = _TextEncoder(task.features.shape[1])
        # Each source's latest pseudo-label from the structure, and from the text.
        self.register_buffer("pseudo_labels", torch.full((2, len(task.source)), -1))

    def get_phases(self) -> dict[str, Phase]:
        return {
            "text": self.iterate_text_losses,
            "triples": self.iterate_margin_losses,
            "links": self.iterate_link_losses,
            "proposals": lambda: self.iterate_mapping_losses(
                self._get_pseudo_label_pairs(), self.options.proposal_weight
            ),
        }

    def iterate_text_losses(self) -> Iterator[Tensor]:
        options = self.options
        if self.current_epoch % options.round_epochs:
            return
        if self.current_epoch:
            points = self.checked_embeddings()
            self._update_pseudo_labels(
                0, torch.cat([points.source, points.target]), options.structure_threshold
            )
        vectors, texts = (part.to(self.device) for part in self._texts)
        vectors, pairs = vectors.to(self.dtype), torch.cat([self.links, self._get_pseudo_label_pairs()])
        size = min(options.text_batch_size, len(pairs))
        for _ in range(options.text_steps):
            batch = pairs[torch.randint(len(pairs), (size,), generator=self.generator, device=self.device)]
            sources, targets = self.encoder(vectors[texts[batch.T.flatten()]]).chunk(2)
            cosines = sources @ targets.T
            positive = cosines.diagonal()
            yield (
                softplus(cosines / size).sum() - softplus(positive / size).sum() + softplus(-positive).sum()
            ) / size
        with torch.no_grad():
            codes = torch.cat([self.encoder(vectors[block]) for block in texts.split(ENCODING_BATCH_SIZE)])
        # Zero the texts without a known word, which would otherwise all match each other.
        self._update_pseudo_labels(
            1, codes * vectors.any(1)[texts].any(1, keepdim=True), options.text_threshold
        )

    @cached_property
    def _texts(self) -> tuple[Tensor, Tensor]:
        """Word vectors, of which the last is zero, and each node's words [nodes, 4]."""
        (source_words, source), (target_words, target) = (
            encode_first_words(get_descriptions(graph), WORD_COUNT)
            for graph in (self.task.source, self.task.target)
        )
        vectors = torch.tensor(self.task.encode(source_words, target_words))
        texts = torch.tensor(source), torch.tensor(target + len(source_words) * (target >= 0))
        return nn.functional.pad(vectors, (0, 0, 0, 1)), torch.cat(texts)

    def _update_pseudo_labels(self, view_index: int, points: Tensor, threshold: float) -> None:
        pairs, _ = generate_pseudo_labels(
            points, *self.find_unlinked_nodes(), 1, threshold, self.distributed_context
        )
        self.pseudo_labels[view_index, pairs[:, 0]] = pairs[:, 1]

    def _get_pseudo_label_pairs(self) -> Tensor:
        is_selected = self.pseudo_labels >= 0
        is_selected[0] &= self.pseudo_labels[0] != self.pseudo_labels[1]
        return torch.stack([is_selected.nonzero()[:, 1], self.pseudo_labels[is_selected]], 1)


class _TextEncoder(nn.Module):
    """Two GRUs, each followed by attention, with a convolution between them."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.first, self.second = (nn.GRU(dim, dim, batch_first=True) for _ in range(2))
        for gru in (self.first, self.second):
            input_weight, state_weight, *biases = gru.parameters()
            nn.init.xavier_uniform_(input_weight)
            nn.init.orthogonal_(state_weight)
            for bias in biases:
                nn.init.zeros_(bias)
        self.convolution, self.output = create_glorot_linear(3 * dim, dim), create_glorot_linear(dim, dim)
        self.first_score, self.second_score = create_glorot_linear(dim, 1), create_glorot_linear(dim, 1)

    def forward(self, words: Tensor) -> Tensor:
        """Return a unit vector for each text in `words` [texts, 4, dim]."""
        windows = self.convolution(self.first(words)[0].unfold(1, 3, 1).flatten(2)).tanh()
        states = self.second(WORD_COUNT * self.first_score(windows).tanh().softmax(1) * windows)[0]
        return normalize(self.output((self.second_score(states).tanh().softmax(1) * states).sum(1)).tanh())
