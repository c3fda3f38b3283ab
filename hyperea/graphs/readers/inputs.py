"""Dispatch of each input to its reader."""

import os
from collections.abc import Iterator
from typing import Any

from hyperea.graphs.log import ReadLog
from hyperea.graphs.readers import rdf
from hyperea.graphs.readers.delimited import read_delimited
from hyperea.graphs.readers.entity_tables import EntityTable, parse_entity_table
from hyperea.graphs.readers.files import InputFile, list_input_files
from hyperea.graphs.readers.layouts import Layout, infer_layout
from hyperea.graphs.readers.name_lists import is_name_list, parse_name_list
from hyperea.graphs.readers.statements import check_literals
from hyperea.graphs.readers.table import Table
from hyperea.graphs.readers.triple_tables import find_triple_header, parse_triple_table
from hyperea.graphs.readers.typed import read_frame, read_parquet
from hyperea.graphs.readers.workbooks import read_workbook
from hyperea.graphs.statements import Statements, concatenate_statements
from hyperea.utils.errors import InputError

# A path, a pandas DataFrame, an rdflib graph, or a list of these.
type Input = Any


def iterate_inputs(inputs: Input, encoding: str | None = None) -> Iterator[Any]:
    """Yield each file and in-memory object in `inputs`. `encoding` is that of the delimited files."""
    if isinstance(inputs, str | os.PathLike):
        yield from (InputFile(file.location, encoding) for file in list_input_files(inputs))
    elif isinstance(inputs, list | tuple):
        for part in inputs:
            yield from iterate_inputs(part, encoding)
    elif inputs is not None:
        yield inputs


def describe_input(item: Any) -> str:
    return str(item) if isinstance(item, InputFile) else f"the {type(item).__name__}"


def is_rdf(item: Any) -> bool:
    return item.suffix in rdf.FORMATS if isinstance(item, InputFile) else hasattr(item, "namespaces")


def read_table(item: Any, log: ReadLog) -> Table:
    if hasattr(item, "iloc"):
        return read_frame(item, describe_input(item))
    if not isinstance(item, InputFile):
        raise InputError(f"Cannot read a {type(item).__name__}. Pass a path, a DataFrame or an rdflib graph.")
    if item.suffix in (".parquet", ".pq"):
        return read_parquet(item)
    if item.suffix in (".xlsx", ".xlsm"):
        return read_workbook(item, log)
    if item.suffix in (".xls", ".ods"):
        raise InputError(f"{item}: this spreadsheet format is not supported. Save it as xlsx or CSV.")
    table = read_delimited(item)
    if table.encoding != "utf-8":
        log.files.append(f"{item}: decoded as {table.encoding}")
    return table


def read_statements(
    item: Any,
    log: ReadLog,
    prefixes: dict[str, str],
    *,
    scope: str = "",
    attributes: bool = False,
    layout: Layout | None = None,
    id_column: str | None = None,
    row_prefix: str = "",
) -> tuple[Statements, EntityTable | None]:
    """Return the statements of `item` and, if it is an entity table, that table."""
    entity_table = None
    if not is_rdf(item):
        table = read_table(item, log)
        if not len(table):
            statements = concatenate_statements([])
        elif layout != "triples" and not find_triple_header(table) and is_name_list(table):
            statements = parse_name_list(table, log, id_column)
            keys = statements["subject"].combine_chunks().unique()
            entity_table = EntityTable(table.origin, statements, "name", keys, has_local_keys=True)
        elif (layout or _select_layout(table, attributes, id_column)) == "entities":
            entity_table = parse_entity_table(table, log, id_column, row_prefix)
            statements = entity_table.statements
        else:
            statements = parse_triple_table(table, log, attributes=attributes)
    elif isinstance(item, InputFile):
        statements = rdf.read_rdf(item, log, prefixes, scope)
    else:
        statements = rdf.read_rdflib(item, prefixes, scope)
    if not len(statements):
        is_json = isinstance(item, InputFile) and item.suffix == ".json"
        hint = " JSON is read as JSON-LD; save plain records as CSV." * is_json
        raise InputError(f"{describe_input(item)} is empty: it contains no triples or entities.{hint}")
    check_literals(describe_input(item), statements)
    return statements, entity_table


def _select_layout(table: Table, attributes: bool, id_column: str | None) -> Layout:
    """Return `entities` if `id_column` is given, unless `table` has a triple header without that column."""
    header = find_triple_header(table)
    if id_column and (not header or id_column in table.get_row(header[0])):
        return "entities"
    return infer_layout(table, attributes)
