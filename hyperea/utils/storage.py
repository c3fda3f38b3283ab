"""The cache directory and atomic writes."""

import errno
import os
import shutil
import stat
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

lazy from pooch import os_cache

from hyperea.utils.errors import InputError

type StrPath = str | os.PathLike[str]


def get_cache_directory(purpose: str) -> Path:
    directory = Path(os.environ.get("HYPEREA_CACHE") or os_cache("hyperea")) / purpose
    directory.mkdir(parents=True, exist_ok=True)
    return directory


@contextmanager
def write_atomically(path: StrPath, sources: Collection[Path] | None = None) -> Iterator[Path]:
    """Yield a temporary path, for a file or a directory, that is renamed to `path` on success.

    Args:
        sources: The files whose content it copies, which it must be no more readable than. If there are
            none, the data came from memory, and only the owner can read it.
    """
    final_path = Path(path).resolve()
    temporary_path = final_path.with_name(f".{uuid.uuid4().hex[:12]}.tmp{final_path.suffix}")
    try:
        final_path.parent.mkdir(parents=True, exist_ok=True)
        if sources is not None:
            temporary_path.touch(0o600 | _get_shared_permissions(sources, final_path.parent), exist_ok=False)
        yield temporary_path
        if final_path.is_file():
            max_mode = 0o7777 if sources is None else temporary_path.stat().st_mode
            temporary_path.chmod(stat.S_IMODE(final_path.stat().st_mode & max_mode))
        temporary_path.replace(final_path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if temporary_path.is_dir():
            shutil.rmtree(temporary_path)
        elif temporary_path.exists():
            temporary_path.unlink()


def _get_shared_permissions(sources: Collection[Path], directory: Path) -> int:
    """Return the read bits for other users if all who can enter `directory` can read `sources`; else 0."""
    is_public = (
        source.exists()
        and source.stat().st_mode & stat.S_IROTH
        and all(
            parent.stat().st_mode & stat.S_IXOTH
            for parent in source.parents
            if not directory.is_relative_to(parent)
        )
        for source in sources
    )
    return stat.S_IRGRP | stat.S_IROTH if sources and all(is_public) else 0


@contextmanager
def convert_disk_full_errors() -> Iterator[None]:
    """Convert out-of-space errors of libraries, which write logs and temporary files, to `InputError`."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise InputError(
            f"Cannot write {error.filename or 'a log or a temporary file'}: {error.strerror}."
        ) from error
