"""A disk cache of computed arrays."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np

from hyperea.utils.arrays import Strings
from hyperea.utils.errors import InputError
from hyperea.utils.storage import get_cache_directory, write_atomically

logger = logging.getLogger("hyperea")


def load_or_compute(
    texts: Strings, cache_key: tuple[object, ...], compute: Callable[[], np.ndarray]
) -> np.ndarray:
    """Return the result of `compute`, cached under a digest of `texts` and `cache_key`."""
    name = hashlib.sha256(repr((cache_key, texts.to_pylist())).encode()).hexdigest()[:32] + ".npz"
    try:
        # Unlike a bare array, an archive has checksums.
        with (get_cache_directory("features") / name).open("rb") as file:
            return np.asarray(np.load(file)["vectors"])
    except FileNotFoundError, NotADirectoryError, PermissionError:
        pass
    except Exception:
        logger.warning(f"The cached features {name} are damaged and will be recomputed.")
    vectors = compute()
    try:
        with write_atomically(get_cache_directory("features") / name) as temporary_path:
            np.savez(temporary_path, vectors=vectors)
    except (OSError, InputError) as error:
        logger.warning(f"The features were not cached. Set HYPEREA_CACHE to a writable directory. {error}")
    return vectors


def get_model_version(model: str | None) -> object:
    """Return the name, size and mtime of each file of a local `model`, or `model` if it is not local."""
    if model is None or not Path(model).exists():
        return model
    path = Path(model).resolve()
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
