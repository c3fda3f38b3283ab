"""Mappings from source points to target points, each initialized to the identity."""

from typing import Literal

import torch
from torch import Tensor, nn

from hyperea.geometry import Ball
from hyperea.nn.layers.hyperbolic import Curvature, MobiusLinear
from hyperea.utils.errors import InputError

type MappingName = Literal["rotation", "shared_rotation", "linear", "none"]


def rotate(x: Tensor, angles: Tensor) -> Tensor:
    """Return `x` [n, d] with coordinate pairs rotated by `angles` [n, d/2], an isometry of the ball."""
    first, second = x.unflatten(-1, (-1, 2)).unbind(-1)
    cos, sin = angles.cos(), angles.sin()
    return torch.stack([cos * first - sin * second, sin * first + cos * second], -1).flatten(-2)


class InstanceRotation(nn.Module):
    """A rotation per point, by the angles exp₀(W·log₀ x) ⊕ b (Hui et al. 2022, Eqs. 11 to 13)."""

    def __init__(self, dim: int, curvature: Curvature) -> None:
        super().__init__()
        self.angles = MobiusLinear(dim, _count_coordinate_pairs(dim), curvature, gain=0)

    def forward(self, x: Tensor, ball: Ball) -> Tensor:
        return rotate(x, self.angles(ball.log0(x), ball))


class SharedRotation(nn.Module):
    def __init__(self, dim: int, curvature: Curvature) -> None:
        super().__init__()
        self.angles = nn.Parameter(torch.zeros(_count_coordinate_pairs(dim)))

    def forward(self, x: Tensor, ball: Ball) -> Tensor:
        return rotate(x, self.angles)


class LinearMapping(nn.Module):
    def __init__(self, dim: int, curvature: Curvature) -> None:
        super().__init__()
        self.linear = MobiusLinear(dim, dim, curvature)
        nn.init.eye_(self.linear.weight)

    def forward(self, x: Tensor, ball: Ball) -> Tensor:
        return self.linear(ball.log0(x), ball)


class NoMapping(nn.Module):
    def __init__(self, dim: int, curvature: Curvature) -> None:
        super().__init__()

    def forward(self, x: Tensor, ball: Ball) -> Tensor:
        return x


MAPPINGS: dict[MappingName, type[nn.Module]] = {
    "rotation": InstanceRotation,
    "shared_rotation": SharedRotation,
    "linear": LinearMapping,
    "none": NoMapping,
}


def _count_coordinate_pairs(dim: int) -> int:
    if dim % 2:
        raise InputError(f"dim is {dim}, but a rotation acts on pairs of coordinates: make it even.")
    return dim // 2
