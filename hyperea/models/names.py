"""The name-similarity baseline."""

from typing import Any

from torch import Tensor

from hyperea.geometry import Cosine
from hyperea.models.base import AlignmentModel, Embeddings
from hyperea.models.task import Task


class Names(AlignmentModel):
    """The cosine between name features. Nothing is trained."""

    features: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.automatic_optimization = False

    @property
    def evidence(self) -> list[str]:
        return ["names"]

    def build(self, task: Task) -> None:
        self.register_buffer("features", task.features, persistent=False)

    def embed(self) -> Embeddings:
        return self.placed(self.features, Cosine())

    def training_step(self, batch: Any) -> None: ...

    def configure_optimizers(self) -> None: ...
