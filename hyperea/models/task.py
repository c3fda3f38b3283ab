"""The training data of a model."""

import logging
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data

from hyperea.graphs import KnowledgeGraph
from hyperea.utils.arrays import Floats, Ints, Strings
from hyperea.utils.errors import InputError

type PseudoLabeler = Callable[[Sequence[str], float], Ints]


@dataclass(frozen=True, eq=False)
class Task:
    """Two graphs and the training links. It holds no validation or test link.

    Node indices cover both graphs: first the sources, then the targets.

    Attributes:
        links: Rows of (source index, target index), each local to its graph.
        encode: Returns unit vectors for source texts, then target texts; zero for an unknown text.
        stored_features: The path of the name vectors that an earlier run stored.
        pseudo_label: Returns the aligner's links outside `links`, for some evidence and a threshold.
    """

    source: KnowledgeGraph
    target: KnowledgeGraph
    links: Tensor
    encode: Callable[[Strings, Strings], Floats]
    stored_features: Path | None = None
    pseudo_label: PseudoLabeler | None = None

    @property
    def sizes(self) -> list[int]:
        return [len(self.source), len(self.target)]

    @cached_property
    def linked_nodes(self) -> Tensor:
        """The training links, as node indices."""
        return self.links + torch.tensor([0, len(self.source)])

    @cached_property
    def triples(self) -> Tensor:
        """The relation triples of both graphs, as rows of (head, relation, tail). No relation is shared."""
        source, target = self.source, self.target
        return _concatenate_triples(
            source.relation_triples, target.relation_triples, source, source.relations, source
        )

    @cached_property
    def attribute_triples(self) -> Tensor:
        """Rows of (node, attribute, value), with the target's attributes and values after the source's."""
        self.require_triples("attribute")
        source, target = self.source, self.target
        return _concatenate_triples(
            source.attribute_triples, target.attribute_triples, source, source.attributes, source.values
        )

    def require_triples(self, kind: Literal["relation", "attribute"]) -> None:
        for side, graph in (("source", self.source), ("target", self.target)):
            if not len(graph.relation_triples if kind == "relation" else graph.attribute_triples):
                raise InputError(f"This model learns from {kind} triples, and the {side} has none.")

    @cached_property
    def graph(self) -> Data:
        """Both graphs as one, with an edge for each triple."""
        edge_index = self.triples[:, ::2].T.contiguous()
        return Data(edge_index=edge_index, edge_type=self.triples[:, 1], num_nodes=sum(self.sizes))

    @cached_property
    def features(self) -> Tensor:
        """A unit vector for each node's name, or a seeded random vector if it has no name."""
        features = torch.tensor(self._load_name_vectors())
        is_unnamed = ~features.any(1)
        for side, missing in zip(("source", "target"), is_unnamed.split(self.sizes), strict=True):
            if missing.all():
                raise InputError(
                    f"This model needs names, but no entity of the {side} has a name with a feature vector. "
                    f"Set --data.{side}_names, or use a structure-only model, "
                    "such as gea_h_plus_structure."
                )
        noise = torch.randn(
            int(is_unnamed.sum()), features.shape[1], generator=torch.Generator().manual_seed(0)
        )
        features[is_unnamed] = torch.nn.functional.normalize(noise)
        return features

    def _load_name_vectors(self) -> Floats:
        if self.stored_features is not None:
            try:
                return np.asarray(np.load(self.stored_features))
            except OSError, ValueError, EOFError:
                logging.getLogger("hyperea").warning(
                    f"{self.stored_features} is missing or damaged, so the features are recomputed."
                )
        return self.encode(self.source.names.primary, self.target.names.primary)


def _concatenate_triples(first: Ints, second: Ints, *vocabularies: Sized) -> Tensor:
    """Return `first` and `second` concatenated, with `second` offset by the sizes of `vocabularies`."""
    offsets = torch.tensor([len(vocabulary) for vocabulary in vocabularies])
    return torch.cat([torch.tensor(first), torch.tensor(second) + offsets])
