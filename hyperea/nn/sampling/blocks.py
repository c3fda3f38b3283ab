"""Neighborhood sampling for mini-batches."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch_geometric import EdgeIndex

from hyperea.nn.adjacency import sort_edge_index


@dataclass(frozen=True)
class Block:
    """The edges into a set of receivers. `edge_index` indexes `nodes`, which starts with the receivers."""

    nodes: Tensor
    edge_index: EdgeIndex

    @classmethod
    def from_receivers(
        cls,
        receivers: Tensor,
        graph: EdgeIndex,
        max_neighbors: int | None = None,
        generator: torch.Generator | None = None,
    ) -> Block:
        """Return the edges into the distinct `receivers`, sampling at most `max_neighbors` for each."""
        (starts, senders), _ = graph.get_csc()
        degrees = starts[receivers + 1] - starts[receivers]
        counts = degrees if max_neighbors is None else degrees.clamp_max(max_neighbors)
        rows = torch.repeat_interleave(counts)
        indices = torch.arange(len(rows), device=rows.device) - (counts.cumsum(0) - counts)[rows]
        if max_neighbors is not None:
            # Evenly spaced indices from a random start are distinct, and sample all edges uniformly.
            random_values = torch.randint(2**40, receivers.shape, generator=generator, device=rows.device)
            indices = (indices * degrees[rows] + random_values[rows] % degrees[rows]) // counts[rows]
        senders = senders[starts[receivers][rows] + indices]

        is_new = torch.zeros(len(starts) - 1, dtype=torch.bool, device=rows.device)
        is_new.index_fill_(0, senders, True).index_fill_(0, receivers, False)
        nodes = torch.cat([receivers, is_new.nonzero()[:, 0]])
        local_indices = torch.empty_like(starts).index_copy_(
            0, nodes, torch.arange(len(nodes), device=rows.device)
        )
        return cls(
            nodes, sort_edge_index(torch.stack([local_indices[senders], rows]), len(nodes), len(receivers))
        )
