"""The last stage: from the final state to a `MatchResult` in the graphs' own numbering."""

import numpy as np
import pyarrow as pa

from hyperea.graphs import KnowledgeGraph
from hyperea.matching.blocking.eligibility import is_eligible
from hyperea.matching.decoding.decoder import compute_probabilities
from hyperea.matching.pairs import NO_PAIRS, PairSet
from hyperea.matching.preprocessing.prepare import PreparedPair
from hyperea.matching.preprocessing.prepared_graph import PreparedGraph
from hyperea.matching.preprocessing.rdf import get_attribute_name, get_relation_name
from hyperea.matching.schema.mapping import SchemaMapping
from hyperea.matching.scoring.scored_pairs import ScoredPairs
from hyperea.matching.stages import compare_pairs, score_pairs
from hyperea.matching.state import DEFAULT_SCHEDULE, IterationState
from hyperea.matching.types import FeatureSpec
from hyperea.results.match_result import PREDICATE_SCHEMA, Candidates, GraphView, LinkOrigin, MatchResult
from hyperea.utils.arrays import Ints, Mask, invert_permutation, to_mask, to_strings
from hyperea.utils.groups import compute_group_ranks
from hyperea.utils.sparse import get_entry_rows

MIN_PREDICATE_SCORE = 0.1
# A seed is contradicted if its probability would be below the first, and a competitor's above the second.
MAX_SEED_PROBABILITY, MIN_COMPETITOR_PROBABILITY = 0.1, 0.8
MIN_TEXT_FRACTION = 0.05


def build_result(state: IterationState, scored: ScoredPairs) -> MatchResult:
    prepared, labels = state.context.prepared, state.context.labels
    task, texts = prepared.task, prepared.texts
    rescored = _rescore_known_links(state, scored.pairs[scored.probabilities > 0.5])
    scored = scored[scored.is_top_candidate(max(task.config.top_k, DEFAULT_SCHEDULE.retained_count), 1)]
    candidates, features, base_score = _collect_candidates(
        state, rescored[rescored.pairs.is_in(labels.known)], scored
    )
    is_shared = np.logical_and(*(to_mask(graph.facts[:, 2], len(texts)) for graph in prepared.graphs))
    source, target = (
        _build_view(*arguments, is_shared)
        for arguments in zip(task.graphs, prepared.graphs, task.is_selected, strict=True)
    )
    return MatchResult(
        source=source,
        target=target,
        texts=texts.filter(is_shared),
        candidates=candidates,
        feature_keys=[spec.key for spec in features],
        feature_labels=[spec.label for spec in features],
        base_score=base_score + float(state.overlap.compute_prior()),
        contradictions=_find_contradictions(prepared, rescored),
        rejected=_restore_indices(prepared, labels.rejected),
        predicates=_list_predicate_matches(source, target, state.schema),
        had_evidence=all(map(_has_text, prepared.graphs)),
    )


def _rescore_known_links(state: IterationState, links: PairSet) -> ScoredPairs:
    """Return the known links scored as candidates, with the competitors of the seeds without a unique key."""
    prepared, labels = state.context.prepared, state.context.labels
    unconfirmed = labels.seeds[~labels.seeds.is_in(labels.pairs[labels.has_unique_key])]
    competitors = state.first_candidates[state.first_candidates.shares_endpoint(unconfirmed)]
    pairs = PairSet.union(
        labels.known,
        competitors[is_eligible(prepared, competitors, NO_PAIRS)],
        links[links.shares_endpoint(competitors)],
    )
    features, log_odds = score_pairs(state, pairs, compare_pairs(state, pairs)[1])
    return ScoredPairs(pairs, features, log_odds, compute_probabilities(pairs, log_odds, state.overlap))


def _collect_candidates(
    state: IterationState, known: ScoredPairs, scored: ScoredPairs
) -> tuple[Candidates, list[FeatureSpec], float]:
    """Return the `known` and the `scored` pairs as one table, its features, and the scorer's base score."""
    labels, parts = state.context.labels, (known, scored)
    pairs = PairSet(np.concatenate([part.pairs.keys for part in parts]))
    log_odds = np.concatenate([part.log_odds for part in parts])
    probabilities = np.concatenate([np.ones(len(known.pairs)), scored.probabilities])
    origins = np.select(
        [pairs.is_in(labels.seeds), pairs.is_in(labels.matches)],
        [LinkOrigin.GIVEN, LinkOrigin.MINED],
        LinkOrigin.INFERRED,
    )
    sort_keys = log_odds + 1000 * probabilities + 1000 * pairs.is_in(labels.known)
    sources, targets = _restore_indices(state.context.prepared, pairs).T
    order = np.lexsort((compute_group_ranks(pairs.sources, sort_keys), sources))
    base_scores, contributions = zip(
        *(state.scorer.compute_contributions(part.features) for part in parts), strict=True
    )
    feature_values, feature_contributions = (
        np.concatenate([np.array(list(rows.values())) for rows in tables], axis=1)[:, order].astype(
            np.float16
        )
        for tables in ([part.features.get_values() for part in parts], contributions)
    )
    candidates = Candidates(
        sources[order],
        targets[order],
        probabilities[order],
        origins[order].astype(np.int8),
        feature_values,
        feature_contributions,
    )
    return candidates, list(contributions[0]), base_scores[0]


