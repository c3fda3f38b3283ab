"""hyperea plot"""

import logging

from hyperea.cli import Parser
from hyperea.experiments import figures
from hyperea.experiments.plan import FIGURES
from hyperea.results.plots import DEFAULT_PAIR_COUNT
from hyperea.results.writers.outputs import check_outputs, get_format
from hyperea.utils.errors import InputError


def run_command(command: str, arguments: list[str]) -> None:
    parser = Parser(command)
    add = parser.add_argument
    add(
        "figure",
        choices=FIGURES,
        help="sweep: a metric against a setting; cost: time and memory against it; curvature: c during "
        "training; disk: test links of a 2-d model in the Poincaré disk",
    )
    add(
        "inputs",
        nargs="+",
        metavar="PATH",
        help="a benchmark's CSV file for sweep and cost, else run directories",
    )
    add("--output", "-o", metavar="FILE", help="a .png, .pdf or .svg file (default: FIGURE.png)")
    add("--by", metavar="SETTING", help="such as model.dim (default: the one with the most values)")
    add("--metric", default="hits@1", help="for sweep, a column of the CSV file (default: hits@1)")
    add(
        "--pairs",
        type=int,
        default=DEFAULT_PAIR_COUNT,
        help=f"for disk, the number of links (default: {DEFAULT_PAIR_COUNT})",
    )
    options = parser.parse_intermixed_args(arguments)
    output, inputs = options.output or f"{options.figure}.png", options.inputs
    get_format(output, figures.FORMATS)
    check_outputs([output], [])
    if options.figure in ("sweep", "cost") and inputs[1:]:
        raise InputError(f"The {options.figure} figure takes one CSV file, got {len(inputs)} paths.")
    plotters = {
        "sweep": lambda: figures.sweep(figures.read_summary(inputs[0]), options.by, options.metric),
        "cost": lambda: figures.cost(figures.read_summary(inputs[0]), options.by),
        "curvature": lambda: figures.curvature(inputs),
        "disk": lambda: figures.disk(inputs, options.pairs),
    }
    figures.save(plotters[options.figure](), output)
    logging.getLogger("hyperea").info(f"Wrote {output}.")
