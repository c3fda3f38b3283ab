"""A benchmark's output directory: the record of each finished run, and the run directories."""

import hashlib
import json
from pathlib import Path
from typing import Any

from hyperea.experiments.run import Run
from hyperea.graphs.catalog import is_in_catalog
from hyperea.graphs.datasets import DEMO
from hyperea.results.writers.outputs import list_input_files
from hyperea.utils.errors import InputError
from hyperea.utils.storage import StrPath, write_atomically

FORMAT_VERSION = 1

type Record = dict[str, Any]


class RecordStore:
    """Stores records. A record is a run's `metrics.json`, with its provenance under the key `run`."""

    def __init__(self, directory: StrPath) -> None:
        self.directory = Path(directory)
        self._data_digests: dict[str, str] = {}

    def get_work_directory(self, run: Run) -> Path:
        return self.directory / "runs" / run.name

    def load_record(self, run: Run, check_data: bool = True) -> Record | None:
        """Return the record of `run`, or None if it is missing or its config or data has changed."""
        try:
            record: Record = json.loads(self._get_record_path(run).read_bytes())
            origin = record["run"]
            if origin["format_version"] > FORMAT_VERSION:
                raise InputError(f"{self._get_record_path(run)} needs a newer hyperea.")
            config, data = origin["config"], origin["data"]
        except FileNotFoundError, json.JSONDecodeError, UnicodeError, KeyError, TypeError:
            return None
        is_current = config == run.config_digest and (not check_data or data == self.get_data_digest(run))
        return record if is_current else None

    def save_record(self, run: Run, run_directory: Path) -> Record:
        """Store and return the record of `run`, from the `metrics.json` in `run_directory`."""
        record: Record = json.loads((run_directory / "metrics.json").read_bytes())
        record["dataset"] = run.dataset_name
        record["run"] = {
            "format_version": FORMAT_VERSION,
            "method": run.method,
            "settings": run.overrides,
            "config": run.config_digest,
            "data": self.get_data_digest(run),
            "folder": run_directory.relative_to(self.directory).as_posix(),
        }
        with write_atomically(self._get_record_path(run)) as temporary_path:
            temporary_path.write_text(json.dumps(record, indent=2, default=str) + "\n", encoding="utf-8")
        return record

    def get_data_digest(self, run: Run) -> str:
        """Return a hash of the contents of the dataset's files, or the name of a built-in dataset."""
        if run.dataset not in self._data_digests:
            self._data_digests[run.dataset] = _compute_data_digest(run.dataset)
        return self._data_digests[run.dataset]

    def _get_record_path(self, run: Run) -> Path:
        return self.directory / "results" / f"{run.name}.json"


def _compute_data_digest(dataset: str) -> str:
    if dataset == DEMO or (is_in_catalog(dataset) and not Path(dataset).exists()):
        return dataset
    if not Path(dataset).exists():
        raise InputError(f"The dataset {dataset} does not exist. Check the path, or give --data-folder.")
    digest = hashlib.sha256()
    for path in sorted(list_input_files([dataset])):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]
