"""Reading of a `KnowledgeGraph` from files and in-memory objects."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hyperea.graphs.graph import KnowledgeGraph
from hyperea.graphs.log import ReadLog
from hyperea.graphs.names import find_predicate
from hyperea.graphs.options import ReadOptions
from hyperea.graphs.readers.entity_tables import check_shared_keys
from hyperea.graphs.readers.inputs import Input, is_rdf, iterate_inputs, read_statements
from hyperea.graphs.statements import Statements, concatenate_statements
from hyperea.utils.arrays import factorize
from hyperea.utils.errors import InputError


def read_graph(triples: Input = None, attributes: Input = None, **options: Any) -> KnowledgeGraph:
    """Read one graph from paths, DataFrames or rdflib graphs, or from lists of them.

    Args:
        triples: RDF, triple tables or entity tables.
        attributes: Tables of (entity, attribute, value), or entity tables.
        options: The fields of `ReadOptions`, such as `names="label"`.
    """
    return load_graph(triples, attributes, ReadOptions(**options))


def load_graph(triples: Input, attributes: Input, options: ReadOptions) -> KnowledgeGraph:
    """Return the same graph as `read_graph`, with the options given as one object."""
    if isinstance(triples, KnowledgeGraph):
        return _apply_options(triples, attributes, options)
    log = ReadLog()
    prefixes: dict[str, str] = {}
    items = [(item, False) for item in iterate_inputs(triples, options.encoding)] + [
        (item, True) for item in iterate_inputs(attributes, options.encoding)
    ]
    if not items:
        raise InputError("A graph needs a file of triples or of attributes, got neither.")
    has_attributes = items[-1][1]
    parts = [
        read_statements(
            item,
            log,
            prefixes,
            scope=f"f{index}",
            attributes=is_attribute_input,
            layout=options.layout if is_attribute_input == has_attributes else None,
            id_column=options.id_column if is_attribute_input == has_attributes else None,
            row_prefix=f"{index + 1}:" if len(items) > 1 else "",
        )
        for index, (item, is_attribute_input) in enumerate(items)
    ]
    has_rdf = any(is_rdf(item) for item, _ in items)
    entity_tables = [entity_table for _, entity_table in parts if entity_table]
    if options.id_column is None:
        check_shared_keys(entity_tables)
    name_rule = options.names
    if name_rule in ("auto", ["auto"]) and all(part and part.has_local_keys for _, part in parts):
        name_rule = "label"
    table = drop_predicates(concatenate_statements([statements for statements, _ in parts]), options.ignore)
    return KnowledgeGraph.from_statements(
        table, name_rule=name_rule, prefixes=prefixes, is_rdf=has_rdf, log=log
    )


def _apply_options(graph: KnowledgeGraph, attributes: Input, options: ReadOptions) -> KnowledgeGraph:
    """Return `graph` with the name rule of `options`. Raise `InputError` for options that need its files."""
    defaults = ReadOptions()
    unsupported = ["attributes"] * (attributes is not None) + [
        keyword
        for keyword, name in ReadOptions.get_keywords().items()
        if name != "names" and getattr(options, name) and getattr(options, name) != getattr(defaults, name)
    ]
    if unsupported:
        raise InputError(
            f"source_{unsupported[0]} and target_{unsupported[0]} cannot be applied to a KnowledgeGraph, "
            "which is already read. Pass the option to read_graph, or pass the files."
        )
    return graph if options.names == defaults.names else replace(graph, name_rule=options.names)


def drop_predicates(table: Statements, ignored: Sequence[str]) -> Statements:
    if not ignored:
        return table
    vocabulary, codes = factorize(table["predicate"].combine_chunks())
    ignored = [ignored] if isinstance(ignored, str) else ignored
    dropped = np.concatenate([find_predicate(vocabulary, name, "predicate") for name in ignored])
    kept = ~np.isin(codes, dropped)
    if not kept.any():
        raise InputError(
            f"The ignored predicates ({', '.join(ignored)}) are all the predicates of the graph."
        )
    return table.filter(kept)
