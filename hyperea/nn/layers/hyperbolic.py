"""Curvature, the Möbius linear map, and their optimizer."""

import geoopt
import torch
from torch import Tensor, nn

from hyperea.geometry import Ball, poincare
from hyperea.geometry.products import linear
from hyperea.nn.edges import compute_squared_norms
from hyperea.utils.errors import InputError

# geoopt stores the curvature through a softplus, which fails outside this range.
MIN_CURVATURE, MAX_CURVATURE = 1e-4, 50


class Curvature(nn.Module):
    """The curvature parameter c of a ball, fixed or learned. With c = 0 the space is Euclidean."""

    def __init__(self, c: float, learned: bool) -> None:
        super().__init__()
        if c != 0 and not MIN_CURVATURE <= c <= MAX_CURVATURE:
            raise InputError(f"curvature must be 0 or in [{MIN_CURVATURE}, {MAX_CURVATURE}], got {c}.")
        self.manifold = geoopt.PoincareBall(float(c), learnable=learned) if c else None
        self.register_buffer("zero", torch.zeros(()), persistent=False)

    def forward(self) -> Ball:
        return Ball(self.get_buffer("zero") if self.manifold is None else self.manifold.c)

    def create_point(self, dim: int) -> nn.Parameter:
        """Return a trainable point with `dim` coordinates, initialized at the origin."""
        if self.manifold is None:
            return nn.Parameter(torch.zeros(dim))
        return geoopt.ManifoldParameter(torch.zeros(dim), manifold=self.manifold)


class MobiusLinear(nn.Module):
    """exp₀(W·v) ⊕ b, for a point given by its tangent vector v = log₀ x.

    Unlike geoopt's `mobius_matvec`, this gives a zero matrix a gradient.

    Args:
        gain: The singular values of the initial, orthogonal W.
    """

    def __init__(self, in_channels: int, out_channels: int, curvature: Curvature, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.orthogonal_(torch.empty(out_channels, in_channels), gain))
        self.bias = curvature.create_point(out_channels)

    def forward(self, tangent: Tensor, ball: Ball, *, as_tangent: bool = False) -> Tensor:
        """Map `tangent` [n, in] to points [n, out], or with `as_tangent` to their log₀."""
        c, y = ball.c, linear(tangent, self.weight)
        yy, bb = compute_squared_norms(y), self.bias.square().sum()
        scale = poincare.compute_exp0_scale(yy, c)
        xx, xb = scale * scale * yy, scale * (y @ self.bias)
        x_weight, bias_weight = poincare.compute_addition_weights(xx, bb, xb, c)
        compute_output_scale = (
            poincare.compute_log0_scale if as_tangent else poincare.compute_projection_scale
        )
        output_scale = compute_output_scale(
            poincare.compute_combination_square(x_weight, bias_weight, xx, bb, xb), c
        )
        return torch.addr(
            (output_scale * x_weight * scale)[:, None] * y, output_scale * bias_weight, self.bias
        )


def create_riemannian_adam(
    model: nn.Module, curvature: Curvature, lr: float, weight_decay: float, lr_overrides: dict[Tensor, float]
) -> torch.optim.Optimizer:
    """Return RiemannianAdam for `model`, without weight decay on `curvature`, which would tend to ln 2."""
    curvature_parameters = list(curvature.parameters())
    excluded = {*curvature_parameters, *lr_overrides}
    others = [parameter for parameter in model.parameters() if parameter not in excluded]
    # The curvature is updated first, so that stabilization projects the biases into the new ball.
    groups = [{"params": curvature_parameters, "weight_decay": 0.0}, {"params": others}]
    groups += [{"params": [parameter], "lr": rate} for parameter, rate in lr_overrides.items()]
    optimizer = geoopt.optim.RiemannianAdam(groups, lr, weight_decay=weight_decay, stabilize=1)
    optimizer.register_load_state_dict_post_hook(_restore_step_counts)
    return optimizer


def _restore_step_counts(optimizer: torch.optim.Optimizer) -> None:
    """Restore integer step counts. Loading makes them float32 tensors, which changes the rounding."""
    for state in optimizer.state.values():
        state["step"] = int(state["step"])
