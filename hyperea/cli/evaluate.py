"""hyperea evaluate"""

import json

from hyperea.cli import Parser
from hyperea.graphs.log import format_count
from hyperea.results.metrics import compare_links
from hyperea.results.writers.outputs import Outputs


def run_command(command: str, arguments: list[str]) -> None:
    parser = Parser(command)
    add = parser.add_argument
    add("links", help="a link file, in any format that align writes")
    add("--gold", required=True, action="append", metavar="FILE", help="the true links; repeatable")
    add(
        "--complete",
        action="store_true",
        help="count every link, including given seeds and links with no entity in the gold file",
    )
    add("--threshold", type=float, default=0, help="use only the links above this probability (default: all)")
    add("--json", action="store_true", help="print JSON")
    add("--false", metavar="FILE", help="write the false links to this table")
    add("--missed", metavar="FILE", help="write the missed links to this table")
    options = parser.parse_args(arguments)
    comparison = compare_links(options.links, options.gold, options.complete, options.threshold)
    with Outputs([options.links, options.gold]) as outputs:
        if options.false:
            outputs.write_table(comparison.list_false_links(), options.false)
        if options.missed:
            outputs.write_table(comparison.list_missed_links(), options.missed)
    scores = comparison.compute_scores()
    if options.json:
        print(json.dumps(scores, indent=2))
    else:
        for name, value in scores.items():
            print(f"{name:<10} {value:.4f}" if isinstance(value, float) else f"{name:<10} {value:,}")
        if scores["unjudged"]:
            print(
                f"Precision excludes {format_count(scores['unjudged'], 'link')} with no entity in the gold "
                "file. If it lists every true link, pass --complete."
            )
