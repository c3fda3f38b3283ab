"""Sinkhorn normalization of scores."""

import torch
from torch import Tensor

from hyperea.ranking.scores import Scores
from hyperea.ranking.search import search_top_scores

ITERATIONS = 15


class Sinkhorn(Scores):
    """log K, where K = exp(score / temperature) on each row's top k, normalized by row and column.

    Columns are normalized last, so each sums to 1. All cells outside the top k share the lowest score.
    """

    def __init__(self, base: Scores, k: int, temperature: float) -> None:
        self.row_count, self.column_count, self.device = base.row_count, base.column_count, base.device
        values, self.lists = search_top_scores(base, k)

        weights, columns = ((values.double() - values[:, :1]) / temperature).exp(), self.lists.flatten()
        column_scales = weights.new_ones(self.column_count)
        for _ in range(ITERATIONS):
            scaled = weights / torch.linalg.vecdot(weights, column_scales[self.lists])[:, None]
            column_scales = 1 / columns.bincount(scaled.flatten(), self.column_count)
        self.logits = (scaled * column_scales[self.lists]).log()
        self.floor = float(self.logits.min()) - 1

    def compute_exact(self, rows: Tensor) -> Tensor:
        block = self.logits.new_full((len(rows), self.column_count), self.floor)
        return block.scatter_(1, self.lists[rows], self.logits[rows])
