"""hyperea inspect"""

import json
from typing import Any

import numpy as np

from hyperea.cli import Parser, replace_control_characters
from hyperea.cli.options import add_read_options
from hyperea.graphs import KnowledgeGraph, ReadOptions, load_graph, open_dataset
from hyperea.graphs.datasets import is_dataset
from hyperea.matching.preprocessing.rdf import get_attribute_name, simplify_rdf
from hyperea.utils.arrays import Ints, Strings, is_nonempty
from hyperea.utils.errors import InputError

MAX_TERMS_SHOWN = 10


def run_command(command: str, arguments: list[str]) -> None:
    parser = Parser(command)
    parser.add_argument("files", nargs="*", metavar="FILE", help="graphs or benchmarks, each shown by itself")
    parser.add_argument(
        "--together", action="store_true", help="read the files as one graph, as --attributes does"
    )
    add_read_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    options = vars(parser.parse_intermixed_args(arguments))
    files, together, as_json, attributes = (
        options[name] for name in ("files", "together", "json", "attributes")
    )
    read_options = ReadOptions.from_keywords(options)
    if not files and not attributes:
        raise InputError("Name a file to inspect.")
    graphs = []
    for part in [files] if together or attributes else files:
        if isinstance(part, str) and is_dataset(part):
            graphs += [open_dataset(part).read_graph(side, read_options) for side in (1, 2)]
        else:
            graphs.append(load_graph(part, attributes, read_options))
    descriptions = [_describe_graph(graph) for graph in graphs]
    print(
        json.dumps(descriptions, indent=2)
        if as_json
        else replace_control_characters("\n\n".join(map(_format_description, descriptions)))
    )


def _describe_graph(graph: KnowledgeGraph) -> dict[str, Any]:
    names, simplified = graph.names, simplify_rdf(graph)
    named = np.flatnonzero(is_nonempty(names.primary))
    examples = named[:: max(len(named) // 3, 1)][:3]
    return {
        "files": graph.log.files,
        "skipped_lines": graph.log.skipped_lines,
        "entities": len(graph),
        "named": len(named),
        "named_by_identifier": int(names.from_identifier.sum()),
        "name_predicates": [
            get_attribute_name(graph, index) for index in simplified.name_attributes.tolist()
        ],
        "relation_triples": len(graph.relation_triples),
        "attribute_triples": len(graph.attribute_triples),
        "example_names": {str(graph.entities[index]): str(names.primary[index]) for index in examples},
        "relations": _count_terms(graph.relations, graph.relation_triples[:, 1]),
        "attributes": _count_terms(graph.attributes, graph.attribute_triples[:, 1]),
        "types": _count_terms(graph.entities, simplified.types[:, 1]),
    }


def _count_terms(vocabulary: Strings, codes: Ints) -> dict[str, int]:
    counts = np.bincount(codes)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return dict(zip(vocabulary.take(order).to_pylist(), counts[order].tolist(), strict=True))


def _format_description(description: dict[str, Any]) -> str:
    lines = [
        *description["files"],
        "  {entities:,} entities, {relation_triples:,} relation triples, {attribute_triples:,} "
        "attribute triples, "
        "{skipped_lines:,} skipped lines".format(**description),
        f"  Names: {description['named'] / description['entities']:.0%} of the entities have one; "
        f"{description['named_by_identifier']:,} come from the identifier",
        f"  Name predicates: {', '.join(description['name_predicates']) or 'none'}",
        *(f"    {entity}: {name}" for entity, name in description["example_names"].items()),
    ]
    for kind in ("relations", "attributes", "types"):
        if counts := list(description[kind].items()):
            lines.append(
                f"  {kind.capitalize()} "
                f"({len(counts):,}{f', the {MAX_TERMS_SHOWN} most used' * (len(counts) > MAX_TERMS_SHOWN)}):"
            )
            lines += [f"    {count:>9,}  {name}" for name, count in counts[:MAX_TERMS_SHOWN]]
    return "\n".join(lines)
