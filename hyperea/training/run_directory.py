"""The files of a run directory, other than the checkpoints."""

import itertools
import json
import os
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from hyperea.graphs.pair import compute_fingerprint
from hyperea.models import AlignmentModel
from hyperea.results.vectors import Vectors
from hyperea.training.data import AlignmentData, get_global_seed
from hyperea.utils.errors import InputError
from hyperea.utils.storage import StrPath, write_atomically

FORMAT_VERSION = 1
FEATURES_FILE = "features.npy"
PACKAGES = ("hyperea", "torch", "lightning", "torch-geometric", "geoopt", "numpy")


def create_run_directory(root: StrPath) -> Path:
    """Create and return the next `lightning_logs/version_N` under `root`.

    `mkdir` is atomic, so concurrent runs get different directories.
    """
    logs = Path(root) / "lightning_logs"
    try:
        logs.mkdir(parents=True, exist_ok=True)
        versions = [path.name.removeprefix("version_") for path in logs.glob("version_*")]
        for number in itertools.count(max((int(name) + 1 for name in versions if name.isdigit()), default=0)):
            try:
                (logs / f"version_{number}").mkdir()
                break
            except FileExistsError:
                continue
    except OSError as error:
        raise InputError(f"Cannot create a run directory in {logs}: {error.strerror}.") from error
    return logs / f"version_{number}"


def find_root_directory(checkpoint: StrPath) -> Path | None:
    """Return ROOT if `checkpoint` is in a writable ROOT/lightning_logs/RUN/checkpoints, or else None."""
    logs = Path(checkpoint).absolute().parent.parent.parent
    return logs.parent if logs.name == "lightning_logs" and os.access(logs, os.W_OK) else None


def write_inputs(directory: Path, config: str, model: AlignmentModel) -> None:
    """Write `config` to `directory`, and the name features if `model` uses them."""
    with write_atomically(directory / "config.yaml") as temporary_path:
        temporary_path.write_text(config, encoding="utf-8")
    if "names" in model.evidence:
        with write_atomically(directory / FEATURES_FILE) as temporary_path:
            np.save(temporary_path, model.task.features.numpy())


def write_vectors(directory: Path, model: AlignmentModel) -> None:
    """Write the embeddings of `model` and the links that it was trained on to `directory`."""
    embeddings, task = model.eval().checked_embeddings(), model.task
    source, target, links = (
        tensor.cpu().numpy() for tensor in (embeddings.source, embeddings.target, model.trained_links)
    )
    Vectors(
        task.source.entities, task.target.entities, source, target, links, embeddings.space.describe()
    ).save(directory)


def write_metrics(
    directory: Path, model: AlignmentModel, data: AlignmentData, results: dict[str, Any]
) -> dict[str, Any]:
    """Write `metrics.json` to `directory`, and return its content."""
    pair = data.pair
    links = {"train": pair.links.train, "valid": pair.links.valid, "test": pair.links.test}
    record = {
        "format_version": FORMAT_VERSION,
        "model": type(model).__name__,
        "evidence": model.evidence,
        "dataset": pair.label,
        "fold": data.options["fold"],
        "links": {split: len(rows) for split, rows in links.items()},
        "fingerprint": {"source": pair.source.fingerprint, "target": pair.target.fingerprint}
        | {split: compute_fingerprint(rows) for split, rows in links.items()},
        "seed": get_global_seed(),
        **results,
        "versions": {"python": platform.python_version()} | {name: version(name) for name in PACKAGES},
    }
    with write_atomically(directory / "metrics.json") as temporary_path:
        temporary_path.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    return record
