"""Random walks that cross between the graphs at the training links."""

import torch
from torch import Tensor, nn

from hyperea.nn.triples import add_inverse_triples, find_counterparts, is_in_sorted

MAX_RESAMPLES = 8


class RandomWalkSampler(nn.Module):
    """Samples walks on the triples, their inverses, and copies with endpoints swapped for counterparts.

    Args:
        triples: Rows of (head, relation, tail).
        links: The training links, as node indices.
        node_count: The number of nodes.
        crossing_bias: The weight of an edge to a linked node; other edges have 1 minus this weight.
        depth_bias: The weight of an edge that the walk's first node lacks; other edges have 1 minus this.
    """

    edges: Tensor
    keys: Tensor
    cumulative: Tensor
    starts: Tensor

    def __init__(
        self, triples: Tensor, links: Tensor, node_count: int, crossing_bias: float, depth_bias: float
    ) -> None:
        super().__init__()
        self.node_count, self.depth_bias = node_count, depth_bias
        edges, counterparts = add_inverse_triples(triples), find_counterparts(node_count, links)
        self.relation_count = int(edges[:, 1].max()) + 1
        for end in (0, 2):
            copies = edges[counterparts[edges[:, end]] >= 0]
            copies[:, end] = counterparts[copies[:, end]]
            edges = torch.cat([edges, copies])
        keys, indices = self._compute_keys(*edges.T).unique(return_inverse=True)
        edges = edges.new_empty(len(keys), 3).index_copy_(0, indices, edges)
        weights = torch.where(counterparts[edges[:, 2]] >= 0, crossing_bias, 1 - crossing_bias)
        # Integers keep the cumulative sum exact, regardless of the precision of the model.
        cumulative = torch.cat([keys.new_zeros(1), (1000 * weights).round().clamp_min(1).long().cumsum(0)])
        starts = torch.searchsorted(edges[:, 0].contiguous(), torch.arange(node_count + 1))
        for name, value in {"edges": edges, "keys": keys, "cumulative": cumulative, "starts": starts}.items():
            self.register_buffer(name, value, persistent=False)

    def forward(self, first_edges: Tensor, hops: int, generator: torch.Generator) -> Tensor:
        """Return walks [n, 2·hops + 1] of alternating nodes and relations that start with `first_edges`."""
        parts = [first_edges]
        for hop in range(1, hops):
            current_nodes = parts[-1][:, -1]
            steps, pending = (
                self._sample_step(current_nodes, generator),
                torch.arange(len(current_nodes), device=current_nodes.device),
            )
            for _ in range(MAX_RESAMPLES if hop > 1 else 0):
                is_shallow = is_in_sorted(
                    self.keys, self._compute_keys(first_edges[pending, 0], *steps[pending].T)
                )
                weights = torch.where(is_shallow, 1 - self.depth_bias, self.depth_bias)
                random_values = torch.rand(len(pending), generator=generator, device=current_nodes.device)
                pending = pending[random_values * max(self.depth_bias, 1 - self.depth_bias) > weights]
                steps[pending] = self._sample_step(current_nodes[pending], generator)
            parts.append(steps)
        return torch.cat(parts, 1)

    def _sample_step(self, nodes: Tensor, generator: torch.Generator) -> Tensor:
        """Return a sampled (relation, tail) for each of `nodes`. Inverse edges guarantee that one exists."""
        low, high = self.cumulative[self.starts[nodes]], self.cumulative[self.starts[nodes + 1]]
        random_values = low + torch.randint(2**60, nodes.shape, generator=generator, device=nodes.device) % (
            high - low
        )
        return self.edges[torch.searchsorted(self.cumulative, random_values, right=True) - 1, 1:]

    def _compute_keys(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        return (heads * self.relation_count + relations) * self.node_count + tails
