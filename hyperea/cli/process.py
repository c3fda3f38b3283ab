"""Faster start-up and exit for a process that runs only one command."""

import atexit
import contextlib
import gc
import importlib
import os
import signal
import sys
from collections.abc import Iterator
from types import ModuleType

lazy import torch

# These import every metric and every dataset of their library, of which hyperea uses none.
LAZY_IMPORTERS = ("torchmetrics", "torch_geometric")


def import_without_collecting(name: str) -> ModuleType:
    """Import the module `name`, and exempt what that creates from garbage collection, which takes seconds."""
    gc.disable()
    try:
        if name == "hyperea.cli.train":
            _import_training_libraries()
        return importlib.import_module(name)
    finally:
        gc.freeze()
        gc.enable()


def _import_training_libraries() -> None:
    """Import torch's libraries without the parts that training never uses, which saves 1.5 s and 130 MiB."""
    if not torch.cuda.device_count():
        sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    importlib.import_module("torch._dynamo")
    sys.set_lazy_imports_filter(lambda importer, name, _: importer in LAZY_IMPORTERS)
    sys.set_lazy_imports("all")
    try:
        for name in ("torchmetrics.utilities", "torch_geometric.utils", "torch_geometric.nn"):
            importlib.import_module(name)
    finally:
        sys.set_lazy_imports("normal")
        sys.set_lazy_imports_filter(None)


@contextlib.contextmanager
def exit_without_finalizing() -> Iterator[None]:
    """End the process after the exit handlers that the body registers.

    Finalizing torch's modules takes over 2 s, and triton would report frozen objects as leaks.
    """
    status = 1

    def exit_process() -> None:
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(BrokenPipeError):
                stream.flush()
        os._exit(status)

    # An exception unwinds the stack, which deletes temporary files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    atexit.register(exit_process)  # Handlers run in reverse order of registration.
    try:
        yield
        status = 0
    except SystemExit as error:
        status = error.code if isinstance(error.code, int) else int(error.code is not None)
        raise
