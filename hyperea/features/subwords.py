"""Subword embeddings of names: fastText, or hashed character n-grams."""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import scipy.sparse as sp
lazy import fasttext

from hyperea.features.fasttext_files import read_word_vectors
from hyperea.features.text import hash_ngrams, normalize_text, tokenize_words
from hyperea.utils.arrays import Floats, Ints, Strings

# With fewer than ten threads fastText leaves part of its table uninitialized.
FASTTEXT_THREADS = 12
FASTTEXT_BUCKETS = 200_000
BALANCE_SMOOTHING, BALANCE_EXPONENT = 0.2, 6


def encode_fitted_fasttext(names: Strings, source_count: int, dim: int) -> Floats:
    """Return for each of `names` a sum of fastText subword vectors, weighted by IDF and graph balance.

    The first `source_count` names belong to the source graph. The learning rate is zero: training on so
    little text degrades subword similarity and is not deterministic.
    """
    rows, codes, vocabulary = tokenize_words(normalize_text(names))
    if not len(vocabulary):
        return np.zeros((len(names), dim), np.float32)
    with tempfile.TemporaryDirectory() as directory:
        corpus = Path(directory) / "words.txt"
        corpus.write_text("\n".join(vocabulary.to_pylist()) + "\n", encoding="utf-8")
        model = fasttext.train_unsupervised(
            str(corpus), dim=dim, minn=3, maxn=4, minCount=1, epoch=1, lr=0, ws=1, loss="hs",
            bucket=FASTTEXT_BUCKETS, thread=FASTTEXT_THREADS, verbose=0,
        )  # fmt: skip
    subwords = [model.get_subwords(word)[1] for word in vocabulary.to_pylist()]
    lengths = np.array([len(parts) for parts in subwords])
    table = np.asarray(model.f.getInputMatrix())
    name_terms = _build_incidence_matrix(rows, codes, (len(names), len(vocabulary)))
    word_subwords = _build_incidence_matrix(
        np.arange(len(lengths)).repeat(lengths), np.concatenate(subwords), (len(lengths), len(table))
    )
    word_weights = _compute_idf(name_terms) * _compute_balance(name_terms, source_count) / np.sqrt(lengths)
    subword_weights = _compute_balance(name_terms @ word_subwords, source_count) ** BALANCE_EXPONENT
    word_vectors = _scale_columns(word_subwords, subword_weights) @ table
    del model, table  # They take over 400 MiB.
    return np.asarray(_scale_columns(name_terms, word_weights) @ word_vectors)


def encode_hashed_ngrams(names: Strings, source_count: int, dim: int) -> Floats:
    """Return for each of `names` its weighted character 2- and 3-grams, feature-hashed to `dim` columns."""
    normalized = normalize_text(names)
    rows, hashes = (
        np.concatenate(parts)
        for parts in zip(hash_ngrams(normalized, 2), hash_ngrams(normalized, 3), strict=True)
    )
    ngrams, codes = np.unique(hashes, return_inverse=True)
    name_terms = _build_incidence_matrix(rows, codes, (len(names), len(ngrams)))
    signs = np.where(ngrams >> np.uint64(63), -1, 1)
    weights = (
        signs * _compute_idf(name_terms) * _compute_balance(name_terms, source_count) ** BALANCE_EXPONENT
    )
    coordinates = ((ngrams >> np.uint64(32)) % np.uint64(dim)).astype(int)
    table = _build_incidence_matrix(np.arange(len(ngrams)), coordinates, (len(ngrams), dim))
    return np.asarray((_scale_columns(name_terms, weights) @ table).toarray())


def encode_pretrained_fasttext(names: Strings, model: str) -> Floats:
    """Return the sum of each name's unit word vectors. `model` is a .bin or .vec file, or a hub name."""
    rows, codes, vocabulary = tokenize_words(pc.replace_substring_regex(names, r"[^\pL\pN\pM]+", " "))
    table = read_word_vectors(model, vocabulary)
    return np.asarray(
        _build_incidence_matrix(rows, codes, (len(names), len(vocabulary))) @ normalize_vectors(table)
    )


def normalize_vectors(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))


def _build_incidence_matrix(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sp.csr_array:
    return sp.csr_array((np.ones(len(rows), bool), (rows, columns)), shape).astype(np.float32)


def _scale_columns(matrix: sp.csr_array, column_weights: Floats) -> sp.csr_array:
    return matrix @ sp.diags_array(column_weights.astype(np.float32))


def _compute_idf(name_terms: sp.csr_array) -> Floats:
    return np.asarray(np.log1p(name_terms.shape[0] / name_terms.sum(axis=0)))


def _compute_balance(name_terms: sp.csr_array, source_count: int) -> Floats:
    """Return per term 1 if it is equally frequent in both graphs, and less the more skewed it is."""
    graph_terms = name_terms[:source_count], name_terms[source_count:]
    smoothing = BALANCE_SMOOTHING / min(terms.shape[0] for terms in graph_terms)
    source_frequency, target_frequency = (
        np.bincount(terms.indices, minlength=terms.shape[1]) / terms.shape[0] + smoothing
        for terms in graph_terms
    )
    return np.asarray(
        2 * np.sqrt(source_frequency * target_frequency) / (source_frequency + target_frequency)
    )
