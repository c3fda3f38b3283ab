"""Dropout that draws from an explicit generator, so that a resumed run repeats its masks."""

import math
from typing import Any

import torch
from torch import Tensor


def dropout(x: Tensor, probability: float, generator: torch.Generator, *, rescale: bool = True) -> Tensor:
    """Return `x` with elements zeroed with `probability`, rounded to 1/256 (eight elements per draw)."""
    random_values = torch.randint(
        -(2**63), 2**63 - 1, (math.ceil(x.numel() / 8),), generator=generator, device=x.device
    )
    random_values = random_values.view(torch.uint8)[: x.numel()].view(x.shape)
    return _Dropout.apply(x, random_values, round(256 * probability), 1 / (1 - probability) if rescale else 1)


class _Dropout(torch.autograd.Function):
    """Saves one byte per element for the backward pass, where a float mask would take four."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, random_values: Tensor, threshold: int, gain: float) -> Tensor:
        ctx.apply_mask = lambda values: random_values.to(values.dtype).ge_(threshold).mul_(gain).mul_(values)
        return ctx.apply_mask(x)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None, None]:
        return ctx.apply_mask(grad), None, None, None
