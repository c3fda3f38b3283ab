"""The aligner's links as pseudo-labels for self-training."""

from collections.abc import Sequence

import numpy as np

from hyperea.graphs import ReadLog
from hyperea.matching.types import AlignConfig, AlignmentTask, Graphs
from hyperea.utils.arrays import Ints
from hyperea.utils.executor import create_executor
lazy from hyperea.matching.pipeline import run_alignment


def find_confident_links(graphs: Graphs, seeds: Ints, evidence: Sequence[str], threshold: float) -> Ints:
    """Return the aligner's links with a probability above `threshold` whose source is not in `seeds`."""
    task = AlignmentTask(graphs, seeds, seeds[:0], AlignConfig(tuple(evidence)))
    with create_executor() as executor:
        candidates = run_alignment(task, executor, ReadLog()).candidates
    is_confident = (candidates.probabilities > threshold) & ~np.isin(candidates.sources, seeds[:, 0])
    return np.column_stack([candidates.sources, candidates.targets])[is_confident]
