"""Noise-contrastive estimation."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus
lazy from scipy.optimize import brentq

from hyperea.geometry.products import linear


class NoiseContrastiveLoss(nn.Module):
    """Noise-contrastive estimation (Gutmann and Hyvärinen 2010), with one noise sample per batch.

    Class k is sampled with the probability Q(k) that it occurs in τ draws from a Zipf distribution. With
    ℓ(k) = ⟨z, w_k⟩ + b_k − log Q(k), the loss is softplus(−ℓ(truth)) + Σ softplus(ℓ(noise)).

    Args:
        counts: How often each class occurs. Only their order matters.
        noise: The mean number of noise classes, which sets τ.
    """

    noise_probabilities: Tensor

    def __init__(self, counts: Tensor, noise: float) -> None:
        super().__init__()
        ranks = counts.argsort(descending=True, stable=True).argsort().numpy()
        miss_probabilities = 1 - np.log1p(1 / (ranks + 1)) / np.log1p(len(ranks))
        draws = (
            brentq(lambda tau: (1 - miss_probabilities**tau).sum() - noise, 0, 1e12) if len(ranks) > 1 else 1
        )
        self.register_buffer(
            "noise_probabilities", torch.tensor(1 - miss_probabilities**draws).float(), persistent=False
        )
        # With a zero bias, the first epoch would only learn the class priors.
        self.bias = nn.Parameter(torch.tensor(1 - miss_probabilities).float().log())

    def forward(
        self, states: Tensor, outputs: Tensor, true_indices: Tensor, generator: torch.Generator
    ) -> Tensor:
        """Return the summed loss of `true_indices` [n], given `states` [n, d] and `outputs` [classes, d]."""
        random_values = torch.rand(len(self.noise_probabilities), generator=generator, device=states.device)
        classes = torch.cat([true_indices, (random_values < self.noise_probabilities).nonzero()[:, 0]])
        sizes = [len(true_indices), len(classes) - len(true_indices)]
        true_rows, noise_rows = outputs.index_select(0, classes).split(sizes)
        true_bias, noise_bias = (
            (self.bias - self.noise_probabilities.log()).index_select(0, classes).split(sizes)
        )
        positive = torch.linalg.vecdot(states, true_rows) + true_bias
        noise = linear(states, noise_rows, noise_bias)
        return softplus(-positive).sum() + _SoftplusSum.apply(noise)


class _SoftplusSum(torch.autograd.Function):
    """`softplus(x).sum()`, whose built-in backward pass is several times slower than a sigmoid."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        ctx.save_for_backward(x)
        return softplus(x).sum()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return ctx.saved_tensors[0].sigmoid().mul_(grad)
