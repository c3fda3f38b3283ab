"""The interface between alignment models and the rest of the library."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import torch
from lightning import LightningModule
from torch import Tensor

from hyperea.geometry import Space
from hyperea.models import provenance
from hyperea.models.checkpoints import get_model_arguments, is_plain, read_checkpoint
from hyperea.models.task import Task
from hyperea.nn.distributed import SINGLE_PROCESS, DistributedContext
from hyperea.ranking.scores import Csls, NegativeDistanceScores, Scores, create_ranking_scores
from hyperea.utils.errors import InputError
from hyperea.utils.storage import StrPath


@dataclass(frozen=True)
class Embeddings:
    """The embeddings of all entities of both graphs, and their space."""

    source: Tensor
    target: Tensor
    space: Space

    def compute_scores(self, sources: Tensor, targets: Tensor, csls: int = 0) -> Scores:
        """Return scores of `sources` × `targets`: CSLS over `csls` neighbors, or `decode_scores` if 0."""
        if csls:
            return Csls(
                partial(NegativeDistanceScores, self.space), self.source[sources], self.target[targets], csls
            )
        return self.decode_scores(sources, targets)

    def decode_scores(self, sources: Tensor, targets: Tensor) -> Scores:
        """Return scores by distance. A custom decoder overrides this and its model's `decoding`."""
        return create_ranking_scores(self.space, self.source[sources], self.target[targets])


class AlignmentModel(LightningModule, ABC):
    """A method of entity alignment.

    A subclass creates its parameters in `build`, returns embeddings from `embed`, and trains as any
    LightningModule does. Ranking, stopping, checkpoints and prediction are shared.
    """

    task: Task
    _constructor_arguments: dict[str, Any]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        model = super().__new__(cls)
        positional_names = list(inspect.signature(cls.__init__).parameters)[1:]
        vars(model)["_constructor_arguments"] = dict(zip(positional_names, args, strict=False)) | kwargs
        return model

    def __init__(self) -> None:
        super().__init__()
        # A subclass that omits `save_hyperparameters()` must not reload with its defaults.
        self.save_hyperparameters(
            {name: value for name, value in self._constructor_arguments.items() if is_plain(value)}
        )
        self._pending_checkpoint: dict[str, Any] | None = None

    @classmethod
    def load_from_checkpoint(  # type: ignore[override]
        cls,
        checkpoint_path: StrPath,
        map_location: Any = None,
        strict: bool | None = None,
        weights_only: bool | None = None,
        **overrides: Any,
    ) -> Self:
        """Return a checkpoint's model. Unlike Lightning's method, this imports nothing that the file names.

        The weights are restored, strictly, when the model receives its data. `overrides` replace stored
        constructor arguments. The other parameters are Lightning's, and have no effect.
        """
        checkpoint = read_checkpoint(checkpoint_path)
        model = cls(**get_model_arguments(checkpoint, cls, overrides))
        model._pending_checkpoint = checkpoint
        return model

    @property
    def unsaved_arguments(self) -> list[str]:
        """The names of the arguments that the constructor received and a checkpoint does not store."""
        return sorted(self._constructor_arguments.keys() - self.hparams.keys())

    @cached_property
    def options(self) -> Any:
        """The saved hyperparameters."""
        return self.hparams

    def check_options(self, positive: Iterable[str] = (), fractions: Iterable[str] = ()) -> None:
        """Raise `InputError` unless the options `positive` are > 0 and the `fractions` are in [0, 1)."""
        for name in positive:
            if not (torch.tensor(self.options[name]) > 0).all():
                raise InputError(f"{name} must be positive, got {self.options[name]}.")
        for name in fractions:
            if not 0 <= self.options[name] < 1:
                raise InputError(f"{name} must be in [0, 1), got {self.options[name]}.")

    @property
    def evidence(self) -> Sequence[str]:
        """Which of `structure`, `names` and `attributes` the method uses. Results are grouped by it."""
        raise InputError(
            f"{type(self).__name__} must declare which of structure, names and attributes it uses, "
            'for example with the class attribute evidence = ["structure", "names"].'
        )

    @property
    def decoding(self) -> str:
        """`greedy`, or the name of a decoder that scores all sources jointly."""
        return "greedy"

    @property
    def trained_links(self) -> Tensor:
        """The links that the model was trained on, indexed like `task.links`."""
        return self.task.links

    @property
    def distributed_context(self) -> DistributedContext:
        """The process group, or `SINGLE_PROCESS` outside the trainer's loops."""
        trainer = self._trainer
        return (
            DistributedContext(trainer.global_rank, trainer.world_size)
            if trainer and trainer.state.stage
            else SINGLE_PROCESS
        )

    @abstractmethod
    def build(self, task: Task) -> None:
        """Create the parameters and buffers that depend on the data."""

    @abstractmethod
    def embed(self) -> Embeddings:
        """Return the embeddings by which targets are ranked for each source."""

    def placed(self, points: Tensor, space: Space) -> Embeddings:
        """Return `points` [nodes, dim], split into source and target, as `Embeddings` in `space`."""
        source, target = points.split(self.task.sizes)
        return Embeddings(source, target, space)

    def attach(self, task: Task) -> None:
        """Build the model for `task` on the first call. Later calls check that `task` is compatible."""
        if hasattr(self, "task"):
            if task is not self.task:
                provenance.check_compatibility(provenance.create_record(self, self.task), task, "This model")
            return
        self.build(task)
        if not self.evidence or set(self.evidence) - {"structure", "names", "attributes"}:
            raise InputError(f"evidence must list structure, names or attributes, got {self.evidence!r}.")
        self.task = task
        if not any(parameter.requires_grad for parameter in self.parameters()):
            self.placeholder = torch.nn.Parameter(torch.zeros(()))  # DDP requires a trainable parameter.
        if self._pending_checkpoint:
            self.restore(self._pending_checkpoint)
            self._pending_checkpoint = None

    def restore(self, checkpoint: dict[str, Any]) -> None:
        self.on_load_checkpoint(checkpoint)
        self.load_state_dict(checkpoint["state_dict"])

    def setup(self, stage: str) -> None:
        self.attach(self.trainer.datamodule.task)  # type: ignore[attr-defined]

    @torch.no_grad()
    def checked_embeddings(self) -> Embeddings:
        embeddings = self.embed()
        if not (embeddings.source.isfinite().all() and embeddings.target.isfinite().all()):
            raise InputError(
                "Training has diverged: the embeddings contain NaN or infinity. Lower the learning rate (lr)."
            )
        return embeddings

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint[provenance.KEY] = provenance.create_record(self, self.task)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        provenance.check_compatibility(provenance.read_record(checkpoint), self.task, "The checkpoint")
        stored, expected = (
            {name: value.shape for name, value in state.items()}
            for state in (checkpoint["state_dict"], self.state_dict())
        )
        if differing := sorted(name for name in stored | expected if stored.get(name) != expected.get(name)):
            raise InputError(
                f"The checkpoint is from a model with other settings: {differing[0]} has shape "
                f"{stored.get(differing[0])} in the checkpoint and {expected.get(differing[0])} in the model."
            )

    # Lightning runs the ranking callback's hooks only if these steps exist.
    def validation_step(self, batch: Any) -> None: ...

    def test_step(self, batch: Any) -> None: ...