def _restore_indices(prepared: PreparedPair, pairs: PairSet) -> Ints:
    """Return rows of (source, target) in the numbering of the input graphs."""
    source, target = prepared.graphs
    return np.column_stack([source.original_indices[pairs.sources], target.original_indices[pairs.targets]])


def _has_text(graph: PreparedGraph) -> bool:
    """Structure alone can find links, but cannot show that there are none."""
    has_text = to_mask(graph.facts[:, 0], len(graph))[graph.is_linkable]
    return bool(has_text.sum() > MIN_TEXT_FRACTION * len(has_text))


def _build_view(
    original: KnowledgeGraph, graph: PreparedGraph, is_selected: Mask | None, is_shared_text: Mask
) -> GraphView:
    indices, (heads, relations, tails) = graph.original_indices, graph.edges.T
    entities, attributes, texts = graph.facts[is_shared_text[graph.facts[:, 2]]].T
    has_evidence = to_mask(np.concatenate([graph.facts[:, 0], heads, tails]), len(graph))
    canonical = invert_permutation(indices)
    return GraphView(
        entities=original.entities,
        names=original.names.primary,
        attributes=to_strings([get_attribute_name(original, i) for i in graph.original_attributes.tolist()]),
        relations=to_strings([get_relation_name(original, i) for i in graph.original_relations.tolist()]),
        facts=np.column_stack([indices[entities], attributes, np.cumsum(is_shared_text)[texts] - 1]).astype(
            np.int32
        ),
        edges=np.column_stack([indices[heads], relations, indices[tails]]).astype(np.int32),
        is_selected=graph.is_linkable[canonical] & (True if is_selected is None else is_selected),
        has_evidence=has_evidence[canonical],
    )


def _find_contradictions(prepared: PreparedPair, rescored: ScoredPairs) -> Ints:
    """Return rows of (seed's source, seed's target, competitor's source, competitor's target)."""
    pairs, probabilities = rescored.pairs, rescored.probabilities
    is_seed = pairs.is_in(prepared.seeds)
    seeds = _restore_indices(prepared, pairs[is_seed & (probabilities < MAX_SEED_PROBABILITY)])
    competitors = _restore_indices(prepared, pairs[~is_seed & (probabilities > MIN_COMPETITOR_PROBABILITY)])
    by_source, by_target = ({pair[side]: pair for pair in competitors.tolist()} for side in (0, 1))
    rows = [
        (source, target, *competitor)
        for source, target in seeds.tolist()
        if (competitor := by_source.get(source, by_target.get(target)))
    ]
    return np.array(sorted(rows), int).reshape(-1, 4)


def _list_predicate_matches(source: GraphView, target: GraphView, schema: SchemaMapping) -> pa.Table:
    rows, relations = [], schema.relations.correspondence if schema.relations else None
    for kind, correspondence, source_names, target_names in (
        (
            "relation",
            relations,
            source.relations,
            target.relations,
        ),
        ("attribute", schema.attributes, source.attributes, target.attributes),
    ):
        if correspondence is None:
            continue
        entries = zip(
            get_entry_rows(correspondence), correspondence.indices, correspondence.data, strict=True
        )
        for row, column, score in entries:
            # The later rows are the inverse relations, which repeat the earlier ones.
            if score >= MIN_PREDICATE_SCORE and row < len(source_names):
                names = str(source_names[row]), str(target_names[column % len(target_names)])
                rows.append(
                    (*names, float(score), f"inverse {kind}" if column >= len(target_names) else kind)
                )
    rows.sort(key=lambda row: (-round(row[2], 4), row[:2]))
    records = [dict(zip(PREDICATE_SCHEMA.names, row, strict=True)) for row in rows]
    return pa.Table.from_pylist(records, PREDICATE_SCHEMA)
