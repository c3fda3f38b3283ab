"""Score matrices that are computed block by block. A higher score is a better match."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from hyperea.geometry import Manhattan, Space
from hyperea.geometry.products import compute_l1_distances, linear

# A block should fit in a CPU's cache, or saturate a GPU.
BLOCK_CELLS = {"cpu": 2**22, "other": 2**27}
# Each block reads all the targets again, so wide vectors need more rows per block.
MIN_BLOCK_ROWS, WIDE_BLOCK_ROWS = 128, 1024
# A conservative bound on the error of a float32 inner product, relative to ‖q‖·‖k‖.
FLOAT32_RELATIVE_ERROR = 2e-6


class Scores(ABC):
    """The scores of `row_count` sources against `column_count` targets."""

    rows_are_comparable = True
    min_block_rows = MIN_BLOCK_ROWS

    def __init__(self, sources: Tensor, targets: Tensor) -> None:
        self.row_count, self.column_count, self.device = len(sources), len(targets), sources.device

    @abstractmethod
    def compute_exact(self, rows: Tensor) -> Tensor:
        """Return the scores of `rows` in float64."""

    def compute_approximate(self, rows: Tensor) -> tuple[Tensor, Tensor | float]:
        """Return fast approximate scores of `rows`, and an error bound for each row."""
        return self.compute_exact(rows), 0.0

    def iterate_blocks(self, rows: Tensor | None = None, cells: int | None = None) -> Iterator[Tensor]:
        rows = torch.arange(self.row_count, device=self.device) if rows is None else rows
        default_rows = max(
            BLOCK_CELLS.get(self.device.type, BLOCK_CELLS["other"]) // self.column_count, self.min_block_rows
        )
        if len(rows):
            yield from rows.split(max(cells // self.column_count, 1) if cells else default_rows)


class NegativeDistanceScores(Scores):
    """Negative distances."""

    def __init__(self, space: Space, sources: Tensor, targets: Tensor) -> None:
        super().__init__(sources, targets)
        self.space, self.sources, self.targets = space, sources.double(), targets.double()

    def compute_exact(self, rows: Tensor) -> Tensor:
        return self.space.compute_pairwise_distances(self.sources[rows], self.targets).neg_()


class ManhattanScores(NegativeDistanceScores):
    """Negative L1 distances, which are not a matrix product but have a fast float32 kernel."""

    def __init__(self, sources: Tensor, targets: Tensor) -> None:
        super().__init__(Manhattan(), sources, targets)
        self.sources_float32, self.targets_float32 = sources.detach().float(), targets.detach().float()
        lengths = self.sources_float32.norm(1, 1) + self.targets_float32.norm(1, 1).max()
        self.error_bound = FLOAT32_RELATIVE_ERROR * lengths

    def compute_approximate(self, rows: Tensor) -> tuple[Tensor, Tensor | float]:
        return compute_l1_distances(
            self.sources_float32[rows], self.targets_float32
        ).neg_(), self.error_bound[rows, None]


class InnerProductScores(Scores):
    """Q·Kᵀ, from float64 factors. Scores are comparable within a row, but not between rows."""

    rows_are_comparable = False

    def __init__(self, queries: Tensor, keys: Tensor) -> None:
        super().__init__(queries, keys)
        self.queries, self.keys = queries, keys
        self.queries_float32, self.keys_float32 = queries.float(), keys.float()
        self.error_bound = (
            FLOAT32_RELATIVE_ERROR * self.queries_float32.norm(dim=1) * self.keys_float32.norm(dim=1).max()
        )

    def compute_exact(self, rows: Tensor) -> Tensor:
        return self.queries[rows] @ self.keys.T

    def compute_approximate(self, rows: Tensor) -> tuple[Tensor, Tensor | float]:
        if torch.get_float32_matmul_precision() != "highest":
            return super().compute_approximate(rows)
        return linear(self.queries_float32[rows], self.keys_float32), self.error_bound[rows, None]


class UnitCosineScores(Scores):
    """The cosines of unit vectors that are too wide to be copied to float64."""

    def __init__(self, sources: Tensor, targets: Tensor) -> None:
        super().__init__(sources, targets)
        self.sources, self.targets, self.min_block_rows = sources, targets, WIDE_BLOCK_ROWS

    def compute_exact(self, rows: Tensor) -> Tensor:
        return self.compute_approximate(rows)[0].double()

    def compute_approximate(self, rows: Tensor) -> tuple[Tensor, Tensor | float]:
        return linear(self.sources[rows], self.targets), 0.0


class AdjustedScores(Scores):
    """Scores with gains added to a few cells.

    Args:
        sources: The ID of each row in `pairs`.
        targets: The ID of each column in `pairs`.
        pairs: Distinct rows of (source, target). Those outside the matrix are ignored.
    """

    def __init__(self, base: Scores, sources: Tensor, targets: Tensor, pairs: Tensor, gains: Tensor) -> None:
        super().__init__(sources, targets)
        is_inside = torch.isin(pairs[:, 0], sources) & torch.isin(pairs[:, 1], targets)
        cells = [_find_indices(ids, pairs[is_inside, side]) for side, ids in enumerate((sources, targets))]
        shape = self.row_count, self.column_count
        self.base = base
        self.gains = torch.sparse_coo_tensor(
            torch.stack(cells), gains[is_inside].double(), shape, check_invariants=False
        )

    def compute_exact(self, rows: Tensor) -> Tensor:
        return self.base.compute_exact(rows).add_(self.gains.index_select(0, rows))

    def compute_approximate(self, rows: Tensor) -> tuple[Tensor, Tensor | float]:
        block, error_bound = self.base.compute_approximate(rows)
        return block.double().add_(self.gains.index_select(0, rows)), error_bound


class Csls(Scores):
    """Cross-domain similarity local scaling (Conneau et al. 2018), which penalizes hubs.

    s′(a, b) = 2·s(a, b) − ρ(a) − ρ(b), where ρ is an entity's mean score with its k nearest.

    Args:
        create_scores: Returns s for two sets of points. Its rows must be comparable.
    """

    def __init__(
        self, create_scores: Callable[[Tensor, Tensor], Scores], sources: Tensor, targets: Tensor, k: int = 10
    ) -> None:
        super().__init__(sources, targets)
        self.column_means = _compute_top_k_means(create_scores(targets, sources), k)
        self.base = create_scores(sources, targets)
        self.row_means = _compute_top_k_means(self.base, k)

    def compute_exact(self, rows: Tensor) -> Tensor:
        return self.base.compute_exact(rows).mul_(2).sub_(self.row_means[rows, None]).sub_(self.column_means)


def create_ranking_scores(space: Space, sources: Tensor, targets: Tensor) -> Scores:
    """Return the cheapest scores that order `targets` by their distance in `space` from each source."""
    if isinstance(space, Manhattan):
        return ManhattanScores(sources, targets)
    factors = space.compute_factors(sources.double(), targets.double())
    return InnerProductScores(*factors) if factors else NegativeDistanceScores(space, sources, targets)


def _find_indices(ids: Tensor, queries: Tensor) -> Tensor:
    ordered, order = ids.sort()
    return order[torch.searchsorted(ordered, queries)]


def _compute_top_k_means(scores: Scores, k: int) -> Tensor:
    k = min(k, scores.column_count)
    return torch.cat([scores.compute_exact(rows).topk(k).values.mean(1) for rows in scores.iterate_blocks()])
