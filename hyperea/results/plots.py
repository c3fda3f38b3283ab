"""Plotting of arrays. Figures are created without pyplot, which would need a display."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from hyperea.utils.arrays import Floats

DEFAULT_PAIR_COUNT = 200
# An axis is logarithmic if its maximum is at least this multiple of its minimum.
LOG_RATIO = 12
MARKERS = "os^DvP*"
# Labels are user input, so a dollar sign must not start a formula.
STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}


@dataclass(frozen=True)
class Line:
    """A data series, or a horizontal line if `x` is None."""

    label: str
    x: Sequence[Any] | None
    y: Sequence[float]
    deviations: Sequence[float] | None = None


@dataclass(frozen=True)
class Panel:
    """One subplot. With `has_markers`, each point gets a marker and a tick."""

    title: str
    x_label: str
    y_label: str
    lines: Sequence[Line]
    has_markers: bool = False


@dataclass(frozen=True)
class Disk:
    """Row i of `sources` is linked to row i of `targets`."""

    title: str
    sources: Floats
    targets: Floats
    curvature: float


@rc_context(STYLE)
def plot_lines(grid: Sequence[Sequence[Panel]]) -> Figure:
    """Return a figure of the rows of panels in `grid`, with one legend and one color per label."""
    labels = list(dict.fromkeys(line.label for row in grid for panel in row for line in panel.lines))
    figure = Figure((3 + 4.8 * len(grid[0]), 3.8 * len(grid)), layout="constrained")
    handles = {}
    for row, axes_row in zip(grid, figure.subplots(len(grid), len(grid[0]), squeeze=False), strict=True):
        for panel, axes in zip(row, axes_row, strict=True):
            for line in panel.lines:
                handles[line.label] = _draw_line(axes, line, labels.index(line.label), panel.has_markers)
            axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
            axes.grid(alpha=0.25)
            if panel.has_markers:
                _set_ticks(axes, [x for line in panel.lines for x in line.x or []])
    figure.legend([handles[label] for label in labels], labels, loc="outside right center", frameon=False)
    return figure


@rc_context(STYLE)
def plot_disks(disks: Sequence[Disk], pair_count: int = DEFAULT_PAIR_COUNT) -> Figure:
    """Return a figure with a fixed sample of `pair_count` links of each disk, scaled to radius 1."""
    figure = Figure((6 * len(disks), 6.4), layout="constrained")
    for disk, axes in zip(disks, figure.subplots(1, len(disks), squeeze=False)[0], strict=True):
        sample = np.random.default_rng(0).permutation(len(disk.sources))[:pair_count]
        endpoints = np.stack([disk.sources[sample], disk.targets[sample]], 1) * disk.curvature**0.5
        colors = colormaps["hsv"](np.arctan2(endpoints[:, 1, 1], endpoints[:, 1, 0]) / (2 * np.pi) % 1)
        axes.add_patch(Circle((0, 0), 1, fill=False, color="0.3"))
        axes.add_collection(LineCollection(list(endpoints), colors="0.6", linewidths=0.5, zorder=0))
        for end, (marker, label) in enumerate((("o", "Source, after the mapping"), ("^", "Target"))):
            axes.scatter(*endpoints[:, end].T, 20, colors, marker=marker, edgecolors="0.2", linewidths=0.4)
            axes.scatter([], [], 30, "white", marker=marker, edgecolors="0.2", label=label)
        axes.set(xlim=(-1.03, 1.03), ylim=(-1.03, 1.03), aspect="equal")
        axes.set_title(f"{disk.title}\n{len(sample)} linked pairs, c = {disk.curvature:.2f}")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False)
        axes.set_axis_off()
    return figure


def _draw_line(axes: Axes, line: Line, index: int, has_markers: bool) -> Any:
    color = f"C{index % 10}"
    if line.x is None:
        return axes.axhline(line.y[0], color=color, linestyle="--", linewidth=1)
    marker = MARKERS[index % len(MARKERS)] if has_markers else ""
    if line.deviations is not None:
        axes.errorbar(line.x, line.y, line.deviations, fmt="none", color=color, capsize=2)
    return axes.plot(line.x, line.y, color=color, marker=marker, markersize=5)[0]


def _set_ticks(axes: Axes, values: list[Any]) -> None:
    if not values or isinstance(values[0], str):
        return
    ticks = sorted(set(values))
    if ticks[0] > 0 and ticks[-1] / ticks[0] >= LOG_RATIO:
        axes.set_xscale("log")
        axes.minorticks_off()
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks], rotation=60 if len(ticks) > 7 else 0)
