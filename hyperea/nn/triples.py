"""Negative sampling for triples, and joining two graphs by shared rows or swapped triples."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

MAX_RESAMPLES = 2


@dataclass(frozen=True)
class Corruption:
    """Negatives of n triples: `replaces_head` [n] selects head or tail, and `nodes` [n, k] replace it."""

    replaces_head: Tensor
    nodes: Tensor


class Triples(nn.Module):
    """Rows of (head, relation, tail) over the nodes of both graphs, with the `source_count` sources first.

    Args:
        rows: Each node's row in the entity table. Linked nodes may share one.
        relation_count: The number of relations.
    """

    triples: Tensor
    rows: Tensor
    sorted_keys: Tensor

    def __init__(self, triples: Tensor, source_count: int, rows: Tensor, relation_count: int) -> None:
        super().__init__()
        self.source_count, self.relation_count = source_count, relation_count
        self.register_buffer("triples", triples, persistent=False)
        self.register_buffer("rows", rows, persistent=False)
        self.register_buffer("sorted_keys", self._compute_keys(*triples.T).unique(), persistent=False)

    def __len__(self) -> int:
        return len(self.triples)

    def corrupt(
        self, batch: Tensor, k: int, generator: torch.Generator, neighbors: Tensor | None = None
    ) -> Corruption:
        """Return `k` replacements for one endpoint of each triple in `batch`, from its graph or `neighbors`.

        Replacements that form a known triple are resampled. Nodes of the other graph are never used, because
        they would increase the distance between the graphs.
        """
        device = batch.device
        replaces_head = torch.rand(len(batch), generator=generator, device=device) < 0.5
        triples, heads = batch.repeat_interleave(k, 0), replaces_head.repeat_interleave(k)
        replaced = torch.where(heads, triples[:, 0], triples[:, 2])
        nodes, pending = torch.empty_like(replaced), torch.arange(len(replaced), device=device)
        for attempt in range(MAX_RESAMPLES + 1):
            original = replaced[pending]
            if neighbors is None:
                replacement = self.sample_intra_graph_nodes(original, generator)
            else:
                replacement = neighbors[
                    original,
                    torch.randint(2**40, original.shape, generator=generator, device=device)
                    % neighbors.shape[1],
                ].long()
            nodes[pending] = replacement
            if attempt < MAX_RESAMPLES:
                (head, relation, tail), is_head = triples[pending].T, heads[pending]
                keys = self._compute_keys(
                    torch.where(is_head, replacement, head), relation, torch.where(is_head, tail, replacement)
                )
                pending = pending[is_in_sorted(self.sorted_keys, keys)]
        return Corruption(replaces_head, nodes.view(-1, k))

    def sample_intra_graph_nodes(self, nodes: Tensor, generator: torch.Generator) -> Tensor:
        """Return for each of `nodes` a uniformly sampled node of the same graph."""
        random_values = torch.randint(2**40, nodes.shape, generator=generator, device=nodes.device)
        return torch.where(
            nodes < self.source_count,
            random_values % self.source_count,
            self.source_count + random_values % (len(self.rows) - self.source_count),
        )

    def _compute_keys(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        return (self.rows[heads] * self.relation_count + relations) * len(self.rows) + self.rows[tails]


def is_in_sorted(sorted_keys: Tensor, keys: Tensor) -> Tensor:
    return sorted_keys[torch.searchsorted(sorted_keys, keys).clamp_max(len(sorted_keys) - 1)] == keys


def add_inverse_triples(triples: Tensor) -> Tensor:
    """Return `triples`, followed by their inverses with relation IDs after all original IDs."""
    return torch.cat([triples, triples.flip(1) + (triples[:, 1].max() + 1) * triples.new_tensor([0, 1, 0])])


def assign_shared_rows(node_count: int, links: Tensor) -> Tensor:
    """Return each node's table row. A target in `links` shares the row of its source."""
    # A target with several sources uses the lowest index.
    rows = torch.arange(node_count).scatter_reduce(0, links[:, 1], links[:, 0], "amin")
    return rows.unique(return_inverse=True)[1]


def swap_counterparts(triples: Tensor, counterparts: Tensor) -> tuple[Tensor, Tensor]:
    """Return copies of `triples` with one endpoint replaced by its counterpart, and the replaced nodes.

    `counterparts` is -1 for a node without one. Head replacements precede tail replacements.
    """
    copies, replaced_nodes = [], []
    for end in (0, 2):
        selected = triples[counterparts[triples[:, end]] >= 0]
        replaced_nodes.append(selected[:, end].clone())
        selected[:, end] = counterparts[replaced_nodes[-1]]
        copies.append(selected)
    return torch.cat(copies), torch.cat(replaced_nodes)


def find_counterparts(node_count: int, links: Tensor) -> Tensor:
    """Return for each node a counterpart in `links`, or -1."""
    return links.new_full((node_count,), -1).scatter_reduce(
        0, links.flatten(), links.flip(1).flatten(), "amax"
    )
