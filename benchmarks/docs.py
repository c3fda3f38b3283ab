"""Update the tables and figures of the docs from the records in benchmarks/results.

Run from the checkout: python -m benchmarks.docs
A page includes an experiment's table with `<!-- results: NAME -->`, one with a column for each swept
value with `<!-- sweep: NAME -->`, or one with a column for each method with `<!-- parts: NAME -->`.
`<!-- end -->` follows. The curvature and disk figures need their run directories.
"""

import re
from pathlib import Path

import pandas as pd

from hyperea.experiments import Experiment, benchmark, load_experiments
from hyperea.experiments.store import RecordStore
from hyperea.experiments.summary import summarize_runs
from hyperea.experiments.tables import Table

STORE_DIRECTORY = Path(__file__).parent
DOCS = STORE_DIRECTORY.parent / "docs"
BLOCK = re.compile(r"(<!-- (results|sweep|parts): (\w+) -->\n).*?(<!-- end -->)", re.S)
# The subset of the paper's sweeps that is feasible on two cores.
SWEEPS = ("dimensions", "negatives", "curvature")
SWEPT_MODELS = ("gea_h_paper", "gea_h_euclidean", "mtranse", "gcn_align", "names")
SWEPT_DATASETS = ["openea/EN_FR_15K_V1"]


def load_documented_experiment(name: str) -> Experiment:
    (experiment,) = load_experiments(name)
    if name in SWEEPS:
        return experiment.select_models(SWEPT_MODELS).with_values(datasets=SWEPT_DATASETS)
    return experiment


def load_summary(experiment: Experiment) -> pd.DataFrame:
    runs = experiment.list_runs()
    return summarize_runs(
        runs, [RecordStore(STORE_DIRECTORY).load_record(run, check_data=False) for run in runs]
    )


def tabulate_by_method(summary: pd.DataFrame) -> Table:
    """Return validation and test Hits@1, with a row for each setting and a column for each method."""
    cells = summary["valid_hits@1"].map("{:.3f}".format) + summary["hits@1"].map(" / {:.3f}".format)
    grid = summary.assign(cell=cells).pivot_table("cell", "settings", "title", "first", "–", sort=False)
    rows = [[settings or "Default config", *row] for settings, row in grid.iterrows()]
    return Table(["Setting", *grid.columns], {"Validation / test; greedy": rows})


def render_table(kind: str, name: str) -> str:
    experiment = load_documented_experiment(name)
    summary = load_summary(experiment)
    if kind == "parts":
        return tabulate_by_method(summary).to_markdown()
    if kind == "sweep":
        setting = next(key for grid in experiment.grids for key in grid.sweep)
        return Table.from_sweep(summary, setting).to_markdown()
    return Table.from_summary(summary, experiment).to_markdown()


def update_tables(text: str) -> str:
    return BLOCK.sub(lambda match: f"{match[1]}\n{render_table(match[2], match[3])}\n{match[4]}", text)


def draw_figures() -> None:
    for experiment in map(load_documented_experiment, (*SWEEPS, "disk")):
        benchmark(experiment, STORE_DIRECTORY, run=False)
        for figure in STORE_DIRECTORY.glob(f"{experiment.name}-*.png"):
            figure.replace(DOCS / "figures" / figure.name)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(update_tables(page.read_text()))
    draw_figures()
