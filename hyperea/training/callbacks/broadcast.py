"""Identical initial state on every rank."""

from lightning import Callback, LightningModule, Trainer

from hyperea.models import AlignmentModel


class StateBroadcast(Callback):
    """Broadcasts the buffers of rank 0 before training, since some are initialized randomly."""

    def on_train_start(self, trainer: Trainer, model: LightningModule) -> None:
        assert isinstance(model, AlignmentModel)
        model.distributed_context.broadcast_state(model)
