"""Selects a writer by file extension, and prevents an output from replacing an input."""

import logging
import os
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from hyperea.graphs.log import format_count
from hyperea.results.writers import linked_data
from hyperea.results.writers.iris import Namespaces
from hyperea.results.writers.tables import write_csv, write_parquet, write_text, write_tsv
from hyperea.utils.errors import InputError
from hyperea.utils.storage import StrPath, write_atomically

TABLE_WRITERS: dict[str, Callable[[pa.Table, Path], None]] = {
    ".tsv": write_tsv,
    ".txt": write_tsv,
    ".csv": write_csv,
    ".parquet": write_parquet,
}
LINKED_DATA_WRITERS: dict[str, Callable[[pa.Table, Path, Namespaces], None]] = {
    ".nt": linked_data.write_ntriples,
    ".ttl": linked_data.write_turtle,
    ".sssom.tsv": linked_data.write_sssom,
    ".rdf": linked_data.write_alignment,
}
LINK_FORMATS = (*TABLE_WRITERS, *LINKED_DATA_WRITERS)


def get_format(path: StrPath, known: Iterable[str] = TABLE_WRITERS) -> str:
    """Return the longest of the `known` extensions that `path` ends in."""
    known = list(known)
    suffixes = [suffix for suffix in known if Path(path).name.lower().endswith(suffix)]
    if not suffixes:
        raise InputError(f"The format of {path} is unknown. End its name in one of {', '.join(known)}.")
    return max(suffixes, key=len)


def select_writable_links(links: pa.Table, path: StrPath) -> pa.Table:
    """Return the `links` that the format of `path` can hold. A triple has no probability to mark a guess."""
    if get_format(path, LINK_FORMATS) in (".nt", ".ttl"):
        return links.filter(pc.greater(links["probability"], 0.5))
    return links


def describe_link_file(links: pa.Table, path: StrPath) -> str:
    """Return the message that says how many of `links` were written to `path`, by origin."""
    origins = select_writable_links(links, path)["origin"]
    counts = {row["values"]: row["counts"] for row in pc.value_counts(origins).to_pylist()}
    details = ", ".join(f"{count:,} {origin}" for origin, count in sorted(counts.items()))
    return f"Wrote {format_count(len(origins), 'link')} to {path}" + (f" ({details})." if details else ".")


class Outputs(ExitStack):
    """Files that replace their earlier versions together, and only once all of them are complete."""

    def __init__(self, inputs: Iterable[Any] = ()) -> None:
        super().__init__()
        self.inputs = list(list_input_files(inputs))
        self.paths: list[StrPath] = []
        self.outdated: list[Path] = []

    def create_temporary_path(self, path: StrPath, sources: Collection[Path] | None = None) -> Path:
        """Return the file to write instead of `path`. `sources` limit its mode, as in `write_atomically`."""
        self.paths.append(path)
        check_outputs(self.paths, self.inputs)
        return self.enter_context(write_atomically(path, sources))

    def write_text(self, text: str, path: StrPath, sources: Collection[Path] | None = None) -> None:
        write_text(text, self.create_temporary_path(path, sources))

    def write_table(self, table: pa.Table, path: StrPath) -> None:
        TABLE_WRITERS[get_format(path)](table, self.create_temporary_path(path))

    def write_links(self, links: pa.Table, path: StrPath, namespaces: Namespaces) -> Path:
        """Write `links` in the format of `path`, and return the temporary file."""
        suffix = get_format(path, LINK_FORMATS)
        temporary_path = self.create_temporary_path(path)
        writable_links = select_writable_links(links, path)
        if omitted_count := len(links) - len(writable_links):
            logging.getLogger("hyperea").warning(
                f"Omitted {omitted_count:,} of {len(links):,} links: owl:sameAs is written only above a "
                "probability of 0.5. A table or SSSOM file keeps them."
            )
        if writer := LINKED_DATA_WRITERS.get(suffix):
            writer(writable_links, temporary_path, namespaces)
        else:
            TABLE_WRITERS[suffix](links, temporary_path)
        return temporary_path

    def delete_evidence(self, links: StrPath) -> None:
        """Once the link file `links` is replaced, delete the evidence file of its earlier version."""
        if (path := get_evidence_path(links)).exists():
            check_outputs([path], self.inputs)
            self.outdated.append(path)

    def __exit__(self, *exception: Any) -> None:
        super().__exit__(*exception)
        for path in self.outdated if exception[0] is None else []:
            path.unlink()
            logging.getLogger("hyperea").warning(f"Deleted {path}, which described the replaced links.")


def get_evidence_path(links: StrPath) -> Path:
    return Path(f"{links}.evidence")


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[Any]) -> None:
    """Raise an `InputError` if one of `outputs` would replace one of `inputs`, or another output."""
    input_files = list(list_input_files(inputs))
    seen: set[Path] = set()
    for output in (Path(path) for path in outputs if path is not None):
        final = output.resolve()
        if final in seen:
            raise InputError(f"{output} is named for two outputs. Give each its own file.")
        seen.add(final)
        if final.exists() and not final.is_file():
            raise InputError(f"{output} is not a regular file. Name a file to write.")
        if not next(parent for parent in final.parents if parent.exists()).is_dir():
            raise InputError(f"Cannot write {output}: part of its path is a file.")
        if final.exists() and any(final.samefile(path) for path in input_files):
            raise InputError(f"{output} is an input of this run, and would be lost. Write to another file.")


def list_input_files(inputs: Iterable[Any]) -> Iterable[Path]:
    """Yield the existing files among `inputs`, which may be nested in lists and directories."""
    for given in inputs:
        if isinstance(given, str | os.PathLike) and os.path.exists(given):  # noqa: PTH110  (never raises)
            path = Path(given).resolve()
            yield from (file for file in (path.rglob("*") if path.is_dir() else [path]) if file.is_file())
        elif isinstance(given, list | tuple):
            yield from list_input_files(part for part in given if not isinstance(part, tuple))
