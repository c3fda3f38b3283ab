"""The training schedule of methods with several losses or several steps per epoch."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from typing import Any, ClassVar

import torch
from torch import Tensor

from hyperea.models.base import AlignmentModel
from hyperea.models.task import Task
from hyperea.nn.distributed import DistributedContext
from hyperea.nn.proposals import find_unlinked_nodes

type Phase = Callable[[], Iterable[Tensor]]
type Step = tuple[int, Tensor]


class ScheduledModel(AlignmentModel):
    """An epoch runs the phases in order. A phase yields the losses of its steps, and has its own optimizer.

    Phases draw from `generator`, which is per process and reseeded every epoch, so that a resumed run repeats
    an uninterrupted one. Gradients are summed over the processes in a step whose batch came from
    `iterate_shards`, and averaged in any other step.

    Attributes:
        interleave_phases: Whether the phases alternate step by step instead of running consecutively.
        links: The training links, as node indices.
    """

    interleave_phases: ClassVar[bool] = False
    seed: Tensor
    links: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.register_buffer("seed", torch.randint(2**40, ()))

    def build(self, task: Task) -> None:
        task.require_triples("relation")
        self.register_buffer("links", task.linked_nodes, persistent=False)

    def find_unlinked_nodes(self) -> tuple[Tensor, Tensor]:
        """Return the sources and targets outside the training links: the candidates for self-training."""
        return find_unlinked_nodes(self.links, self.task.sizes)

    @abstractmethod
    def get_phases(self) -> dict[str, Phase]:
        """Return the phases, keyed by the names under which their losses are logged."""

    def create_optimizer(self) -> torch.optim.Optimizer:
        """Return the optimizer of one phase. It updates the parameters that the phase's losses depend on."""
        return torch.optim.Adam(self.parameters(), self.options.lr, fused=True)

    def sample_integers(self, *shape: int) -> Tensor:
        """Return random integers in [0, 2⁴⁰) of `shape`, to be reduced modulo the number of choices."""
        return torch.randint(2**40, shape, generator=self.generator, device=self.device)

    def iterate_batches(self, items: Tensor, steps: int | None = None) -> Iterator[Tensor]:
        """Yield the shuffled `items` in `steps` equal batches, by default of at most `batch_size` rows."""
        steps = math.ceil(len(items) / self.options.batch_size) if steps is None else steps
        order = torch.randperm(len(items), generator=self._shuffle_generator, device=items.device)
        return (items[part] for part in order.tensor_split(max(steps, 1)) if len(part))

    def iterate_shards(self, items: Tensor, steps: int | None = None) -> Iterator[Tensor]:
        """Yield this rank's shard of each batch of `iterate_batches`, for a loss that sums over rows."""
        for batch in self.iterate_batches(items, steps):
            self._is_sharded = True
            yield self.distributed_context.get_shard(batch)

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        return [self.create_optimizer() for _ in self.get_phases()]

    def training_step(self, batch: Any) -> None:
        context, seed = self.distributed_context, int(self.seed) + self.current_epoch
        self.generator = context.create_generator(seed, self.device)
        # All ranks must shuffle identically, regardless of how many values each has drawn.
        self._shuffle_generator = (
            self.generator
            if context.size == 1
            else DistributedContext(context.size).create_generator(seed, self.device)
        )
        self._is_sharded = False
        optimizers = self.optimizers()
        optimizers = optimizers if isinstance(optimizers, list) else [optimizers]
        phases = self.get_phases()
        sums = torch.zeros(len(phases), device=self.device)
        iterators: list[Iterator[Step]] = [
            zip(repeat(index), phase()) for index, phase in enumerate(phases.values())
        ]
        for index, loss in _interleave_steps(iterators) if self.interleave_phases else chain(*iterators):
            if context.size > 1 and not self._is_sharded:
                loss = loss / context.size
            self._is_sharded = False
            loss.backward()
            # DDP's own reduction expects every backward pass to reach every parameter.
            for parameter in self.parameters():
                if parameter.grad is not None:
                    parameter.grad = context.all_reduce(parameter.grad)
            optimizers[index].step()
            self.zero_grad()
            sums[index] += loss.detach()
        sums = context.all_reduce(sums)
        self.log_dict({f"train/{name}": phase_loss for name, phase_loss in zip(phases, sums, strict=True)})
        self.log("train/loss", sums.sum(), prog_bar=True)


def _interleave_steps(iterators: list[Iterator[Step]]) -> Iterator[Step]:
    """Yield from `iterators` round-robin. Each loss is computed only after the previous update."""
    while iterators:
        if (step := next(iterator := iterators.pop(0), None)) is not None:
            iterators.append(iterator)
            yield step
