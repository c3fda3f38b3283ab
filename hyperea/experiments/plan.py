"""The runs that an experiment consists of."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import product
from pathlib import Path
from typing import Any

from hyperea.experiments.run import ALIGN, Run, get_method_name
from hyperea.utils.configs import find_config, read_yaml
from hyperea.utils.errors import InputError

MAX_RUNS = 100_000
METRICS = ("hits@1", "hits@5", "hits@10", "mrr", "f1")
FIGURES = ("sweep", "cost", "curvature", "disk")
SECTIONS = ("model", "data", "trainer", ALIGN)
# Settings that the grid or the runner assigns.
RESERVED = {
    *(f"{section}.{name}" for section in ("data", ALIGN) for name in ("dataset", "fold")),
    f"{ALIGN}.seed",
    "trainer.default_root_dir",
}


@dataclass(frozen=True)
class Grid:
    """Every combination of a model, a dataset, a fold, a seed and one value of each swept setting.

    Attributes:
        models: Configs of `hyperea fit`, by name or path, and `align`.
        sweep: The values of settings such as `model.dim`. Those of `align`, such as `align.use`, apply only
            to `align`. `data.train_share` applies to every method, and the others only to models.
    """

    models: Sequence[str]
    datasets: Sequence[str] = ("demo",)
    folds: Sequence[int] = (1,)
    seeds: Sequence[int] = (0,)
    sweep: dict[str, Sequence[Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, kind in (("models", str | Path), ("datasets", str | Path), ("folds", int), ("seeds", int)):
            _check_list(name, getattr(self, name), kind)
        if not isinstance(self.sweep, dict):
            raise InputError(
                f"sweep must map settings to lists, such as `model.dim: [8, 16]`, got {self.sweep!r}."
            )
        for key, values in self.sweep.items():
            section, _, option = str(key).partition(".")
            if section not in SECTIONS or not option or key in RESERVED:
                raise InputError(
                    f"Cannot sweep {key}. A key such as model.dim must start with one of "
                    f"{', '.join(SECTIONS)}. Datasets, folds and seeds have separate options."
                )
            _check_list(key, values, object)
        lists = (self.models, self.datasets, self.folds, self.seeds, *self.sweep.values())
        if (count := math.prod(map(len, lists))) > MAX_RUNS:
            raise InputError(f"A grid may have at most {MAX_RUNS:,} runs, got {count:,}.")

    def iterate_runs(self) -> Iterator[Run]:
        for model in map(str, self.models):
            sweep = {key: values for key, values in self.sweep.items() if _applies_to_model(key, model)}
            for values, dataset, fold, seed in product(
                product(*sweep.values()), self.datasets, self.folds, self.seeds
            ):
                yield Run(model, str(dataset), fold, seed, dict(zip(sweep, values, strict=True)))


@dataclass(frozen=True)
class Experiment:
    """Grids of runs, with the tables and figures to write.

    Attributes:
        name: The file name stem of its tables and figures.
        metrics: The columns of the Markdown and LaTeX tables. The CSV file has all.
        figures: Which of sweep, cost, curvature and disk to draw.
        notes: The text of the last column, by method.
    """

    grids: Sequence[Grid]
    name: str = "results"
    metrics: Sequence[str] = ("hits@1",)
    figures: Sequence[str] = ()
    notes: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for kind, values, choices in (("metrics", self.metrics, METRICS), ("figures", self.figures, FIGURES)):
            if not isinstance(values, list | tuple) or any(name not in choices for name in values):
                raise InputError(f"{kind} must be a list of {', '.join(choices)}, got {values}.")

    def list_runs(self) -> list[Run]:
        """Return the distinct runs of all grids."""
        runs = list({repr(run): run for grid in self.grids for run in grid.iterate_runs()}.values())
        for kind, names in (
            ("models", {run.model: run.method for run in runs}),
            ("datasets", {run.dataset: run.dataset_name for run in runs}),
        ):
            if len(set(names.values())) < len(names):
                raise InputError(
                    f"Records are stored by name, and two {kind} have the same name: {', '.join(names)}."
                )
        return runs

    def select_models(self, models: Sequence[str]) -> Experiment:
        """Return a copy that has only the methods in `models`."""
        methods = set(map(get_method_name, models))
        selected = [
            [model for model in grid.models if get_method_name(model) in methods] for grid in self.grids
        ]
        grids = [
            replace(grid, models=names) for grid, names in zip(self.grids, selected, strict=True) if names
        ]
        return replace(self, grids=grids)

    def with_values(self, **values: Any) -> Experiment:
        """Return a copy whose grids have the datasets, folds, seeds or additional sweeps in `values`."""
        sweep = values.pop("sweep", {})
        return replace(self, grids=[replace(grid, **values, sweep=grid.sweep | sweep) for grid in self.grids])

    def with_data_directory(self, directory: str | Path) -> Experiment:
        """Return a copy that reads each dataset from its directory or zip in `directory`, if any."""
        if not Path(directory).is_dir():
            raise InputError(f"The data directory {directory} is not a directory.")

        def find_local_copy(dataset: str) -> str:
            name = Run(ALIGN, dataset, 1, 0, {}).dataset_name
            copies = (Path(directory, name + suffix) for suffix in ("", ".zip"))
            return str(next((copy for copy in copies if copy.exists()), dataset))

        return replace(
            self,
            grids=[replace(grid, datasets=list(map(find_local_copy, grid.datasets))) for grid in self.grids],
        )


def load_experiments(name: str) -> list[Experiment]:
    """Return the experiment of the YAML file or bundled config `name`, or those in its `experiments`."""
    path = find_config(name, "experiments")
    if (content := read_yaml(path)).keys() != {"experiments"}:
        return [_load_experiment(path)]
    _check_list("experiments", content["experiments"], str)
    return [_load_experiment(find_config(item, "experiments")) for item in content["experiments"]]


def _load_experiment(path: Path) -> Experiment:
    content, grid_keys = read_yaml(path), [item.name for item in fields(Grid)]
    display_options = {key: content.pop(key) for key in ("metrics", "figures", "notes") if key in content}
    if also := content.pop("also", None):
        _check_list("also", also, dict)
    grids = [content, *(content | overrides for overrides in also or [])]
    if "models" not in content or any(key not in grid_keys for grid in grids for key in grid):
        raise InputError(
            f"{path} is not an experiment. It needs `models`, and may have "
            f"{', '.join(grid_keys[1:])}, also, metrics, figures and notes."
        )
    return Experiment([Grid(**grid) for grid in grids], path.stem, **display_options)


def _applies_to_model(key: str, model: str) -> bool:
    return key == "data.train_share" or key.startswith(f"{ALIGN}.") == (model == ALIGN)


def _check_list(name: str, values: Any, kind: Any) -> None:
    is_list = isinstance(values, list | tuple | range) and len(values)
    if not is_list or not all(isinstance(value, kind) for value in values):
        description = {int: "integers", dict: "grids", object: "values"}.get(kind, "names")
        raise InputError(f"{name} must be a list of one or more {description}, got {values!r}.")
