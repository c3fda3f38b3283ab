"""Reads a run's vectors as a `TrainedModel`. This is the only module of the aligner that imports torch."""

import numpy as np
import torch

from hyperea.geometry.spaces import Space
from hyperea.graphs import ReadLog
from hyperea.graphs.log import format_count
from hyperea.matching.pairs import PairSet
from hyperea.matching.types import Graphs, TrainedModel
from hyperea.ranking.scores import create_ranking_scores
from hyperea.ranking.search import search_top_k
from hyperea.results.vectors import Vectors
from hyperea.utils.arrays import Floats, Ints, find_indices
from hyperea.utils.errors import InputError
from hyperea.utils.similarity import ENTRIES_PER_CHUNK
from hyperea.utils.storage import StrPath

NEIGHBOR_COUNT, CANDIDATE_COUNT = 10, 5
MAX_SCORE = 4


def read_model(run_directory: StrPath, graphs: Graphs, log: ReadLog) -> TrainedModel:
    """Return the model of `run_directory`. It is matched to `graphs` by identifier, in either order."""
    stored = Vectors.load(run_directory)
    orientations = [(vectors, _find_rows(vectors, graphs)) for vectors in (stored, stored.swap_sides())]
    vectors, rows = max(orientations, key=lambda item: sum((side_rows >= 0).sum() for side_rows in item[1]))
    for side, graph, side_rows in zip(("source", "target"), graphs, rows, strict=True):
        if (side_rows < 0).all():
            raise InputError(
                f"{run_directory} was trained on other graphs: it has no entity of the {side}, such as "
                f"'{graph.entities[0]}'."
            )
        if missing_count := int((side_rows < 0).sum()):
            entities = format_count(missing_count, "entity", "entities")
            log.add_note(f"{run_directory} has no vector for {entities} of the {side}.")
    sources = find_indices(vectors.source_entities, graphs[0].entities)[vectors.trained_links[:, 0]]
    targets = find_indices(vectors.target_entities, graphs[1].entities)[vectors.trained_links[:, 1]]
    is_present = (sources >= 0) & (targets >= 0)
    scores = _LocalScaling(Space.from_description(vectors.space), vectors, rows)
    training_links = PairSet.from_indices(sources[is_present], targets[is_present])
    return TrainedModel(scores.score_pairs, scores.nearest_neighbors, training_links)


class _LocalScaling:
    """A pair's distance relative to the mean distance of each end to its nearest neighbors, as in CSLS.

    The unit is the mean margin of the nearest neighbor, so that every space gives scores of one scale.
    """

    def __init__(self, space: Space, vectors: Vectors, rows: list[Ints]) -> None:
        self.space, self.rows = space, rows
        self.points = [torch.from_numpy(points).float() for points in (vectors.source, vectors.target)]
        entities = [np.flatnonzero(side_rows >= 0) for side_rows in rows]
        points = [self.points[side][rows[side][entities[side]]] for side in (0, 1)]
        self.radii, candidates, margins = [], [], []
        for side, direction in enumerate((1, -1)):
            top = search_top_k(create_ranking_scores(space, *points[::direction]), NEIGHBOR_COUNT).numpy()
            endpoints = np.stack(
                np.broadcast_arrays(entities[side][:, None], entities[1 - side][top])[::direction]
            )
            distances = self._compute_distances(*endpoints.reshape(2, -1)).reshape(top.shape)
            self.radii.append(np.bincount(entities[side], distances.mean(axis=1), len(rows[side])))
            candidates.append(PairSet.from_indices(*endpoints[:, :, :CANDIDATE_COUNT].reshape(2, -1)))
            margins.append(np.mean(distances.mean(axis=1) - distances[:, 0]))
        self.nearest_neighbors, self.unit = PairSet.union(*candidates), max(float(np.mean(margins)), 1e-12)

    def score_pairs(self, sources: Ints, targets: Ints) -> Floats:
        radii = (self.radii[0][sources] + self.radii[1][targets]) / 2
        scores = np.logaddexp(0, 2 * (radii - self._compute_distances(sources, targets)) / self.unit)
        has_vectors = (self.rows[0][sources] >= 0) & (self.rows[1][targets] >= 0)
        return np.asarray(MAX_SCORE * np.tanh(scores / MAX_SCORE) * has_vectors, np.float32)

    def _compute_distances(self, sources: Ints, targets: Ints) -> Floats:
        (source, target), chunk_size = self.points, max(ENTRIES_PER_CHUNK // self.points[0].shape[1], 1)
        chunks = (
            torch.from_numpy(rows[entities]).split(chunk_size)
            for rows, entities in zip(self.rows, (sources, targets), strict=True)
        )
        distances = [
            self.space.distance(source[left], target[right]) for left, right in zip(*chunks, strict=True)
        ]
        return torch.cat(distances).numpy()


def _find_rows(vectors: Vectors, graphs: Graphs) -> list[Ints]:
    """Return each entity's row in `vectors`, or -1."""
    identifiers = vectors.source_entities, vectors.target_entities
    return [find_indices(graph.entities, stored) for graph, stored in zip(graphs, identifiers, strict=True)]
