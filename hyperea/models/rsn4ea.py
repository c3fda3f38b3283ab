"""RSN4EA: Guo, Sun and Hu 2019.

"Learning to Exploit Long-term Relational Dependencies in Knowledge Graphs"
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import batch_norm, embedding

from hyperea.geometry import InnerProduct
from hyperea.models.base import Embeddings
from hyperea.models.schedule import Phase, ScheduledModel
from hyperea.models.task import Task
from hyperea.nn.layers.dense import create_glorot_linear
from hyperea.nn.layers.dropout import dropout
from hyperea.nn.layers.tables import initialize_rows
from hyperea.nn.losses.nce import NoiseContrastiveLoss
from hyperea.nn.sampling.walks import RandomWalkSampler

MAX_GRADIENT_NORM = 2.0


class Rsn4EA(ScheduledModel):
    """An LSTM predicts the next element of a random walk, with a skip connection from the head entity.

    An epoch draws one new walk from each edge. Targets are ranked by the inner product of the input rows.

    Args:
        dim: The dimension of the embeddings and hidden states.
        hops: The relations in a walk.
        crossing_bias: A walk's bias toward linked entities, in [0, 1).
        depth_bias: A walk's bias toward edges that its first entity lacks, in [0, 1).
        noise: Noise classes per step, limited to a third of all classes.
        dropout: The dropout probability of each layer's output.
        batch_size: Walks per step.
        lr: The learning rate of Adam.
    """

    def __init__(
        self,
        dim: int = 100,
        hops: int = 7,
        crossing_bias: float = 0.7,
        depth_bias: float = 0.7,
        noise: int = 2048,
        dropout: float = 0.4,
        batch_size: int = 256,
        lr: float = 0.0005,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        self.check_options(
            positive=("dim", "hops", "noise", "batch_size", "lr"),
            fractions=("crossing_bias", "depth_bias", "dropout"),
        )

    @property
    def evidence(self) -> list[str]:
        return ["structure"]

    def build(self, task: Task) -> None:
        super().build(task)
        options, dim, node_count = self.options, self.options.dim, sum(task.sizes)
        self.walks = RandomWalkSampler(
            task.triples, self.links, node_count, options.crossing_bias, options.depth_bias
        )
        frequencies = (
            task.triples[:, ::2].flatten().bincount(minlength=node_count),
            task.triples[:, 1].bincount(),
        )
        # Every inverse relation ranks after every original one.
        counts = frequencies[0], torch.cat([frequencies[1] + frequencies[1].max(), frequencies[1]])
        # Each list has the entity table, then the relation table.
        self.inputs, self.outputs = (
            nn.ParameterList(initialize_rows(len(count), dim, "xavier") for count in counts) for _ in range(2)
        )
        self.losses = nn.ModuleList(
            NoiseContrastiveLoss(count, min(options.noise, len(count) / 3)) for count in counts
        )
        self.layers = nn.ModuleList(_LinearLstm(dim) for _ in range(2))
        self.input_norm, self.output_norm = _PositionNorm(dim), _PositionNorm(dim)
        self.from_state, self.from_entity = (create_glorot_linear(dim, dim, bias=False) for _ in range(2))

    def embed(self) -> Embeddings:
        return self.placed(self.inputs[0].detach(), InnerProduct())

    def get_phases(self) -> dict[str, Phase]:
        return {"walks": self.iterate_walk_losses}

    def iterate_walk_losses(self) -> Iterator[Tensor]:
        walks = self.walks(self.walks.edges, self.options.hops, self.generator)
        # Batch normalization needs at least two walks per rank.
        for batch in self.iterate_shards(
            walks, len(walks) // max(self.options.batch_size, 2 * self.distributed_context.size)
        ):
            entities, relations = batch[:, ::2], batch[:, 1::2]
            x = torch.stack(
                [embedding(entities[:, :-1], self.inputs[0]), embedding(relations, self.inputs[1])], 2
            )
            x = states = self.input_norm(x.flatten(1, 2))
            for layer in self.layers:
                states = dropout(layer(states), self.options.dropout, self.generator)
            entity_states, relation_states = states.unflatten(1, (-1, 2)).unbind(2)
            skip_states = self.from_state(relation_states) + self.from_entity(x[:, ::2])
            predictions = self.output_norm(torch.cat([skip_states, entity_states], 1)).chunk(2, 1)
            parts = zip(self.losses, predictions, self.outputs, (entities[:, 1:], relations), strict=True)
            losses = [
                loss(z.flatten(0, 1), rows, true_indices.flatten(), self.generator)
                for loss, z, rows, true_indices in parts
            ]
            yield (losses[0] + losses[1]) / (2 * len(batch) * self.distributed_context.size)

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        nn.utils.clip_grad_norm_(self.parameters(), MAX_GRADIENT_NORM)


class _LinearLstm(nn.Module):
    """An LSTM layer without its two tanh activations, which `nn.LSTM` cannot omit."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.orthogonal_(torch.empty(2 * dim, 4 * dim)))
        # The forget gate's bias starts at 1, so that the cell state is initially retained.
        self.bias = nn.Parameter(torch.tensor([0.0, 1, 0, 0]).repeat_interleave(dim))

    def forward(self, x: Tensor) -> Tensor:
        """Return the hidden states for `x`. Both have the shape [walks, positions, dim]."""
        dim = x.shape[2]
        input_weight, state_weight = self.weight.chunk(2)
        state = cell = x.new_zeros(len(x), dim)
        states = []
        for projected_input in nn.functional.linear(x.transpose(0, 1), input_weight.T, self.bias):
            gates, candidate = torch.addmm(projected_input, state, state_weight).split([3 * dim, dim], 1)
            input_gate, forget_gate, output_gate = gates.sigmoid().chunk(3, 1)
            cell = torch.addcmul(forget_gate * cell, input_gate, candidate)
            state = output_gate * cell
            states.append(state)
        return torch.stack(states, 1)


class _PositionNorm(nn.Module):
    """Batch normalization with statistics for each position, and one gain and offset for all."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.gain, self.offset = nn.Parameter(torch.ones(dim)), nn.Parameter(torch.zeros(dim))

    def forward(self, x: Tensor) -> Tensor:
        gain, offset = self.gain.repeat(x.shape[1]), self.offset.repeat(x.shape[1])
        return batch_norm(x.flatten(1), None, None, gain, offset, training=True, eps=1e-3).view_as(x)
