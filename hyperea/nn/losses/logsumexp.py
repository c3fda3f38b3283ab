"""Dual-AMN's loss: a log-sum-exp over all negatives."""

import torch
from torch import Tensor

from hyperea.geometry.products import linear
from hyperea.nn.edges import Edges, compute_squared_norms
from hyperea.ranking.search import find_top_columns

BLOCK_ROWS = 512


def compute_standardized_loss(
    points: Tensor, links: Tensor, margin: float, sharpness: float, k: int
) -> Tensor:
    """Return the mean over `links` of Σ_x log Σ_j exp(sharpness·(m_x[j] − mean) / deviation).

    x is either endpoint of a link (a, b). m_x[j] = margin + ‖a − b‖² − ‖x − j‖² for every node j, and 0 for
    j in (a, b). Mean and deviation carry no gradient. The largest terms dominate the sum, so it includes only
    the `k` nearest j and the two endpoints.
    """
    endpoints, squares = links.flatten(), compute_squared_norms(points)
    anchors = points.index_select(0, endpoints)
    # m_x[j] = offsets[x] + 2⟨x, j⟩ − ‖j‖².
    offsets = (
        margin
        + compute_squared_norms(anchors[::2] - anchors[1::2]).repeat_interleave(2)
        - compute_squared_norms(anchors)
    )
    lists, means, deviations = _compute_row_statistics(
        points, squares, anchors, offsets, links.repeat_interleave(2, 0), k
    )
    edges = Edges.from_lists(lists, len(points))
    violations = (2 * edges.dot(anchors, points) - squares.index_select(0, edges.columns)).view_as(lists)
    violations = torch.cat([offsets[:, None] + violations, violations.new_zeros(len(endpoints), 2)], 1)
    return (sharpness * (violations - means[:, None]) / deviations[:, None]).logsumexp(1).sum() / len(links)


@torch.no_grad()
def _compute_row_statistics(
    points: Tensor, squares: Tensor, anchors: Tensor, offsets: Tensor, link_endpoints: Tensor, k: int
) -> tuple[Tensor, ...]:
    """Return each anchor's `k` nearest nodes except `link_endpoints`, and its row's mean and deviation."""
    blocks = []
    for block, offset, endpoints in zip(
        *(part.split(BLOCK_ROWS) for part in (anchors, offsets, link_endpoints)), strict=True
    ):
        violations = linear(2 * block, points, -squares).add_(offset[:, None]).scatter_(1, endpoints, 0)
        means = violations.mean(1)
        deviations = violations.sub_(means[:, None]).norm(dim=1) / len(points) ** 0.5
        lists = find_top_columns(violations.scatter_(1, endpoints, -torch.inf), min(k, len(points) - 2))
        blocks.append((lists, means, deviations.clamp_min(1e-12)))
    return tuple(torch.cat(parts) for parts in zip(*blocks, strict=True))
