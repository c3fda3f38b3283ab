"""hyperea fit, validate, test and predict: LightningCLI, with the settings stored in checkpoints."""

import argparse
import json
import logging
import sys
import warnings
from pathlib import Path
from typing import Any, NoReturn

from lightning.pytorch.cli import LightningArgumentParser, LightningCLI
from lightning.pytorch.utilities.exceptions import MisconfigurationException

from hyperea.cli.options import parse_namespaces
from hyperea.models import AlignmentModel, provenance
from hyperea.models.checkpoints import read_checkpoint
from hyperea.models.migrations import get_config_migration
from hyperea.results.writers.outputs import (
    LINK_FORMATS,
    Outputs,
    check_outputs,
    describe_link_file,
    get_format,
)
from hyperea.training import AlignmentData, AlignmentTrainer, predict_links
from hyperea.training.loading import (
    find_model_class,
    get_stored_config,
    get_stored_model_options,
    use_stored_features,
)
from hyperea.utils.configs import find_config, list_bundled_configs, read_yaml
from hyperea.utils.errors import InputError

logger = logging.getLogger("hyperea")

FILE_OPTIONS = ("source", "target", "links", "source_attributes", "target_attributes")
# Warnings about intended behavior.
IGNORED_WARNINGS = (
    "args parameter is intended",
    "returned `None`",
    "exists and is not empty",
    "LeafSpec",
    "`broadcast_buffers` is deprecated",
    "no logger configured",
)


def run_command(command: str, arguments: list[str]) -> None:
    warnings.filterwarnings("ignore", f"(?s).*({'|'.join(IGNORED_WARNINGS)})")
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    preparser = argparse.ArgumentParser(f"hyperea {command}", add_help=False, allow_abbrev=False)
    preparser.add_argument("--ckpt_path")
    preparser.add_argument("--config", "-c", action="append", default=[])
    known, remaining = preparser.parse_known_args(arguments)
    leading = []
    for path in map(find_config, known.config):
        leading += [f"--config={path}", *get_config_migration(read_yaml(path))]
    has_model_option = bool(known.config) or any(argument.startswith("--model") for argument in remaining)
    if has_model_option:
        # A user-defined model may be a module in the working directory or next to its config.
        directories = Path.cwd(), *(find_config(name).absolute().parent for name in known.config)
        sys.path += [str(directory) for directory in directories if str(directory) not in sys.path]
    is_help_request = any(
        argument.endswith(("help", "-h")) or "print_config" in argument for argument in remaining
    )
    checkpoint = None
    if known.ckpt_path:
        checkpoint = read_checkpoint(known.ckpt_path)
        stored = _get_stored_arguments(known.ckpt_path, checkpoint, remaining, has_model_option)
        if known.config and find_model_class(checkpoint) is None:
            # The config is there to name the class, and its values may predate the run's own options.
            leading += get_stored_model_options(checkpoint)
        leading = [*stored, *leading, f"--ckpt_path={known.ckpt_path}"]
    elif command != "fit" and not is_help_request:
        raise InputError("--ckpt_path is required, such as RUN/checkpoints/best.ckpt.")
    elif not has_model_option and not is_help_request:
        raise InputError(
            f"--config is required. The bundled configs are: {', '.join(list_bundled_configs())}."
        )
    has_encoder_option = any(argument.startswith("--data.vectors") for argument in remaining) or any(
        (read_yaml(find_config(name)).get("data") or {}).get("vectors") for name in known.config
    )
    _Cli([command, *leading, *remaining], checkpoint, allow_encoders=has_encoder_option)


def _get_stored_arguments(
    path: str, checkpoint: dict[str, Any], remaining: list[str], has_model_option: bool
) -> list[str]:
    """Return the checkpoint's settings as arguments to put first, so the command line overrides them."""
    config = get_stored_config(checkpoint)
    data = config["data"]
    overridden = {argument.partition("=")[0].removeprefix("--data.") for argument in remaining}
    if "dataset" in overridden:
        data |= dict.fromkeys(FILE_OPTIONS)
    elif overridden & set(FILE_OPTIONS):
        data["dataset"] = None
    if "model" not in config and not has_model_option:
        raise InputError(
            f"{path} contains a {checkpoint[provenance.KEY]['model']}, and a checkpoint is not allowed "
            "to import code. If you trust it, add the --config that it was trained with."
        )
    return [f"--config={json.dumps(config, ensure_ascii=False)}"]


class _Parser(LightningArgumentParser):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["allow_abbrev"] = False
        super().__init__(*args, **kwargs)

    def instantiate_classes(self, config: Any) -> Any:
        """Lightning 2.6 calls `instantiate` by the name that it had before jsonargparse 5."""
        return self.instantiate(config)

    def error(self, message: str, ex: Exception | None = None) -> NoReturn:
        if isinstance(ex, InputError):
            raise ex
        raise InputError(f"{message}\nSee `hyperea {sys.argv[1] if sys.argv[1:] else 'fit'} --help`.")


