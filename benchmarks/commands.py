"""Every command and its Python call, on a small and a large generated pair, with peak memory.

Run from the checkout: python -m benchmarks.commands [ENTITIES ...]
"""

import contextlib
import os
import shlex
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import run_command, run_python

SIZES = (1_000, 100_000)
CHECKPOINT = "lightning_logs/version_0/checkpoints/best.ckpt"
IMPORTS = {
    "aligner": "import hyperea.api, hyperea.results.metrics",
    "graphs": "from hyperea.graphs import generate, open_dataset, export",
    "training": "from hyperea.training import *; from hyperea.models import GeaH",
    "experiments": "from hyperea.experiments import Grid, benchmark, figures",
}
# (command, imports, equivalent Python call), ordered so that each job's input files exist.
JOBS = [
    ("generate pair --entities {size}", "graphs", "export.write_openea(generate({size}), 'copy', '')"),
    ("inspect pair", "graphs", "[open_dataset('pair').read_graph(side) for side in (1, 2)]"),
    ("align --dataset pair", "aligner", "hyperea.align(dataset='pair').save('copy.tsv')"),
    (
        "evaluate links.tsv --gold pair/ent_links",
        "aligner",
        "hyperea.evaluate('links.tsv', 'pair/ent_links')",
    ),
    ("explain links.tsv {entity}", "aligner", "hyperea.Alignment.load('links.tsv').explain('{entity}')"),
    (
        "fit --config gea_h --data.dataset pair --model.dim 32 --trainer.max_epochs 20",
        "training",
        "AlignmentTrainer(max_epochs=20).fit(GeaH(dim=32), AlignmentData('pair'))",
    ),
    (
        f"validate --ckpt_path {CHECKPOINT}",
        "training",
        f"AlignmentTrainer().score('valid', *load_run('{CHECKPOINT}'))",
    ),
    (
        f"test --ckpt_path {CHECKPOINT}",
        "training",
        f"AlignmentTrainer().score('test', *load_run('{CHECKPOINT}'))",
    ),
    (
        f"predict --ckpt_path {CHECKPOINT}",
        "training",
        f"model, data = load_run('{CHECKPOINT}'); predict_links(model.checked_embeddings(), data.pair)",
    ),
    (
        "benchmark --models align --datasets pair --sweep align.use=names -o results",
        "experiments",
        "benchmark(Grid(['align'], ['pair'], sweep={{'align.use': ['names']}}), 'copy_results')",
    ),
    (
        "plot curvature lightning_logs/version_0",
        "experiments",
        "figures.save(figures.curvature(['lightning_logs/version_0']), 'copy.png')",
    ),
]


def measure_commands(size: int) -> None:
    print(f"\n{size:,} entities per graph: the command; the Python call without its imports; their ratio")
    for command, imports, call in JOBS:
        links = Path("pair/ent_links")
        values = {"size": size, "entity": links.exists() and links.read_text().partition("\t")[0]}
        costs = []
        for interface in ("command", "python"):
            os.environ["HYPEREA_CACHE"] = f"{interface}_cache"  # Neither reuses the other's features.
            costs.append(
                run_command(*shlex.split(command.format(**values)))
                if interface == "command"
                else run_python(IMPORTS[imports], call.format(**values))
            )
        columns = "  ".join(f"{seconds:7.2f} s {gibibytes:5.2f} GiB" for seconds, gibibytes in costs)
        print(f"{command.split()[0]:<10} {columns}  {costs[0][0] / costs[1][0]:6.1f}x", flush=True)


if __name__ == "__main__":
    print(f"--help: {run_command('--help')[0]:.2f} s")
    for entities in map(int, sys.argv[1:] or SIZES):
        with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
            measure_commands(entities)
