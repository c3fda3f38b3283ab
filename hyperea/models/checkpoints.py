"""Reading a checkpoint as untrusted data."""

import inspect
import zipfile
from pathlib import Path
from typing import Any

import torch

from hyperea.models import provenance
from hyperea.models.migrations import migrate_checkpoint
from hyperea.utils.errors import InputError
from hyperea.utils.storage import StrPath

MODEL_KEY, DATA_KEY = "hyper_parameters", "datamodule_hyper_parameters"


def read_checkpoint(path: StrPath) -> dict[str, Any]:
    """Return the checkpoint at `path`, with its checksums verified, in the current format version."""
    if not Path(path).is_file():
        raise InputError(f"{path} is not a file. A run stores its checkpoints as RUN/checkpoints/best.ckpt.")
    try:
        with zipfile.ZipFile(path) as archive:
            if corrupt_member := archive.testzip():  # torch does not verify the checksums.
                raise zipfile.BadZipFile(corrupt_member)
        checkpoint: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
        provenance.read_record(checkpoint)
        checkpoint |= {key: dict(checkpoint.get(key, {})) for key in (MODEL_KEY, DATA_KEY)}
        migrate_checkpoint(checkpoint)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{path} is damaged, or is not a hyperea checkpoint ({type(error).__name__})."
        ) from error
    return checkpoint


def get_model_arguments(
    checkpoint: dict[str, Any], model_class: type, overrides: dict[str, Any] | None = None
) -> dict[str, Any]:
    """Return the stored arguments that the constructor of `model_class` accepts, updated by `overrides`."""
    overrides = overrides or {}
    if missing := sorted(set(checkpoint[provenance.KEY]["unsaved_arguments"]) - overrides.keys()):
        raise InputError(
            f"The checkpoint does not store the model's argument {missing[0]}, which was not a plain value. "
            f"Pass it again: {model_class.__name__}.load_from_checkpoint(PATH, {missing[0]}=...)."
        )
    parameters = inspect.signature(model_class.__init__).parameters  # type: ignore[misc]
    accepts_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    stored = checkpoint[MODEL_KEY]
    return {name: stored[name] for name in stored if accepts_any or name in parameters} | overrides


def is_plain(value: Any) -> bool:
    """Return whether `value` consists of built-in scalars and containers, which load safely."""
    if type(value) is dict:
        return all(map(is_plain, value.items()))
    if type(value) in (list, tuple):
        return all(map(is_plain, value))
    return value is None or type(value) in (bool, int, float, str)
