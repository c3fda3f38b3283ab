"""GEA-H's time and memory against size, on the full graph and on mini-batches.

Run from the checkout: python -m benchmarks.training
"""

import json
import os
import tempfile
from pathlib import Path

from benchmarks.scale import generate_dataset
from benchmarks.timing import run_command

EPOCHS = 30
# Whether to take mini-batches, for each number of entities per graph.
RUNS = {15_000: (False, True), 100_000: (False, True), 300_000: (True,)}


def measure_run(pair: Path, mini_batches: bool) -> str:
    with tempfile.TemporaryDirectory() as runs:
        os.environ["HYPEREA_CACHE"] = runs  # Every run computes its features.
        seconds, gibibytes = run_command(
            *(
                "fit",
                "--config",
                "gea_h_paper",
                "--data.dataset",
                pair,
                f"--model.mini_batches={json.dumps(mini_batches)}",
            ),
            *("--trainer.max_epochs", EPOCHS, "--trainer.default_root_dir", runs),
        )
        hits = json.loads(Path(runs, "lightning_logs/version_0/metrics.json").read_text())["test"]["hits@1"]
    return f"Hits@1 {hits:.3f} {seconds:6.1f} s {gibibytes:5.2f} GiB"


if __name__ == "__main__":
    for entities, modes in RUNS.items():
        with tempfile.TemporaryDirectory() as directory:
            generated = generate_dataset(Path(directory) / "pair", entities)
            for mode in modes:
                label = f"{entities:,} entities, {'mini-batches' if mode else 'full graph'}"
                print(f"{label:<32} {measure_run(generated, mode)}", flush=True)
