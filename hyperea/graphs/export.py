"""Write a generated pair in the OpenEA layout."""

from pathlib import Path

import numpy as np

from hyperea.graphs.datasets import FOLDS, PARTS
from hyperea.graphs.generator import GeneratedPair
from hyperea.graphs.statements import get_columns
from hyperea.utils.arrays import Strings, join_strings
from hyperea.utils.errors import InputError
from hyperea.utils.storage import StrPath, write_atomically

LINES_PER_WRITE = 200_000


def check_directory_empty(path: StrPath) -> None:
    if Path(path).exists() and (not Path(path).is_dir() or any(Path(path).iterdir())):
        raise InputError(f"{path} exists and is not an empty directory. Choose another path.")


def write_openea(pair: GeneratedPair, path: StrPath, description: str) -> None:
    """Write the triples, the links, five 20/10/70 folds and a README with `description` to `path`."""
    check_directory_empty(path)
    with write_atomically(path) as directory:
        directory.mkdir()
        (directory / "README").write_text(description + "\n", encoding="utf-8")
        for side, table in enumerate(pair.sides, 1):
            subjects, predicates, objects, literal = get_columns(table)
            lines = join_strings(subjects, "\t", predicates, "\t", objects, "\n")
            _write_lines(directory / f"rel_triples_{side}", lines.filter(~literal))
            _write_lines(directory / f"attr_triples_{side}", lines.filter(literal))
        links = join_strings(pair.links.sources, "\t", pair.links.targets, "\n")
        _write_lines(directory / "ent_links", links)
        for fold in range(5):
            order = np.roll(np.arange(len(links)), -fold * len(links) // 5)
            parts = np.split(order, [len(links) // 5, 3 * len(links) // 10])
            for name, part in zip(PARTS, parts, strict=True):
                _write_lines(directory / FOLDS / str(fold + 1) / f"{name}_links", links.take(part))


def _write_lines(path: Path, lines: Strings) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        for start in range(0, len(lines), LINES_PER_WRITE):
            file.writelines(lines.slice(start, LINES_PER_WRITE).to_pylist())
