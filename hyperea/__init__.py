"""Find the entities that two knowledge graphs share."""

import os

from hyperea.utils.errors import InputError
from hyperea.utils.library_patches import install_import_hook
from hyperea.utils.version import __version__
lazy from hyperea.api import align

# These are lazy so that `hyperea --help` does not import NumPy.
lazy from hyperea.graphs import read_graph
lazy from hyperea.results.alignment import Alignment
lazy from hyperea.results.metrics import evaluate

__all__ = ["Alignment", "InputError", "__version__", "align", "evaluate", "read_graph"]

install_import_hook()
# OpenMP reads this when torch is imported. Spinning threads double the time of training on a busy machine.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
