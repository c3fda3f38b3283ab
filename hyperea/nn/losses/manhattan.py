"""The margin loss on L1 distances that the convolutional baselines share."""

from typing import Any

import torch
from torch import Tensor

# On a CPU, a block of differences should fit in the cache.
BLOCK_ELEMENTS = {"cpu": 2**19, "other": 2**27}


def compute_link_margin_loss(points: Tensor, links: Tensor, negatives: Tensor, margin: float) -> Tensor:
    """Return the mean of [margin + ‖a − b‖₁ − ‖e − n‖₁]₊ over endpoints e and `negatives` n [links, 2, k]."""
    lists = torch.cat([links.flip(1)[..., None], negatives], 2).flatten(0, 1)
    distances = _ListedL1Distances.apply(points, links.flatten(), lists)
    return (margin + distances[:, :1] - distances[:, 1:]).relu().mean()


class _ListedL1Distances(torch.autograd.Function):
    """Blockwise distances from `anchors` [n] to `lists` [n, k]. Backward skips zero-gradient pairs."""

    @staticmethod
    def forward(ctx: Any, points: Tensor, anchors: Tensor, lists: Tensor) -> Tensor:
        ctx.save_for_backward(points, anchors, lists)
        block_rows = max(_get_block_size(points) // lists.shape[1], 1)
        distances = []
        for anchor, listed in zip(points[anchors].split(block_rows), lists.split(block_rows), strict=True):
            others = points.index_select(0, listed.flatten()).unflatten(0, listed.shape)
            distances.append(others.sub_(anchor[:, None]).abs_().sum(2))
        return torch.cat(distances)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        points, anchors, lists = ctx.saved_tensors
        rows, indices = grad.nonzero().T
        parts = anchors[rows], lists[rows, indices], grad[rows, indices]
        total = torch.zeros_like(points)
        for anchor, other, weights in zip(
            *(part.split(_get_block_size(points)) for part in parts), strict=True
        ):
            gradients = (
                points.index_select(0, anchor)
                .sub_(points.index_select(0, other))
                .sign_()
                .mul_(weights[:, None])
            )
            total.index_add_(0, anchor, gradients).index_add_(0, other, gradients.neg_())
        return total, None, None


def _get_block_size(points: Tensor) -> int:
    return max(BLOCK_ELEMENTS.get(points.device.type, BLOCK_ELEMENTS["other"]) // points.shape[1], 1)
