"""The Poincaré ball of curvature −c, expressed in inner products.

Every result lies in the span of the arguments, so one or two coefficients determine it. Callers compute
inner products once, operate on scalars, and scale the vectors last.
`xx`, `yy` and `xy` denote ⟨x, x⟩, ⟨y, y⟩ and ⟨x, y⟩. With c = 0 the space is flat.
"""

import torch
from torch import Tensor

# Rounding can make a squared norm slightly negative, and f(r) / r must stay finite at 0.
MIN_SQUARE = 1e-15
# Maximum fraction of the radius, as in geoopt. Beyond it, rounding error dominates 1 − c‖x‖².
MAX_RADIUS = {torch.float32: 1 - 4e-3, torch.float64: 1 - 1e-5}


def compute_exp0_scale(vv: Tensor, c: Tensor) -> Tensor:
    """Return s such that exp₀(v) = s·v."""
    r = _compute_safe_sqrt(c * vv)
    return r.tanh().clamp_max(MAX_RADIUS[r.dtype]) / r


def compute_log0_scale(xx: Tensor, c: Tensor) -> Tensor:
    """Return s such that log₀(x) = s·x, for x projected into the ball."""
    r = _compute_safe_sqrt(c * xx)
    return r.clamp_max(MAX_RADIUS[r.dtype]).atanh() / r


def compute_projection_scale(xx: Tensor, c: Tensor) -> Tensor:
    """Return s such that s·x is inside the ball (1 if x already is)."""
    return (MAX_RADIUS[xx.dtype] / _compute_safe_sqrt(c * xx)).clamp_max(1)


def compute_addition_weights(xx: Tensor, yy: Tensor, xy: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
    """Return a and b such that x ⊕ y = a·x + b·y."""
    shared = 1 + 2 * c * xy
    denominator = (shared + c * c * xx * yy).clamp_min(MIN_SQUARE)
    return (shared + c * yy) / denominator, (1 - c * xx) / denominator


def compute_log_weights(xx: Tensor, yy: Tensor, xy: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
    """Return a and b such that log at x of y = a·x + b·y."""
    squared_gap = c * (xx + yy - 2 * xy).clamp_min(0)
    one_minus_cxx = 1 - c * xx
    # 1 − 2c⟨x,y⟩ + c²‖x‖²‖y‖², in a form without catastrophic cancellation.
    denominator = one_minus_cxx * (1 - c * yy) + squared_gap
    r = _compute_safe_sqrt(squared_gap / denominator).clamp_max(1 - 1e-7)
    scale = one_minus_cxx * r.atanh() / (r * denominator)
    return -scale * (one_minus_cxx + squared_gap), scale * one_minus_cxx


def compute_exp_scale(xx: Tensor, uu: Tensor, c: Tensor) -> Tensor:
    """Return s such that exp at x of u = x ⊕ s·u."""
    one_minus_cxx = 1 - c * xx
    r = _compute_safe_sqrt(c * uu) / one_minus_cxx
    return r.tanh() / (r * one_minus_cxx)


def compute_combination_square(a: Tensor, b: Tensor, xx: Tensor, yy: Tensor, xy: Tensor) -> Tensor:
    """Return ‖a·x + b·y‖²."""
    return a * a * xx + 2 * a * b * xy + b * b * yy


def compute_distance(xx: Tensor, yy: Tensor, squared_gap: Tensor, c: Tensor) -> Tensor:
    """Return d(x, y) from `squared_gap` = ‖x − y‖². In the flat limit it is 2‖x − y‖."""
    scaled_gap = _compute_safe_sqrt(squared_gap / ((1 - c * xx) * (1 - c * yy)))
    root_c = _compute_safe_sqrt(c)
    t = root_c * scaled_gap
    # asinh t, expanded because torch does not vectorize it on the CPU.
    return (2 / root_c) * torch.log1p(t + t * t / (1 + (1 + t * t).sqrt()))


def _compute_safe_sqrt(value: Tensor) -> Tensor:
    return value.clamp_min(MIN_SQUARE).sqrt()
