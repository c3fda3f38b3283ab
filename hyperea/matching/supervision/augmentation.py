"""Makes the training links resemble the pairs that the scorer has to classify.

Labeled links are a biased sample: all have a match, and all pseudo-labels share a unique key. So some lose
their counterpart, and some targets are replaced by augmented copies whose keys are removed or corrupted.
"""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from hyperea.matching.preprocessing.prepare import PreparedPair
from hyperea.matching.preprocessing.prepared_graph import NAME_ATTRIBUTE, PreparedGraph
from hyperea.matching.types import LabeledPairs
from hyperea.utils.arrays import Ints, Strings, to_strings
from hyperea.utils.similarity import DenseCosine

DROPPED_FRACTION, AUGMENTED_FRACTION = 0.3, 0.9
# Bounds on the fraction of augmented entities that lose their keys. The others' keys are corrupted.
KEYLESS_FRACTION_BOUNDS = 0.1, 0.6
REPLACED_KEY_FRACTION = 0.2


@dataclass(frozen=True)
class Augmentation:
    """How the training links are perturbed.

    Attributes:
        dropped_targets: The targets that are absent in training, so that their sources are dangling.
        dropped_sources: The same for the other direction.
        augmented: The targets that have a copy, sorted. That of the i-th is entity `len(target) + i`.
        target: The target graph, followed by the copies.
        texts: The prepared texts, followed by the corrupted keys.
        name_vectors: The vectors of the names, if any, followed by those of the copies.
    """

    dropped_targets: Ints
    dropped_sources: Ints
    augmented: Ints
    target: PreparedGraph
    texts: Strings
    name_vectors: DenseCosine | None


def augment_training_links(
    prepared: PreparedPair,
    labels: LabeledPairs,
    unique_keys: Ints,
    name_vectors: DenseCosine | None,
    rng: np.random.Generator,
) -> Augmentation:
    links = labels.training
    draws = rng.random(len(links))
    dropped_targets = links.targets[draws < DROPPED_FRACTION / 2]
    dropped_sources = links.sources[(draws >= DROPPED_FRACTION / 2) & (draws < DROPPED_FRACTION)]
    pseudo_labels = labels.pairs[labels.is_training & ~labels.is_known]
    augmented = np.sort(pseudo_labels.targets[rng.random(len(pseudo_labels)) < AUGMENTED_FRACTION])
    target, texts = prepared.target, prepared.texts
    if len(augmented):
        target, texts = _append_copies(prepared, augmented, unique_keys[:, 2], rng)
    if name_vectors:
        has_name = target.primary_names[len(prepared.target) :] >= 0
        scales = (has_name * rng.uniform(0.5, 1, len(has_name)))[:, None].astype(np.float32)
        source_vectors, target_vectors = name_vectors.sides
        copies = target_vectors[augmented] * scales
        name_vectors = DenseCosine(source_vectors, np.concatenate([target_vectors, copies]))
    return Augmentation(dropped_targets, dropped_sources, augmented, target, texts, name_vectors)


def _append_copies(
    prepared: PreparedPair, entities: Ints, key_texts: Ints, rng: np.random.Generator
) -> tuple[PreparedGraph, Strings]:
    """Return the target and the texts, with copies of `entities` whose `key_texts` are perturbed."""
    target, texts = prepared.target, prepared.texts
    facts = target.facts[np.isin(target.facts[:, 0], entities)]
    is_key = np.isin(facts[:, 2], key_texts)
    facts[:, 0] = entities.searchsorted(facts[:, 0])
    # Keys are removed about as often as names are missing, but never from an entity that has nothing else.
    unnamed_fraction = max((graph.primary_names[graph.is_linkable] < 0).mean() for graph in prepared.graphs)
    keyless_fraction = np.clip(unnamed_fraction, *KEYLESS_FRACTION_BOUNDS)
    has_only_keys = np.bincount(facts[~is_key, 0], minlength=len(entities)) == 0
    has_only_keys &= ~np.isin(entities, target.edges[:, [0, 2]])
    is_corrupted = (has_only_keys | (rng.random(len(entities)) > keyless_fraction))[facts[:, 0]] & is_key
    originals = texts.take(facts[is_corrupted, 2]).to_pylist()
    # Another key, reversed, has the statistics of text but resembles nothing in either graph.
    noise = [originals[index][::-1] for index in rng.permutation(len(originals))]
    corrupted = [_corrupt_text(*arguments, rng) for arguments in zip(originals, noise, strict=True)]

    is_name = facts[:, 1] == NAME_ATTRIBUTE
    is_primary = is_name & (facts[:, 2] == target.primary_names[entities][facts[:, 0]])
    facts[is_corrupted, 2] = len(texts) + np.arange(len(corrupted))
    is_kept = ~is_key | is_corrupted
    primary_names = np.full(len(entities), -1)
    for names in (facts[is_kept & is_name], facts[is_kept & is_primary]):
        primary_names[names[:, 0]] = names[:, 2]
    facts[:, 0] += len(target)
    edges = np.concatenate([target.edges, target.edges[:, ::-1]])
    edges = edges[np.isin(edges[:, 0], entities)]
    edges[:, 0] = len(target) + entities.searchsorted(edges[:, 0])
    augmented_target = replace(
        target,
        edges=np.concatenate([target.edges, edges]),
        primary_names=np.concatenate([target.primary_names, primary_names]),
        facts=np.concatenate([target.facts, facts[is_kept]]),
    )
    return augmented_target, pa.concat_arrays([texts, to_strings(corrupted)])


def _corrupt_text(text: str, noise: str, rng: np.random.Generator) -> str:
    """Return `text` misspelled, with a word deleted, replaced or inserted, or else replaced by `noise`."""
    words, noise_words = text.split(), noise.split() or ["x"]
    draw, index = rng.random(), int(rng.integers(len(words)))
    noise_word = noise_words[rng.integers(len(noise_words))]
    if draw < REPLACED_KEY_FRACTION:
        return noise
    if draw < 0.5 or len(words) == 1:
        word = words[index]
        start = int(rng.integers(len(word)))
        words[index] = word[:start] + noise_word[: rng.integers(3)] + word[start + int(rng.integers(1, 4)) :]
    else:
        words[index : index + 1] = ([], [noise_word], [words[index], noise_word])[rng.integers(3)]
    return " ".join(words).strip()
