"""The first state, and the transition from one iteration to the next.

A run has up to three phases, each of which iterates until the matches converge:
training under the default schedule; training under the extended one, if many matches are uncertain; and a
final phase with a fixed scorer, in which the held-out links are anchors too.
"""

import logging
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from hyperea.matching.blocking.eligibility import is_eligible
from hyperea.matching.comparators import COMPARATORS
from hyperea.matching.comparators.base import ComparatorInputs
from hyperea.matching.comparators.model import estimate_model_weight
from hyperea.matching.decoding.decoder import build_match_matrix
from hyperea.matching.decoding.overlap import OverlapEstimate
from hyperea.matching.pairs import PairSet
from hyperea.matching.preprocessing.indexes import build_indexes
from hyperea.matching.preprocessing.prepare import PreparedPair
from hyperea.matching.scoring.scored_pairs import CONFIDENT_PROBABILITY, ScoredPairs
from hyperea.matching.state import (
    DEFAULT_SCHEDULE,
    EXTENDED_SCHEDULE,
    IterationSchedule,
    IterationState,
    Progress,
    RunContext,
)
from hyperea.matching.supervision.augmentation import Augmentation
from hyperea.matching.types import LabeledPairs
from hyperea.utils.sparse import Matrix, filter_entries

logger = logging.getLogger("hyperea")

# The matches have converged if less than this fraction of their probability moves in an iteration, or no
# more than refitting the scorer alone would move.
CONVERGENCE_TOLERANCE, REFIT_NOISE = 0.01, 10
PSEUDO_LABEL_PROBABILITY, RESTART_PROBABILITY = 0.9, 0.999
# The extended schedule runs if pseudo-labels gave less than the first fraction of the matches, and the
# uncertainty exceeds the second. With many keys, it comes from dangling entities, and structure cannot help.
MAX_PSEUDO_LABEL_FRACTION, MAX_UNCERTAINTY = 0.15, 0.1
# It retains three times the candidates, which for larger graphs would not fit in 16 GiB.
MAX_EXTENDED_ENTITIES = 1_000_000
# The weight of the previous matches, which stops pairs from oscillating.
DAMPING = 0.3


def create_initial_state(
    prepared: PreparedPair,
    labels: LabeledPairs,
    augmentation: Augmentation,
    rng: np.random.Generator,
    executor: Executor,
) -> IterationState:
    indexes = build_indexes(*prepared.graphs, augmentation.target, augmentation.texts)
    context = RunContext(prepared, labels, augmentation, indexes, rng, executor)
    inputs = ComparatorInputs(indexes, augmentation.name_vectors, prepared.model, executor)
    comparators = tuple(filter(None, (comparator.from_inputs(inputs) for comparator in COMPARATORS)))
    has_text = any(comparator.is_static and comparator.reads_text for comparator in comparators)

    anchors, matches = labels.pairs[labels.is_known & ~labels.is_training], labels.pseudo_labels
    if len(matches) > 2 * len(labels.training):  # There are enough to hold out the training ones too.
        matches = matches[~matches.is_in(labels.training)]
    model = prepared.model
    # A model's scores on its own training links are overfitted, so the scorer must not train on them.
    is_model_usable = model and not model.was_trained_on(labels.training).any()
    return IterationState(
        context,
        _start_training_phase(DEFAULT_SCHEDULE, labels),
        comparators,
        _estimate_initial_overlap(context, has_text),
        anchors,
        build_match_matrix(prepared, anchors, matches, np.full(len(matches), PSEUDO_LABEL_PROBABILITY)),
        retained_pairs=PairSet.union(labels.pseudo_labels, labels.held_out),
        resolved_pairs=labels.pairs[
            labels.is_reliable & ~labels.is_training & context.cardinality.is_one_to_one
        ],
        model_weight=estimate_model_weight(model, labels.matches) if model and is_model_usable else None,
    )


