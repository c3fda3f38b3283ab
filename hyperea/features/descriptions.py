"""Entity descriptions and their tokenization."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hyperea.features.text import tokenize_words
from hyperea.graphs import KnowledgeGraph
from hyperea.graphs.names import select_labels
from hyperea.utils.arrays import Ints, Strings, is_nonempty, matches_pattern


def get_descriptions(graph: KnowledgeGraph) -> Strings:
    """Return each entity's value of a description attribute, or its name if it has none."""
    predicates = np.flatnonzero(matches_pattern(graph.attributes, "[dD]escription"))
    descriptions = select_labels(
        len(graph), len(graph.attributes), graph.values, graph.attribute_triples, predicates
    )
    return pc.if_else(pa.array(is_nonempty(descriptions)), descriptions, graph.names.primary)


def encode_first_words(texts: Strings, count: int) -> tuple[Strings, Ints]:
    """Return a vocabulary and the indices of each text's first words: [len(texts), count], -1 padded."""
    rows, codes, vocabulary = tokenize_words(pc.replace_substring_regex(texts, r"[^\pL\pN\pM ]+", ""))
    positions = np.arange(len(rows)) - rows.searchsorted(rows)
    is_kept = positions < count
    used_codes, codes = np.unique(codes[is_kept], return_inverse=True)
    word_indices = np.full((len(texts), count), -1)
    word_indices[rows[is_kept], positions[is_kept]] = codes
    return vocabulary.take(used_codes), word_indices
