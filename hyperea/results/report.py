"""The review page: one HTML file that contains its data and fetches nothing."""

import json
from dataclasses import replace
from importlib.resources import files
from typing import Any

import numpy as np

from hyperea.graphs.readers.inputs import Input
from hyperea.graphs.readers.links import FORMULA
from hyperea.results.explainer import Explainer
from hyperea.results.explanation import MAX_ITEMS_SHOWN, MIN_CONTRIBUTION_SHOWN
from hyperea.results.metrics import compare_links, evaluate
from hyperea.results.selection import SelectedLinks
from hyperea.utils.arrays import Ints

# The page lists the links below the maximum, and each source's best non-link above the minimum.
MIN_REVIEW_PROBABILITY, MAX_REVIEW_PROBABILITY = 0.1, 0.99
# These keep the page small whatever the size of the graphs.
MAX_REVIEW_PAIRS, MAX_PREDICATES, MAX_TEXT_LENGTH = 2000, 200, 200
HISTOGRAM_BINS = 20


def render_report(links: SelectedLinks, summary: dict[str, Any], gold: Input = None) -> str:
    """Return the page for `links`. With `gold`, it also plots precision and recall."""
    result, explainer = links.result, Explainer(links)
    is_best = links.is_requested & ~links.is_given & (links.is_link | (links.ranks == 0))
    rows = _select_review_pairs(explainer)
    data = {
        "summary": summary | {"contradicted_seeds": len(summary["contradicted_seeds"])},
        "histogram": np.histogram(result.candidates.probabilities[is_best], HISTOGRAM_BINS, (0, 1))[
            0
        ].tolist(),
        "curve": None if gold is None else _compute_curve(links, gold),
        "predicates": result.predicates.slice(0, MAX_PREDICATES).to_pylist(),
        "pairs": [_describe_pair(explainer, row) for row in rows[:MAX_REVIEW_PAIRS].tolist()],
        "pair_count": len(rows),
        "formula": FORMULA,
    }
    page, style, script = (
        (files("hyperea.results") / "page" / f"report.{extension}").read_text(encoding="utf-8")
        for extension in ("html", "css", "js")
    )
    # Without "<", the data cannot close its script element.
    payload = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return page.replace("/*STYLE*/", style).replace("/*SCRIPT*/", script).replace("/*DATA*/", payload)


def _select_review_pairs(explainer: Explainer) -> Ints:
    """Return the rows of the contradicted seeds, then those of the uncertain pairs, nearest to 0.5 first."""
    links, candidates = explainer.links, explainer.result.candidates
    probabilities = candidates.probabilities
    is_near_miss = links.is_requested & (links.ranks == 0) & (probabilities > MIN_REVIEW_PROBABILITY)
    rows = np.flatnonzero((links.is_link | is_near_miss) & (probabilities < MAX_REVIEW_PROBABILITY))
    rows = rows[np.argsort(np.abs(probabilities[rows] - 0.5), kind="stable")]
    contradicted = [
        row
        for source, target, *_ in explainer.result.contradictions.tolist()
        for row in explainer.find_rows(0, source)
        if candidates.targets[row] == target
    ]
    return np.concatenate([np.array(contradicted, int), rows])


def _describe_pair(explainer: Explainer, row: int) -> dict[str, Any]:
    pair, candidates, view = explainer.explain_pair(row), explainer.result.candidates, explainer.result.target
    competitors = [other for other in explainer.find_rows(0, candidates.sources[row])[:3] if other != row]
    status = "contradicted seed" if pair.origin == "given" else pair.origin if pair.linked else "not linked"
    return {
        "source": pair.source,
        "target": pair.target,
        "names": [pair.source_name[:MAX_TEXT_LENGTH], pair.target_name[:MAX_TEXT_LENGTH]],
        "probability": round(pair.probability, 3),
        "status": status,
        "values": [
            f"{value[:MAX_TEXT_LENGTH]}  ({source} = {target})"
            for source, target, value in pair.shared_values[:MAX_ITEMS_SHOWN]
        ],
        "neighbors": [
            f"{source[:MAX_TEXT_LENGTH]} = {target[:MAX_TEXT_LENGTH]}"
            for _, source, _, target in pair.matched_neighbours[:MAX_ITEMS_SHOWN]
        ],
        "contributions": [
            f"{contribution:+.1f}  {label}"
            for label, _, contribution in pair.added[:MAX_ITEMS_SHOWN]
            if abs(contribution) >= MIN_CONTRIBUTION_SHOWN
        ],
        "competitors": [
            f"{probability:.2f}  {str(view.names[target])[:MAX_TEXT_LENGTH]}  {view.entities[target]}"
            for probability, target in zip(
                candidates.probabilities[competitors], candidates.targets[competitors], strict=True
            )
        ],
    }


def _compute_curve(links: SelectedLinks, gold: Input) -> dict[str, Any]:
    thresholds = np.linspace(0, 0.99, 100)
    best_candidates = SelectedLinks(links.result, replace(links.selection, threshold=0))
    comparison = compare_links(best_candidates.to_link_list(), gold)
    precision, recall = comparison.compute_curve(thresholds)
    return {
        "scores": evaluate(links.to_link_list(), comparison.all_gold),
        "thresholds": thresholds.round(2).tolist(),
        "precision": [None if np.isnan(value) else round(value, 4) for value in precision.tolist()],
        "recall": recall.round(4).tolist(),
    }
