"""Readers of fastText's .bin and .vec files."""

import contextlib
import io
import mmap
import re
import struct
from pathlib import Path

import numpy as np
lazy import fasttext
lazy from huggingface_hub import hf_hub_download

from hyperea.graphs.readers.files import InputFile
from hyperea.utils.arrays import Floats, Strings
from hyperea.utils.errors import InputError

HUB_NAME = re.compile(r"[\w.-]+/[\w.-]+")
BINARY_MAGIC = 793712314
CENTROID_COUNT = 256


def read_word_vectors(model: str, vocabulary: Strings) -> Floats:
    """Return a row for each word of `vocabulary`. `model` is a .bin file, a .vec file or a hub name."""
    path = _locate_model(model)
    return _read_binary(path, vocabulary) if path.suffix == ".bin" else _read_text(path, vocabulary)


def _locate_model(model: str) -> Path:
    if Path(model).is_file():
        return Path(model)
    if not HUB_NAME.fullmatch(model) or re.search(r"\.(bin|vec|gz)$", model):
        raise InputError(f"{model} does not exist. Give a .bin or .vec file, or a hub name.")
    try:
        return Path(hf_hub_download(model, "model.bin"))
    except Exception as error:
        raise InputError(
            f"Cannot download model.bin of {model} ({type(error).__name__}). Check the name, or give "
            "the path of a local .bin or .vec file."
        ) from error


def _read_binary(path: Path, vocabulary: Strings) -> Floats:
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            _skip_model(content)
        with contextlib.redirect_stderr(io.StringIO()):
            model = fasttext.load_model(str(path))
    except (ValueError, MemoryError, OverflowError, struct.error) as error:
        raise InputError(f"{path} is truncated, or is not a fastText .bin file. Copy it again.") from error
    vectors = [model.get_word_vector(word) for word in vocabulary.to_pylist()]
    return np.array(vectors, np.float32).reshape(len(vocabulary), model.get_dimension())


def _skip_model(content: mmap.mmap) -> None:
    """Seek through every section of a .bin file. fastText itself does not check for the end of the file.

    Raises:
        ValueError, struct.error: If a section ends after the file does.
    """

    def unpack(layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, content.read(struct.calcsize(layout)))

    def skip_quantizer() -> None:
        content.seek(4 * CENTROID_COUNT * unpack("<i12x")[0], io.SEEK_CUR)

    def skip_matrix(is_quantized: int) -> None:
        has_norms = is_quantized and unpack("<?")[0]
        row_count, column_count = unpack("<qq")
        content.seek(unpack("<i")[0] if is_quantized else 4 * row_count * column_count, io.SEEK_CUR)
        if is_quantized:
            skip_quantizer()
        if has_norms:
            content.seek(row_count, io.SEEK_CUR)
            skip_quantizer()

    magic, entry_count, pruned_count = unpack("<i60xi16xq")
    if magic != BINARY_MAGIC:
        raise ValueError(f"The magic number is {magic}.")
    for _ in range(entry_count):  # A null-terminated word, an 8-byte count and a 1-byte type.
        if (word_end := content.find(b"\0")) < 0:
            raise ValueError("The dictionary is incomplete.")
        content.seek(word_end + 10)
    content.seek(8 * max(pruned_count, 0), io.SEEK_CUR)
    (is_quantized,) = unpack("<?")
    skip_matrix(is_quantized)
    skip_matrix(unpack("<?")[0] and is_quantized)


def _read_text(path: Path, vocabulary: Strings) -> Floats:
    """Parse only the rows of `vocabulary`. A word that the file lacks falls back to its lowercase form."""
    word_forms = [(word.encode(), word.lower().encode()) for word in vocabulary.to_pylist()]
    required = {form for pair in word_forms for form in pair}
    vectors: dict[bytes, Floats] = {}
    dim = row_count = declared_count = 0
    for first_line, block in InputFile(path).iterate_line_blocks():
        lines = block.splitlines()
        for line_number, line in enumerate(lines, first_line):
            word, _, rest = line.partition(b" ")
            if line_number == 1 and word.isdigit() and rest.strip().isdigit():
                declared_count = int(word)
            elif line:
                row_count += 1
                # The last line of a block may be that of a truncated file.
                if not dim or word in required or line is lines[-1]:
                    dim = len(vector := _parse_vector(rest, dim, f"{path}, line {line_number}"))
                    vectors.setdefault(word, vector)
    if not dim:
        raise InputError(f"{path} is empty: it contains no word vectors.")
    if row_count < declared_count:
        raise InputError(
            f"{path} is truncated: its header declares {declared_count:,} words, and it has {row_count:,}. "
            "Copy it again or, if you shortened it, correct the header."
        )
    zeros = np.zeros(dim, np.float32)
    rows = [vectors.get(exact, vectors.get(lower, zeros)) for exact, lower in word_forms]
    return np.array(rows, np.float32).reshape(len(rows), dim)


def _parse_vector(text: bytes, dim: int, location: str) -> Floats:
    """Return the numbers of `text`, of which there must be `dim` unless that is 0."""
    with contextlib.suppress(ValueError):
        vector = np.array(text.split(), np.float32)
        if len(vector) and dim in (0, len(vector)) and np.isfinite(vector).all():
            return vector
    raise InputError(f"{location}: expected a word and {dim or 'its'} numbers.")
