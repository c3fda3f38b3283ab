"""`hyperea.align`: from the user's arguments to a task, and from its result to an `Alignment`."""

import logging
import os
import time
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np

from hyperea.graphs import (
    Dataset,
    KnowledgeGraph,
    ReadLog,
    ReadOptions,
    load_graph,
    open_dataset,
    read_links,
)
from hyperea.graphs.cardinality import Cardinality, Duplicates
from hyperea.graphs.log import format_count
from hyperea.graphs.pair import find_link_indices
from hyperea.graphs.readers.inputs import Input
from hyperea.graphs.readers.links import KnownIdentifiers
from hyperea.matching.pairs import PairSet
from hyperea.matching.pipeline import run_alignment
from hyperea.matching.preprocessing.class_members import find_class_members
from hyperea.matching.types import EVIDENCE, AlignConfig, AlignmentTask, Graphs
from hyperea.results.alignment import Alignment
from hyperea.results.selection import Selection
from hyperea.results.writers.outputs import list_input_files
from hyperea.utils.arrays import Ints
from hyperea.utils.errors import InputError
from hyperea.utils.executor import create_executor
from hyperea.utils.storage import StrPath
lazy from hyperea.matching.comparators.model_vectors import read_model

logger = logging.getLogger("hyperea")

NO_LINKS = np.empty((0, 2), int)


def align(
    source: Input = None,
    target: Input = None,
    seeds: Input = None,
    *,
    source_attributes: Input = None,
    target_attributes: Input = None,
    dataset: StrPath | None = None,
    fold: int = 1,
    train_share: float | None = None,
    no_seeds: bool = False,
    rejected: Input = None,
    use: str | Sequence[str] = EVIDENCE,
    encoder: str | None = None,
    embeddings: StrPath | None = None,
    duplicates: Duplicates | None = None,
    threshold: float = 0.5,
    top_k: int = 1,
    source_type: str | None = None,
    target_type: str | None = None,
    seed: int = 0,
    **read_options: Any,
) -> Alignment:
    """Return the entities that two graphs share.

    Args:
        source: The first graph: a path, a DataFrame, an rdflib graph, a list of these, or a KnowledgeGraph.
        target: The second graph.
        seeds: Known links: a path, a DataFrame, a dict or pairs of identifiers.
        source_attributes: Attribute triples or entity tables of the first graph.
        target_attributes: The same for the second graph.
        dataset: A benchmark, instead of the two graphs. Its training links are the seeds.
        fold: The benchmark's fold.
        train_share: Split the benchmark's links by `seed`, and use this fraction as seeds.
        no_seeds: Do not use the benchmark's training links. `seeds` and `rejected` still apply.
        rejected: Pairs that are known not to match. Rows that it marks as accepted are seeds.
        use: Which of names, attributes and structure are evidence.
        encoder: A multilingual sentence encoder for the names, by hub name or directory.
        embeddings: The run directory of a model that was trained on these graphs, as further evidence.
        duplicates: Which graph may contain one entity several times. By default links are one-to-one.
        threshold: Keep the links with a higher probability. With 0, every source keeps its best candidate.
        top_k: The maximum number of targets for each source.
        source_type: Link only the entities of this class.
        target_type: The same for the second graph.
        seed: The random seed. The same seed gives the same links.
        read_options: The options of `hyperea.graphs.ReadOptions`, prefixed by `source_` or `target_`, such
            as `source_names="label"`, `source_ignore=["updated"]` and `target_id="sku"`.

    Raises:
        InputError: If a file or an argument is invalid.
    """
    start, log = time.perf_counter(), ReadLog()
    if seed < 0:
        raise InputError(f"seed must be at least 0, got {seed}.")
    config = AlignConfig(
        _parse_evidence(use, encoder), Cardinality.from_duplicates(duplicates), encoder, seed, top_k
    )
    selection, options = Selection(threshold, top_k, config.cardinality), _parse_read_options(read_options)
    inputs = [(source, source_attributes), (target, target_attributes)]
    if [any(part is not None for part in side) for side in inputs] != [dataset is None] * 2:
        raise InputError("Give a source graph and a target graph, or else a data set.")
    if dataset is None and (fold != 1 or train_share is not None):
        raise InputError("fold and train_share need a data set. Your own seeds are not split.")
    benchmark = None if dataset is None else open_dataset(dataset)

    with create_executor() as executor:
        graphs = _read_graphs(benchmark, inputs, options, executor)
        accepted, excluded = _read_labels(seeds, rejected, graphs, log)
        if benchmark and seeds is None and not no_seeds:
            training_links = benchmark.read_links(graphs, "train", fold, seed, train_share)
            accepted = np.concatenate([accepted, training_links])
        task = AlignmentTask(
            graphs,
            _check_seeds(accepted, excluded, config.cardinality, log),
            excluded,
            config,
            is_selected=(
                find_class_members(graphs[0], source_type, "source") if source_type else None,
                find_class_members(graphs[1], target_type, "target") if target_type else None,
            ),
            model=None if embeddings is None else read_model(embeddings, graphs, log),
        )
        result = run_alignment(task, executor, log)
    run = {
        "source": _describe_graph(graphs[0]),
        "target": _describe_graph(graphs[1]),
        "evidence": list(config.evidence),
        "encoder": encoder,
        "embeddings": embeddings and str(embeddings),
        "seed": seed,
        "notes": graphs[0].log.notes + graphs[1].log.notes + log.notes,
        "seconds": round(time.perf_counter() - start, 2),
    }
    files = tuple(list_input_files([*inputs[0], *inputs[1], seeds, rejected, dataset, embeddings]))
    return Alignment(
        result,
        selection,
        run,
        graphs[0].prefixes,
        graphs[1].prefixes,
        files,
        () if any(map(_is_in_memory, inputs)) else files,
    )


