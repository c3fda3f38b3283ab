"""Why a pair was or was not linked."""

from dataclasses import dataclass
from typing import Any

MAX_ITEMS_SHOWN = 8
MIN_CONTRIBUTION_SHOWN = 0.1


@dataclass(frozen=True)
class PairEvidence:
    """The evidence for one candidate pair.

    Attributes:
        linked: Whether the pair is among the links.
        score: The log odds without the competing pairs: a base plus the contributions in `added`.
        added: Rows of (feature label, value, contribution to `score`), the largest contribution first.
        shared_values: Rows of (source attribute, target attribute, value).
        matched_neighbours: Rows of (source relation, its neighbor, target relation, its neighbor).
    """

    source: str
    target: str
    source_name: str
    target_name: str
    probability: float
    origin: str
    linked: bool
    score: float
    added: list[tuple[str, float, float]]
    shared_values: list[tuple[str, str, str]]
    matched_neighbours: list[tuple[str, str, str, str]]

    def to_dict(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "target": self.target,
            "source_name": self.source_name,
            "target_name": self.target_name,
            "probability": self.probability,
            "origin": self.origin,
            "linked": self.linked,
            "score": self.score,
            "added": self.added,
            "shared_values": self.shared_values,
            "matched_neighbours": self.matched_neighbours,
        }

    def __str__(self) -> str:
        status = f"Linked ({self.origin})" if self.linked else "Not linked"
        lines = [
            f"{status}, probability {self.probability:.3f}, score {self.score:+.1f}",
            f"  source  {self.source}  {self.source_name}".rstrip(),
            f"  target  {self.target}  {self.target_name}".rstrip(),
        ]
        sections = {
            "Shared values": ["{2}  ({0} = {1})".format(*row) for row in self.shared_values],
            "Matched neighbors": ["{} {}  =  {} {}".format(*row) for row in self.matched_neighbours],
        }
        for title, items in sections.items():
            if len(items) > MAX_ITEMS_SHOWN:
                items = [*items[:MAX_ITEMS_SHOWN], f"and {len(items) - MAX_ITEMS_SHOWN:,} more"]
            if items:
                lines += [f"  {title}:", *(f"    {item}" for item in items)]
        shown = [row for row in self.added if abs(row[2]) >= MIN_CONTRIBUTION_SHOWN]
        lines += [
            "  Added to the score:",
            *(f"    {contribution:+5.1f}  {label} ({value:.2f})" for label, value, contribution in shown),
            f"    {self.score - sum(row[2] for row in shown):+5.1f}  base, and smaller terms",
        ]
        return "\n".join(lines)


@dataclass(frozen=True)
class Explanation:
    """An entity's best candidate, then the runners-up. `reason` says why it has no link, if it has none."""

    entity: str
    reason: str
    candidates: list[PairEvidence]

    def to_dict(self) -> dict[str, Any]:
        """Return what `hyperea explain --json` prints."""
        candidates = [pair.to_dict() for pair in self.candidates]
        return {"entity": self.entity, "reason": self.reason, "candidates": candidates}

    def __str__(self) -> str:
        parts = [f"{self.entity} has no link: {self.reason}."] if self.reason else []
        parts += [("Runner-up. " if rank else "") + str(pair) for rank, pair in enumerate(self.candidates)]
        return "\n\n".join(parts)