def advance_iteration(state: IterationState, scored: ScoredPairs) -> IterationState:
    """Return the state for the next iteration, given this one's `scored` pairs; or a finished state."""
    progress, schedule, pairs = state.progress, state.progress.schedule, scored.pairs
    training = state.context.labels.training
    is_retained = scored.is_top_candidate(schedule.retained_count, schedule.retained_count)
    state = replace(
        state,
        resolved_pairs=pairs[
            (scored.probabilities > CONFIDENT_PROBABILITY) & ~pairs.shares_endpoint(training)
        ],
        retained_pairs=pairs[is_retained | pairs.is_in(training)],
    )
    matches = build_match_matrix(
        state.context.prepared, state.anchors, pairs, scored.probabilities, schedule.min_match_probability
    )
    if progress.iteration == progress.last_iteration or _has_converged(state, matches):
        return _start_next_phase(state, scored)
    if progress.iteration > 2:
        damped = (1 - DAMPING) * matches + DAMPING * state.matches
        matches = filter_entries(damped, damped.data > schedule.min_match_probability / 2)
    return replace(state, matches=matches, progress=replace(progress, iteration=progress.iteration + 1))


def _estimate_initial_overlap(context: RunContext, has_text: bool) -> OverlapEstimate:
    sizes = [int(graph.is_linkable.sum()) for graph in context.prepared.graphs]
    # Structure alone first reaches only the seeds' neighbors, which does not make the rest dangling.
    overlap = OverlapEstimate(sizes, context.cardinality, min_match_count=0 if has_text else min(sizes) / 2)
    overlap = overlap.count_matches(build_match_matrix(context.prepared, context.labels.matches))
    return replace(overlap, dangling_fractions=[min(value, 0.5) for value in overlap.dangling_fractions])


def _has_converged(state: IterationState, matches: Matrix) -> bool:
    tolerance = CONVERGENCE_TOLERANCE * max(matches.sum(), 0.1 * min(matches.shape))
    return bool(abs(matches - state.matches).sum() < max(tolerance, REFIT_NOISE * state.scorer.is_fitted))


def _start_training_phase(schedule: IterationSchedule, labels: LabeledPairs) -> Progress:
    # Without held-out links there is no final phase, so this one also gets its iterations.
    extra_iterations = 0 if len(labels.held_out) else schedule.final_iterations
    return Progress(schedule, 1, schedule.training_iterations + extra_iterations)


def _start_next_phase(state: IterationState, scored: ScoredPairs) -> IterationState:
    progress, labels, model = state.progress, state.context.labels, state.context.prepared.model
    if progress.is_training and not progress.is_extended and _needs_extended_schedule(state, scored):
        logger.info("Many matches are uncertain, so the extended schedule starts")
        scorer = state.scorer.increase_regularization(len(labels.training))
        state = replace(state, progress=_start_training_phase(EXTENDED_SCHEDULE, labels), scorer=scorer)
        return _restart_matches(state, scored)
    has_unused_model = model is not None and state.model_weight is None
    if not (progress.is_training and (has_unused_model or len(labels.held_out))):
        return replace(state, progress=replace(progress, is_finished=True))
    if model and has_unused_model:  # The scorer is now fixed, so the model's overfitted scores are harmless.
        confident = scored.pairs[scored.probabilities > CONFIDENT_PROBABILITY]
        state = replace(state, model_weight=estimate_model_weight(model, confident))
    last_iteration = progress.iteration + progress.schedule.final_iterations
    progress = Progress(progress.schedule, progress.iteration + 1, last_iteration, is_training=False)
    return _restart_matches(replace(state, progress=progress, anchors=labels.known), scored)


def _needs_extended_schedule(state: IterationState, scored: ScoredPairs) -> bool:
    context = state.context
    return bool(
        len(context.labels.pseudo_labels) < MAX_PSEUDO_LABEL_FRACTION * scored.probabilities.sum()
        and context.indexes.edges
        and sum(map(len, context.prepared.graphs)) <= MAX_EXTENDED_ENTITIES
        and state.scorer.is_fitted  # The prior alone cannot weigh the additional features.
        and scored.compute_uncertainty(len(state.anchors)) > MAX_UNCERTAINTY
    )


def _restart_matches(state: IterationState, scored: ScoredPairs) -> IterationState:
    """Return `state` with the matches that its new phase starts from."""
    prepared, pairs, probabilities = state.context.prepared, scored.pairs, scored.probabilities
    is_kept = is_eligible(prepared, pairs, state.anchors)
    if state.progress.is_extended:  # False matches that support each other would otherwise persist.
        is_kept &= (probabilities > RESTART_PROBABILITY) | pairs.is_in(state.context.labels.pseudo_labels)
    threshold = state.progress.schedule.min_match_probability
    matches = build_match_matrix(prepared, state.anchors, pairs[is_kept], probabilities[is_kept], threshold)
    return replace(state, matches=matches)
