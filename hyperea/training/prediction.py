"""Links from a trained model."""

import math

import numpy as np
import pyarrow as pa
import torch

from hyperea.graphs import GraphPair
from hyperea.graphs.readers.rdf import is_blank
from hyperea.matching.decoding.marginals import compute_match_marginals
from hyperea.models import Embeddings
from hyperea.ranking.search import search_top_scores
from hyperea.training.allocator import reuse_large_blocks
from hyperea.training.calibration import CANDIDATE_COUNT, estimate_log_odds
from hyperea.utils.arrays import Floats, Ints, sort_unique, to_mask
from hyperea.utils.errors import InputError

MAX_CALIBRATION_LINKS = 2000
# The search is in float32, so it returns this many more candidates to be rescored in float64.
EXTRA_CANDIDATES = 5


def predict_links(
    points: Embeddings, pair: GraphPair, top_k: int = 1, csls: int = 0, threshold: float = 0.5
) -> pa.Table:
    """Return the known links of `pair`, then the predicted links between the entities outside them.

    Args:
        points: The embeddings of the model.
        pair: The graphs and links that it was trained on. A benchmark's test links are not used.
        top_k: The maximum number of targets for each source.
        csls: The number of neighbors for CSLS; 0 for the model's own decoding.
        threshold: Keep the links with a higher probability. With 0, keep `top_k` for every source.
    """
    if top_k < 1:
        raise InputError(f"top_k must be at least 1, got {top_k}.")
    if not 0 <= threshold <= 1:
        raise InputError(f"threshold must be in [0, 1], got {threshold}.")
    reuse_large_blocks()
    held_out = pair.links.valid if pair.is_benchmark else np.concatenate([pair.links.valid, pair.links.test])
    known = sort_unique(np.concatenate([pair.links.train, held_out]))
    sources, targets = (
        np.flatnonzero(~to_mask(known[:, side], len(graph)) & ~is_blank(graph.entities))
        for side, graph in enumerate((pair.source, pair.target))
    )
    tables = [
        _tabulate_links(
            pair, known[:, 0], known[:, 1], np.ones(len(known)), "given", np.ones(len(known), int)
        )
    ]
    if len(sources) and len(targets):
        candidates, probabilities = _score_candidates(points, sources, targets, held_out, top_k, csls)
        is_link = (candidates >= 0) & ((probabilities > threshold) | (threshold == 0))
        rows, ranks = is_link[:, :top_k].nonzero()
        links = sources[rows], candidates[rows, ranks]
        tables.append(_tabulate_links(pair, *links, probabilities[rows, ranks], "inferred", ranks + 1))
    return pa.concat_tables(tables)


def _score_candidates(
    points: Embeddings, sources: Ints, targets: Ints, held_out: Ints, top_k: int, csls: int
) -> tuple[Ints, Floats]:
    """Return each source's candidates among `targets`, padded with -1, and their descending probabilities.

    The sources of `held_out` links join the search as labeled examples. Only half of their targets do, so
    the other half shows how a dangling source scores.
    """
    examples = np.random.default_rng(0).permutation(held_out)[:MAX_CALIBRATION_LINKS]
    pool = np.union1d(targets, examples[::2, 1])
    k = max(CANDIDATE_COUNT, math.ceil(3 * top_k * len(pool) / len(targets)))
    scores, candidates = _search_top_k(points, np.concatenate([sources, examples[:, 0]]), pool, k, csls)
    is_counterpart = candidates[len(sources) :] == examples[:, 1:]
    labels = np.where(is_counterpart.any(axis=1), is_counterpart.argmax(axis=1), -1)
    log_odds = estimate_log_odds(scores[: len(sources)], scores[len(sources) :], labels)
    candidates = candidates[: len(sources)]
    is_unlinked = np.isin(candidates, targets)
    probabilities = np.full(candidates.shape, -1.0)
    probabilities[is_unlinked] = compute_match_marginals(
        is_unlinked.nonzero()[0], candidates[is_unlinked], log_odds[is_unlinked], (True, True)
    )[1]
    order = np.argsort(-probabilities, axis=1, kind="stable")
    return np.take_along_axis(np.where(is_unlinked, candidates, -1), order, 1), np.take_along_axis(
        probabilities, order, 1
    )


def _search_top_k(points: Embeddings, sources: Ints, targets: Ints, k: int, csls: int) -> tuple[Floats, Ints]:
    """Return the `k` highest scores of each source, comparable across sources, and their targets."""
    source_indices, target_indices = (
        torch.as_tensor(indices, device=points.source.device) for indices in (sources, targets)
    )
    scores = points.compute_scores(source_indices, target_indices, csls)
    if scores.rows_are_comparable:
        values, columns = search_top_scores(scores, k, exact=True)
    else:
        columns = search_top_scores(scores, k + EXTRA_CANDIDATES)[1]
        distances = [
            points.space.distance(
                points.source[source_indices[rows, None]].double(),
                points.target[target_indices[columns[rows]]].double(),
            )
            for rows in scores.iterate_blocks()
        ]
        values, order = (
            part[:, :k] for part in torch.cat(distances).neg().sort(descending=True, stable=True)
        )
        columns = columns.gather(1, order)
    return values.double().cpu().numpy(), targets[columns.cpu().numpy()]


def _tabulate_links(
    pair: GraphPair, sources: Ints, targets: Ints, probabilities: Floats, origin: str, ranks: Ints
) -> pa.Table:
    return pa.table(
        {
            "source": pair.source.entities.take(sources),
            "target": pair.target.entities.take(targets),
            "probability": probabilities,
            "origin": pa.repeat(origin, len(sources)),
            "rank": ranks,
        }
    )
