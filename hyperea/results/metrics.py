"""Evaluation of links against a gold standard."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from hyperea.graphs import LinkList, ReadLog
from hyperea.graphs.escaping import percent_encode
from hyperea.graphs.readers.inputs import Input
from hyperea.graphs.readers.links import read_compared_links
from hyperea.utils.arrays import Floats, Mask, Strings, find_indices, is_in, join_strings
from hyperea.utils.errors import InputError


@dataclass(frozen=True)
class Comparison:
    """Predicted links compared with the gold links.

    Attributes:
        links: The distinct links, most probable first.
        all_gold: The distinct gold links.
        gold: The gold links that were not given as seeds.
        excluded: The links that are not scored because they were given as seeds.
        counted: The other links that the gold standard covers.
        correct: The counted links that are gold links.
        found: The gold links that are among `links`.
        hits: Hits@1.
    """

    links: LinkList
    all_gold: LinkList
    gold: LinkList
    excluded: Mask
    counted: Mask
    correct: Mask
    found: Mask
    hits: float

    @classmethod
    def from_links(cls, links: LinkList, gold: LinkList, complete: bool = False) -> Comparison:
        if not len(gold):
            raise InputError(f"{gold.origin} contains no links to compare with.")
        links = links.take(np.argsort(-links.probabilities, kind="stable"))
        links, gold = _drop_duplicates(links), _drop_duplicates(gold)
        # RDF output escapes what an IRI cannot contain, so identifiers are compared in that form.
        sources, targets, gold_sources, gold_targets = map(
            percent_encode, (links.sources, links.targets, gold.sources, gold.targets)
        )
        keys = _join_keys(sources, targets)
        if (
            is_in(_join_keys(gold_targets, gold_sources), keys).sum()
            > 10 * is_in(_join_keys(gold_sources, gold_targets), keys).sum()
        ):
            gold, gold_sources, gold_targets = gold.swap_columns(), gold_targets, gold_sources
        gold_keys = _join_keys(gold_sources, gold_targets)
        excluded = links.is_given & (not complete)
        correct = is_in(keys, gold_keys) & ~excluded
        counted = (is_in(sources, gold_sources) | is_in(targets, gold_targets) | complete) & ~excluded
        # A gold link that was given is neither found nor missed.
        is_scored = ~is_in(gold_keys, keys.filter(excluded))
        hit_count = (correct[~excluded] & _is_first(sources.filter(~excluded))).sum()
        hits = hit_count / max(int(_is_first(gold_sources.filter(is_scored)).sum()), 1)
        found = is_in(gold_keys, keys)[is_scored]
        return cls(links, gold, gold.select(is_scored), excluded, counted, correct, found, float(hits))

    def compute_scores(self) -> dict[str, Any]:
        correct, counted, gold = int(self.correct.sum()), int(self.counted.sum()), len(self.gold)
        return {
            "precision": correct / max(counted, 1),
            "recall": correct / max(gold, 1),
            "f1": 2 * correct / max(counted + gold, 1),
            "hits@1": self.hits,
            "links": len(self.links),
            "counted": counted,
            "correct": correct,
            "gold": gold,
            "unjudged": int((~self.counted & ~self.excluded).sum()),
            "given": int(self.excluded.sum()),
        }

    def compute_curve(self, thresholds: Floats) -> tuple[Floats, Floats]:
        """Return the precision (NaN without links) and the recall above each of `thresholds`."""
        above = np.searchsorted(-self.links.probabilities, -thresholds)
        correct, counted = (
            np.concatenate([[0], np.cumsum(mask)])[above] for mask in (self.correct, self.counted)
        )
        return np.where(counted > 0, correct / np.maximum(counted, 1), np.nan), correct / max(
            len(self.gold), 1
        )

    def list_false_links(self) -> pa.Table:
        false_links = self.links.select(self.counted & ~self.correct)
        return pa.table(
            {
                "source": false_links.sources,
                "target": false_links.targets,
                "probability": false_links.probabilities,
            }
        )

    def list_missed_links(self) -> pa.Table:
        missed = self.gold.select(~self.found)
        return pa.table({"source": missed.sources, "target": missed.targets})


def compare_links(links: Input, gold: Input, complete: bool = False, threshold: float = 0) -> Comparison:
    log = ReadLog()
    listed, gold_links = read_compared_links(links, gold, log)
    listed = listed.select((listed.probabilities > threshold) | (threshold == 0))
    gold_links = gold_links.drop_improbable(log).normalize_identifiers(listed.sources, listed.targets, log)
    comparison = Comparison.from_links(listed, gold_links, complete)
    if not len(comparison.gold):
        log.add_note(
            f"Every link of {gold_links.origin} was given as a seed. Pass --complete to count seeds."
        )
    elif not comparison.excluded.all() and not comparison.counted.any():
        log.add_note(
            f"No link shares an entity with the gold file. The links' identifiers look like "
            f"'{listed.sources[0]}', "
            f"and the gold's like '{comparison.gold.sources[0]}'."
        )
    return comparison


def evaluate(links: Input, gold: Input, complete: bool = False, threshold: float = 0) -> dict[str, Any]:
    """Return the precision, recall, F1, Hits@1 and counts of the `links` above `threshold`.

    A link counts if its source or its target is in `gold`; `unjudged` is the number of the others. Links of
    origin `given` are excluded from both `links` and `gold`. With `complete`, every link counts. Hits@1 is
    the fraction of the gold sources whose most probable link is correct.
    """
    return compare_links(links, gold, complete, threshold).compute_scores()


def _join_keys(sources: Strings, targets: Strings) -> Strings:
    return join_strings(sources, "\0", targets)


def _is_first(texts: Strings) -> Mask:
    return find_indices(texts, texts) == np.arange(len(texts))


def _drop_duplicates(links: LinkList) -> LinkList:
    return links.select(_is_first(_join_keys(links.sources, links.targets)))
