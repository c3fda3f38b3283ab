"""Comparisons of scores within groups."""

import numpy as np

from hyperea.utils.arrays import Floats, Ints, mark_run_starts


def compute_group_margins(group_ids: Ints, scores: Floats) -> Floats:
    """Return each score minus the maximum other score in its group (0 if none). Requires `scores` >= 0."""
    group_count = int(group_ids.max(initial=0)) + 1
    best, second = np.zeros((2, group_count), scores.dtype)
    np.maximum.at(best, group_ids, scores)
    margins = scores - best[group_ids]
    is_best = margins == 0
    np.maximum.at(second, group_ids, scores * ~is_best)
    maxima = np.flatnonzero(is_best)
    untied = maxima[np.bincount(group_ids[maxima], minlength=group_count)[group_ids[maxima]] == 1]
    margins[untied] = scores[untied] - second[group_ids[untied]]
    return margins


def compute_group_ranks(group_ids: Ints, scores: Floats) -> Ints:
    """Return each score's rank in its group, from 0 for the highest. Ties keep their order."""
    span = float(np.ptp(scores)) + 1 if len(scores) else 1
    order = np.argsort(group_ids * span - scores.astype(np.float64), kind="stable")
    indices = np.arange(len(order))
    ranks = np.empty(len(order), int)
    ranks[order] = indices - np.maximum.accumulate(indices * mark_run_starts(group_ids[order]))
    return ranks