def _parse_evidence(use: str | Sequence[str], encoder: str | None) -> tuple[str, ...]:
    requested = {kind.strip().lower() for kind in (use.split(",") if isinstance(use, str) else use)}
    if not requested or requested - set(EVIDENCE):
        unknown = ", ".join(sorted(requested - set(EVIDENCE))) or "nothing"
        raise InputError(f"Cannot use {unknown} as evidence. Choose from {', '.join(EVIDENCE)}.")
    if encoder and "names" not in requested:
        raise InputError(
            f"encoder compares names, so use must include names, got {', '.join(sorted(requested))}."
        )
    return tuple(kind for kind in EVIDENCE if kind in requested)


def _parse_read_options(keywords: dict[str, Any]) -> list[ReadOptions]:
    if (
        unknown := keywords.keys()
        - ReadOptions.get_keywords("source_")
        - ReadOptions.get_keywords("target_").keys()
    ):
        raise TypeError(f"align() got an unexpected keyword argument {min(unknown)!r}")
    return [ReadOptions.from_keywords(keywords, prefix) for prefix in ("source_", "target_")]


def _read_graphs(
    benchmark: Dataset | None,
    inputs: list[tuple[Input, Input]],
    options: list[ReadOptions],
    executor: Executor,
) -> Graphs:
    def read_side(side: int) -> KnowledgeGraph:
        if benchmark:
            return benchmark.read_graph(side + 1, options[side])
        triples, attributes = inputs[side]
        return load_graph(triples, attributes, options[side])

    source, target = executor.map(read_side, (0, 1))
    logger.info(f"Source: {source}\nTarget: {target}")
    return source, target


def _read_labels(seeds: Input, rejected: Input, graphs: Graphs, log: ReadLog) -> tuple[Ints, Ints]:
    """Return the accepted and the rejected pairs. A row without a label has that of its file."""
    accepted, excluded = [NO_LINKS], [NO_LINKS]
    known = KnownIdentifiers(graphs[0].entities, graphs[1].entities)
    for given, default_label in ((seeds, 1), (rejected, -1)):
        if given is not None:
            links = read_links(given, log, include_rejected=True, known=known)
            if default_label > 0:
                links = links.drop_improbable(log)
            indices = find_link_indices(links, *graphs, log)
            labels = np.where(links.labels == 0, default_label, links.labels) * (indices >= 0).all(axis=1)
            accepted.append(indices[labels > 0])
            excluded.append(indices[labels < 0])
    return np.concatenate(accepted), np.concatenate(excluded)


def _check_seeds(accepted: Ints, rejected: Ints, cardinality: Cardinality, log: ReadLog) -> Ints:
    """Return the `accepted` pairs that are not `rejected`, and report those that violate `cardinality`."""
    seeds = PairSet.from_indices(*accepted.T)
    if (is_rejected := seeds.is_in(PairSet.from_indices(*rejected.T))).any():
        log.add_note(
            f"Skipped {format_count(int(is_rejected.sum()), 'seed')} that the rejected pairs also list."
        )
    seeds = seeds[~is_rejected]
    violation_count = sum(
        int((np.bincount(entities) > 1).sum())
        for entities, has_one_match in zip(seeds.endpoints, cardinality, strict=True)
        if has_one_match
    )
    if violation_count:
        log.add_note(
            f"The seeds give {format_count(violation_count, 'entity', 'entities')} several counterparts. "
            "They are kept; if a graph contains duplicates, pass --duplicates."
        )
    return np.column_stack(seeds.endpoints)


def _is_in_memory(given: Input) -> bool:
    if isinstance(given, list | tuple):
        return any(map(_is_in_memory, given))
    return not isinstance(given, str | os.PathLike | None)


def _describe_graph(graph: KnowledgeGraph) -> dict[str, object]:
    return {
        "files": graph.log.files,
        "entities": len(graph),
        "relation_triples": len(graph.relation_triples),
        "attribute_triples": len(graph.attribute_triples),
        "skipped_lines": graph.log.skipped_lines,
    }
