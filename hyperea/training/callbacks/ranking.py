"""The callback that computes every model's ranking metrics."""

from typing import Literal

import numpy as np
import torch
from lightning import Callback, LightningModule, Trainer

from hyperea.graphs import GraphPair
from hyperea.models import AlignmentModel
from hyperea.ranking.metrics import RankMetrics
from hyperea.ranking.search import compute_true_ranks
from hyperea.utils.arrays import Ints, to_mask

type Pool = Literal["test", "all"]


class Ranking(Callback):
    """Ranks every candidate target for each held-out source, and logs the metrics.

    Validation always ranks against the pool `all`, without CSLS, so it needs no test link.

    Args:
        pool: The candidates in the test: the test links' targets, or `all` outside the training links.
        csls: The number of neighbors for CSLS in the test; 0 for none.
    """

    def __init__(self, pool: Pool = "test", csls: int = 0) -> None:
        self.pool, self.csls = pool, csls

    def on_train_epoch_start(self, trainer: Trainer, model: LightningModule) -> None:
        if trainer.current_epoch + 1 == trainer.max_epochs:
            trainer.check_val_every_n_epoch = 1  # Otherwise the last epochs could never be the best.

    def on_validation_epoch_end(self, trainer: Trainer, model: LightningModule) -> None:
        self._log_metrics(trainer, model, "valid", "all", 0)

    def on_test_epoch_end(self, trainer: Trainer, model: LightningModule) -> None:
        self._log_metrics(trainer, model, "test", self.pool, self.csls)

    def _log_metrics(
        self, trainer: Trainer, model: LightningModule, split: str, pool: Pool, csls: int
    ) -> None:
        assert isinstance(model, AlignmentModel)
        pair: GraphPair = trainer.datamodule.pair  # type: ignore[attr-defined]
        links: Ints = getattr(pair.links, split)
        # With any other decoding the sources compete, so they are taken from the pool too.
        are_sources_independent = not csls and model.decoding == "greedy"
        sources = (
            np.unique(links[:, 0]) if are_sources_independent else _select_candidates(pair, links, pool, 0)
        )
        targets = _select_candidates(pair, links, pool, 1)
        rows, true_columns, sources_on_device, targets_on_device = (
            torch.as_tensor(indices, device=model.device).long()
            for indices in (
                sources.searchsorted(links[:, 0]),
                targets.searchsorted(links[:, 1]),
                sources,
                targets,
            )
        )
        # Links are sharded round-robin, without padding the shards to equal length.
        shard = slice(trainer.global_rank, None, trainer.world_size)
        with torch.autocast(model.device.type, enabled=False):
            scores = model.checked_embeddings().compute_scores(sources_on_device, targets_on_device, csls)
            ranks = compute_true_ranks(scores, rows[shard], true_columns[shard])
        metrics = RankMetrics().to(model.device)
        metrics.update(ranks)
        for name, value in metrics.compute().items():
            model.log(
                f"{split}/{name}", float(value), prog_bar=name == "hits@1", reduce_fx="max", sync_dist=True
            )


def _select_candidates(pair: GraphPair, links: Ints, pool: Pool, side: int) -> Ints:
    size = len((pair.source, pair.target)[side])
    is_candidate = to_mask(links[:, side], size)
    if pool == "all":
        is_candidate |= ~to_mask(pair.links.train[:, side], size)
    return np.flatnonzero(is_candidate)
