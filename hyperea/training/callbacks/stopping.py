"""Early stopping that respects `min_epochs` and resumed runs."""

from typing import Any

from lightning import LightningModule, Trainer
from lightning.pytorch import callbacks


class EarlyStopping(callbacks.EarlyStopping):
    """Discards stop requests made before `min_epochs`.

    Lightning's callback would defer them, and stop at `min_epochs` even if the score is rising by then.
    Checkpoints store its state under the class name.
    """

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state | {"patience": self.patience})

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Stop a resumed run, which first ends its checkpoint's epoch, if it had stopped at that epoch."""
        epoch_count = trainer.current_epoch + 1
        is_validated = epoch_count % (trainer.check_val_every_n_epoch or 1) == 0
        if is_validated and self.wait_count >= self.patience and epoch_count >= (trainer.min_epochs or 0):
            trainer.should_stop = True

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        should_stop = trainer.should_stop
        super().on_validation_end(trainer, pl_module)
        if trainer.current_epoch + 1 < (trainer.min_epochs or 0):
            trainer.should_stop = should_stop
