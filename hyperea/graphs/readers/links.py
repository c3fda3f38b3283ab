"""Link files: dispatch to the readers of tables, SSSOM and RDF."""

import re
from dataclasses import dataclass, replace
from typing import Any

import pyarrow.compute as pc

from hyperea.graphs.log import ReadLog
from hyperea.graphs.readers import rdf, sssom
from hyperea.graphs.readers.delimited import parse_delimited
from hyperea.graphs.readers.files import InputFile
from hyperea.graphs.readers.inputs import Input, describe_input, is_rdf, iterate_inputs, read_table
from hyperea.graphs.readers.link_columns import find_named_header, mark_known_cells
from hyperea.graphs.readers.link_identifiers import restore_identifiers
from hyperea.graphs.readers.link_list import KnownIdentifiers, LinkList
from hyperea.graphs.readers.link_rdf import parse_link_statements
from hyperea.graphs.readers.link_tables import parse_link_table
from hyperea.graphs.readers.table import Table
from hyperea.utils.arrays import to_strings
from hyperea.utils.errors import InputError

__all__ = [
    "ACTIVE_FORMULA",
    "FORMULA",
    "KnownIdentifiers",
    "LinkList",
    "parse_link_table",
    "read_compared_links",
    "read_links",
]

# A spreadsheet would evaluate such a cell as a formula, so CSV output prefixes it with an apostrophe.
FORMULA = r"'*(?:[=@]|[+-].*[^\d.])"
# TSV is mostly read by programs, so only formulas that could run something get the apostrophe.
ACTIVE_FORMULA = r"'*(?:=|[@+-].*[(|!])"
BINARY_SUFFIXES = (".parquet", ".pq", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
# A spreadsheet or pandas removes the quotes of a cell that it converts to a number.
QUOTED_NUMBER = re.compile(r'"[\d.]+"')


@dataclass(frozen=True)
class _LinkInput:
    """One input, read but not yet interpreted.

    Attributes:
        is_verbatim: No identifier can have been converted to a number.
        prefixes: The curie_map of an SSSOM table.
    """

    content: Table | LinkList
    is_verbatim: bool
    prefixes: dict[str, str] | None = None

    def has_named_columns(self) -> bool:
        return (
            isinstance(self.content, LinkList)
            or find_named_header(self.content, mark_known_cells(self.content, None)) is not None
        )

    def parse_links(self, log: ReadLog, known: KnownIdentifiers | None) -> LinkList:
        if isinstance(self.content, LinkList):
            links = self.content
        elif self.prefixes is None:
            links = parse_link_table(self.content, log, known)
        else:
            links = parse_link_table(sssom.expand_curies(self.content, self.prefixes, known), log)
            sssom.check_prefixes(links, self.prefixes, known)
        return links if known is None else restore_identifiers(links, known, self.is_verbatim, log)


def read_links(
    inputs: Input, log: ReadLog, *, include_rejected: bool = False, known: KnownIdentifiers | None = None
) -> LinkList:
    """Return the links in `inputs`: files, a DataFrame, a mapping or pairs of identifiers.

    Links with a negative label are dropped unless `include_rejected` is true. `known` determines which
    columns of a table contain the identifiers, and restores those that were converted to numbers.
    """
    links = _parse_inputs(_read_inputs(inputs, log), log, known)
    return links if include_rejected else links.select(links.labels >= 0)


def read_compared_links(predicted: Input, gold: Input, log: ReadLog) -> tuple[LinkList, LinkList]:
    """Return the `predicted` and the `gold` links. One's identifiers determine the other's columns."""
    first, second = _read_inputs(predicted, log), _read_inputs(gold, log)
    if is_swapped := not all(part.has_named_columns() for part in first):
        first, second = second, first
    reference = _parse_inputs(first, log, None)
    other = _parse_inputs(second, log, KnownIdentifiers(reference.sources, reference.targets, False))
    links, gold_links = (other, reference) if is_swapped else (reference, other)
    return links.select(links.labels >= 0), gold_links.select(gold_links.labels >= 0)


def _parse_inputs(parts: list[_LinkInput], log: ReadLog, known: KnownIdentifiers | None) -> LinkList:
    return LinkList.concatenate([part.parse_links(log, known) for part in parts])


def _read_inputs(inputs: Input, log: ReadLog) -> list[_LinkInput]:
    if isinstance(inputs, LinkList):
        return [_LinkInput(inputs, True)]
    if isinstance(inputs, dict):
        inputs = list(inputs.items())
    if isinstance(inputs, list | tuple | set) and all(isinstance(pair, list | tuple) for pair in inputs):
        if any(len(pair) != 2 for pair in inputs):
            raise InputError("Each link must be a pair: (source, target).")
        columns = (to_strings([str(pair[endpoint]) for pair in inputs]) for endpoint in (0, 1))
        is_text = all(isinstance(identifier, str) for pair in inputs for identifier in pair)
        return [_LinkInput(LinkList.from_columns("the link list", *columns), is_text)]
    # SSSOM metadata is read with its table.
    items = [
        item
        for item in iterate_inputs(inputs)
        if not (isinstance(item, InputFile) and item.suffix in (".yml", ".yaml"))
    ]
    if not items:
        raise InputError(f"{inputs} contains no link file.")
    return [_read_input(item, log) for item in items]


def _read_input(item: Any, log: ReadLog) -> _LinkInput:
    is_file = isinstance(item, InputFile)
    if is_rdf(item):
        statements = rdf.read_rdf(item, log, {}) if is_file else rdf.read_rdflib(item, {})
        if is_file and not len(statements) and item.suffix not in (".nt", ".ttl"):
            raise InputError(f"{item} contains no RDF statements. Save the links as a table or as RDF.")
        return _LinkInput(parse_link_statements(statements, describe_input(item), log), True)
    if not is_file or item.suffix in BINARY_SUFFIXES:
        return _LinkInput(read_table(item, log), False)
    text = item.read_text()
    if parsed := sssom.parse_sssom(item, text):
        return _LinkInput(parsed[0], False, parsed[1])
    table = parse_delimited(str(item), text)
    formula = FORMULA if item.suffix == ".csv" else ACTIVE_FORMULA
    table = replace(table, cells=pc.replace_substring_regex(table.cells, f"^'({formula})", r"\1"))
    # R quotes its row numbers, whatever the types of the other columns.
    return _LinkInput(table, not text.startswith('""') and bool(QUOTED_NUMBER.search(text)))
