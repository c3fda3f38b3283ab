"""A summary as CSV, Markdown and LaTeX."""

import re
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from hyperea.experiments.plan import Experiment
from hyperea.experiments.summary import PROTOCOL_COLUMNS

TITLES = {
    "mrr": "MRR",
    "valid_hits@1": "Validation Hits@1",
    "seconds": "Time (s)",
    "peak_memory_gib": "Peak memory (GiB)",
    "peak_gpu_memory_gib": "Peak GPU memory (GiB)",
}
DECODINGS = {"csls": "CSLS", "sinkhorn": "Sinkhorn"}
NOT_PLANNED = "–"
LATEX_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "–": "--",
}


@dataclass(frozen=True)
class Table:
    """A row for each method and setting, under a heading for each kind of evidence and decoding.

    A cell is the mean, ± the standard deviation of several runs, and the published value in parentheses.
    Time and memory are those on the first dataset.
    """

    header: list[str]
    groups: dict[str, list[list[str]]]

    @classmethod
    def from_summary(cls, summary: pd.DataFrame, experiment: Experiment) -> Table:
        """Return the table of `summary`, with the metrics and notes of `experiment`."""
        datasets, metrics, notes = list(summary.dataset.unique()), experiment.metrics, experiment.notes
        on_gpu = summary.peak_gpu_memory_gib.notna().any()
        header = [
            "Method",
            *(
                f"{shorten_dataset_name(name)} {get_metric_title(metric)}"
                for name in datasets
                for metric in metrics
            ),
            "Runs",
            f"Time, {shorten_dataset_name(datasets[0])}" if datasets[1:] else "Time",
            "GPU memory" if on_gpu else "Memory",
            *["Notes"] * bool(notes),
        ]
        groups: dict[str, list[list[str]]] = {}
        for _, method in summary.groupby(["model", "settings"], sort=False):
            for heading, rows in _group_by_protocol(method):
                rows_by_key = {row["dataset"]: row for row in rows}
                first, memory = rows_by_key.get(datasets[0], {}), "peak_gpu" if on_gpu else "peak"
                counts = sorted({row["runs"] for row in rows if row["runs"]} or {0})
                groups.setdefault(heading, []).append(
                    [
                        ", ".join(filter(None, (rows[0]["title"], rows[0]["settings"]))),
                        *(
                            _format_cell(rows_by_key.get(name), metric)
                            for name in datasets
                            for metric in metrics
                        ),
                        " or ".join(map(str, counts)),
                        _format_number(first.get("seconds"), "{:.0f} s"),
                        _format_number(first.get(f"{memory}_memory_gib"), "{:.1f} GiB"),
                        *[str(notes.get(rows[0]["model"], ""))] * bool(notes),
                    ]
                )
        return cls(
            header, dict(sorted(groups.items(), key=lambda group: (not group[0], group[0].count(","))))
        )

    @classmethod
    def from_sweep(cls, summary: pd.DataFrame, setting: str, metric: str = "hits@1") -> Table:
        """Return one dataset's `metric` with a column per value of `setting`, omitting other methods."""
        swept = summary[summary[setting].notna()]
        values = list(swept[setting].unique())
        groups: dict[str, list[list[str]]] = {}
        for _, method in swept.groupby("model", sort=False):
            for heading, rows in _group_by_protocol(method):
                rows_by_key = {row[setting]: row for row in rows}
                cells = [_format_cell(rows_by_key.get(value), metric) for value in values]
                groups.setdefault(heading, []).append([rows[0]["title"], *cells])
        return cls([setting.partition(".")[2].capitalize(), *values], groups)

    def to_markdown(self) -> str:
        def format_row(cells: list[str]) -> str:
            return f"| {' | '.join(cells)} |\n"

        def escape_text(text: str) -> str:
            # An underscore inside a word is not markup.
            return re.sub(r"[\\`*<>\[\]|&~$]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))

        lines = [format_row(list(map(escape_text, self.header))), format_row(["---"] * len(self.header))]
        for heading, rows in self.groups.items():
            lines.append(
                format_row([f"**{escape_text(heading or 'No result')}**", *[""] * (len(self.header) - 1)])
            )
            lines += [format_row(list(map(escape_text, row))) for row in rows]
        return "".join(lines)

    def to_latex(self) -> str:
        """Return a `tabular` environment that requires the package booktabs."""

        def escape_text(text: str) -> str:
            return " ".join(text.split()).translate(str.maketrans(LATEX_ESCAPES))

        def format_row(cells: list[str]) -> str:
            return " & ".join(map(escape_text, cells)) + r" \\"

        width = len(self.header)
        lines = [rf"\begin{{tabular}}{{{'l' * width}}}", r"\toprule", format_row(self.header)]
        for heading, rows in self.groups.items():
            spanning = rf"\multicolumn{{{width}}}{{l}}{{\emph{{{escape_text(heading or 'No result')}}}}} \\"
            lines += [r"\midrule", spanning, *map(format_row, rows)]
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def to_arrow(summary: pd.DataFrame) -> pa.Table:
    """Return `summary` as strings, with empty cells for missing values."""
    return pa.table(dict(summary.round(6).astype(str).where(summary.notna(), "").items()))


def get_metric_title(metric: str) -> str:
    return TITLES.get(metric, metric.capitalize())


def shorten_dataset_name(dataset: str) -> str:
    """Return `EN-FR` for `EN_FR_15K_V1`, since papers default to that size and density."""
    return re.sub(r"^([A-Z]+)_([A-Z]+)_15K_V1$", r"\1-\2", dataset)


def _group_by_protocol(method: pd.DataFrame) -> list[tuple[str, list[dict[str, Any]]]]:
    """Return (heading, rows) for each protocol of `method`, which can differ between datasets.

    Rows without a result join the first group.
    """
    groups: dict[str, list[dict[str, Any]]] = {}
    for row in method.sort_values("runs", key=lambda runs: runs == 0, kind="stable").to_dict("records"):
        evidence, decoding, pool = (row[name] for name in PROTOCOL_COLUMNS)
        heading = f"{evidence.capitalize()}; {DECODINGS.get(decoding, decoding)}; pool {pool}"
        groups.setdefault(heading if row["runs"] else next(iter(groups), ""), []).append(row)
    return list(groups.items())


def _format_cell(row: dict[str, Any] | None, metric: str) -> str:
    if row is None:
        return NOT_PLANNED
    if row["runs"]:
        text = _format_number(row[metric], "{:.3f}") + _format_number(row[f"{metric}_std"], " ± {:.3f}", "")
        text += f", {row['runs']} of {row['planned']} runs" * (row["runs"] < row["planned"])
    else:
        text = "failed" if row["failed"] else "not run"
    return text + _format_number(row.get(f"published_{metric}"), " ({:.3f})", "")


def _format_number(value: float | None, template: str, default: str = NOT_PLANNED) -> str:
    return default if pd.isna(value) else template.format(value)
