"""The aligner, as its list of stages."""

from concurrent.futures import Executor

import numpy as np
from threadpoolctl import threadpool_limits

from hyperea.graphs import ReadLog
from hyperea.matching import stages
from hyperea.matching.iteration import advance_iteration, create_initial_state
from hyperea.matching.preprocessing.name_vectors import encode_names
from hyperea.matching.preprocessing.prepare import prepare_graphs
from hyperea.matching.result import build_result
from hyperea.matching.supervision.augmentation import augment_training_links
from hyperea.matching.supervision.pseudo_labels import find_unique_keys, mine_pseudo_labels
from hyperea.matching.supervision.split import split_labels
from hyperea.matching.types import AlignmentTask
from hyperea.results.match_result import MatchResult


def run_alignment(task: AlignmentTask, executor: Executor, log: ReadLog) -> MatchResult:
    """Return the scored candidate pairs of `task`. All parallel work runs on `executor`."""
    rng = np.random.default_rng(task.config.seed)

    prepared = prepare_graphs(task, rng, executor, log)
    name_vectors = encode_names(prepared, log)

    unique_keys = find_unique_keys(prepared)
    labels = split_labels(mine_pseudo_labels(prepared, unique_keys), prepared.model, rng)
    augmentation = augment_training_links(prepared, labels, unique_keys, name_vectors, rng)

    state = create_initial_state(prepared, labels, augmentation, rng, executor)
    # The scorer's products are small, and BLAS rounds differently with each number of threads.
    with threadpool_limits(1, "blas"):
        while True:
            state = stages.match_schemas(state)
            state, pairs = stages.generate_candidates(state)
            state, values = stages.compare_pairs(state, pairs)
            state = stages.train_scorer(state, pairs, values)
            state, scored = stages.decode_matches(state, pairs, *stages.score_pairs(state, pairs, values))
            state = advance_iteration(state, scored)
            if state.progress.is_finished:
                return build_result(state, scored)
            del scored  # Its features are most of the memory.
