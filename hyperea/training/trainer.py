"""Lightning's Trainer with the protocol that every model is trained and scored by."""

import logging
import os
import shlex
import signal
import time
from pathlib import Path
from typing import Any, Literal

import torch
import yaml
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.accelerators import MPSAccelerator
from lightning.pytorch.loggers import Logger, TensorBoardLogger
from lightning.pytorch.plugins import TorchCheckpointIO
from lightning.pytorch.strategies import DDPStrategy

from hyperea.models import AlignmentModel, provenance
from hyperea.models.checkpoints import is_plain, read_checkpoint
from hyperea.training import run_directory
from hyperea.training.allocator import release_free_memory, reuse_large_blocks
from hyperea.training.callbacks.broadcast import StateBroadcast
from hyperea.training.callbacks.checkpoints import MONITOR, AtomicCheckpointIO, BestAndLast
from hyperea.training.callbacks.disk import DiskPlotter
from hyperea.training.callbacks.progress import ProgressLogger
from hyperea.training.callbacks.ranking import Pool, Ranking
from hyperea.training.callbacks.stopping import EarlyStopping
from hyperea.training.data import AlignmentData, get_global_seed
from hyperea.utils.errors import InputError
from hyperea.utils.memory import get_peak_memory_gib

# The options that a checkpoint stores. They affect the scores, and none names a file or a class.
STORED_OPTIONS = (
    "pool",
    "csls",
    "patience",
    "max_epochs",
    "min_epochs",
    "check_val_every_n_epoch",
    "precision",
    "gradient_clip_val",
    "gradient_clip_algorithm",
)


