"""The Poincaré disk in TensorBoard."""

from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import TensorBoardLogger

from hyperea.geometry import Ball
from hyperea.models import AlignmentModel
lazy from hyperea.results.plots import Disk, plot_disks


class DiskPlotter(Callback):
    """Plots the validation links of a 2-d hyperbolic model at each validation."""

    def on_validation_end(self, trainer: Trainer, model: LightningModule) -> None:
        loggers = [logger for logger in trainer.loggers if isinstance(logger, TensorBoardLogger)]
        is_training = trainer.state.fn == "fit" and not trainer.sanity_checking
        if not (is_training and model.hparams.get("dim") == 2):
            return
        assert isinstance(model, AlignmentModel)
        embeddings = model.checked_embeddings()  # May be a collective operation, so every rank calls it.
        if (
            loggers
            and trainer.is_global_zero
            and isinstance(embeddings.space, Ball)
            and embeddings.space.c > 0
        ):
            sources, targets = trainer.datamodule.pair.links.valid.T  # type: ignore[attr-defined]
            endpoints = embeddings.source.cpu().numpy()[sources], embeddings.target.cpu().numpy()[targets]
            figure = plot_disks(
                [Disk(f"Epoch {trainer.current_epoch + 1}", *endpoints, float(embeddings.space.c))]
            )
            loggers[0].experiment.add_figure("valid/disk", figure, trainer.global_step, close=False)
