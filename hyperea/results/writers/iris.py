"""Identifiers as IRIs and CURIEs, for the formats that accept nothing else."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from hyperea.graphs.escaping import NOT_IN_IRIS, percent_encode
from hyperea.graphs.readers.sssom import BUILT_IN_PREFIXES
from hyperea.utils.arrays import Strings, factorize, matches_pattern, to_strings
from hyperea.utils.errors import InputError

ABSOLUTE = r"^([A-Za-z][\w+.-]*://|(urn|mailto|tag|doi|tel|info|ark|did|geo):)"
PREFIX_NAME = re.compile(r"[A-Za-z][\w-]*", re.ASCII)


@dataclass(frozen=True)
class Namespaces:
    """How identifiers become IRIs.

    Attributes:
        prefixes: Prefix names with their IRIs, the preferred ones first.
        bases: For the source and the target, the IRI to put before identifiers that are not IRIs.
    """

    prefixes: dict[str, str] = field(default_factory=dict)
    bases: tuple[str | None, str | None] = (None, None)

    def with_declared(self, source: dict[str, str], target: dict[str, str]) -> Namespaces:
        """Return these namespaces with the graphs' prefixes added. The user's take precedence."""
        return Namespaces(self.prefixes | target | source | self.prefixes, self.bases)

    def to_iris(self, identifiers: Strings, side: int) -> Strings:
        """Return `identifiers` as valid IRIs. Raise `InputError` if two would become the same IRI."""
        trimmed = pc.replace_substring_regex(identifiers, "^<(.*)>$", r"\1")
        bare = ~matches_pattern(trimmed, ABSOLUTE)
        completed = to_strings(
            [self._expand_identifier(identifier, side) for identifier in trimmed.filter(bare).to_pylist()]
        )
        iris = percent_encode(pc.replace_with_mask(trimmed, bare, completed), NOT_IN_IRIS)
        _check_distinct(identifiers, iris)
        return iris

    def to_curies(self, iris: list[Strings]) -> tuple[list[Strings], dict[str, str]]:
        """Return `iris` as CURIEs, and the prefixes used. A namespace without a prefix gets a new one."""
        known = {
            name: iri
            for name, iri in self.prefixes.items()
            if PREFIX_NAME.fullmatch(name)
            and re.match(ABSOLUTE, iri)
            and BUILT_IN_PREFIXES.get(name, iri) == iri
        }
        name_of = {iri: name for name, iri in reversed([*BUILT_IN_PREFIXES.items(), *known.items()])}
        reserved, used = {*known, *BUILT_IN_PREFIXES}, {}
        columns = []
        for column in iris:
            curies = []
            lengths = sorted({len(iri) for iri in name_of}, reverse=True)
            for iri in column.to_pylist():
                namespace = next(
                    (iri[:end] for end in lengths if end < len(iri) and iri[:end] in name_of), None
                )
                if namespace is None:
                    namespace = iri[: max(map(iri[:-1].rfind, "/#:")) + 1]
                    if namespace not in name_of:
                        name_of[namespace] = _create_prefix(namespace, reserved)
                used[name_of[namespace]] = namespace
                curies.append(f"{name_of[namespace]}:{iri[len(namespace) :]}")
            # SSSOM's own parser drops a CURIE that is not ASCII.
            columns.append(percent_encode(to_strings(curies)))
            _check_distinct(column, percent_encode(column))
        return columns, used

    def _expand_identifier(self, identifier: str, side: int) -> str:
        prefix, colon, local = identifier.partition(":")
        if colon and re.match(r"[A-Za-z][\w+.-]*:", self.prefixes.get(prefix, "")):
            return self.prefixes[prefix] + local
        if (base := self.bases[side]) and re.match(ABSOLUTE, base):
            # The identifier is text, so `a%20b` must stay distinct from `a b`.
            return base + identifier.replace("%", "%25").replace("#", "%23")
        option = ("--source-base", "--target-base")[side]
        raise InputError(
            f"This format needs IRIs, and '{identifier}' is not one. Give a namespace with {option} "
            f"http://example.org/id/, "
            "declare its prefix with --prefix NAME=IRI, or write a table."
        )


def _check_distinct(identifiers: Strings, iris: Strings) -> None:
    """Raise `InputError` if different `identifiers` have the same element in `iris`."""
    _, identifier_codes = factorize(identifiers)
    vocabulary, iri_codes = factorize(iris)
    rows = np.empty(len(vocabulary), int)
    rows[iri_codes] = np.arange(len(iris))
    other_rows = rows[iri_codes]
    if (is_merged := identifier_codes != identifier_codes[other_rows]).any():
        row = is_merged.argmax()
        raise InputError(
            f"The identifiers '{identifiers[row]}' and '{identifiers[other_rows[row]]}' would both be "
            f"written as {iris[row]} in this format. Write a table, such as links.tsv, instead."
        )


def _create_prefix(namespace: str, reserved: set[str]) -> str:
    words = [
        word
        for word in re.findall(r"[a-z][a-z0-9]*", namespace.lower())
        if word not in ("http", "https", "www", "urn")
    ]
    name = stem = words[0] if words else "ns"
    while name in reserved:
        name = f"{stem}{len(reserved)}" if name == stem else name + "x"
    reserved.add(name)
    return name
