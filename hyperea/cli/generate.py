"""hyperea generate"""

import logging

from hyperea.cli import Parser
from hyperea.graphs import generate
from hyperea.graphs.export import check_directory_empty, write_openea


def run_command(command: str, arguments: list[str]) -> None:
    parser = Parser(command)
    parser.add_argument("directory", help="the output directory, which must be new or empty")
    parser.add_argument("--entities", type=int, default=1000, help="entities in each graph (default: 1000)")
    parser.add_argument(
        "--overlap", type=float, default=0.8, help="the fraction in both graphs (default: 0.8)"
    )
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same pair (default: 0)")
    options = parser.parse_args(arguments)
    check_directory_empty(options.directory)
    pair = generate(options.entities, options.overlap, options.seed)
    command_line = (
        f"hyperea generate --entities {options.entities} --overlap {options.overlap} --seed {options.seed}"
    )
    write_openea(pair, options.directory, f"Synthetic data, from: {command_line}")
    logging.getLogger("hyperea").info(
        f"Wrote a synthetic pair to {options.directory}: {options.entities:,} entities per graph, "
        f"{len(pair.links):,} links."
    )