class _Cli(LightningCLI):
    trainer: AlignmentTrainer

    def __init__(
        self, arguments: list[str], checkpoint: dict[str, Any] | None, *, allow_encoders: bool
    ) -> None:
        self.checkpoint, self.command, self.allow_encoders = checkpoint, arguments[0], allow_encoders
        super().__init__(
            AlignmentModel,
            AlignmentData,
            save_config_callback=None,
            trainer_class=AlignmentTrainer,
            seed_everything_default=0,
            parser_class=_Parser,
            parser_kwargs={"prog": "hyperea"},
            subclass_mode_model=True,
            args=arguments,
            auto_configure_optimizers=False,
            load_from_checkpoint_support=False,
        )

    def subcommands(self) -> dict[str, set[str]]:  # type: ignore[override]
        """Return only the current subcommand, since each parser is slow to build."""
        excluded = {"model", "datamodule", "dataloaders", "verbose", "weights_only", "return_predictions"}
        return {self.command: excluded}

    def _prepare_subcommand_parser(
        self, klass: type, subcommand: str, **kwargs: Any
    ) -> LightningArgumentParser:
        parser = super()._prepare_subcommand_parser(klass, subcommand, **kwargs)
        if subcommand == "predict":
            parser.add_argument("--output", "-o", default="links.tsv", help="The link file to write.")
            parser.add_argument(
                "--top_k", type=int, default=1, help="The maximum number of targets of a source."
            )
            parser.add_argument(
                "--threshold", type=float, default=0.5, help="Write links above this probability; 0 for all."
            )
            parser.add_argument(
                "--prefix", nargs="+", default=[], help="NAME=IRI, for SSSOM and prefixed names."
            )
            for side in ("source", "target"):
                parser.add_argument(
                    f"--{side}_base", help=f"The namespace of {side} identifiers that are not IRIs."
                )
        return parser

    def _parse_ckpt_path(self) -> None:
        """Lightning would let the checkpoint's settings override the command line."""

    def instantiate_classes(self) -> None:
        try:
            super().instantiate_classes()
        except (ValueError, MisconfigurationException) as error:
            raise InputError(
                str(error.__cause__ if isinstance(error.__cause__, InputError) else error)
            ) from error
        if self.checkpoint:
            path = self._get(self.config, "ckpt_path")
            use_stored_features(self.datamodule, path, self.checkpoint, allow_encoders=self.allow_encoders)

    def fit(self, model: AlignmentModel, datamodule: AlignmentData, ckpt_path: str | None) -> None:
        config = self.config["fit"].clone()
        for name, value in datamodule.hparams.items():
            config[f"data.{name}"] = value
        config.pop("ckpt_path")
        self.trainer.config_text = self._parser("fit").dump(config)
        results = self.trainer.fit(model, datamodule, ckpt_path)
        if self.trainer.is_global_zero:
            scores = "  ".join(f"{name} {value:.4f}" for name, value in results["test"].items())
            print(f"Test ({results['dataset']}; pool {results['pool']}, {results['decoding']}): {scores}")
            print(f"Run directory: {self.trainer.folder}")
            print(f"Best checkpoint: {self.trainer.best_and_last.best_model_path}")

    def validate(self, model: AlignmentModel, datamodule: AlignmentData, ckpt_path: str) -> None:
        self._print_scores("valid", model, datamodule, ckpt_path)

    def test(self, model: AlignmentModel, datamodule: AlignmentData, ckpt_path: str) -> None:
        self._print_scores("test", model, datamodule, ckpt_path)

    def predict(self, model: AlignmentModel, datamodule: AlignmentData, ckpt_path: str) -> None:
        output, top_k = self._get(self.config, "output"), self._get(self.config, "top_k")
        inputs = [ckpt_path, *datamodule.input_paths]
        get_format(output, LINK_FORMATS)
        check_outputs([output], inputs)
        options = (self._get(self.config, name) for name in ("prefix", "source_base", "target_base"))
        namespaces = parse_namespaces(*options)
        assert self.checkpoint is not None
        if self.trainer.is_global_zero:
            model.attach(datamodule.task)
            model.restore(self.checkpoint)
            points = model.to(self.trainer.strategy.root_device).eval().checked_embeddings()
            pair, threshold = datamodule.pair, self._get(self.config, "threshold")
            links = predict_links(points, pair, top_k, self.trainer.ranking.csls, threshold)
            declared = namespaces.with_declared(pair.source.prefixes, pair.target.prefixes)
            with Outputs(inputs) as outputs:
                outputs.write_links(links, output, declared)
                outputs.delete_evidence(output)
            logger.info(describe_link_file(links, output))

    def _print_scores(self, part: str, model: AlignmentModel, data: AlignmentData, ckpt_path: str) -> None:
        scores = self.trainer.score(part, model, data, ckpt_path)
        if self.trainer.is_global_zero:
            print(json.dumps(scores, indent=2))
