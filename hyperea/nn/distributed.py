"""Collective operations for data-parallel training."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, distributed, nn

# Seeds increase by one per epoch, and a CPU generator uses only their low 32 bits.
RANK_SEED_STRIDE = 0x9E3779B1


@dataclass(frozen=True)
class DistributedContext:
    """A process's rank and the world size. All ranks must call the collectives in the same order."""

    rank: int = 0
    size: int = 1

    def get_shard(self, rows: Tensor) -> Tensor:
        return rows.tensor_split(self.size)[self.rank]

    def create_generator(self, seed: int, device: torch.device) -> torch.Generator:
        """Return a generator on `device` with a distinct seed per rank. Rank 0 uses `seed` itself."""
        return torch.Generator(device).manual_seed((seed + self.rank * RANK_SEED_STRIDE) % 2**63)

    def map_sharded(self, rows: Tensor, function: Callable[[Tensor], Tensor]) -> Tensor:
        """Return `function(rows)` on every rank. Each rank computes one shard of `rows`."""
        if self.size == 1 or len(rows) < self.size:
            return self.broadcast_rows(function(rows))
        local_result = function(self.get_shard(rows))
        result = local_result.new_zeros(len(rows), *local_result.shape[1:])
        self.get_shard(result).copy_(local_result)
        return self.all_reduce(result)

    def all_reduce(self, values: Tensor) -> Tensor:
        """Return the sum of `values` over all ranks. `values` may be overwritten."""
        if self.size > 1:
            values = values.contiguous()
            distributed.all_reduce(values)
        return values

    def broadcast_rows(self, rows: Tensor) -> Tensor:
        """Return `rows` of rank 0 on every rank. Rounding can make `rows` and its length differ by rank."""
        if self.size == 1:
            return rows
        count = torch.tensor(len(rows), device=rows.device)
        distributed.broadcast(count, 0)
        rows = rows.new_empty(int(count), *rows.shape[1:]) if self.rank else rows.contiguous()
        distributed.broadcast(rows, 0)
        return rows

    def broadcast_state(self, module: nn.Module) -> None:
        """Overwrite the state of `module` with that of rank 0."""
        for state in module.state_dict().values():
            if self.size > 1 and isinstance(state, Tensor):
                state.copy_(self.broadcast_rows(state[None])[0])


SINGLE_PROCESS = DistributedContext()
