"""Hits@k, MRR and mean rank."""

import torch
from torch import Tensor
from torchmetrics import Metric

HITS = (1, 5, 10)
# Reciprocals are summed as integer multiples of 1 / RECIPROCAL_UNITS, so the order does not matter.
RECIPROCAL_UNITS = 2**36


class RankMetrics(Metric):
    """Aggregates ranks as integer sums, so the result does not depend on the sharding over processes."""

    full_state_update = False
    sums: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("sums", torch.zeros(len(HITS) + 3, dtype=torch.long), dist_reduce_fx="sum")

    def update(self, ranks: Tensor) -> None:
        terms = [*(ranks <= k for k in HITS), RECIPROCAL_UNITS // ranks, ranks, ranks > 0]
        self.sums += torch.stack([term.sum() for term in terms])

    def compute(self) -> dict[str, Tensor]:
        *hits, reciprocal, rank = self.sums[:-1].cpu().double() / self.sums[-1].cpu()
        means = {f"hits@{k}": fraction for k, fraction in zip(HITS, hits, strict=True)}
        return means | {"mrr": reciprocal / RECIPROCAL_UNITS, "mean_rank": rank}
