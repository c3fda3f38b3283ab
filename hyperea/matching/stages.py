"""The stages of one iteration. Each returns a new state, and its output for the next stage."""

import logging
from dataclasses import replace
from functools import partial

from hyperea.matching.blocking import BLOCKERS
from hyperea.matching.blocking.base import BlockingContext
from hyperea.matching.blocking.eligibility import find_free_entities, is_eligible
from hyperea.matching.comparators.base import FitContext
from hyperea.matching.comparators.comparison import compute_features
from hyperea.matching.decoding.decoder import decode_log_odds
from hyperea.matching.pairs import NO_PAIRS, PairSet
from hyperea.matching.schema.mapping import update_schema_mapping
from hyperea.matching.scoring.feature_matrix import FeatureMatrix
from hyperea.matching.scoring.scored_pairs import CONFIDENT_PROBABILITY, ScoredPairs
from hyperea.matching.state import IterationState
from hyperea.matching.supervision.training import find_augmented_pairs, fit_scorer, select_examples
from hyperea.matching.types import FeatureValues
from hyperea.utils.arrays import Floats
from hyperea.utils.executor import run_jobs
from hyperea.utils.sparse import filter_entries, get_entry_rows

logger = logging.getLogger("hyperea")


def match_schemas(state: IterationState) -> IterationState:
    """Return `state` with the schema mapping, and then every comparator, fitted to its matches."""
    context, progress = state.context, state.progress
    schema = update_schema_mapping(
        state.schema, context.indexes, state.matches, context.executor, refit_all=progress.refit_all
    )
    fit_context = FitContext(
        state.matches, schema, progress.refit_all, progress.is_extended, state.model_weight
    )
    jobs = (partial(comparator.fit, fit_context) for comparator in state.comparators)
    return replace(state, schema=schema, comparators=tuple(run_jobs(context.executor, jobs)))


def generate_candidates(state: IterationState) -> tuple[IterationState, PairSet]:
    """Return the eligible pairs among those that the blockers generate and those that `state` retains."""
    blocking_context = _create_blocking_context(state)
    jobs = (job for blocker in BLOCKERS for job in blocker.create_jobs(blocking_context))
    generated = PairSet.union(*run_jobs(state.context.executor, jobs))
    if blocking_context.is_first_iteration:
        state = replace(state, first_candidates=generated)
    pairs = PairSet.union(state.retained_pairs, generated)
    return state, pairs[is_eligible(state.context.prepared, pairs, state.anchors)]


def compare_pairs(state: IterationState, pairs: PairSet) -> tuple[IterationState, FeatureValues]:
    values, cache = compute_features(state.comparators, pairs, state.feature_cache, state.context.executor)
    return replace(state, feature_cache=cache), values


def train_scorer(state: IterationState, pairs: PairSet, values: FeatureValues) -> IterationState:
    """Return `state` with its scorer fitted on augmented copies of `pairs` and their `values`."""
    context, cache, links = state.context, state.feature_cache, state.context.labels.training
    if not (state.progress.is_training and len(links)):
        return state
    is_example = select_examples(pairs, values, links, context.augmentation)
    pairs, values = pairs[is_example], {spec: column[is_example] for spec, column in values.items()}
    is_augmented, augmented_pairs = find_augmented_pairs(pairs, context.augmentation)
    if len(augmented_pairs):
        comparators = [comparator for comparator in state.comparators if comparator.reads_text]
        augmented_values, cache = compute_features(comparators, augmented_pairs, cache, context.executor)
        for spec, column in augmented_values.items():
            values[spec][is_augmented] = column
    features = FeatureMatrix.from_values(values, pairs, context.cardinality, context.executor)
    scorer = fit_scorer(state.scorer, pairs, features, links, state.overlap, context.rng)
    return replace(state, scorer=scorer, feature_cache=cache)


def score_pairs(state: IterationState, pairs: PairSet, values: FeatureValues) -> tuple[FeatureMatrix, Floats]:
    """Return the feature matrix of `pairs` and their log odds. This empties `values`."""
    features = FeatureMatrix.from_values(values, pairs, state.context.cardinality, state.context.executor)
    return features, state.scorer.compute_log_odds(features)


def decode_matches(
    state: IterationState, pairs: PairSet, features: FeatureMatrix, log_odds: Floats
) -> tuple[IterationState, ScoredPairs]:
    """Return `state` with its overlap updated, and `pairs` with their probabilities."""
    context, is_held_out = state.context, pairs.is_in(state.context.labels.held_out)
    probabilities, overlap = decode_log_odds(
        context.prepared, pairs, log_odds, state.overlap, state.anchors, is_held_out
    )
    logger.info(
        f"Iteration {state.progress.iteration}: {len(pairs):,} candidate pairs, "
        f"{len(state.anchors) + (probabilities > 0.5).sum():,} likely links"
    )
    return replace(state, overlap=overlap), ScoredPairs(pairs, features, log_odds, probabilities)


def _create_blocking_context(state: IterationState) -> BlockingContext:
    prepared, progress = state.context.prepared, state.progress
    is_first = progress.iteration == 1 and not progress.is_extended
    # In the first iteration the anchors search too, which finds the pairs that contradict a seed.
    excluded = NO_PAIRS if is_first else state.anchors
    uncertain_masks = None
    if progress.is_extended:
        confident = filter_entries(state.matches, state.matches.data > CONFIDENT_PROBABILITY)
        links = PairSet.from_indices(get_entry_rows(confident), confident.indices)
        uncertain_masks = find_free_entities(prepared, links)
    return BlockingContext(
        {
            spec: matrix
            for comparator in state.comparators
            for spec, matrix in comparator.similarities.items()
        },
        None if state.model_weight is None else prepared.model,
        is_first,
        find_free_entities(prepared, PairSet.union(excluded, state.resolved_pairs)),
        find_free_entities(prepared, excluded),
        uncertain_masks,
    )
