"""Links between identifiers, and the identifiers that they are expected to refer to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from hyperea.graphs.escaping import match_escaping
from hyperea.graphs.log import ReadLog, format_count
from hyperea.utils.arrays import Floats, Ints, Mask, Strings, is_in, match_letter_case
from hyperea.utils.errors import InputError

EQUIVALENCE = (
    r"(?i)(sameAs|exactMatch|equivalent(Class|Property)|EquivRelation)>?$"
    r"|(^|[#/:])(==?|≡|equivalen(ce|t|tTo)|equals?)$"
)
MIN_LINK_PROBABILITY = 0.5


@dataclass(frozen=True)
class KnownIdentifiers:
    """Source and target identifiers: all those of two graphs if `is_complete`, else another link file's."""

    sources: Strings
    targets: Strings
    is_complete: bool = True


@dataclass(frozen=True)
class LinkList:
    """Links between identifiers.

    Attributes:
        labels: 1 for a match, -1 for a non-match, and 0 if unspecified.
        is_given: The links that were seeds of the run that wrote them.
    """

    origin: str
    sources: Strings
    targets: Strings
    probabilities: Floats
    labels: Ints
    is_given: Mask

    @classmethod
    def from_columns(cls, origin: str, sources: Strings, targets: Strings) -> LinkList:
        count = len(sources)
        return cls(origin, sources, targets, np.ones(count), np.zeros(count, int), np.zeros(count, bool))

    @classmethod
    def concatenate(cls, parts: Sequence[LinkList]) -> LinkList:
        return cls(
            ", ".join(part.origin for part in parts),
            pa.concat_arrays([part.sources for part in parts]),
            pa.concat_arrays([part.targets for part in parts]),
            np.concatenate([part.probabilities for part in parts]),
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.is_given for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.sources)

    def drop_improbable(self, log: ReadLog) -> LinkList:
        """Return the links without the unlabeled ones whose probability is at most 0.5."""
        is_unlabeled = self.labels == 0
        if (is_invalid := is_unlabeled & ((self.probabilities < 0) | (self.probabilities > 1))).any():
            raise InputError(
                f"{self.origin}: a probability must be in [0, 1], got {self.probabilities[is_invalid][0]:g}. "
                "Rescale that column, or keep only the true links and remove it."
            )
        if (is_improbable := is_unlabeled & (self.probabilities <= MIN_LINK_PROBABILITY)).any():
            log.add_note(
                f"{self.origin}: skipped {format_count(int(is_improbable.sum()), 'row')} with a probability "
                f"of at most {MIN_LINK_PROBABILITY}."
            )
        return self.select(~is_improbable)

    def normalize_identifiers(self, sources: Strings, targets: Strings, log: ReadLog) -> LinkList:
        """Return the links with the escaping and letter case of the known `sources` and `targets`.

        Case is corrected only if that resolves most of a column: a few such identifiers may be other
        entities.
        """
        endpoints = []
        for column, known in ((self.sources, sources), (self.targets, targets)):
            column = match_escaping(column, known)
            case_matched = match_letter_case(column, known)
            if is_in(case_matched, known).sum() > 2 * is_in(column, known).sum():
                log.add_note(
                    f"{self.origin}: identifiers such as '{column[0]}' were matched case-insensitively."
                )
                column = case_matched
            endpoints.append(column)
        return replace(self, sources=endpoints[0], targets=endpoints[1])

    def swap_columns(self) -> LinkList:
        return replace(self, sources=self.targets, targets=self.sources)

    def select(self, rows: Mask) -> LinkList:
        return self.take(np.flatnonzero(rows))

    def take(self, rows: Ints) -> LinkList:
        sources, targets = self.sources.take(rows), self.targets.take(rows)
        return LinkList(
            self.origin, sources, targets, self.probabilities[rows], self.labels[rows], self.is_given[rows]
        )


def select_equivalences(links: LinkList, is_equivalence: Mask, relations: Strings, log: ReadLog) -> LinkList:
    """Return the `links` marked by `is_equivalence`. Raise `InputError` if that leaves none."""
    if not is_equivalence.all():
        example = relations[int(is_equivalence.argmin())]
        if not is_equivalence.any():
            raise InputError(
                f"{links.origin} states no equivalence: its first relation is '{example}'. "
                "Write =, owl:sameAs or skos:exactMatch."
            )
        log.add_note(
            f"{links.origin}: skipped {format_count(int((~is_equivalence).sum()), 'row')} whose predicate is "
            f"not an equivalence, such as '{example}'."
        )
    return links.select(is_equivalence)
