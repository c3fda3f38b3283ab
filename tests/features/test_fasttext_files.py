from pathlib import Path

import fasttext
import numpy as np
import pytest

from hyperea import InputError
from hyperea.features.fasttext_files import read_word_vectors
from hyperea.features.nodes import NodeFeatures
from hyperea.utils.arrays import to_strings
from tests.features.samples import SOURCES, TARGETS
from tests.helpers import write_file


def test_bin_files_and_hub_names_reproduce_fasttext_vectors(monkeypatch):
    model = fasttext.train_unsupervised(
        str(write_file("c.txt", "lake geneva\n" * 50)), dim=8, bucket=500, lr=0, thread=12, verbose=0
    )
    model.save_model("model.bin")
    monkeypatch.setattr("hyperea.features.fasttext_files.hf_hub_download", lambda repository, name: name)
    expected = model.get_sentence_vector("Lake Geneva")
    for name in ("model.bin", "someone/fasttext-vectors"):
        assert NodeFeatures(models=(name, None))(SOURCES, TARGETS)[1] == pytest.approx(
            expected / np.linalg.norm(expected), abs=1e-6
        )


@pytest.mark.parametrize("is_quantized", [False, True])
def test_every_truncation_of_a_bin_file_is_rejected(is_quantized):
    corpus = write_file("c.txt", "__label__a lake geneva\n" * 50)
    model = fasttext.train_supervised(str(corpus), dim=4, bucket=300, maxn=3, lr=0, thread=12, verbose=0)
    if is_quantized:
        model.quantize(qnorm=True)
    model.save_model("model.bin")
    assert read_word_vectors("model.bin", to_strings(["lake"]))[0] == pytest.approx(model["lake"])
    content = Path("model.bin").read_bytes()
    for size in [*range(0, len(content), 37), len(content) - 1]:
        with pytest.raises(InputError, match="truncated"):
            read_word_vectors(str(write_file("cut.bin", content[:size])), to_strings(["lake"]))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.vec", "lake 1 2\nGeneva 1\n", "line 2"),
        ("a.vec", "", "empty"),
        ("a.vec", "3 2\nlake 1 2\nother 1 2\n", "declares 3 words"),
        ("a.vec", "lake 1 2\nother 1", "line 2"),
        ("a.bin", "text", "not a fastText"),
        ("b.vec", None, "does not exist"),
    ],
)
def test_invalid_vector_file_error_names_the_cause(name, content, message):
    if content is not None:
        write_file(name, content)
    with pytest.raises(InputError, match=message):
        NodeFeatures(models=(name, None))(SOURCES, TARGETS)
