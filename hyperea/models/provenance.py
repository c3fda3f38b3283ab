"""Records and checks the graphs, training links and features that a checkpoint was trained on."""

from typing import Any

import torch
from torch import Tensor

from hyperea.graphs.pair import compute_fingerprint
from hyperea.models.task import Task
from hyperea.utils.errors import InputError

KEY = "hyperea"
FORMAT_VERSION = 2


def get_class_path(model_class: type) -> str:
    return f"{model_class.__module__}.{model_class.__qualname__}"


def create_record(model: Any, task: Task) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "model": get_class_path(type(model)),
        "unsaved_arguments": model.unsaved_arguments,
        "graphs": [task.source.fingerprint, task.target.fingerprint],
        "training_links": compute_fingerprint(task.links.numpy()),
        "features": _compute_sketch(task.features) if "names" in model.evidence else None,
    }


def read_record(checkpoint: Any) -> dict[str, Any]:
    if not isinstance(checkpoint, dict) or KEY not in checkpoint:
        raise InputError("The checkpoint was not written by hyperea.")
    if (version := checkpoint[KEY]["format_version"]) > FORMAT_VERSION:
        raise InputError(f"The checkpoint has format version {version}, which needs a newer hyperea.")
    return dict(checkpoint[KEY])


def check_compatibility(stored: dict[str, Any], task: Task, subject: str) -> None:
    if stored["graphs"] != [task.source.fingerprint, task.target.fingerprint]:
        raise InputError(f"{subject} was trained on other graphs. Use the data of its run, or train again.")
    if stored["training_links"] != compute_fingerprint(task.links.numpy()):
        raise InputError(
            f"{subject} was trained on other links, which may be test links here. "
            "Use the links, fold, seed and train_share of its run."
        )
    if stored["features"] is not None:
        stored_sketch, current_sketch = stored["features"].cpu(), _compute_sketch(task.features)
        if stored_sketch.shape != current_sketch.shape or not torch.allclose(
            stored_sketch, current_sketch, atol=2e-3
        ):
            raise InputError(f"{subject} was trained on other features. Use the feature settings of its run.")


def _compute_sketch(features: Tensor) -> Tensor:
    """Return a projection of `features` that, unlike a hash, tolerates rounding differences."""
    return torch.arange(len(features)).double().cos().float() @ features / len(features) ** 0.5