class AlignmentTrainer(Trainer):
    """Trains a model, keeps its best checkpoint by validation Hits@1, and scores that on the test links.

    Args:
        pool: The candidates in the test: the test links' targets, or `all` outside the training links.
        csls: The number of neighbors for CSLS in the test; 0 for none.
        patience: Stop after this many validations without improvement.
        max_epochs: Stop after this many epochs.
        check_val_every_n_epoch: Epochs between validations. The last epoch is always validated.
        precision: Half precision is unsupported, since it rounds points onto the ball's boundary.
        logger: By default, TensorBoard in the run directory.
        callbacks: Callbacks in addition to ranking, early stopping and the checkpoints.
        enable_progress_bar: Whether to print a line at each validation.
    """

    def __init__(
        self,
        pool: Pool = "test",
        csls: int = 0,
        patience: int = 10,
        max_epochs: int = 300,
        check_val_every_n_epoch: int = 10,
        precision: Literal[32, 64, "32-true", "64-true"] = 32,
        logger: Logger | list[Logger] | bool | None = None,
        callbacks: list[Callback] | Callback | None = None,
        enable_progress_bar: bool = True,
        enable_model_summary: bool = False,
        num_sanity_val_steps: int = 0,
        log_every_n_steps: int = 1,
        **kwargs: Any,
    ) -> None:
        self._arguments = {
            name: value for name, value in locals().items() if name not in ("self", "kwargs", "__class__")
        } | kwargs
        for name in ("patience", "max_epochs", "check_val_every_n_epoch"):
            if self._arguments[name] < 1:
                raise InputError(f"{name} must be at least 1, got {self._arguments[name]}.")
        if csls < 0:
            raise InputError(f"csls must be at least 0, got {csls}.")
        # Ranking needs float64, which MPS lacks.
        if kwargs.get("accelerator", "auto") == "auto" and MPSAccelerator.is_available():
            kwargs["accelerator"] = "cpu"
        protocol = {
            name: value for name in STORED_OPTIONS if (value := self._arguments.get(name)) is not None
        }
        self.ranking = Ranking(pool, csls)
        self.best_and_last = BestAndLast({"trainer": protocol})
        self.config_text: str | None = None
        self.folder: Path | None = None
        self._uses_default_logger = logger in (None, True)
        stopping = EarlyStopping(MONITOR, patience=patience, mode="max", check_on_train_epoch_end=False)
        builtin_callbacks = [
            StateBroadcast(),
            self.ranking,
            self.best_and_last,
            stopping,
            DiskPlotter(),
            *[ProgressLogger()] * enable_progress_bar,
        ]
        super().__init__(
            max_epochs=max_epochs,
            check_val_every_n_epoch=check_val_every_n_epoch,
            precision=precision,
            logger=False if self._uses_default_logger else logger,
            callbacks=builtin_callbacks
            + ([callbacks] if isinstance(callbacks, Callback) else callbacks or []),
            enable_progress_bar=False,
            enable_model_summary=enable_model_summary,
            num_sanity_val_steps=num_sanity_val_steps,
            log_every_n_steps=log_every_n_steps,
            **kwargs,
        )
        if isinstance(self.accelerator, MPSAccelerator):
            raise InputError("The accelerator mps has no float64, which ranking needs. Use accelerator=cpu.")
        if type(self.strategy.checkpoint_io) is TorchCheckpointIO:
            self.strategy.checkpoint_io = AtomicCheckpointIO()
        if isinstance(self.strategy, DDPStrategy):
            # Buffers hold the graph and the features, which DDP would send to every process in every step.
            self.strategy._ddp_kwargs.setdefault("broadcast_buffers", False)

    def fit(  # type: ignore[override]
        self, model: LightningModule, datamodule: AlignmentData, ckpt_path: str | None = None
    ) -> dict[str, Any]:
        """Train a model, and score its best checkpoint on the test links. Each call is a new run.

        Args:
            model: The method to train.
            datamodule: The graphs and links.
            ckpt_path: A checkpoint to resume from. The run gets a new directory beside that of the first.

        Returns:
            The content of `metrics.json` in the run directory, whose path is `self.folder`.
        """
        assert isinstance(model, AlignmentModel)
        if self.folder is not None:  # Lightning would keep the finished loop, and take no step.
            AlignmentTrainer.__init__(self, **self._arguments)
        start_time = time.perf_counter()
        pair = datamodule.pair
        if self.is_global_zero:
            logging.getLogger("hyperea").info(pair)
        # This validates the input before any file is written.
        model.attach(datamodule.task)
        release_free_memory()
        reuse_large_blocks()
        self._prepare_run_directory(model, datamodule, ckpt_path)
        try:
            super().fit(model, datamodule=datamodule, ckpt_path=ckpt_path, weights_only=True)
            return self._finish_run(model, datamodule, start_time)
        except SystemExit as error:
            # Lightning exits silently: with status 0 after SIGTERM, and 1 after SIGINT.
            if not (self.received_sigterm or isinstance(error.__context__, KeyboardInterrupt)):
                raise
            raise SystemExit(self._report_signal()) from None

    def score(
        self, part: str, model: AlignmentModel, data: AlignmentData, ckpt_path: str | None = None
    ) -> dict[str, float]:
        """Return Hits@k, MRR and mean rank on the links of `part`, which is `valid` or `test`."""
        reuse_large_blocks()
        run = self.validate if part == "valid" else self.test
        logged = run(model, datamodule=data, ckpt_path=ckpt_path, verbose=False, weights_only=True)[0]
        return {name.removeprefix(f"{part}/"): round(value, 6) for name, value in logged.items()}

    def _report_signal(self) -> int:
        """Log the signal that ended training, and return the conventional exit status for it."""
        signal_number = signal.SIGTERM if self.received_sigterm else signal.SIGINT
        last = Path(str(self.best_and_last.dirpath)) / "last.ckpt"
        hint = f" Resume it with: hyperea fit --ckpt_path {shlex.quote(str(last))}" if last.exists() else ""
        if hint and not type(self.lightning_module).__module__.startswith("hyperea."):
            hint += " --config YOUR_CONFIG"
        if self.is_global_zero:
            logging.getLogger("hyperea").error(f"The run was interrupted by {signal_number.name}.{hint}")
        return 128 + signal_number

    def _prepare_run_directory(
        self, model: AlignmentModel, data: AlignmentData, resume_path: str | None
    ) -> None:
        if resume_path:
            model.on_load_checkpoint(checkpoint := read_checkpoint(resume_path))
        # Lightning broadcasts the checkpoint path from rank 0.
        root = Path(self.default_root_dir).absolute()
        if resume_path and self._arguments.get("default_root_dir") is None:
            root = run_directory.find_root_directory(resume_path) or root
        self.folder = (
            run_directory.create_run_directory(root)
            if self.is_global_zero
            else root / "lightning_logs" / "unused"
        )
        self.best_and_last.protocol["seed_everything"] = get_global_seed() or 0
        self.best_and_last.reset_directory(self.folder / "checkpoints")
        if self._uses_default_logger:
            self.loggers = [TensorBoardLogger(root, version=self.folder.name, default_hp_metric=False)]
        if self.is_global_zero:
            run_directory.write_inputs(self.folder, self.config_text or self._dump_config(model, data), model)
            if resume_path:
                self.best_and_last.copy_best_checkpoint(resume_path, checkpoint)

    def _finish_run(self, model: AlignmentModel, data: AlignmentData, start_time: float) -> dict[str, Any]:
        assert self.folder is not None
        epochs = self.current_epoch
        # A step or time limit can end training before the first validation.
        if not self.best_and_last.best_model_path:
            self.best_and_last.best_model_path = str(Path(str(self.best_and_last.dirpath)) / "best.ckpt")
            self.save_checkpoint(self.best_and_last.best_model_path)
        best = self.best_and_last.best_model_path
        scores = {part: self.score(part, model, data, best) for part in ("valid", "test")}
        if not self.is_global_zero:
            return scores
        run_directory.write_vectors(self.folder, model)
        device = self.strategy.root_device
        details = {
            "pool": self.ranking.pool,
            "decoding": "csls" if self.ranking.csls else model.decoding,
            "epochs": epochs,
            "best_epoch": read_checkpoint(best)["epoch"] + 1,
            "device": torch.cuda.get_device_name(device) if device.type == "cuda" else device.type,
            "processes": self.world_size,
            "seconds": round(time.perf_counter() - start_time, 1),
            "peak_memory_gib": get_peak_memory_gib(),
        }
        if device.type == "cuda":
            details["peak_gpu_memory_gib"] = round(torch.cuda.max_memory_allocated(device) / 2**30, 2)
        return run_directory.write_metrics(self.folder, model, data, scores | details)

    def _dump_config(self, model: AlignmentModel, data: AlignmentData) -> str:
        """Return the YAML config of a run that was started from Python."""
        model_config: dict[str, Any] = {"class_path": provenance.get_class_path(type(model))}
        options = {
            name: os.fspath(value) if isinstance(value, os.PathLike) else value
            for name, value in self._arguments.items()
        }
        trainer = {name: value for name, value in options.items() if is_plain(value)}
        model_config["init_args"] = {name: value for name, value in model.hparams.items() if is_plain(value)}
        omitted = [
            *(f"trainer.{name}" for name in options if name not in trainer),
            *(f"model.{name}" for name in model.unsaved_arguments),
        ]
        comment = f"# These Python objects are not recorded: {', '.join(omitted)}\n" if omitted else ""
        config = {
            **self.best_and_last.protocol,
            "trainer": trainer,
            "model": model_config,
            "data": dict(data.hparams),
        }
        return comment + yaml.safe_dump(config, sort_keys=False)
