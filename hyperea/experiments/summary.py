"""Aggregation of records into one row for each method, setting and dataset."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from hyperea.experiments.plan import METRICS
from hyperea.experiments.run import Run, format_settings, format_value, read_yaml
from hyperea.experiments.store import Record

PROTOCOL_COLUMNS = ["evidence", "decoding", "pool"]
COST_COLUMNS = ["seconds", "peak_memory_gib", "peak_gpu_memory_gib"]
EVIDENCE_ORDER = ["structure", "names", "attributes"]


def summarize_runs(
    runs: Sequence[Run], records: Sequence[Record | None], failed: Collection[str] = ()
) -> pd.DataFrame:
    """Return means over folds and seeds, with sample standard deviations such as `hits@1_std`.

    `records` is parallel to `runs`, and `failed` has the names of failed runs. The columns `planned`, `runs`
    and `failed` count all runs, those with a record, and the failed ones. Each setting has a column.
    """
    groups: dict[tuple[str, str, str], list[tuple[Run, Record | None]]] = {}
    for run, record in zip(runs, records, strict=True):
        groups.setdefault((run.method, repr(run.settings), run.dataset_name), []).append((run, record))
    keys = dict.fromkeys(key for run in runs for key in run.settings)
    return pd.DataFrame([_summarize_group(group, keys, failed) for group in groups.values()])


def get_swept_settings(summary: pd.DataFrame) -> list[str]:
    return [column for column in summary if "." in column]


def _summarize_group(
    group: list[tuple[Run, Record | None]], keys: Collection[str], failed: Collection[str]
) -> dict[str, Any]:
    run, records = group[0][0], [record for _, record in group if record]
    method_info = _load_methods().get(run.method, {})
    row: dict[str, Any] = {
        "model": run.method,
        "title": method_info.get("title", run.method),
        "settings": format_settings(run.settings),
        **{key: format_value(run.settings[key]) if key in run.settings else None for key in keys},
        "dataset": run.dataset_name,
    }
    first = records[0] if records else {"evidence": []}
    row["evidence"] = ", ".join(kind for kind in EVIDENCE_ORDER if kind in first["evidence"])
    row |= {name: first.get(name, "") for name in ("decoding", "pool")}
    row |= {
        "runs": len(records),
        "planned": len(group),
        "failed": sum(run.name in failed for run, _ in group),
    }
    measured = pd.DataFrame(
        [record | record["test"] | {"valid_hits@1": record["valid"]["hits@1"]} for record in records],
        columns=[*METRICS, "valid_hits@1", *COST_COLUMNS],
    ).astype(float)
    for name, values in measured.items():
        row |= {str(name): values.mean(), f"{name}_std": values.std()}
    published = method_info.get(format_settings(run.overrides) or "published", {})
    row["published_hits@1"] = published.get(run.dataset_name, float("nan"))
    return row | {"device": ", ".join(sorted({record["device"] for record in records}))}


@cache
def _load_methods() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("methods.yaml"))
