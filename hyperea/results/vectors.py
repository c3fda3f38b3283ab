"""A trained model's points, in a file that needs no torch."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hyperea.utils.arrays import Floats, Ints, Strings, to_strings
from hyperea.utils.errors import InputError
from hyperea.utils.storage import StrPath, write_atomically

FILE_NAME = "vectors.npz"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Vectors:
    """Row i of `source` is the point of `source_entities[i]`; `trained_links` holds row numbers."""

    source_entities: Strings
    target_entities: Strings
    source: Floats
    target: Floats
    trained_links: Ints
    space: dict[str, Any]

    def save(self, directory: StrPath) -> None:
        entities = [self.source_entities.to_pylist(), self.target_entities.to_pylist()]
        header = json.dumps({"format_version": FORMAT_VERSION, "space": self.space, "entities": entities})
        with write_atomically(Path(directory) / FILE_NAME) as temporary_path:
            encoded = np.frombuffer(header.encode(), np.uint8)
            np.savez(
                temporary_path,
                header=encoded,
                source=self.source,
                target=self.target,
                trained_links=self.trained_links,
            )

    def swap_sides(self) -> Vectors:
        links = self.trained_links[:, ::-1]
        return Vectors(
            self.target_entities, self.source_entities, self.target, self.source, links, self.space
        )

    @classmethod
    def load(cls, directory: StrPath) -> Vectors:
        """Return the vectors of the run `directory`, or of the file itself."""
        path = Path(directory) / FILE_NAME if Path(directory).is_dir() else Path(directory)
        try:
            with path.open("rb") as file, np.load(file) as stored:
                header = json.loads(stored["header"].tobytes())
                if header["format_version"] > FORMAT_VERSION:
                    raise InputError(f"The vectors in {directory} need a newer hyperea.")
                sources, targets = map(to_strings, header["entities"])
                points = stored["source"], stored["target"]
                return cls(sources, targets, *points, stored["trained_links"], header["space"])
        except InputError:
            raise
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{path} is missing, damaged or contains no vectors. "
                "Give the directory of a finished run, such as lightning_logs/version_0."
            ) from error
