"""The LightningDataModule."""

import os
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch
from lightning import LightningDataModule

from hyperea.features.nodes import FeatureKind, NodeFeatures
from hyperea.graphs import (
    GraphPair,
    ReadLog,
    ReadOptions,
    load_graph,
    open_dataset,
    read_links,
    resolve_links,
    split_links,
)
from hyperea.graphs.datasets import DEMO
from hyperea.graphs.options import Layout
from hyperea.graphs.readers.links import KnownIdentifiers
from hyperea.models import Task
from hyperea.training.allocator import release_free_memory
from hyperea.training.pseudo_labels import find_confident_links
from hyperea.utils.arrays import Floats, Strings
from hyperea.utils.errors import InputError

type Paths = str | list[str] | None

PATH_OPTIONS = (
    "dataset",
    "source",
    "target",
    "links",
    "source_attributes",
    "target_attributes",
    "vectors",
    "target_vectors",
)
FEATURE_OPTIONS = ("features", "feature_dim", "vectors", "target_vectors", "source_names", "target_names")


class AlignmentData(LightningDataModule):
    """A pair of graphs with their links and name features. With no data given, it is the demo pair.

    Args:
        dataset: `demo`, a catalog name such as `openea/EN_FR_15K_V1`, or a benchmark's directory or zip.
        fold: The fold of an OpenEA dataset.
        source: The first graph's files, instead of a dataset.
        target: The second graph's files.
        links: The known links between `source` and `target`.
        source_attributes: Attribute triples or entity tables of the first graph.
        target_attributes: The same for the second graph.
        source_names: `auto`, `identifier`, `label`, `none`, or the attributes that hold names.
        target_names: The same for the second graph.
        source_ignore: Predicates of the first graph to ignore.
        target_ignore: The same for the second graph.
        source_layout: Whether an ambiguous table of the first graph holds triples or entities.
        target_layout: The same for the second graph.
        source_id: The column of identifiers in an entity table of the first graph.
        target_id: The same for the second graph.
        source_encoding: The encoding of the first graph's delimited text files. The default is to detect it.
        target_encoding: The same for the second graph.
        train_share: Split all the links by the seed, with this fraction for training. The default is
            the dataset's fold, or 0.2 if it has none.
        seed: The seed of that split. The default is the run's seed.
        features: The encoder of the names.
        feature_dim: The dimension of the features, unless they are pretrained.
        vectors: A pretrained model: fastText's .bin, .vec or hub name, or a sentence encoder.
        target_vectors: Another model for the second graph, in the same space.
    """

    def __init__(
        self,
        dataset: str | None = None,
        fold: int = 1,
        source: Paths = None,
        target: Paths = None,
        links: Paths = None,
        source_attributes: Paths = None,
        target_attributes: Paths = None,
        source_names: str | list[str] = "auto",
        target_names: str | list[str] = "auto",
        source_ignore: list[str] | None = None,
        target_ignore: list[str] | None = None,
        source_layout: Layout | None = None,
        target_layout: Layout | None = None,
        source_id: str | None = None,
        target_id: str | None = None,
        train_share: float | None = None,
        seed: int | None = None,
        features: FeatureKind = "fasttext",
        feature_dim: int = 300,
        vectors: str | None = None,
        target_vectors: str | None = None,
        source_encoding: str | None = None,
        target_encoding: str | None = None,
    ) -> None:
        options = {name: value for name, value in locals().items() if name not in ("self", "__class__")}
        super().__init__()
        options["seed"] = (get_global_seed() or 0) if seed is None else seed
        self.options: dict[str, Any] = options | {
            name: _make_absolute(options[name]) for name in PATH_OPTIONS
        }
        # Checkpoints store only primitive values, so that loading one runs no code.
        self.save_hyperparameters(
            {name: _to_primitive(value) for name, value in self.options.items()}, logger=False
        )
        self.node_features = NodeFeatures(
            features, feature_dim, (self.options["vectors"], self.options["target_vectors"])
        )
        self.encode: Callable[[Strings, Strings], Floats] = self.node_features
        self.stored_features: Path | None = None
        file_options = (source, target, links, source_attributes, target_attributes)
        self.has_user_files = any(path is not None for path in file_options)
        if self.has_user_files and dataset not in (None, DEMO):
            raise InputError(f"--data.dataset={dataset} cannot be combined with files such as --data.source.")

    @cached_property
    def pair(self) -> GraphPair:
        pair = self._read_user_files() if self.has_user_files else self._read_dataset()
        if (
            not all(map(len, (pair.links.train, pair.links.valid, pair.links.test)))
            or min(map(len, (pair.source, pair.target))) < 2
        ):
            raise InputError(f"There are too few links to train, validate and test on.\n{pair}")
        release_free_memory()
        return pair

    @cached_property
    def task(self) -> Task:
        """The model's input, which excludes the held-out links."""
        links = torch.tensor(self.pair.links.train).long()
        pseudo_label = partial(
            find_confident_links, (self.pair.source, self.pair.target), self.pair.links.train
        )
        return Task(
            self.pair.source, self.pair.target, links, self.encode, self.stored_features, pseudo_label
        )

    @property
    def input_paths(self) -> list[Any]:
        return [self.options[name] for name in PATH_OPTIONS]

    def train_dataloader(self) -> Any:
        # Models store the full graph, so every rank gets the same placeholder batch.
        return [0]

    val_dataloader = test_dataloader = train_dataloader

    def _read_dataset(self) -> GraphPair:
        options = self.options
        dataset = open_dataset(options["dataset"] or DEMO)
        source, target = (
            dataset.read_graph(number, ReadOptions.from_keywords(options, f"{side}_"))
            for number, side in enumerate(("source", "target"), 1)
        )
        return dataset.read_pair((source, target), options["fold"], options["seed"], options["train_share"])

    def _read_user_files(self) -> GraphPair:
        options = self.options
        for side in ("source", "target", "links"):
            if options[side] is None and options.get(f"{side}_attributes") is None:
                raise InputError(
                    f"--data.{side} is required when training on files instead of --data.dataset."
                )
        if options["fold"] != 1:
            raise InputError(
                f"--data.fold must be 1 with --data.links, got {options['fold']}. Vary the seed instead."
            )
        source, target = (
            load_graph(
                options[side], options[f"{side}_attributes"], ReadOptions.from_keywords(options, f"{side}_")
            )
            for side in ("source", "target")
        )
        known = KnownIdentifiers(source.entities, target.entities)
        link_list = read_links(options["links"], ReadLog(), known=known).drop_improbable(ReadLog())
        links = resolve_links(link_list, source, target, ReadLog())
        split = split_links(links, options["seed"], options["train_share"])
        return GraphPair(link_list.origin, source, target, split, is_benchmark=False)


def get_global_seed() -> int | None:
    """Return the seed passed to `seed_everything`, or None."""
    return int(seed) if (seed := os.environ.get("PL_GLOBAL_SEED")) else None


def _make_absolute(path: Any) -> Any:
    """Return `path` as absolute, so that a checkpoint works from any directory. Names are unchanged."""
    if isinstance(path, list | tuple):
        return [_make_absolute(item) for item in path]
    if isinstance(path, os.PathLike) or (isinstance(path, str) and path != DEMO and Path(path).exists()):
        return str(Path(path).absolute())
    return path


def _to_primitive(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_to_primitive(item) for item in value]
    return value if value is None or type(value) in (str, int, float) else f"<{type(value).__name__}>"
