"""hyperea align"""

import json
import logging
from typing import Any

from hyperea.api import align
from hyperea.cli import Parser
from hyperea.cli.options import add_read_options, parse_namespaces
from hyperea.graphs.log import format_count
from hyperea.graphs.readers.inputs import iterate_inputs
from hyperea.graphs.readers.log import MAX_EXAMPLES_SHOWN
from hyperea.results.writers.outputs import (
    LINK_FORMATS,
    Outputs,
    check_outputs,
    describe_link_file,
    get_evidence_path,
    get_format,
)
from hyperea.utils.errors import InputError

logger = logging.getLogger("hyperea")

FILE_OPTIONS = (
    "source",
    "target",
    "source_attributes",
    "target_attributes",
    "seeds",
    "rejected",
    "dataset",
    "embeddings",
)
NO_LINK_MESSAGES = {
    "no overlap": "No links were found: the graphs could be compared, and seem to share no entities{}.",
    "no evidence": "No links were found{}: the graphs have nothing to compare, although they may overlap. "
    "Add names, attributes or seeds; `hyperea inspect` shows what was read.",
}


def run_command(command: str, arguments: list[str]) -> None:
    options = vars(_create_parser(command).parse_intermixed_args(arguments))
    output, report, gold, unmatched, predicates, summary_file = (
        options.pop(name) for name in ("output", "report", "gold", "unmatched", "predicates", "summary")
    )
    namespaces = parse_namespaces(
        options.pop("prefix"), options.pop("source_base"), options.pop("target_base")
    )
    for side in ("source", "target"):
        first = options.pop(f"first_{side}")
        options[side] = [first] * (first is not None) + options[side] or None
    has_evidence = not options.pop("no_evidence")
    if options.pop("quiet"):
        logger.setLevel(logging.WARNING)
    inputs = [gold, *(options[name] for name in FILE_OPTIONS)]
    get_format(output, LINK_FORMATS)
    for table in filter(None, (unmatched, predicates)):
        get_format(table)
    check_outputs([output, get_evidence_path(output), report, unmatched, predicates, summary_file], inputs)
    if gold and not report:
        raise InputError(
            "--gold is used only by the report. Add --report report.html, or use `hyperea evaluate`."
        )
    for file in iterate_inputs(gold):
        if not file.location.exists():
            raise InputError(f"{file} does not exist. Check the path.")

    alignment = align(**options)
    summary = alignment.summary()
    with Outputs(inputs) as outputs:
        alignment.write_links(outputs, output, namespaces, has_evidence)
        if unmatched:
            outputs.write_table(alignment.unmatched(), unmatched)
        if predicates:
            outputs.write_table(alignment.predicate_matches(), predicates)
        if summary_file:
            outputs.write_text(json.dumps(summary, indent=2, ensure_ascii=False) + "\n", summary_file)
        if report:
            alignment.write_report(outputs, report, gold)
    _log_summary(summary, describe_link_file(alignment.to_arrow(), output))
    for path in filter(None, (has_evidence and get_evidence_path(output), report)):
        logger.info(f"Wrote {path}, which copies names and values of the inputs.")


def _log_summary(summary: dict[str, Any], link_file_message: str) -> None:
    if contradicted := summary["contradicted_seeds"]:
        logger.warning(f"Kept {format_count(len(contradicted), 'given seed')} that the evidence contradicts:")
        for case in contradicted[:MAX_EXAMPLES_SHOWN]:
            logger.warning(f"  {' = '.join(case['seed'])}, where it prefers {' = '.join(case['preferred'])}")
    if summary["expected_precision"] is None and (message := NO_LINK_MESSAGES.get(summary["outcome"])):
        logger.warning(message.format(" beyond the seeds" * bool(summary["links"])))
    logger.info(link_file_message)
    logger.info(
        "Unmatched: {source:,} in the source, {target:,} in the target.".format(**summary["unmatched"])
    )
    if summary["expected_precision"] is not None:
        logger.info(f"Expected precision of the links found: {summary['expected_precision']:.3f}")


def _create_parser(command: str) -> Parser:
    parser = Parser(command)
    parser.add_argument(
        "first_source",
        nargs="?",
        metavar="SOURCE",
        help="the first graph: RDF, a table, a directory or a zip",
    )
    parser.add_argument("first_target", nargs="?", metavar="TARGET", help="the second graph")
    parser.add_argument(
        "-o",
        "--output",
        default="links.tsv",
        metavar="FILE",
        help=f"the links, as {', '.join(LINK_FORMATS)} (default: links.tsv)",
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="print only warnings")
    for side in ("source", "target"):
        add = (group := parser.add_argument_group(f"the {side} graph")).add_argument
        add(
            f"--{side}",
            action="append",
            default=[],
            metavar="FILE",
            help="a further file of this graph; repeatable",
        )
        add_read_options(group, f"{side}-")
        add(f"--{side}-type", metavar="CLASS", help="link only the entities of this class")
        add(
            f"--{side}-base",
            metavar="IRI",
            help="for RDF and SSSOM output, the namespace of bare identifiers",
        )

    add = parser.add_argument_group("a benchmark, instead of the two graphs").add_argument
    add(
        "--dataset",
        help="demo, a catalog name, or a benchmark's directory or zip; its training links are the seeds",
    )
    add("--fold", type=int, default=1, help="its fold (default: 1)")
    add(
        "--train-share",
        type=float,
        metavar="FRACTION",
        help="split its links by the seed, with this fraction as seeds",
    )
    add("--no-seeds", action="store_true", help="use none of its links")

    add = parser.add_argument_group("matching").add_argument
    add("--seeds", action="append", metavar="FILE", help="known links; repeatable")
    add("--rejected", action="append", metavar="FILE", help="pairs that are known not to match; repeatable")
    add(
        "--use",
        default="names,attributes,structure",
        help="the evidence (default: names,attributes,structure)",
    )
    add("--encoder", metavar="NAME", help="a multilingual sentence encoder for the names")
    add("--embeddings", metavar="RUN", help="the directory of a run of `hyperea fit`, as further evidence")
    add(
        "--duplicates",
        nargs="?",
        const="both",
        choices=["source", "target", "both"],
        help="which graph may contain one entity several times",
    )
    add(
        "--threshold",
        type=float,
        default=0.5,
        help="write links above this probability; 0 gives every best candidate (default: 0.5)",
    )
    add(
        "--top-k",
        type=int,
        default=1,
        metavar="K",
        help="how many targets a source may list; lower the threshold too (default: 1)",
    )
    add("--seed", type=int, default=0, help="the random seed (default: 0)")

    add = parser.add_argument_group("further output").add_argument
    add("--no-evidence", action="store_true", help="do not write LINKS.evidence, which `explain` reads")
    add("--report", metavar="FILE", help="an HTML page for reviewing uncertain links")
    add(
        "--gold",
        metavar="FILE",
        help="true links, for the report's precision and recall; matching never sees them",
    )
    add("--unmatched", metavar="FILE", help="a table of the entities without a link, and why")
    add("--predicates", metavar="FILE", help="a table of the relation and attribute matches")
    add("--summary", metavar="FILE", help="a JSON summary of the run")
    add(
        "--prefix",
        action="append",
        default=[],
        metavar="NAME=IRI",
        help="a prefix for SSSOM and for prefixed names; repeatable",
    )
    return parser
