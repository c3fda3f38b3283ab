"""Matching of relations or attributes between the graphs."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from hyperea.features.similar_values import compare_predicate_names
from hyperea.ranking.search import find_mutual_best
from hyperea.utils.arrays import Strings

MIN_NAME_SIMILARITY, MIN_STRENGTH, NAME_WEIGHT = 0.9, 0.8, 0.7


class PredicateMatcher(nn.Module):
    """Mutual best matches of predicates by name similarity, with strengths updated from embeddings.

    The target's predicates are numbered after the source's.

    Attributes:
        strengths: Each predicate's match strength; 0 if it has no match above `MIN_STRENGTH`.
    """

    counterparts: Tensor
    name_similarities: Tensor
    strengths: Tensor

    def __init__(self, source: Strings, target: Strings) -> None:
        super().__init__()
        self.sizes = [len(source), len(target)]
        counterparts, name_similarities = find_mutual_best(
            [torch.tensor(compare_predicate_names(source, target))]
        )
        self.register_buffer("counterparts", counterparts, persistent=False)
        self.register_buffer(
            "name_similarities",
            name_similarities * (name_similarities > MIN_NAME_SIMILARITY),
            persistent=False,
        )
        self.register_buffer("strengths", self.name_similarities.clone())

    @torch.no_grad()
    def update_strengths(self, vectors: Tensor) -> None:
        source, target = normalize(vectors).split(self.sizes)
        nearest, cosines = find_mutual_best([source @ target.T])
        is_confirmed = (nearest == self.counterparts) & (self.name_similarities > 0)
        strengths = torch.where(
            is_confirmed, cosines.lerp(self.name_similarities, NAME_WEIGHT), self.name_similarities
        )
        self.strengths.copy_(strengths * (strengths > MIN_STRENGTH))

    def swap_predicates(self, triples: Tensor) -> Tensor:
        """Return copies of the `triples` with a matched predicate, which is replaced by its counterpart."""
        copies = triples[self.strengths[triples[:, 1]] > 0]
        copies[:, 1] = self.counterparts[copies[:, 1]]
        return copies
