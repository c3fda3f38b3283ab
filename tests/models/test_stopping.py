import pytest
import torch

from hyperea.geometry import Cosine
from hyperea.models import Names
from hyperea.training import AlignmentData, AlignmentTrainer


class DelayedModel(Names):
    """Returns constant embeddings before the epoch `start`, and the name features from then on."""

    start = 0

    def embed(self):
        has_started = self.current_epoch + 1 >= self.start
        return self.placed(self.features if has_started else torch.ones_like(self.features), Cosine())


@pytest.mark.parametrize(("start", "epochs"), [(1, 6), (6, 8)])
def test_early_stopping_resets_if_score_improves_by_min_epochs(start, epochs, small_pair):
    model = DelayedModel()
    model.start = start
    trainer = AlignmentTrainer(
        patience=2, min_epochs=6, max_epochs=20, check_val_every_n_epoch=1, accelerator="cpu"
    )
    results = trainer.fit(model, AlignmentData(small_pair, feature_dim=32))
    assert (results["best_epoch"], results["epochs"]) == (start, epochs)
