"""`align` as a benchmark run: python -m hyperea.experiments.aligning DIRECTORY OPTIONS_AS_JSON"""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from hyperea.api import align
from hyperea.graphs import LinkList, open_dataset
from hyperea.results.alignment import Alignment
from hyperea.utils.arrays import Floats, Ints
from hyperea.utils.errors import InputError
from hyperea.utils.memory import get_peak_memory_gib
from hyperea.utils.storage import write_atomically
from hyperea.utils.version import __version__

MAX_RANK = 10


def score_alignment(directory: Path, options: dict[str, Any]) -> None:
    """Run `align(**options)`, and write its links and metrics to a new run directory in `directory`."""
    start_time = time.perf_counter()
    options.setdefault("top_k", MAX_RANK)
    alignment = align(**options)
    cost = {
        "device": "cpu",
        "seconds": round(time.perf_counter() - start_time, 1),
        "peak_memory_gib": get_peak_memory_gib(),
    }
    # The held-out links are read after the alignment, so they cannot affect it.
    dataset = open_dataset(options["dataset"])
    graphs = dataset.read_graph(1), dataset.read_graph(2)
    pair = dataset.read_pair(graphs, options["fold"], options["seed"], options.get("train_share"))

    def to_link_list(links: Ints) -> LinkList:
        return LinkList.from_columns(
            pair.label,
            *(graph.entities.take(indices) for graph, indices in zip(graphs, links.T, strict=True)),
        )

    record = {
        "model": "align",
        "evidence": alignment.run["evidence"],
        "fold": options["fold"],
        "seed": options["seed"],
        "valid": _compute_scores(alignment, to_link_list(pair.links.valid)),
        "test": _compute_scores(alignment, to_link_list(pair.links.test)),
        "pool": "all",
        "decoding": "one-to-one",
        **cost,
        "versions": {"hyperea": __version__},
    }
    run_directory = Path(tempfile.mkdtemp(prefix="run_", dir=directory))
    alignment.with_threshold(alignment.selection.threshold, 1).save(run_directory / "links.tsv")
    with write_atomically(run_directory / "metrics.json") as temporary_path:
        temporary_path.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


def _compute_scores(alignment: Alignment, gold: LinkList) -> dict[str, float]:
    """Return Hits@k, MRR and F1. A link of `gold` below rank `MAX_RANK` has an infinite rank."""
    ranks = _compute_ranks(alignment, gold)
    scores = {f"hits@{k}": np.mean(ranks <= k) for k in (1, 5, 10)} | {"mrr": np.mean(1 / ranks)}
    scores["f1"] = alignment.with_threshold(alignment.selection.threshold, 1).evaluate(gold)["f1"]
    return {name: round(float(value), 6) for name, value in scores.items()}


def _compute_ranks(alignment: Alignment, gold: LinkList) -> Floats:
    ranks = alignment.with_threshold(0, MAX_RANK).to_frame().set_index(["source", "target"])["rank"]
    gold_pairs = zip(gold.sources.to_pylist(), gold.targets.to_pylist(), strict=True)
    return np.asarray(ranks.reindex(list(gold_pairs)).fillna(np.inf), float)


if __name__ == "__main__":
    try:
        score_alignment(Path(sys.argv[1]), json.loads(sys.argv[2]))
    except InputError as error:
        sys.exit(f"hyperea align: error: {error}")
