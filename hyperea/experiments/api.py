"""The Python interface of `hyperea benchmark`."""

import logging
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from hyperea.experiments.plan import Experiment, Grid
from hyperea.experiments.runner import execute_runs
from hyperea.experiments.store import Record, RecordStore
from hyperea.experiments.summary import summarize_runs
from hyperea.experiments.tables import Table, to_arrow
from hyperea.results.writers.outputs import Outputs, check_outputs
from hyperea.utils.errors import InputError
from hyperea.utils.storage import StrPath
lazy from hyperea.experiments import figures


def benchmark(
    experiment: Experiment | Grid, output: StrPath, *, gpus: Sequence[str] | None = None, run: bool = True
) -> pd.DataFrame:
    """Execute the runs that have no record in `output`, and write the tables and figures there.

    Args:
        experiment: The runs, and the tables and figures to write.
        output: The output directory.
        gpus: The GPUs to distribute the runs over, as `CUDA_VISIBLE_DEVICES` names them. By default, all.
        run: If false, only report the stored runs. The datasets need not exist.

    Returns:
        The content of the CSV file. A failed run raises nothing, and is counted in the column `failed`.
    """
    experiment = Experiment([experiment]) if isinstance(experiment, Grid) else experiment
    store, runs = RecordStore(output), experiment.list_runs()
    csv, markdown, latex = (
        store.directory / f"{experiment.name}.{suffix}" for suffix in ("csv", "md", "tex")
    )
    check_outputs([csv, markdown, latex], [])
    for dataset in {run.dataset for run in runs if Path(run.dataset).is_dir()}:
        if store.directory.resolve().is_relative_to(Path(dataset).resolve()):
            raise InputError(f"output must not be inside the dataset {dataset}, got {output}.")
    failed = execute_runs(runs, store, gpus) if run else set()
    records = [store.load_record(planned_run, check_data=run) for planned_run in runs]
    summary = summarize_runs(runs, records, failed)
    table = Table.from_summary(summary, experiment)
    with Outputs() as outputs:
        outputs.write_table(to_arrow(summary), csv)
        outputs.write_text(table.to_markdown(), markdown)
        outputs.write_text(table.to_latex(), latex)
    _write_figures(experiment, summary, [record for record in records if record], store.directory)
    return summary


def _write_figures(
    experiment: Experiment, summary: pd.DataFrame, records: list[Record], directory: Path
) -> None:
    if not experiment.figures:
        return
    run_directories = list(dict.fromkeys(directory / record["run"]["folder"] for record in records))
    plotters = {
        "sweep": lambda: figures.sweep(summary),
        "cost": lambda: figures.cost(summary),
        "curvature": lambda: figures.curvature(run_directories),
        "disk": lambda: figures.disk(run_directories),
    }
    for kind in experiment.figures:
        try:
            figures.save(plotters[kind](), directory / f"{experiment.name}-{kind}.png")
        except InputError as error:
            logging.getLogger("hyperea").warning(f"The {kind} figure was skipped. {error}")
