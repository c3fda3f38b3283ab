"""The `.evidence` file, which stores a run for `explain` and `Alignment.load`.

It is a NumPy archive. The member `header` is JSON, each text column is an Arrow IPC stream, and every other
member is a numeric array.
"""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from hyperea.graphs.cardinality import Cardinality
from hyperea.results.match_result import PREDICATE_SCHEMA, Candidates, GraphView, MatchResult
from hyperea.results.selection import Selection
from hyperea.utils.arrays import Strings, to_strings
from hyperea.utils.errors import InputError

FORMAT_VERSION = 2
SIDES = ("source", "target")
# Each member's name in the file, and the attribute that it stores. Renaming an attribute changes no member.
VIEW_MEMBERS = {
    "entities": "entities",
    "names": "names",
    "attributes": "attributes",
    "relations": "relations",
    "facts": "facts",
    "edges": "edges",
    "selected": "is_selected",
    "described": "has_evidence",
}
CANDIDATE_MEMBERS = {
    "sources": "sources",
    "targets": "targets",
    "probabilities": "probabilities",
    "origins": "origins",
    "values": "feature_values",
    "contributions": "feature_contributions",
}

type Members = dict[str, Any]


@dataclass(frozen=True)
class StoredRun:
    """A run of the aligner.

    Attributes:
        run: The description of its inputs and options that the summary shows.
        prefixes: Those that each graph declared.
        inputs: The files that it read.
        links_digest: The SHA-256 of its link file; None in version 1.
    """

    result: MatchResult
    selection: Selection
    run: dict[str, Any]
    prefixes: tuple[dict[str, str], dict[str, str]]
    inputs: tuple[Path, ...]
    links_digest: str | None


def compute_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_evidence(stored: StoredRun, path: Path) -> None:
    result, selection = stored.result, stored.selection
    header = {
        "format_version": FORMAT_VERSION,
        "feature_keys": result.feature_keys,
        "feature_labels": result.feature_labels,
        "base_score": result.base_score,
        "predicates": result.predicates.to_pydict(),
        "had_evidence": result.had_evidence,
        "threshold": selection.threshold,
        "top_k": selection.top_k,
        "cardinality": selection.cardinality,
        "run": stored.run,
        "prefixes": stored.prefixes,
        "inputs": list(map(str, stored.inputs)),
        "links_digest": stored.links_digest,
    }
    members: Members = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        "texts": result.texts,
        "contradictions": result.contradictions,
        "rejected": result.rejected,
    }
    for prefix, names, record in (
        ("source", VIEW_MEMBERS, result.source),
        ("target", VIEW_MEMBERS, result.target),
        ("candidates", CANDIDATE_MEMBERS, result.candidates),
    ):
        members |= {f"{prefix}.{name}": getattr(record, attribute) for name, attribute in names.items()}
    arrays: Members = {
        f"{name}.arrow" if isinstance(value, pa.Array) else name: _to_array(value)
        for name, value in members.items()
    }
    with path.open("wb") as file:
        np.savez(file, **arrays)


def read_evidence(path: Path) -> StoredRun:
    try:
        with path.open("rb") as file, np.load(file) as archive:
            header = json.loads(archive["header"].tobytes())
            if (version := header["format_version"]) > FORMAT_VERSION:
                raise InputError(f"{path} has format version {version}, which needs a newer hyperea.")
            if version == 1:
                return _build_run(*_migrate_version_1(header, archive))
            members = {
                name.removesuffix(".arrow"): _read_strings(array) if name.endswith(".arrow") else array
                for name, array in archive.items()
            }
            return _build_run(header, members)
    except InputError:
        raise
    except (
        OSError,
        ValueError,
        KeyError,
        TypeError,
        EOFError,
        zipfile.BadZipFile,
        pa.ArrowException,
    ) as error:
        raise InputError(
            f"{path} is damaged, or is not an evidence file. Run `hyperea align` again."
        ) from error


def _build_run(header: dict[str, Any], members: Members) -> StoredRun:
    def get_fields(prefix: str, names: dict[str, str]) -> Members:
        return {attribute: members[f"{prefix}.{name}"] for name, attribute in names.items()}

    source, target = (GraphView(**get_fields(side, VIEW_MEMBERS)) for side in SIDES)
    result = MatchResult(
        source=source,
        target=target,
        texts=members["texts"],
        candidates=Candidates(**get_fields("candidates", CANDIDATE_MEMBERS)),
        feature_keys=header["feature_keys"],
        feature_labels=header["feature_labels"],
        base_score=header["base_score"],
        contradictions=members["contradictions"],
        rejected=members["rejected"],
        predicates=pa.table(header["predicates"], PREDICATE_SCHEMA),
        had_evidence=header["had_evidence"],
    )
    selection = Selection(header["threshold"], header["top_k"], Cardinality(*header["cardinality"]))
    inputs = tuple(map(Path, header["inputs"]))
    return StoredRun(
        result, selection, header["run"], tuple(header["prefixes"]), inputs, header["links_digest"]
    )


def _migrate_version_1(header: dict[str, Any], archive: Mapping[str, Any]) -> tuple[dict[str, Any], Members]:
    """Version 1 had its text columns in the header, and identified a feature only by its label."""
    result, selection = header["findings"], header["selection"]
    renamed = {"wanted": "selected", "scores": "values", "added": "contributions"}
    entries = {name: result[name] for name in ("texts", "contradictions", "rejected")}
    for prefix in (*SIDES, "candidates"):
        entries |= {f"{prefix}.{renamed.get(name, name)}": entry for name, entry in result[prefix].items()}
    members = {
        name: archive[entry] if isinstance(entry, str) else to_strings(entry)
        for name, entry in entries.items()
    }
    labels = result["score_names"]
    features = {"feature_keys": [f"version_1/{label}" for label in labels], "feature_labels": labels}
    # Each description of a file starts with its path.
    inputs = [line.rpartition(": ")[0] for side in SIDES for line in header["run"][side]["files"]]
    added = {"cardinality": selection["single"], "inputs": inputs, "links_digest": None}
    return header | result | selection | features | added, members


def _to_array(value: Any) -> np.ndarray:
    if not isinstance(value, pa.Array):
        return np.asarray(value)
    table, sink = pa.table({"text": value}), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return np.frombuffer(sink.getvalue(), np.uint8)


def _read_strings(stream: np.ndarray) -> Strings:
    column = pa.ipc.open_stream(pa.py_buffer(stream)).read_all()["text"].combine_chunks()
    column.validate(full=True)  # Arrow does not check the offsets of a stream.
    return column
