"""RNM's decoder: matched neighbors reduce entity distances, and matched endpoints relation distances."""

from dataclasses import dataclass

import torch
from torch import Tensor
lazy import pandas as pd

from hyperea.geometry import Manhattan
from hyperea.ranking.scores import create_ranking_scores
from hyperea.ranking.search import is_group_maximum, search_top_scores

# The candidate count, the L1 distance threshold for a match, and the weight of shared context.
ENTITY_SETTINGS, RELATION_SETTINGS = (100, 5.0, 10.0), (20, 3.0, 200.0)


@torch.no_grad()
def match_neighbors(
    points: Tensor,
    relations: Tensor,
    source_relation_count: int,
    triples: Tensor,
    links: Tensor,
    pool: tuple[Tensor, Tensor],
    rounds: int,
) -> tuple[Tensor, Tensor]:
    """Return (source, target) node pairs from `pool`, and the reduction of each pair's distance.

    Args:
        points: A vector for each node.
        relations: A vector for each relation. The first `source_relation_count` are the source's.
        triples: The triples of both graphs.
        links: The known links, as node indices.
        pool: The sources and the targets to match.
        rounds: The number of iterations of entity and relation matching.
    """
    triples = triples[triples[:, 0] != triples[:, 2]]
    left, right = (
        _to_frame(part, "head", "relation", "tail")
        for part in (
            triples[triples[:, 1] < source_relation_count],
            triples[triples[:, 1] >= source_relation_count],
        )
    )
    relation_ids = torch.arange(len(relations), device=points.device)
    sources, targets = pool
    entities = _Candidates.from_nearest(points, sources, targets, triples[:, ::2], *ENTITY_SETTINGS)
    predicates = _Candidates.from_nearest(
        relations,
        relation_ids[:source_relation_count],
        relation_ids[source_relation_count:],
        triples[:, 1],
        *RELATION_SETTINGS,
    )
    for _ in range(rounds):
        pairs, distances = entities.find_matches()
        mapping = _to_frame(
            torch.cat([links, pairs[is_group_maximum(pairs[:, 1], -distances)]]), "old", "new"
        )
        renamed = _replace_column(left, "relation", _to_frame(predicates.find_matches()[0], "old", "new"))
        entities.update_gains(
            pd.concat(
                _replace_column(renamed, neighbor_column, mapping)
                .merge(right, on=["relation", neighbor_column])[
                    [f"{matched_column}_x", f"{matched_column}_y"]
                ]
                .set_axis(["x", "y"], axis=1)
                for matched_column, neighbor_column in (("head", "tail"), ("tail", "head"))
            )
        )
        mapped = _replace_column(_replace_column(left, "head", mapping), "tail", mapping)
        predicates.update_gains(mapped.merge(right, on=["head", "tail"])[["relation_x", "relation_y"]])
    has_gain = entities.gains > 0
    return entities.pairs[has_gain], entities.gains[has_gain]


@dataclass
class _Candidates:
    """Each source's k nearest targets: `pairs` [n, k, 2], with their distances and gains [n, k]."""

    pairs: Tensor
    distances: Tensor
    gains: Tensor
    frequencies: Tensor
    threshold: float
    weight: float

    @classmethod
    def from_nearest(
        cls,
        points: Tensor,
        sources: Tensor,
        targets: Tensor,
        occurrences: Tensor,
        k: int,
        threshold: float,
        weight: float,
    ) -> _Candidates:
        scores, columns = search_top_scores(
            create_ranking_scores(Manhattan(), points[sources], points[targets]), k
        )
        pairs = torch.stack([sources[:, None].expand_as(columns), targets[columns]], 2)
        frequencies = occurrences.flatten().bincount(minlength=len(points))
        return cls(pairs, -scores, torch.zeros_like(scores), frequencies, threshold, weight)

    def find_matches(self) -> tuple[Tensor, Tensor]:
        distances, indices = (self.distances - self.gains).min(1)
        is_match = distances < self.threshold
        return self.pairs[is_match, indices[is_match]], distances[is_match]

    def update_gains(self, supporting_pairs: pd.DataFrame) -> None:
        """Set `gains` from `supporting_pairs`, with one (source, target) row per shared context item."""
        radix = self.pairs.new_tensor([len(self.frequencies), 1])
        supporting_keys = (self.pairs.new_tensor(supporting_pairs.to_numpy()) * radix).sum(1).sort().values
        keys = (self.pairs * radix).sum(2)
        counts = torch.searchsorted(supporting_keys, keys, right=True) - torch.searchsorted(
            supporting_keys, keys
        )
        self.gains = self.weight * counts.double() / self.frequencies[self.pairs].sum(2).clamp_min(1)


def _to_frame(rows: Tensor, *columns: str) -> pd.DataFrame:
    return pd.DataFrame(rows.cpu().numpy(), columns=list(columns))


def _replace_column(triples: pd.DataFrame, column: str, mapping: pd.DataFrame) -> pd.DataFrame:
    """Return the `triples` whose `column` value is in `mapping`, with that value replaced."""
    joined = triples.merge(mapping, left_on=column, right_on="old")
    return joined.assign(**{column: joined["new"]})[triples.columns]
