"""Options that several commands share."""

import re
from dataclasses import fields
from typing import Any

from hyperea.graphs import ReadOptions
from hyperea.results.writers.iris import ABSOLUTE, PREFIX_NAME, Namespaces
from hyperea.utils.errors import InputError


def add_read_options(group: Any, prefix: str = "") -> None:
    """Add a flag for each field of `ReadOptions`. `prefix` is `source-` or `target-` where there are two."""
    group.add_argument(
        f"--{prefix}attributes",
        action="append",
        metavar="FILE",
        help="attribute triples or an entity table; repeatable",
    )
    for flag, option in zip(ReadOptions.get_keywords(prefix), fields(ReadOptions), strict=True):
        group.add_argument(f"--{flag}", **option.metadata["argparse"])


def parse_namespaces(prefixes: list[str], source_base: str | None, target_base: str | None) -> Namespaces:
    declared = dict(entry.partition("=")[::2] for entry in prefixes)
    for name, iri in declared.items():
        if not PREFIX_NAME.fullmatch(name) or not re.match(ABSOLUTE, iri):
            raise InputError(f"The prefix '{name}={iri}' must have the form ex=http://example.org/id/.")
    return Namespaces(declared, (source_base, target_base))
