"""Script for torchrun that runs several commands in one process group, to share the startup cost."""

import json
import sys
from pathlib import Path

import torch
from lightning import Callback

from hyperea.cli import main


class StateSaver(Callback):
    """Saves each rank's final state and its next random number."""

    def on_train_end(self, trainer, model):
        generator = getattr(model, "generator", None)
        state = model.state_dict(), generator and torch.rand(1, generator=generator)
        torch.save(state, Path(trainer.default_root_dir) / f"rank{trainer.global_rank}.pt")


if __name__ == "__main__":
    for arguments in json.loads(sys.argv[1]):
        main([*arguments, "--trainer.callbacks=in_two_processes.StateSaver"])
