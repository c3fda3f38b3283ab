"""Writing the best and the last checkpoint."""

import io
import logging
import shutil
from pathlib import Path
from typing import Any

import torch
from lightning import LightningModule, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.plugins import TorchCheckpointIO

from hyperea.models.checkpoints import read_checkpoint
from hyperea.utils.storage import StrPath, write_atomically

MONITOR = "valid/hits@1"
PROTOCOL_KEY = "hyperea_protocol"


class BestAndLast(ModelCheckpoint):
    """Saves `best.ckpt` by validation Hits@1, and `last.ckpt` at every validation.

    Checkpoints store its state under the class name.
    """

    def __init__(self, protocol: dict[str, Any]) -> None:
        super().__init__(
            filename="best",
            monitor=MONITOR,
            mode="max",
            enable_version_counter=False,
            save_on_train_epoch_end=False,
        )
        self.protocol = protocol

    def on_save_checkpoint(
        self, trainer: Trainer, model: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        checkpoint[PROTOCOL_KEY] = self.protocol

    def reset_directory(self, directory: Path) -> None:
        """Write checkpoints to `directory` from now on, and clear the best score."""
        self.dirpath = str(directory)
        self.best_k_models, self.best_model_path, self.best_model_score = {}, "", None

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Restore the best score, with the path of `best.ckpt` in the resumed run's new directory."""
        best_path = Path(str(self.dirpath)) / "best.ckpt"
        if best_path.exists() and state["best_model_score"] is not None:
            self.best_model_path = self.kth_best_model_path = str(best_path)
            self.best_model_score = self.kth_value = state["best_model_score"]
            self.best_k_models = {str(best_path): self.kth_value}

    def copy_best_checkpoint(self, resume_path: StrPath, checkpoint: dict[str, Any]) -> None:
        """Copy the `best.ckpt` next to `resume_path`, if it has the best score that `checkpoint` records."""
        previous_path = Path(resume_path).with_name("best.ckpt")
        if not previous_path.exists():
            logging.getLogger("hyperea").warning(
                f"{previous_path} does not exist, so only later epochs can be the best."
            )
        # A best.ckpt that is newer than `checkpoint` will be recomputed.
        elif _get_best_scores(read_checkpoint(previous_path)) == _get_best_scores(checkpoint):
            with write_atomically(Path(str(self.dirpath)) / previous_path.name) as temporary_path:
                shutil.copyfile(previous_path, temporary_path)

    def on_validation_end(self, trainer: Trainer, model: LightningModule) -> None:
        if trainer.state.fn == "fit" and not trainer.sanity_checking:
            # Lightning skips a checkpoint if no optimizer has stepped, as with an untrained baseline.
            self._last_global_step_saved = -1
            super().on_validation_end(trainer, model)
            trainer.save_checkpoint(Path(str(self.dirpath)) / "last.ckpt")


class AtomicCheckpointIO(TorchCheckpointIO):
    """Writes checkpoints atomically, and validates them on loading.

    Lightning moves the file from the temporary directory, which is not atomic across file systems.
    """

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        # torch.save to a file would report a full disk as a RuntimeError.
        torch.save(checkpoint, content := io.BytesIO())
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(content.getvalue())

    def load_checkpoint(self, path: Any, *_: Any, **__: Any) -> dict[str, Any]:
        return read_checkpoint(path)


def _get_best_scores(checkpoint: dict[str, Any]) -> list[float]:
    states = checkpoint["callbacks"].values()
    return [float(state["best_model_score"]) for state in states if state.get("best_model_score") is not None]
