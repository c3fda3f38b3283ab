"""Hard negatives."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from hyperea.geometry import Ball, Manhattan, Space
from hyperea.nn.distributed import SINGLE_PROCESS, DistributedContext
from hyperea.nn.edges import Edges
from hyperea.nn.kernels.ball import compute_edge_distances
from hyperea.ranking.approximate import search_approximate_neighbors
from hyperea.ranking.scores import create_ranking_scores
from hyperea.ranking.search import search_top_k

# Above this pair count, an exhaustive CPU search takes longer than the steps between searches.
MAX_EXACT_PAIRS = 2**30


class NearestNegatives(nn.Module):
    """The k nearest candidates of each anchor, excluding its true counterpart.

    The lists are a buffer, so a resumed run continues with the same negatives.
    """

    lists: Tensor

    def __init__(self, anchor_count: int, candidate_count: int, k: int) -> None:
        super().__init__()
        k = min(k, candidate_count - 1)
        self.register_buffer("lists", torch.arange(k, dtype=torch.int32).repeat(anchor_count, 1))
        self._edges: Edges | None = None
        self.register_load_state_dict_post_hook(_clear_edge_cache)

    def mine(
        self,
        space: Space,
        anchors: Tensor,
        candidates: Tensor,
        true_indices: Tensor,
        context: DistributedContext = SINGLE_PROCESS,
        rows: Tensor | slice = slice(None),
    ) -> None:
        """Recompute the lists at `rows`. `anchors` and `true_indices` cover all rows."""
        self.lists[rows] = find_nearest_negatives(
            space, anchors[rows], candidates, true_indices[rows], self.lists.shape[1], context
        ).int()
        self._edges = None

    def forward(self, ball: Ball, anchors: Tensor, candidates: Tensor) -> Tensor:
        """Return the distances [anchors, k] from `anchors` to their listed `candidates`."""
        if self._edges is None or self._edges.rows.device != anchors.device:
            self._edges = Edges.from_lists(self.lists.long(), len(candidates))
        return compute_edge_distances(ball, anchors, candidates, self._edges).view_as(self.lists)


@torch.no_grad()
def find_nearest_negatives(
    space: Space,
    anchors: Tensor,
    candidates: Tensor,
    true_indices: Tensor,
    k: int,
    context: DistributedContext = SINGLE_PROCESS,
) -> Tensor:
    """Return each anchor's `k` nearest `candidates`, excluding `true_indices`, sorted by index."""

    def search_shard(rows: Tensor) -> Tensor:
        if isinstance(space, Ball) and anchors.is_cpu and len(anchors) * len(candidates) > MAX_EXACT_PAIRS:
            return (
                search_approximate_neighbors(anchors[rows], candidates, k, true_indices[rows]).sort().values
            )
        return (
            search_top_k(
                create_ranking_scores(space, anchors[rows], candidates), k, exclude=true_indices[rows]
            )
            .sort()
            .values
        )

    return context.map_sharded(torch.arange(len(anchors), device=anchors.device), search_shard)


def find_intra_graph_neighbors(
    space: Space, graphs: Sequence[Tensor], k: int, context: DistributedContext = SINGLE_PROCESS
) -> Tensor:
    """Return each node's `k` nearest neighbors in its own graph, including itself.

    The other graph is excluded because it contains the node's counterpart.
    """

    def search_graph(points: Tensor) -> Tensor:
        return context.map_sharded(
            points, lambda part: search_top_k(create_ranking_scores(space, part, points), k).int()
        )

    return torch.cat([search_graph(graphs[0]), search_graph(graphs[1]) + len(graphs[0])])


def _clear_edge_cache(module: NearestNegatives, _: object) -> None:
    module._edges = None


class ManhattanNegatives(nn.Module):
    """The k nearest nodes by L1 distance for each link endpoint.

    As benchmarked, a list includes the endpoint itself, so the loss stays active, and often its counterpart.
    """

    lists: Tensor

    def __init__(self, link_count: int, node_count: int, k: int) -> None:
        super().__init__()
        self.register_buffer("lists", torch.zeros(link_count, 2, min(k, node_count), dtype=torch.int32))

    @torch.no_grad()
    def mine(self, points: Tensor, links: Tensor, context: DistributedContext = SINGLE_PROCESS) -> None:
        def search_shard(endpoints: Tensor) -> Tensor:
            return search_top_k(
                create_ranking_scores(Manhattan(), points[endpoints], points), self.lists.shape[2]
            )

        self.lists.copy_(context.map_sharded(links.flatten(), search_shard).view_as(self.lists))
