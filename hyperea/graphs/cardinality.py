"""How many matches an entity may have."""

from typing import Literal, NamedTuple

from hyperea.utils.errors import InputError

type Duplicates = Literal["source", "target", "both"]


class Cardinality(NamedTuple):
    """Whether each source, and whether each target, has at most one match. The default is one-to-one."""

    source_has_one_match: bool = True
    target_has_one_match: bool = True

    @classmethod
    def from_duplicates(cls, duplicates: Duplicates | None) -> Cardinality:
        """Return the cardinality under which the graph `duplicates` may contain one entity several times."""
        if duplicates not in (None, "source", "target", "both"):
            raise InputError(f"duplicates must be source, target or both, got {duplicates!r}.")
        return cls(duplicates not in ("target", "both"), duplicates not in ("source", "both"))

    @property
    def is_one_to_one(self) -> bool:
        return all(self)
