"""The figures of `hyperea plot`, from a benchmark's summary or from run directories."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
lazy from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from hyperea.experiments.run import format_value, read_yaml
from hyperea.experiments.summary import get_swept_settings
from hyperea.experiments.tables import get_metric_title, shorten_dataset_name
from hyperea.results import plots
from hyperea.results.vectors import FILE_NAME, Vectors
from hyperea.results.writers.outputs import get_format
from hyperea.utils.errors import InputError
from hyperea.utils.storage import StrPath, write_atomically
lazy from hyperea.training import AlignmentData

FORMATS = (".png", ".pdf", ".svg")
CURVATURE_TAG = "train/curvature"


def read_summary(path: StrPath) -> pd.DataFrame:
    """Return the summary in the CSV file `path`, or in `results.csv` if `path` is a directory."""
    file = Path(path) / "results.csv" if Path(path).is_dir() else Path(path)
    try:
        summary = pd.read_csv(file, dtype=str, keep_default_na=False, na_values=[""])
        columns = summary.columns
        numbers = summary.iloc[:, columns.get_loc("runs") : columns.get_loc("device")].astype(float)
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{file} is not a CSV file that `hyperea benchmark` wrote ({error}).") from error
    return summary.assign(**numbers)


def sweep(summary: pd.DataFrame, by: str | None = None, metric: str = "hits@1") -> Figure:
    """Return a plot of `metric` against the setting `by`. A method without it is a horizontal line."""
    return _plot_against_setting(summary, by, [metric], show_constants=True)


def cost(summary: pd.DataFrame, by: str | None = None) -> Figure:
    """Return a plot of time and peak memory (of the GPU, if one was used) against the setting `by`."""
    memory = "peak_gpu_memory_gib" if summary.peak_gpu_memory_gib.notna().any() else "peak_memory_gib"
    return _plot_against_setting(summary, by, ["seconds", memory], show_constants=False)


def curvature(runs: Sequence[StrPath]) -> Figure:
    """Return a plot of the learned curvatures in the TensorBoard events of the directories `runs`."""
    curves = {}
    for directory in map(_check_run_directory, runs):
        events = EventAccumulator(str(directory), {"scalars": 0}).Reload()
        logged = events.Scalars(CURVATURE_TAG) if CURVATURE_TAG in events.Tags()["scalars"] else []
        if len({event.value for event in logged}) > 1:
            curves[directory] = [event.step for event in logged], [event.value for event in logged]
    if not curves:
        raise InputError("None of these runs has logged a curvature that changes.")
    lines = [
        plots.Line(label, *curves[directory]) for directory, label in _create_labels(list(curves)).items()
    ]
    return plots.plot_lines([[plots.Panel("", "Training step", "Curvature c", lines)]])


def disk(runs: Sequence[StrPath], pairs: int = plots.DEFAULT_PAIR_COUNT) -> Figure:
    """Return a plot of `pairs` test links of each 2-d model in `runs`, with the sources mapped."""
    disks = []
    for directory, label in _create_labels(list(map(_check_run_directory, runs))).items():
        vectors = Vectors.load(directory)
        if vectors.source.shape[1] != 2 or not vectors.space.get("curvature"):
            raise InputError(
                f"{directory} has no points in a disk. Fit a hyperbolic model with --model.dim 2."
            )
        pair = AlignmentData(**read_yaml(directory / "config.yaml")["data"]).pair
        if (pair.source.entities, pair.target.entities) != (vectors.source_entities, vectors.target_entities):
            raise InputError(f"{pair.label} has changed since {directory} was trained on it.")
        sources, targets = vectors.source[pair.links.test[:, 0]], vectors.target[pair.links.test[:, 1]]
        disks.append(plots.Disk(label, sources, targets, vectors.space["curvature"]))
    if not disks or pairs < 1:
        raise InputError(
            f"A disk needs a finished run and pairs >= 1, got {len(disks)} runs and pairs={pairs}."
        )
    return plots.plot_disks(disks, pairs)


def save(figure: Figure, path: StrPath) -> None:
    """Write `figure` to `path`, in the format of its suffix."""
    suffix = get_format(path, FORMATS)
    with write_atomically(path) as temporary_path:
        figure.savefig(temporary_path, format=suffix[1:], dpi=130)


def _plot_against_setting(
    summary: pd.DataFrame, by: str | None, columns: list[str], show_constants: bool
) -> Figure:
    summary, settings = summary[summary.runs > 0], get_swept_settings(summary)
    by = by or max(settings, key=lambda key: summary[key].nunique(), default=None)
    if by not in settings or summary[by].isna().all():
        raise InputError(
            f"No finished run sweeps {by or 'anything'}. The settings are: {', '.join(settings) or 'none'}."
        )
    known = [name for name in summary if f"{name}_std" in summary and summary[name].notna().any()]
    if missing := [name for name in columns if name not in known]:
        raise InputError(f"These runs have no {missing[0]}. They have: {', '.join(known)}.")
    others = [key for key in settings if key != by]
    labels = [
        ", ".join([row["title"], *(f"{k.partition('.')[2]}={row[k]}" for k in others if pd.notna(row[k]))])
        for row in summary.to_dict("records")
    ]
    numbers = pd.to_numeric(summary[by], errors="coerce")
    is_numeric = numbers.count() == summary[by].count()
    summary = summary.assign(label=labels, x=numbers if is_numeric else summary[by])
    summary = summary.sort_values("x", kind="stable") if is_numeric else summary

    def create_panel(dataset: str, rows: pd.DataFrame, column: str) -> plots.Panel:
        lines = []
        for label in dict.fromkeys(labels):
            series = rows[rows.label == label]
            swept, constant = series[series.x.notna()], series[series.x.isna()]
            if len(swept):
                lines.append(plots.Line(label, *(swept[c].tolist() for c in ("x", column, f"{column}_std"))))
            if len(constant) and show_constants:
                lines.append(plots.Line(label, None, constant[column].tolist()))
        return plots.Panel(
            shorten_dataset_name(dataset), str(by), get_metric_title(column), lines, has_markers=True
        )

    grid = [
        [create_panel(dataset, rows, column) for column in columns]
        for dataset, rows in summary.groupby("dataset", sort=False)
    ]
    return plots.plot_lines(grid if columns[1:] else [[panels[0] for panels in grid]])


def _check_run_directory(path: StrPath) -> Path:
    if not all((Path(path) / name).is_file() for name in (FILE_NAME, "metrics.json")):
        raise InputError(f"{path} is not the directory of a finished run, such as lightning_logs/version_0.")
    return Path(path)


def _create_labels(directories: list[Path]) -> dict[Path, str]:
    """Return each run's label: its model, dataset, seed and the model options that vary between runs."""
    options = [
        read_yaml(directory / "config.yaml")["model"].get("init_args", {}) for directory in directories
    ]
    labels = {}
    for directory, arguments in zip(directories, options, strict=True):
        keys = [
            key
            for key in arguments
            if any(other.get(key, arguments[key]) != arguments[key] for other in options)
        ]
        labels[directory] = ", ".join(
            [_create_label(directory), *(f"{key}={format_value(arguments[key])}" for key in keys)]
        )
    return labels


def _create_label(directory: Path) -> str:
    metrics = json.loads((directory / "metrics.json").read_bytes())
    dataset, comma, fold = Path(metrics["dataset"]).name.partition(",")
    short_name = shorten_dataset_name(dataset.removesuffix(".zip"))
    return f"{metrics['model']}, {short_name}{comma}{fold}, seed {metrics['seed']}"
