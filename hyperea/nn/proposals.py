"""Pseudo-label generation and storage for self-training."""

import torch
from torch import Tensor, nn

from hyperea.geometry import Cosine
from hyperea.nn.distributed import SINGLE_PROCESS, DistributedContext
from hyperea.ranking.scores import create_ranking_scores
from hyperea.ranking.search import is_group_maximum, search_top_k


class PseudoLabelStore(nn.Module):
    """The training links, as node indices, and the permanent pseudo-labels from self-training."""

    seed_links: Tensor
    added: Tensor

    def __init__(self, links: Tensor, sizes: list[int]) -> None:
        super().__init__()
        self.sizes = sizes
        self.register_buffer("seed_links", links, persistent=False)
        self.register_buffer("added", torch.full((sizes[0],), -1))

    def add(self, sources: Tensor, targets: Tensor) -> None:
        self.added[sources] = targets

    def get_links(self) -> Tensor:
        sources = (self.added >= 0).nonzero()[:, 0]
        return torch.cat([self.seed_links, torch.stack([sources, self.added[sources]], 1)])

    def find_unlinked_nodes(self) -> tuple[Tensor, Tensor]:
        return find_unlinked_nodes(self.get_links(), self.sizes)


def find_unlinked_nodes(links: Tensor, sizes: list[int]) -> tuple[Tensor, Tensor]:
    """Return the sources and the targets that occur in none of the `links`."""
    nodes = (links.flatten().bincount(minlength=sum(sizes)) == 0).nonzero()[:, 0]
    return nodes[nodes < sizes[0]], nodes[nodes >= sizes[0]]


@torch.no_grad()
def generate_pseudo_labels(
    points: Tensor,
    sources: Tensor,
    targets: Tensor,
    k: int,
    threshold: float,
    context: DistributedContext = SINGLE_PROCESS,
) -> tuple[Tensor, Tensor]:
    """Return (source, target) rows among the `k` nearest with a cosine > `threshold`, and the cosines."""
    if not len(sources) or not len(targets):
        return sources.new_empty(0, 2), points.new_empty(0)
    nearest = targets[
        context.map_sharded(
            points[sources],
            lambda part: search_top_k(create_ranking_scores(Cosine(), part, points[targets]), k),
        )
    ]
    cosines = context.broadcast_rows(1 - Cosine().distance(points[sources, None], points[nearest]))
    is_selected = cosines > threshold
    pairs = torch.stack([sources[:, None].expand_as(nearest)[is_selected], nearest[is_selected]], 1)
    return pairs, cosines[is_selected]


def select_one_to_one(pairs: Tensor, scores: Tensor) -> Tensor:
    """Return the greedy matching of `pairs` by `scores`. Each pass selects all mutual best pairs."""
    selected = [pairs[:0]]
    while len(pairs):
        selected.append(pairs[is_group_maximum(pairs[:, 0], scores) & is_group_maximum(pairs[:, 1], scores)])
        is_available = ~torch.isin(pairs, selected[-1]).any(1)
        pairs, scores = pairs[is_available], scores[is_available]
    return torch.cat(selected)
