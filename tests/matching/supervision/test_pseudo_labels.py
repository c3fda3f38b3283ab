import numpy as np

from hyperea.graphs import ReadLog, read_graph
from hyperea.matching.preprocessing.prepare import prepare_graphs
from hyperea.matching.supervision.pseudo_labels import find_unique_keys, mine_pseudo_labels
from hyperea.matching.types import AlignmentTask
from hyperea.utils.executor import create_executor
from tests.matching.samples import SOURCE_TABLE, TARGET_TABLE


def test_pseudo_labels_contradict_neither_a_seed_nor_a_rejection():
    task = AlignmentTask(
        (read_graph(SOURCE_TABLE), read_graph(TARGET_TABLE)), np.array([[0, 1]]), np.array([[2, 2]])
    )
    with create_executor() as executor:
        prepared = prepare_graphs(task, np.random.default_rng(0), executor, ReadLog())
    labels = mine_pseudo_labels(prepared, find_unique_keys(prepared))

    def restore_indices(pairs):
        indices = (
            prepared.source.original_indices[pairs.sources],
            prepared.target.original_indices[pairs.targets],
        )
        return sorted(np.column_stack(indices).tolist())

    assert restore_indices(labels.known) == [[0, 1]] and restore_indices(labels.rejected) == [[2, 2]]
    assert restore_indices(labels.pseudo_labels) == [[3, 3], [4, 4], [5, 5]]
