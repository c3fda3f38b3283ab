"""Parsing and validation of the literals in statements."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hyperea.graphs.statements import Statements, get_columns
from hyperea.utils.arrays import TEXT, Ints, Strings, is_nonempty, matches_pattern, to_numpy, to_strings
from hyperea.utils.errors import InputError

# A datatype and a language tag.
type LiteralType = tuple[str | None, str | None]

XSD_STRING = "http://www.w3.org/2001/XMLSchema#string"
MAX_LITERAL_BYTES = 4 * 2**20
QUOTED_LITERAL = r'(?s)^"(.*)"(?:\^\^\S+|@[\w-]+)?$'
LITERAL_SUFFIX = re.compile(r"\^\^(\S+)|@([\w-]+)", re.ASCII)
DATE_OR_DECIMAL = r"^(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|-?\d+\.\d+$)"
CONTROL_CHARACTER = r"[\t\n\r]"
ESCAPE = re.compile(r'\\(?:u([0-9A-Fa-f]{4})|U(000[0-9A-Fa-f]{5})|(["\\]))')


def check_literals(origin: str, table: Statements) -> None:
    too_long = table.filter(pc.greater(pc.binary_length(table["object"]), MAX_LITERAL_BYTES))
    if len(too_long):
        raise InputError(
            f"{origin}: the {too_long['predicate'][0]} of {too_long['subject'][0]} is longer than "
            f"the limit of {MAX_LITERAL_BYTES >> 20} MiB. Remove or shorten it."
        )


def _get_lexical_forms(values: Strings) -> Strings:
    """Return the lexical forms of `values` that may be RDF literals: no quotes, suffix or escapes."""
    quoted = to_numpy(pc.starts_with(values, '"'))
    unquoted = pc.replace_substring_regex(values.filter(quoted), QUOTED_LITERAL, r"\1")
    values = pc.replace_with_mask(values, quoted, unquoted)
    escaped = matches_pattern(values, r"\\")
    unescaped = to_strings([_unescape_literal(value) for value in values.filter(escaped).to_pylist()])
    return pc.replace_with_mask(values, escaped, unescaped)


def _unescape_literal(value: str) -> str:
    text = ESCAPE.sub(lambda match: match[3] or chr(int(match[1] or match[2], 16)), value)
    # Joins the surrogate pairs that Java programs write.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def parse_literals(table: Statements) -> Statements:
    """Return `table` with literals in RDF syntax split into lexical form, datatype and language."""
    _, _, objects, literal = get_columns(table)
    rows = np.flatnonzero(
        literal & to_numpy(pc.starts_with(objects, '"')) & ~to_numpy(pc.ends_with(objects, '"'))
    )
    parts = pc.split_pattern(objects.take(rows), '"', max_splits=1, reverse=True)
    has_closing_quote = is_nonempty(pc.list_element(parts, 0))
    suffixes = pc.list_element(parts, 1).filter(has_closing_quote).dictionary_encode()
    codes = np.full(len(table), -1, np.int32)
    codes[rows[has_closing_quote]] = to_numpy(suffixes.indices)
    table = table.set_column(2, "object", pc.if_else(literal, _get_lexical_forms(objects), objects))
    return add_literal_types(
        table, codes, [_parse_suffix(suffix) for suffix in suffixes.dictionary.to_pylist()]
    )


def add_literal_types(table: Statements, codes: Ints, literal_types: Sequence[LiteralType]) -> Statements:
    """Return `table` with the columns `datatype` and `language`, unless both would be all null.

    `codes` has each row's index in `literal_types`, or -1. RDF 1.1 equates `"a"` with `"a"^^xsd:string`,
    so that datatype is stored as null.
    """
    datatypes = [None if datatype == XSD_STRING else datatype for datatype, _ in literal_types]
    languages = [language and language.lower() for _, language in literal_types]
    if not any(datatypes) and not any(languages):
        return table
    indices = pa.array(codes, mask=codes < 0)
    for name, entries in (("datatype", datatypes), ("language", languages)):
        table = table.append_column(name, pa.array(entries, TEXT).dictionary_encode().take(indices))
    return table


def _parse_suffix(suffix: str) -> LiteralType:
    match = LITERAL_SUFFIX.fullmatch(suffix)
    return (match[1] and match[1].strip("<>"), match[2]) if match else (None, None)
