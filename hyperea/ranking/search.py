"""Exhaustive ranks and nearest neighbors, one block of rows at a time."""

from collections.abc import Iterable, Iterator

import torch
from torch import Tensor

from hyperea.ranking.scores import Scores

# Scores within this tolerance are tied, regardless of the summation order.
TIE_TOLERANCE = 1e-11


@torch.no_grad()
def compute_true_ranks(
    scores: Scores, rows: Tensor, true_indices: Tensor, cells: int | None = None
) -> Tensor:
    """Return the 1-based rank of column `true_indices[i]` in row `rows[i]`. Ties get the worst rank.

    Ranks are computed in float32. Rows with another score within rounding error of the true score are
    recomputed in float64, so ranks depend neither on the device nor on `cells`, the block size.
    """
    ranks = torch.zeros_like(true_indices)
    is_ambiguous = torch.zeros_like(true_indices, dtype=torch.bool)
    flags = None
    for part in scores.iterate_blocks(torch.arange(len(rows), device=rows.device), cells):
        block, error_bound = scores.compute_approximate(rows[part])
        flags = torch.empty_like(block) if flags is None else flags[: len(block)]
        true_scores = block.gather(1, true_indices[part, None])
        error_bound = error_bound + TIE_TOLERANCE * (1 + true_scores.abs())
        # These comparisons output floats, which sum several times faster than booleans.
        max_ranks = torch.ge(block, true_scores - error_bound, out=flags).sum(1)
        min_ranks = block.gt_(true_scores + error_bound).sum(1) + 1
        ranks[part], is_ambiguous[part] = max_ranks.long(), max_ranks != min_ranks
    for part in scores.iterate_blocks(is_ambiguous.nonzero()[:, 0], cells):
        block = scores.compute_exact(rows[part])
        true_scores = block.gather(1, true_indices[part, None])
        ranks[part] = block.ge_(true_scores - TIE_TOLERANCE * (1 + true_scores.abs())).sum(1).long()
    return ranks


def search_top_k(scores: Scores, k: int, exclude: Tensor | None = None) -> Tensor:
    """Return the top `k` columns of each row, best first, excluding column `exclude[i]` of row i."""
    return torch.cat([columns for _, columns in _iterate_top_columns(scores, k, exclude, False)])


def search_top_scores(scores: Scores, k: int, *, exact: bool = False) -> tuple[Tensor, Tensor]:
    """Return the top `k` scores of each row, in single precision unless `exact`, and their columns."""
    parts = [
        (block.gather(1, columns), columns) for block, columns in _iterate_top_columns(scores, k, None, exact)
    ]
    values, columns = zip(*parts, strict=True)
    return torch.cat(values), torch.cat(columns)


def find_mutual_best(blocks: Iterable[Tensor]) -> tuple[Tensor, Tensor]:
    """Return each row's, then each column's, mutual best match and its score, or else -1 and 0.

    `blocks` are consecutive row blocks of the score matrix. Column indices follow the row indices.
    """
    row_best, row_offset, column_best = [], 0, None
    for block in blocks:
        row_best.append(block.max(1))
        values, rows = block.max(0)
        rows += row_offset
        if column_best is not None:
            values, rows = values.maximum(column_best[0]), rows.where(values > column_best[0], column_best[1])
        column_best, row_offset = (values, rows), row_offset + len(block)
    best = torch.cat([*(columns + row_offset for _, columns in row_best), rows])
    mutual = best[best] == torch.arange(len(best), device=best.device)
    return best.where(mutual, -1), torch.cat([*(scores for scores, _ in row_best), values]) * mutual


def is_group_maximum(groups: Tensor, scores: Tensor) -> Tensor:
    """Return a mask of the maximum of `scores` within each of `groups`. Ties select the first."""
    ranks = scores.argsort(descending=True, stable=True).argsort()
    size = int(groups.max()) + 1 if len(groups) else 0
    return ranks == ranks.new_full((size,), len(ranks)).scatter_reduce(0, groups, ranks, "amin")[groups]


@torch.no_grad()
def _iterate_top_columns(
    scores: Scores, k: int, exclude: Tensor | None, exact: bool
) -> Iterator[tuple[Tensor, Tensor]]:
    k = min(k, scores.column_count - (exclude is not None))
    for rows in scores.iterate_blocks():
        block = scores.compute_exact(rows) if exact else scores.compute_approximate(rows)[0]
        if exclude is not None:
            block.scatter_(1, exclude[rows, None], -torch.inf)
        yield block, find_top_columns(block, k)


def find_top_columns(block: Tensor, k: int) -> Tensor:
    """Return the top `k` columns of each row of `block` in two stages, as `amax` is faster than `topk`.

    The k best cells lie in the k groups of columns with the highest maxima.
    """
    rows, columns = block.shape
    group_size = int((columns / max(k, 1)) ** 0.5)
    if group_size < 4 or k == 0:
        return block.topk(k).indices
    groups = columns // group_size
    maxima = block[:, : group_size * groups].unflatten(1, (group_size, groups)).amax(1)
    top_groups = maxima.topk(k, sorted=False).indices
    members = top_groups[:, None] + groups * torch.arange(group_size, device=block.device)[:, None]
    remainder = torch.arange(group_size * groups, columns, device=block.device).expand(rows, -1)
    candidates = torch.cat([members.flatten(1), remainder], 1)
    return candidates.gather(1, block.gather(1, candidates).topk(k).indices)
