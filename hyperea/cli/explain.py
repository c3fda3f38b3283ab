"""hyperea explain"""

import json

from hyperea.cli import Parser, replace_control_characters
from hyperea.results.alignment import Alignment


def run_command(command: str, arguments: list[str]) -> None:
    parser = Parser(command)
    parser.add_argument("links", help="a link file that align wrote, with its .evidence file beside it")
    parser.add_argument("entity", help="an identifier or a name from either graph")
    parser.add_argument(
        "--side",
        choices=["source", "target"],
        help="the graph to search (default: the source, then the target)",
    )
    parser.add_argument(
        "--runners-up", type=int, default=2, metavar="N", help="how many to show (default: 2)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    options = parser.parse_args(arguments)
    explanation = Alignment.load(options.links).explain(options.entity, options.side, options.runners_up)
    print(
        json.dumps(explanation.to_dict(), indent=2)
        if options.json
        else replace_control_characters(str(explanation))
    )
