"""The JSON summary of a run."""

from typing import Any

import numpy as np

from hyperea.results.match_result import ORIGIN_NAMES
from hyperea.results.selection import SelectedLinks
from hyperea.utils.arrays import to_mask
from hyperea.utils.version import __version__

FORMAT_VERSION = 1


def summarize_links(links: SelectedLinks) -> dict[str, Any]:
    """Return the outcome, the counts, the expected precision and the contradicted seeds of `links`."""
    result, candidates, is_link = links.result, links.result.candidates, links.is_link
    probabilities = candidates.probabilities[is_link & ~links.is_given]
    has_matches = (links.is_requested & ~links.is_given & (candidates.probabilities > 0.5)).any()
    origin_counts = np.bincount(candidates.origins[is_link], minlength=len(ORIGIN_NAMES))

    def get_identifiers(source: int, target: int) -> list[str]:
        return [str(result.source.entities[source]), str(result.target.entities[target])]

    return {
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "outcome": "linked" if has_matches else "no overlap" if result.had_evidence else "no evidence",
        "links": int(is_link.sum()),
        "origins": dict(zip(ORIGIN_NAMES, origin_counts.tolist(), strict=True)),
        "expected_precision": round(float(probabilities.mean()), 4) if len(probabilities) else None,
        "unmatched": {
            side: int((view.is_selected & ~to_mask(entities[is_link], len(view.entities))).sum())
            for side, view, entities in (
                ("source", result.source, candidates.sources),
                ("target", result.target, candidates.targets),
            )
        },
        "contradicted_seeds": [
            {"seed": get_identifiers(*row[:2]), "preferred": get_identifiers(*row[2:])}
            for row in result.contradictions.tolist()
        ],
        "threshold": links.selection.threshold,
    }
