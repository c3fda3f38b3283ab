"""The distance functions that ranking and the losses require of a geometry."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn.functional import normalize

from hyperea.geometry import poincare
from hyperea.utils.errors import InputError


class Space(ABC):
    name: ClassVar[str]

    @abstractmethod
    def distance(self, x: Tensor, y: Tensor) -> Tensor:
        """Return the distances between corresponding rows of `x` and `y`. Leading dimensions broadcast."""

    @abstractmethod
    def compute_pairwise_distances(self, x: Tensor, y: Tensor) -> Tensor:
        """Return the distances [n, m] between all rows of `x` [n, d] and of `y` [m, d]."""

    def compute_factors(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor] | None:
        """Return Q and K such that each row of Q·Kᵀ decreases with distance, or None if there are none."""
        return None

    def describe(self) -> dict[str, Any]:
        return {"space": self.name}

    @staticmethod
    def from_description(description: dict[str, Any]) -> Space:
        """Return the space for a `description` that `describe` returned."""
        if description["space"] == Ball.name:
            return Ball(torch.tensor(description["curvature"]))
        for space in (Cosine(), InnerProduct(), Euclidean(), Manhattan()):
            if description["space"] == space.name:
                return space
        raise InputError(f"The vectors lie in the space {description['space']!r}, which is not built in.")


class Cosine(Space):
    name = "cosine"

    def distance(self, x: Tensor, y: Tensor) -> Tensor:
        return 1 - (normalize(x, dim=-1) * normalize(y, dim=-1)).sum(-1)

    def compute_pairwise_distances(self, x: Tensor, y: Tensor) -> Tensor:
        queries, keys = self.compute_factors(x, y)
        return 1 - queries @ keys.T

    def compute_factors(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        return normalize(x, dim=-1), normalize(y, dim=-1)


class InnerProduct(Space):
    """Not a metric: the "distance" is the negated inner product."""

    name = "inner_product"

    def distance(self, x: Tensor, y: Tensor) -> Tensor:
        return -(x * y).sum(-1)

    def compute_pairwise_distances(self, x: Tensor, y: Tensor) -> Tensor:
        return -x @ y.T

    def compute_factors(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        return x, y


class Euclidean(Space):
    name = "euclidean"

    def distance(self, x: Tensor, y: Tensor) -> Tensor:
        return torch.linalg.vector_norm(x - y, dim=-1)

    def compute_pairwise_distances(self, x: Tensor, y: Tensor) -> Tensor:
        return torch.cdist(x, y)

    def compute_factors(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        return torch.cat([2 * x, -torch.ones_like(x[:, :1])], 1), torch.cat(
            [y, _compute_squared_norms(y)[:, None]], 1
        )


class Manhattan(Space):
    name = "manhattan"

    def distance(self, x: Tensor, y: Tensor) -> Tensor:
        return (x - y).abs().sum(-1)

    def compute_pairwise_distances(self, x: Tensor, y: Tensor) -> Tensor:
        return torch.cdist(x, y, p=1)


@dataclass(frozen=True)
class Ball(Space):
    """The Poincaré ball of curvature −c. With c = 0 it is Euclidean space, with distances doubled."""

    name = "poincare"
    c: Tensor

    def exp0(self, v: Tensor) -> Tensor:
        return poincare.compute_exp0_scale(_compute_squared_norms(v), self.c)[..., None] * v

    def log0(self, x: Tensor) -> Tensor:
        return poincare.compute_log0_scale(_compute_squared_norms(x), self.c)[..., None] * x

    def distance(self, x: Tensor, y: Tensor) -> Tensor:
        return poincare.compute_distance(
            _compute_squared_norms(x), _compute_squared_norms(y), _compute_squared_norms(x - y), self.c.to(x)
        )

    def compute_pairwise_distances(self, x: Tensor, y: Tensor) -> Tensor:
        xx, yy = _compute_squared_norms(x)[:, None], _compute_squared_norms(y)
        return poincare.compute_distance(xx, yy, xx + yy - 2 * x @ y.T, self.c.to(x))

    def compute_factors(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        # For a fixed x the distance grows with ‖x − y‖² / (1 − c‖y‖²).
        xx, yy = _compute_squared_norms(x)[:, None], _compute_squared_norms(y)[:, None]
        queries = torch.cat([2 * x, -xx, -torch.ones_like(xx)], 1)
        return queries, torch.cat([y, torch.ones_like(yy), yy], 1) / (1 - self.c.to(y) * yy)

    def describe(self) -> dict[str, Any]:
        return {"space": self.name, "curvature": float(self.c)}


def _compute_squared_norms(x: Tensor) -> Tensor:
    return (x * x).sum(-1)
