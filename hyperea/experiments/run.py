"""One run of a benchmark: its name, its inputs and its command line."""

import hashlib
import json
import re
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hyperea.utils.configs import find_config, read_yaml

ALIGN = "align"
MAX_NAME_LENGTH = 150

type Settings = dict[str, Any]


@dataclass(frozen=True)
class Run:
    """`model` is `align` or a config. `settings` override it, by keys such as `model.dim` or `align.use`."""

    model: str
    dataset: str
    fold: int
    seed: int
    settings: Settings

    @property
    def method(self) -> str:
        return get_method_name(self.model)

    @property
    def dataset_name(self) -> str:
        """The dataset's name, which is the same for a catalog entry and a local copy of it."""
        name = Path(self.dataset).absolute().name.removesuffix(".zip")
        return f"{name}_v2.0" if self.dataset.lower().startswith("openea2/") else name

    @cached_property
    def config(self) -> dict[str, Any]:
        return {} if self.model == ALIGN else read_yaml(find_config(self.model))

    @cached_property
    def overrides(self) -> Settings:
        """The settings that differ from the config, so that experiments share identical runs."""
        return {
            key: value
            for key, value in sorted(self.settings.items())
            if value != _get_nested_value(self.config, re.sub(r"^model\.", "model.init_args.", key))
        }

    @cached_property
    def name(self) -> str:
        """The file name stem of the run's record and directory."""
        parts = [self.method, self.dataset_name, f"fold{self.fold}", f"seed{self.seed}"]
        name = "-".join([*parts, *(f"{key}={format_value(value)}" for key, value in self.overrides.items())])
        safe = re.sub(r"[^\w.=-]", "_", name, flags=re.ASCII)[:MAX_NAME_LENGTH]
        return name if safe == name else f"{safe}-{_compute_digest(name)}"

    @property
    def config_digest(self) -> str:
        """A hash of the config and the overrides that ignores comments and key order."""
        return _compute_digest(json.dumps([self.config, self.overrides], sort_keys=True, default=str))

    def build_command(self, directory: Path) -> list[str]:
        """Return the command line that writes `metrics.json` to a new run directory in `directory`."""
        if self.model == ALIGN:
            options = {key.partition(".")[2]: value for key, value in self.overrides.items()}
            options |= {"dataset": self.dataset, "fold": self.fold, "seed": self.seed}
            return [sys.executable, "-m", "hyperea.experiments.aligning", str(directory), json.dumps(options)]
        options = self.overrides | {
            "data.dataset": self.dataset,
            "data.fold": self.fold,
            "seed_everything": self.seed,
            "trainer.default_root_dir": str(directory),
        }
        arguments = (f"--{key}={format_value(value)}" for key, value in options.items())
        return [sys.executable, "-m", "hyperea", "fit", f"--config={self.model}", *arguments]


def get_method_name(model: str) -> str:
    return re.sub(r"\.ya?ml$", "", Path(model).name)


def format_value(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)


def format_settings(settings: Settings) -> str:
    """Return `settings` in the form `dim=8, negatives=25`."""
    return ", ".join(f"{key.partition('.')[2]}={format_value(value)}" for key, value in settings.items())


def _get_nested_value(config: Any, key: str) -> Any:
    for part in key.split("."):
        config = config.get(part, ...) if isinstance(config, dict) else ...
    return config


def _compute_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
