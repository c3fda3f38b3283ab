"""The `hyperea` command. Each subcommand's module is imported only when it runs."""

import argparse
import importlib
import io
import logging
import re
import sys
from collections.abc import Callable
from types import ModuleType

from hyperea.cli.process import exit_without_finalizing, import_without_collecting
from hyperea.utils.errors import InputError
from hyperea.utils.storage import convert_disk_full_errors
from hyperea.utils.version import __version__

# name: (module, summary)
COMMANDS = {
    "align": ("align", "Link two graphs, with or without known links."),
    "evaluate": ("evaluate", "Compare links with a gold standard."),
    "explain": ("explain", "Show the evidence for an entity's match and for its other candidates."),
    "inspect": ("inspect", "Show how the files of a graph are parsed."),
    "fit": ("train", "Train a model, and score its best checkpoint on the test links."),
    "validate": ("train", "Score a checkpoint on the validation links."),
    "test": ("train", "Score a checkpoint on the test links."),
    "predict": ("train", "Write the links that a checkpoint predicts."),
    "benchmark": ("benchmark", "Run models on datasets, folds and seeds, and write tables of the results."),
    "plot": ("plot", "Plot a sweep, its cost, the curvature during training, or the Poincaré disk."),
    "generate": ("generate", "Write a synthetic pair of graphs in the OpenEA layout."),
}


class Parser(argparse.ArgumentParser):
    """Raises `InputError` with a one-line message instead of printing the usage text."""

    def __init__(self, command: str) -> None:
        super().__init__(f"hyperea {command}", description=COMMANDS[command][1], allow_abbrev=False)

    def error(self, message: str) -> None:  # type: ignore[override]
        raise InputError(f"{message}. See `{self.prog} --help`.")


def replace_control_characters(text: str) -> str:
    """Return `text` with each control character that a terminal would interpret replaced."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text)


class _SanitizingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return replace_control_characters(record.getMessage())


def main(arguments: list[str] | None = None) -> None:
    """Run the command in `arguments`. If that is None, run the one in `sys.argv` and exit the process."""
    if arguments is None:
        with exit_without_finalizing():
            _dispatch_command(sys.argv[1:], import_without_collecting)
    else:
        _dispatch_command(arguments, importlib.import_module)


def _dispatch_command(arguments: list[str], import_module: Callable[[str], ModuleType]) -> None:
    parser = argparse.ArgumentParser(
        "hyperea", description="Find the entities that two knowledge graphs share."
    )
    parser.add_argument("--version", action="version", version=f"hyperea {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (_, summary) in COMMANDS.items():
        commands.add_parser(name, help=summary)
    command = parser.parse_args(arguments[:1] or ["--help"]).command

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logger, handler = logging.getLogger("hyperea"), logging.StreamHandler()
    handler.setFormatter(_SanitizingFormatter())
    logger.addHandler(handler)
    logger.propagate = False
    logger.setLevel(logging.INFO)
    try:
        with convert_disk_full_errors():
            import_module(f"hyperea.cli.{COMMANDS[command][0]}").run_command(command, arguments[1:])
    except InputError as error:
        print(replace_control_characters(f"hyperea {command}: error: {error}"), file=sys.stderr)
        raise SystemExit(2) from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    except BrokenPipeError:
        raise SystemExit(141) from None
    finally:
        logger.removeHandler(handler)
        logger.propagate = True
