"""A study's figures, as PNG and SVG."""

from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import figure as drawing
from matplotlib.axes import Axes

from classify.studies.findings import Figure, Panel

_STYLES = {"nn": ("#e0643f", "s"), "svm": ("#2f7fb8", "o"), "knn": ("#8263c4", "^"), "nb": ("#3f9e6b", "s")}
_LOOK: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "grid.color": "#e5e5e5",
    "legend.frameon": False,
    "text.parse_math": False,  # class names are the user's
    "svg.hashsalt": "sportsdesk",
}


def save(figure: Figure, folder: Path) -> None:
    columns = min(len(figure.panels), 2)
    rows = len(figure.panels) // columns
    height = 1.5 + 0.36 * len(figure.panels[0].x) if figure.kind == "bars" else 0.6 + 3 * rows
    with matplotlib.rc_context(_LOOK):
        sheet = drawing.Figure((9, height), layout="constrained")
        sheet.suptitle(figure.title, fontweight="bold")
        for axes, panel in zip(sheet.subplots(rows, columns, squeeze=False).flat, figure.panels, strict=True):
            _bars(axes, panel) if figure.kind == "bars" else _lines(axes, panel, log=figure.kind == "log-lines")
        sheet.legend(*sheet.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
        sheet.savefig(folder / f"{figure.name}.png", dpi=120)
        sheet.savefig(folder / f"{figure.name}.svg", metadata={"Date": None})


def _bars(axes: Axes, panel: Panel) -> None:
    thickness, places = 0.8 / len(panel.series), np.arange(len(panel.x))
    for number, (name, values) in enumerate(panel.series.items()):
        bars = axes.barh(
            places - 0.4 + (number + 0.5) * thickness, values, thickness, label=name, color=_STYLES[name.lower()][0]
        )
        axes.bar_label(bars, fmt="%.3f", padding=3, fontsize=8)
    axes.set_yticks(places, [str(name)[:40] for name in panel.x])
    axes.set(xlim=(0, 1.07), ylim=(len(places) - 0.5, -0.5), xlabel=panel.y_label)
    axes.grid(axis="y", visible=False)


def _lines(axes: Axes, panel: Panel, *, log: bool) -> None:
    crowded = len(panel.x) > 30
    for name, values in panel.series.items():
        colour, marker = _STYLES[name]
        axes.plot(
            panel.x,
            values,
            "" if crowded else "-",
            marker=marker,
            markersize=2 if crowded else 4,
            color=colour,
            label=name,
            linewidth=0 if crowded else 1.5,
        )
    axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label, xscale="log" if log else "linear")
    if log:
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    if "Seconds" in panel.y_label:
        axes.set_ylim(0, 1.15 * max(map(max, panel.series.values())) or 1)
