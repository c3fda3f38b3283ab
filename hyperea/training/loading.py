"""The model, data and trainer settings of a stored run.

A checkpoint is untrusted: it selects no code to import and no file to write.
"""

import inspect
import json
from pathlib import Path
from typing import Any, NoReturn

from hyperea.models import AlignmentModel, provenance
from hyperea.models.checkpoints import DATA_KEY, MODEL_KEY, get_model_arguments, read_checkpoint
from hyperea.training.callbacks.checkpoints import PROTOCOL_KEY
from hyperea.training.data import FEATURE_OPTIONS, AlignmentData
from hyperea.training.run_directory import FEATURES_FILE
from hyperea.training.trainer import STORED_OPTIONS
from hyperea.utils.errors import InputError
from hyperea.utils.storage import StrPath


def load_run(path: StrPath, **data_options: Any) -> tuple[AlignmentModel, AlignmentData]:
    """Return the model and the data of the checkpoint `path`. `data_options` override the stored ones."""
    checkpoint = read_checkpoint(path)
    if (model_class := find_model_class(checkpoint)) is None:
        raise InputError(f"{path} holds a {checkpoint[provenance.KEY]['model']}. Import that class first.")
    model = model_class(**get_model_arguments(checkpoint, model_class))
    data = AlignmentData(**_get_data_options(checkpoint) | data_options)
    use_stored_features(data, path, checkpoint, allow_encoders="vectors" in data_options)
    model.attach(data.task)
    model.restore(checkpoint)
    return model.eval(), data


def find_model_class(checkpoint: dict[str, Any]) -> type[AlignmentModel] | None:
    """Return the checkpoint's model class, or None if that has not been imported."""
    classes = [AlignmentModel]
    for model_class in classes:
        classes += model_class.__subclasses__()
    class_path = checkpoint[provenance.KEY]["model"]
    return next(
        (candidate for candidate in reversed(classes) if provenance.get_class_path(candidate) == class_path),
        None,
    )


def get_stored_config(checkpoint: dict[str, Any]) -> dict[str, Any]:
    """Return the checkpoint's settings as a LightningCLI config, without `model` if its class is unknown."""
    protocol = _check_options(checkpoint.get(PROTOCOL_KEY, {}), {"seed_everything"}, sections={"trainer"})
    trainer = _check_options(protocol.get("trainer", {}), set(STORED_OPTIONS))
    config = protocol | {"trainer": trainer, "data": _get_data_options(checkpoint)}
    if model_class := find_model_class(checkpoint):
        arguments = get_model_arguments(checkpoint, model_class)
        config["model"] = {
            "class_path": provenance.get_class_path(model_class),
            "init_args": _check_options(arguments, set(arguments)),
        }
    return config


def get_stored_model_options(checkpoint: dict[str, Any]) -> list[str]:
    """Return the stored constructor arguments as command-line options, for a class that the user names.

    Only numbers and single words are returned, since the parser may read anything else as an import path.
    """
    return [
        f"--model.init_args.{name}={value if isinstance(value, str) else json.dumps(value)}"
        for name, value in checkpoint[MODEL_KEY].items()
        if name.isidentifier() and (isinstance(value, int | float | None) or str(value).isidentifier())
    ]


def use_stored_features(
    data: AlignmentData, path: StrPath, checkpoint: dict[str, Any], *, allow_encoders: bool
) -> None:
    """Take the features of `data` from the run directory of the checkpoint `path`, and check them.

    Args:
        allow_encoders: Whether the user, and not only the checkpoint, named the pretrained models.
    """
    stored, file = checkpoint[DATA_KEY], Path(path).parent.parent / FEATURES_FILE
    if file.exists() and all(data.hparams[name] == stored.get(name) for name in FEATURE_OPTIONS):
        data.stored_features = file
    # A sentence encoder's files name classes to import, and a hub name starts a download.
    for model in filter(None, data.node_features.models):
        if not allow_encoders and (data.node_features.kind == "sentence" or not Path(model).is_file()):

            def refuse_encoding(*_: Any, model: str = model) -> NoReturn:
                raise InputError(
                    f"{path} needs the pretrained model {model}, which a checkpoint may not load by itself. "
                    "If you trust it, name it with --data.vectors."
                )

            data.encode = refuse_encoding
    provenance.check_compatibility(checkpoint[provenance.KEY], data.task, str(path))


def _get_data_options(checkpoint: dict[str, Any]) -> dict[str, Any]:
    return _check_options(checkpoint[DATA_KEY], set(inspect.signature(AlignmentData).parameters))


def _check_options(options: Any, names: set[str], sections: set[str] | None = None) -> dict[str, Any]:
    """Return a copy of `options`, which may hold only `sections`, and `names` with scalars or lists of them.

    The parser would read a nested mapping as a class to import.
    """
    if not isinstance(options, dict):
        raise InputError(f"The checkpoint's settings must be a mapping, got {type(options).__name__}.")
    for name in options.keys() - (sections or set()):
        values = options[name] if isinstance(options[name], list | tuple) else [options[name]]
        if name not in names or not all(isinstance(value, int | float | str | None) for value in values):
            raise InputError(f"The checkpoint has a setting that is not allowed: {name}={options[name]!r}.")
    return dict(options)
