"""The dashboard's Plotly figures as still SVG, so that a report needs no script and prints as it shows.

Plotly's own export needs a browser on the server. Only lines, bands, markers, bars and heat maps are drawn.
"""

import html
import io
import re
import warnings
from threading import Lock
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fsocore.present.report import Chart

_WIDTH_IN, _PIXELS_AN_INCH = 4.6, 112
_DASHES = {"solid": "-", "dash": "--", "dot": ":"}
# A label on one side of its point is anchored by its other side, and shifted by so many points.
_ANCHORS = {"top": ("bottom", 3), "bottom": ("top", -3), "left": ("right", -4), "right": ("left", 4)}
_ANCHORS |= dict.fromkeys(["middle", "center"], ("center", 0))
_LOOK = {
    "svg.fonttype": "none",
    "svg.hashsalt": "fsocore",
    "font.size": 8.5,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888",
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
}
# Matplotlib's settings are global.
_drawing = Lock()


def as_svg(chart: Chart) -> str:
    layout = chart.layout
    with _drawing, matplotlib.rc_context(_LOOK), warnings.catch_warnings():  # type: ignore[arg-type]
        # The reader's own fonts draw the text.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = Figure((_WIDTH_IN, layout["height"] / _PIXELS_AN_INCH))
        left = layout["margin"]["l"] / 420
        axes = figure.add_axes((left, 0.18, 0.98 - left, 0.7))
        traces = chart.data
        for trace in traces:
            {"scatter": _scatter, "bar": _bars, "heatmap": _heat_map}[trace["type"]](axes, trace)
        for name in "xy":
            _set_axis(axes, name, layout[f"{name}axis"])
        if stretch := layout["yaxis"].get("scaleratio"):
            axes.set_aspect(stretch, "box")
            axes.locator_params(nbins=4)
            axes.ticklabel_format(useOffset=False)
        axes.grid(traces[0]["type"] != "heatmap", axis="y" if traces[0]["type"] == "bar" else "both")
        if axes.get_legend_handles_labels()[0]:
            spacing = {"columnspacing": 0.8, "handlelength": 1.3, "handletextpad": 0.4}
            figure.legend(loc="upper left", ncols=5, frameon=False, fontsize=7.5, **spacing)
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return text.getvalue()[text.getvalue().index("<svg") :]


def _colour(css: str) -> Any:
    if match := re.fullmatch(r"rgba\((.*)\)", css):
        *levels, alpha = map(float, match[1].split(","))
        return (*(level / 255 for level in levels), alpha)
    return css


def _scatter(axes: Axes, trace: dict[str, Any]) -> None:
    is_in_time = len(trace["x"]) and isinstance(trace["x"][0], str)
    x, y = np.array(trace["x"], "datetime64[m]" if is_in_time else float), np.array(trace["y"], float)
    label = trace["name"] if trace.get("showlegend", True) else None
    if "fillcolor" in trace:
        axes.fill(x, y, color=_colour(trace["fillcolor"]), linewidth=0, label=label)
    elif "lines" not in trace["mode"]:
        axes.scatter(x, y, (trace["marker"]["size"] / 2) ** 2, trace["marker"]["color"], label=label, zorder=3)
        for text, side, *place in zip(trace.get("text", ()), trace.get("textposition", ()), x, y, strict=False):
            (va, up), (ha, across) = (_ANCHORS[word] for word in side.split())
            axes.annotate(
                html.unescape(text), (place[0], place[1]), (across, up), textcoords="offset points", ha=ha, va=va
            )
    else:
        line = trace["line"]
        # A second x axis only ever stretches a line across the chart.
        transform = axes.get_yaxis_transform() if "xaxis" in trace else axes.transData
        axes.plot(
            x,
            y,
            _DASHES[line.get("dash", "solid")],
            color=_colour(line["color"]),
            lw=0.65 * line["width"],
            label=label,
            transform=transform,
        )


def _bars(axes: Axes, trace: dict[str, Any]) -> None:
    places = np.arange(len(trace["x"]))
    axes.bar(places, np.nan_to_num(trace["y"]), 0.75 if len(places) > 3 else 0.4, color=trace["marker"]["color"])
    step = 1 + len(places) // 13
    axes.set_xticks(places[::step], trace["x"][::step], fontsize=7.5)


def _heat_map(axes: Axes, trace: dict[str, Any]) -> None:
    colours = LinearSegmentedColormap.from_list("", [(at, _colour(css)) for at, css in trace["colorscale"]])
    rows, limits = np.arange(len(trace["y"])), {"vmin": trace["zmin"], "vmax": trace["zmax"]}
    cells = axes.pcolormesh(trace["x"], rows, np.array(trace["z"], float), cmap=colours, ec="white", lw=0.4, **limits)
    axes.set_yticks(rows, trace["y"])
    key = axes.figure.colorbar(cells, fraction=0.12, pad=0.03, ticks=MaxNLocator(5), format="{x:g}%")
    key.outline.set_visible(False)


def _set_axis(axes: Axes, name: str, settings: dict[str, Any]) -> None:
    axis, is_log = getattr(axes, f"{name}axis"), settings.get("type") == "log"
    axes.set(**{f"{name}label": settings.get("title", {}).get("text", "")})
    if settings.get("type") == "date":
        axis.set_major_formatter(ConciseDateFormatter(axis.get_major_locator(), show_offset=False))  # type: ignore[no-untyped-call]
    if is_log:
        axes.set(**{f"{name}scale": "log"})
    limits = getattr(axes, f"get_{name}lim")()
    if "range" in settings:
        limits = [10**end if is_log else end for end in settings["range"]]
    if "tickvals" in settings:
        axis.set_ticks(settings["tickvals"], settings.get("ticktext"))
        axis.set_ticks([], minor=True)
    axes.set(**{f"{name}lim": limits[::-1] if settings.get("autorange") == "reversed" else limits})
