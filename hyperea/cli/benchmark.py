"""hyperea benchmark"""

import argparse
import logging
import signal
from dataclasses import replace
from typing import Any

import yaml

from hyperea.cli import Parser, replace_control_characters
from hyperea.experiments import Experiment, Grid, benchmark, load_experiments
from hyperea.experiments.run import get_method_name
from hyperea.experiments.tables import Table
from hyperea.utils.configs import list_bundled_configs
from hyperea.utils.errors import InputError


def run_command(command: str, arguments: list[str]) -> None:
    options = _create_parser(command).parse_args(arguments)
    experiments, failure_count = _select_experiments(options), 0
    # SIGTERM from a job scheduler must also stop the subprocesses.
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        for experiment in experiments:
            summary = benchmark(experiment, options.output, gpus=options.gpus, run=not options.no_run)
            print(
                replace_control_characters(Table.from_summary(summary, experiment).to_markdown()), flush=True
            )
            logging.getLogger("hyperea").info(
                f"Wrote {experiment.name}.csv, .md and .tex to {options.output}."
            )
            failure_count += summary.failed.sum()
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    if failure_count:
        raise SystemExit(f"Failed runs: {failure_count}. Repeat the command to retry them.")


def _select_experiments(options: argparse.Namespace) -> list[Experiment]:
    if not options.config and not options.models:
        raise InputError("Either --models or --config is required.")
    experiments = load_experiments(options.config) if options.config else [Experiment([Grid(options.models)])]
    if options.models:
        known = {
            get_method_name(model)
            for experiment in experiments
            for grid in experiment.grids
            for model in grid.models
        }
        if unknown := [model for model in options.models if get_method_name(model) not in known]:
            raise InputError(f"{options.config} has no {unknown[0]}. It has: {', '.join(sorted(known))}.")
        experiments = [
            part for experiment in experiments if (part := experiment.select_models(options.models)).grids
        ]
    lists = {name: values for name in ("datasets", "folds", "seeds") if (values := getattr(options, name))}
    experiments = [experiment.with_values(**lists, sweep=dict(options.sweep)) for experiment in experiments]
    if options.data_folder:
        experiments = [experiment.with_data_directory(options.data_folder) for experiment in experiments]
    return [replace(experiment, metrics=options.metrics or experiment.metrics) for experiment in experiments]


def _parse_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _parse_integers(text: str) -> list[int]:
    if not all(name.isdecimal() for name in _parse_names(text)):
        raise argparse.ArgumentTypeError(f"expected integers such as 1,2,3, got '{text}'")
    return list(map(int, _parse_names(text)))


def _parse_sweep(text: str) -> tuple[str, list[Any]]:
    key, _, values = text.partition("=")
    try:
        return key.strip().removeprefix("--"), yaml.safe_load(f"[{values}]")
    except yaml.YAMLError:
        raise argparse.ArgumentTypeError(f"expected KEY=A,B such as model.dim=8,16, got '{text}'") from None


def _create_parser(command: str) -> Parser:
    parser = Parser(command)
    add = parser.add_argument
    add(
        "--config",
        help=f"an experiment: a YAML file, or one of {', '.join(list_bundled_configs('experiments'))}",
    )
    add("--output", "-o", required=True, metavar="DIR", help="the directory for runs, tables and figures")
    for name, parse, text in (
        (
            "models",
            _parse_names,
            "configs of `fit`, and align; with --config, the subset of its models to run",
        ),
        ("datasets", _parse_names, "catalog names, directories or zips (default: demo)"),
        ("folds", _parse_integers, "(default: 1)"),
        ("seeds", _parse_integers, "(default: 0)"),
        ("metrics", _parse_names, "the columns of the Markdown and LaTeX tables (default: hits@1)"),
        ("gpus", _parse_names, "the GPUs to distribute the runs over (default: all)"),
    ):
        add(f"--{name}", type=parse, metavar="A,B", help=text)
    add(
        "--sweep",
        type=_parse_sweep,
        action="append",
        default=[],
        metavar="KEY=A,B",
        help="the values of a setting, such as model.dim=8,16 or align.use=names; repeatable",
    )
    add("--data-folder", metavar="DIR", help="a directory with local copies of the datasets, by name")
    add("--no-run", action="store_true", help="only write the tables and figures of the stored runs")
    return parser
