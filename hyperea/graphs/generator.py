"""Synthetic graph pairs: two partial, noisy samples of one latent graph.

The latent graph is a tree with heavy-tailed branching, plus edges to hubs and to nearby nodes of the tree.
All sampling uses `Generator.random`, whose stream NumPy keeps stable.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hyperea.graphs.readers.links import LinkList
from hyperea.graphs.statements import Statements, build_statements, concatenate_statements
from hyperea.utils.arrays import (
    TEXT,
    Floats,
    Ints,
    Mask,
    Strings,
    invert_permutation,
    join_strings,
    to_strings,
)
from hyperea.utils.errors import InputError

MIN_ENTITIES, MAX_ENTITIES = 20, 10_000_000
TYPE_COUNT = 8
EDGE_KEEP_RATE = 0.85
# Noise in the target's names: a translated word, a misspelled word, an unrelated name.
TRANSLATION_RATE, TYPO_RATE, RENAME_RATE = 0.2, 0.25, 0.15
VALUE_KEEP_RATE, VALUE_ERROR_RATE = 0.6, 0.1
SYLLABLES = to_strings([consonant + vowel for consonant in "bdfghjklmnprstvz" for vowel in "aeiou"])


@dataclass(frozen=True)
class GeneratedPair:
    sides: tuple[Statements, Statements]
    links: LinkList


class _RandomSampler:
    def __init__(self, seed: int) -> None:
        self.sample_uniform = np.random.default_rng(seed).random

    def sample_mask(self, probability: float, count: int) -> Mask:
        return self.sample_uniform(count) < probability

    def sample_integers(self, limit: int | Ints, count: int, skew: float = 1) -> Ints:
        """Return `count` integers in [0, `limit`). A `skew` above 1 favors small ones by a power law."""
        fractions: Floats = self.sample_uniform(count) ** skew
        return (fractions * limit).astype(np.int64)

    def sample_permutation(self, count: int) -> Ints:
        return np.argsort(self.sample_uniform(count))


class _LatentGraph:
    def __init__(self, size: int, sampler: _RandomSampler) -> None:
        self.size = size
        self.parents = sampler.sample_integers(np.arange(size), size, skew=2)
        self.types = sampler.sample_integers(TYPE_COUNT, size, skew=1.5)
        self.edges = self._sample_edges(sampler)
        self.syllables = sampler.sample_integers(len(SYLLABLES), 3 * size).reshape(size, 3)
        self.syllables[sampler.sample_mask(0.4, size), 2] = -1
        first_words, frequent_words = (
            sampler.sample_integers(size, size),
            sampler.sample_integers(size, size, skew=3),
        )
        # Half of the entities inherit their parent's word, so nearby nodes have similar names.
        self.words = np.column_stack(
            [first_words, np.where(sampler.sample_mask(0.5, size), first_words[self.parents], frequent_words)]
        )
        self.values = {
            "founded": sampler.sample_integers(60_000, size),
            "size": sampler.sample_integers(100_000, size, skew=3),
            "sector": sampler.sample_integers(min(size, 40), size, skew=2),
        }

    def _sample_edges(self, sampler: _RandomSampler) -> Ints:
        """Return (head, relation, tail) rows. The relation depends on the edge's role and the tail's type."""
        size, nodes = self.size, np.arange(self.size)
        tree_order = np.lexsort((self.parents, self.parents[self.parents]))
        tree_positions = invert_permutation(tree_order)
        hub_heads, local_heads = (
            sampler.sample_integers(size, size),
            sampler.sample_integers(size, 3 * size // 2, skew=1.3),
        )
        local_tails = tree_order[
            (tree_positions[local_heads] + 1 + sampler.sample_integers(20, len(local_heads), skew=2)) % size
        ]
        roles = [
            (nodes, self.parents),
            (hub_heads, sampler.sample_integers(size, size, skew=4)),
            (local_heads, local_tails),
        ]
        edges = np.concatenate(
            [
                np.column_stack([heads, role * TYPE_COUNT + self.types[tails], tails])
                for role, (heads, tails) in enumerate(roles)
            ]
        )
        return edges[edges[:, 0] != edges[:, 2]]


def generate(entities: int = 1000, overlap: float = 0.8, seed: int = 0) -> GeneratedPair:
    """Return two graphs of `entities` entities each, of which the fraction `overlap` is in both."""
    if not MIN_ENTITIES <= entities <= MAX_ENTITIES:
        raise InputError(f"entities must be in [{MIN_ENTITIES}, {MAX_ENTITIES:,}], got {entities}.")
    if not 0 <= overlap <= 1:
        raise InputError(f"overlap must be in [0, 1], got {overlap}.")
    if seed < 0:
        raise InputError(f"seed must be non-negative, got {seed}.")
    sampler = _RandomSampler(seed)
    shared_count = round(overlap * entities)
    latent = _LatentGraph(2 * entities - shared_count, sampler)
    # Real graphs share their high-degree entities, which are the latent graph's lowest indices.
    order = np.argsort(
        sampler.sample_uniform(latent.size)
        * np.minimum(1, (1 + np.arange(latent.size)) / (0.05 * latent.size))
    )
    members = (order[:entities], np.concatenate([order[:shared_count], order[entities:]]))
    sides, identifiers = [], []
    for host, nodes in zip(("source", "target"), members, strict=True):
        base, is_noisy = f"http://{host}.example/", host == "target"
        identifiers.append(
            join_strings(f"{base}E", _format_integers(sampler.sample_permutation(latent.size)))
        )
        relations = _sample_relation_triples(latent, nodes, identifiers[-1], base, sampler)
        attributes = _sample_attribute_triples(
            latent, nodes, identifiers[-1].take(nodes), base, is_noisy, sampler
        )
        table = concatenate_statements([relations, attributes])
        sides.append(table.take(sampler.sample_permutation(len(table))))
    linked = order[:shared_count][sampler.sample_permutation(shared_count)]
    links = LinkList.from_columns(
        "the generated links", identifiers[0].take(linked), identifiers[1].take(linked)
    )
    return GeneratedPair((sides[0], sides[1]), links)


def _sample_relation_triples(
    latent: _LatentGraph, nodes: Ints, identifiers: Strings, base: str, sampler: _RandomSampler
) -> Statements:
    edges = latent.edges[np.isin(latent.edges[:, [0, 2]], nodes).all(axis=1)]
    heads, relations, tails = edges[sampler.sample_mask(EDGE_KEEP_RATE, len(edges))].T
    inverted = sampler.sample_mask(0.15, 3 * TYPE_COUNT)[relations]
    heads, tails = np.where(inverted, tails, heads), np.where(inverted, heads, tails)
    predicates = join_strings(f"{base}R", _format_integers(sampler.sample_permutation(3 * TYPE_COUNT))).take(
        relations
    )
    return build_statements(identifiers.take(heads), predicates, identifiers.take(tails), False)


def _sample_attribute_triples(
    latent: _LatentGraph, nodes: Ints, subjects: Strings, base: str, is_noisy: bool, sampler: _RandomSampler
) -> Statements:
    count = len(nodes)

    def build_attribute(name: str, values: Strings) -> Statements:
        return build_statements(subjects, pa.repeat(pa.scalar(base + name, TEXT), count), values, True)

    parts = [build_attribute("name", _sample_names(latent, nodes, is_noisy, sampler))]
    for name, true_codes in latent.values.items():
        is_corrupted = sampler.sample_mask(VALUE_ERROR_RATE * is_noisy, count)
        codes = true_codes[np.where(is_corrupted, sampler.sample_integers(latent.size, count), nodes)]
        if name == "founded":
            values = pa.array(np.datetime64("1850-01-01") + codes.astype("timedelta64[D]")).cast(TEXT)
        else:
            values = _format_integers(codes) if name == "size" else _join_syllables(latent.syllables[codes])
        parts.append(build_attribute(name, values).filter(sampler.sample_mask(VALUE_KEEP_RATE, count)))
    return concatenate_statements(parts)


def _sample_names(latent: _LatentGraph, nodes: Ints, is_noisy: bool, sampler: _RandomSampler) -> Strings:
    count, words = len(nodes), latent.words[nodes]
    if is_noisy:
        translation = np.where(
            sampler.sample_mask(TRANSLATION_RATE, latent.size),
            sampler.sample_permutation(latent.size),
            np.arange(latent.size),
        )
        words = translation[words]
        renamed = sampler.sample_mask(RENAME_RATE, count)
        words[renamed] = sampler.sample_integers(latent.size, 2 * int(renamed.sum())).reshape(-1, 2)
    word_texts = []
    for word in words.T:
        syllables = latent.syllables[word]
        typo_rows = np.flatnonzero(sampler.sample_mask(TYPO_RATE * is_noisy, count))
        syllables[typo_rows, sampler.sample_integers(3, len(typo_rows))] = sampler.sample_integers(
            len(SYLLABLES), len(typo_rows)
        )
        word_texts.append(pc.utf8_capitalize(_join_syllables(syllables)))
    return join_strings(word_texts[0], " ", word_texts[1])


def _join_syllables(syllables: Ints) -> Strings:
    return join_strings(
        *(SYLLABLES.take(pa.array(codes, mask=codes < 0)).fill_null("") for codes in syllables.T)
    )


def _format_integers(integers: Ints) -> Strings:
    return pa.array(integers).cast(TEXT)
