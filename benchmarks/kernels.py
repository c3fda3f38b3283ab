"""Time GEA-H's training step against a geoopt reference, and ranking against its matrix products.

Run from the checkout: python -m benchmarks.kernels [DATASET]
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import torch

from benchmarks.timing import measure_min_times
from hyperea.graphs import generate
from hyperea.graphs.export import write_openea
from hyperea.models import GeaH
from hyperea.ranking.scores import create_ranking_scores
from hyperea.ranking.search import compute_true_ranks
from hyperea.training import AlignmentData
from hyperea.training.allocator import reuse_large_blocks
from tests import reference


def compare_kernels(dataset: str) -> None:
    reuse_large_blocks()  # Both implementations use training's allocator. The reference gains most.
    torch.manual_seed(0)
    data, model = AlignmentData(dataset), GeaH()
    model.attach(data.task)
    optimizer = model.configure_optimizers()

    def run_step(compute_loss: Callable[[], torch.Tensor]) -> None:
        optimizer.zero_grad()
        compute_loss().backward()
        optimizer.step()

    run_step(lambda: model.compute_loss(model.embed(), mine=True))
    times = measure_min_times(
        5,
        plain=lambda: run_step(lambda: reference.compute_loss(model)),
        fast=lambda: run_step(lambda: model.compute_loss(model.embed(), mine=False)),
    )
    print(
        f"Training step: plain {times['plain']:.2f} s, fast {times['fast']:.3f} s: "
        f"{times['plain'] / times['fast']:.1f} times faster"
    )

    points, links = model.checked_embeddings(), torch.tensor(data.pair.links.test).long()
    sources, targets, rows = points.source[links[:, 0]], points.target[links[:, 1]], torch.arange(len(links))
    buffer = torch.empty(256, len(targets))
    times = measure_min_times(
        7,
        bare=lambda: [torch.mm(block, targets.T, out=buffer[: len(block)]) for block in sources.split(256)],
        ranking=lambda: compute_true_ranks(create_ranking_scores(points.space, sources, targets), rows, rows),
    )
    print(
        f"Ranking {len(rows):,} x {len(rows):,}: bare products {times['bare']:.3f} s, "
        f"ranks {times['ranking']:.3f} s: {times['ranking'] / times['bare']:.2f} times as long"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        if not sys.argv[1:]:
            write_openea(generate(15_000, overlap=1), Path(directory) / "pair", "Synthetic")
        compare_kernels(sys.argv[1] if sys.argv[1:] else f"{directory}/pair")
