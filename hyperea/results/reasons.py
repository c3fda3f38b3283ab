"""Why an entity has no link."""

import numpy as np

from hyperea.results.selection import SelectedLinks
from hyperea.utils.arrays import Strings, to_mask, to_strings


def find_unmatched_reasons(links: SelectedLinks, side: int) -> Strings:
    """Return the first reason that applies to each entity of `side` (0 or 1); empty if it has a link."""
    result, candidates = links.result, links.result.candidates
    view, endpoints = result.views[side], (candidates.sources, candidates.targets)
    entities, counterparts, size = endpoints[side], endpoints[1 - side], len(view.entities)
    is_positive = result.base_score + candidates.feature_contributions.sum(axis=0, dtype=np.float32) > 0
    is_counterpart_linked = np.isin(counterparts, counterparts[links.is_link])
    has_several = np.bincount(entities[candidates.probabilities > 0.1], minlength=size) > 1
    has_match = np.bincount(entities, candidates.probabilities, size) > 0.5
    reasons = {
        "": to_mask(entities[links.is_link], size),
        "it is not of the type asked for, or is only a helper node": ~view.is_selected,
        "its suggested match was rejected": to_mask(result.rejected[:, side], size),
        "it has none of the evidence in use": ~view.has_evidence,
        "nothing in the other graph resembles it": ~to_mask(entities, size),
        "several candidates are about equally likely": has_several & has_match,
        "its best candidate is linked to another entity": to_mask(
            entities[is_positive & is_counterpart_linked], size
        ),
        "its best candidate is not likely enough": np.ones(size, bool),
    }
    return to_strings(list(reasons)).take(np.argmax(list(reasons.values()), axis=0))
