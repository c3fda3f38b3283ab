import os
from pathlib import Path

import numpy as np
import pytest

from hyperea.features.nodes import NodeFeatures
from hyperea.utils.arrays import to_strings
from tests.features.samples import SOURCES, TARGETS
from tests.helpers import write_file


@pytest.mark.parametrize("kind", ["fasttext", "ngrams"])
def test_similar_names_get_similar_vectors_and_empty_names_get_zeros(kind):
    vectors = NodeFeatures(kind, 64)(SOURCES, TARGETS)
    assert (vectors[:3] @ vectors[4:].T).argmax(axis=1).tolist() == [0, 1, 2]
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 1, 0, 1, 1, 1], abs=1e-5)


def test_features_are_cached_and_corrupt_entry_is_recomputed(monkeypatch, tmp_path):
    monkeypatch.setenv("HYPEREA_CACHE", str(tmp_path))
    features = NodeFeatures("fasttext", 16)
    first = features(SOURCES, TARGETS)
    (entry,) = Path(tmp_path).rglob("*.npz")
    entry.write_bytes(entry.read_bytes()[:200])
    assert np.array_equal(features(SOURCES, TARGETS), first)
    monkeypatch.delattr(NodeFeatures, "_encode")
    assert np.array_equal(features(SOURCES, TARGETS), first)


def test_vec_files_apply_to_one_or_both_graphs_and_edits_invalidate_the_cache():
    path = write_file("en.vec", "3 2\nlake 1 0 \nGeneva 0 2 \nunused 5 5 \n")
    vectors = NodeFeatures(models=(str(path), None))(SOURCES, TARGETS)
    assert vectors[[0, 1, 5]] == pytest.approx(np.array([[0, 0], [0.5**0.5] * 2, [0.5**0.5] * 2]))
    write_file(path, "lake 1 0\n")
    os.utime(path, (1, 1))
    other = write_file("fr.vec", "aéroport 0 3\n")
    vectors = NodeFeatures(models=(str(path), str(other)))(SOURCES, TARGETS)
    assert vectors[[1, 4]].tolist() == [[1, 0], [0, 1]]


def test_sentence_encoder_matches_synonyms(encoder):
    vectors = NodeFeatures("sentence", models=(encoder, None))(
        to_strings(["car", "doctor", ""]), to_strings(["automobile", "physician"])
    )
    assert (vectors[:2] @ vectors[3:].T).argmax(axis=1).tolist() == [0, 1]
    assert not vectors[2].any()
