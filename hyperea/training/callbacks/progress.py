"""Progress on standard error, one line for each validation."""

import logging
import time

from lightning import Callback, LightningModule, Trainer

logger = logging.getLogger("hyperea")


class ProgressLogger(Callback):
    """Replaces Lightning's progress bar, which counts the steps of an epoch: often there is only one."""

    def on_train_start(self, trainer: Trainer, model: LightningModule) -> None:
        self.start_time = time.perf_counter()

    def on_validation_end(self, trainer: Trainer, model: LightningModule) -> None:
        if trainer.is_global_zero and trainer.state.fn == "fit" and not trainer.sanity_checking:
            metrics = "  ".join(f"{name} {value:.4f}" for name, value in trainer.progress_bar_metrics.items())
            elapsed = time.perf_counter() - self.start_time
            logger.info(
                f"Epoch {trainer.current_epoch + 1:>4}/{trainer.max_epochs}  {metrics}  {elapsed:.0f} s"
            )
