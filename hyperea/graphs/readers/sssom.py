"""SSSOM: a table of CURIEs, with YAML metadata in leading comments or in a separate file."""

import csv
import io
import re
from dataclasses import replace
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import yaml

from hyperea.graphs.readers.files import InputFile, Location
from hyperea.graphs.readers.link_list import KnownIdentifiers, LinkList
from hyperea.graphs.readers.table import Table
from hyperea.utils.arrays import Strings, is_in, matches_pattern, to_strings
from hyperea.utils.errors import InputError

BUILT_IN_PREFIXES = {
    "linkml": "https://w3id.org/linkml/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sssom": "https://w3id.org/sssom/",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
METADATA_BLOCK = re.compile(r'(?:"?#.*\n|[\t,; ]*\n)*+')
SUBJECT_COLUMN = re.compile(r'(?:^|[\t,;])"?subject_id"?(?:[\t,;]|$)')
CURIE = r"^[A-Za-z_][\w.-]*:(?:[^/]|/[^/])"


def parse_sssom(file: InputFile, text: str) -> tuple[Table, dict[str, str] | None] | None:
    """Return the table in `text` and its prefixes, or None if it lacks SSSOM's header.

    The prefixes are None for a plain table that only uses SSSOM's column names.
    """
    comments = match[0] if (match := METADATA_BLOCK.match(text)) else ""
    stream = io.StringIO(text[len(comments) :])
    header = stream.readline().rstrip("\n")
    if not SUBJECT_COLUMN.search(header) or "object_id" not in header:
        return None
    stream.seek(0)
    separator, offset = max("\t,;", key=header.count), comments.count("\n")
    reader = csv.reader(stream, delimiter=separator, strict=True)
    try:
        lines, rows = zip(*((offset + reader.line_num, row) for row in reader), strict=True)
        # A spreadsheet pads the comments with separators, and quotes some of them.
        metadata = "\n".join(
            (separator.join(next(csv.reader([line], delimiter=separator))) if line[:1] == '"' else line)
            .removeprefix("#")
            .rstrip(f"{separator} ")
            for line in comments.split("\n")
        )
    except csv.Error as error:
        raise InputError(f"{file}, line {offset + reader.line_num}: invalid quoting ({error}).") from None
    table = replace(Table.from_rows(str(file), rows, np.array(lines)), has_header=True)
    if "curie_map" in metadata:
        return table, _parse_curie_map(str(file), metadata)
    stem = re.sub(r"(?i)(\.sssom)?\.\w+(\.(gz|bz2|xz))?$", "", file.location.name)
    directory = cast("Location", file.location.parent)
    for extension in (".sssom.yml", ".sssom.yaml", ".yml", ".yaml"):
        if (location := directory / f"{stem}{extension}").exists():
            return table, _parse_curie_map(str(location), InputFile(location).read_text())
    return table, BUILT_IN_PREFIXES if ".sssom." in file.location.name.lower() else None


def expand_curies(table: Table, prefixes: dict[str, str], known: KnownIdentifiers | None) -> Table:
    """Return `table` with its subjects, predicates and objects expanded, unless `known` uses the CURIEs."""
    is_curie = np.zeros(len(table.cells), bool)
    for column, name in enumerate(table.get_row(0)):
        if name in ("subject_id", "predicate_id", "object_id"):
            is_curie[table.starts[table.lengths > column] + column] = True
    if known is not None:
        is_curie &= ~is_in(table.cells, pa.concat_arrays([known.sources, known.targets]))
    parts = (curie.partition(":") for curie in table.cells.filter(is_curie).to_pylist())
    iris = [
        prefixes[name] + local if colon and name in prefixes else name + colon + local
        for name, colon, local in parts
    ]
    return replace(table, cells=pc.replace_with_mask(table.cells, is_curie, to_strings(iris)))


def check_prefixes(links: LinkList, prefixes: dict[str, str], known: KnownIdentifiers | None) -> None:
    """Raise `InputError` if `links` contains a CURIE that is neither expanded nor a known identifier."""
    curies: Strings = pa.concat_arrays([links.sources, links.targets])
    curies = curies.filter(matches_pattern(curies, CURIE))
    if known is not None:
        curies = curies.filter(~is_in(curies, pa.concat_arrays([known.sources, known.targets])))
    namespaces = ("urn:", *prefixes.values())
    for curie in curies.to_pylist():
        if not curie.startswith(namespaces) and curie.partition(":")[0] not in prefixes:
            raise InputError(
                f"{links.origin}: the prefix of '{curie}' is not declared. Add it to the curie_map, in the "
                "file's leading comments or in a .sssom.yml file of the same name."
            )


def _parse_curie_map(origin: str, metadata: str) -> dict[str, str]:
    try:
        # BaseLoader constructs only strings, so a prefix such as NO does not become a boolean.
        prefixes = yaml.load(metadata, yaml.BaseLoader).get("curie_map") or {}
        return {name: namespace.strip() for name, namespace in prefixes.items()} | BUILT_IN_PREFIXES
    except yaml.YAMLError, AttributeError, RecursionError:
        raise InputError(f"{origin}: the SSSOM metadata is not YAML with a curie_map of prefixes.") from None
