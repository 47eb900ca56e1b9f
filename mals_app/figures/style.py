"""Colours, axes and layout, alike in every figure and readable in light and dark."""

import math
from typing import Any

import numpy as np

from .. import offered
from ..axes import Axis
from ..text.escaping import for_html

type Figure = dict[str, Any]

INK = "#31333e"  # the chart component swaps this for the theme's text colour
GREY, GRID = "#8a8f98", "rgba(138,143,152,0.2)"
# Okabe and Ito's colour-blind-safe palette, with a violet and a brown for its yellow and black.
PALETTE = [
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00", "#8E6FE0", "#999999",
    "#A6761D",
]  # fmt: skip
# Components begin with other colours than the two methods'.
COMPONENTS = [PALETTE[place] for place in (2, 3, 5, 4, 6, 1, 0, 7)]
DASHES = "solid", "dash", "dot", "dashdot", "longdash", "longdashdot"
GAP = 5  # usual steps of a scale, across which nothing is drawn
DIVERGING = [[0, "#0072B2"], [0.5, "rgba(200,200,200,0.25)"], [1, "#D55E00"]]


def colour(label: str, opacity: float | None = None) -> str:
    """A method's own colour. Users' methods, and others after a search, share the last."""
    label = label.partition(" (")[0]
    labels = list(offered.names())[: len(PALETTE) - 1]
    code = PALETTE[labels.index(label) if label in labels else -1]
    return code if opacity is None else faded(code, opacity)


def faded(code: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*bytes.fromhex(code[1:]), opacity)


def component_colour(index: int) -> str:
    return COMPONENTS[index % len(COMPONENTS)]


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 8},
        "gridcolor": GRID,
        "linecolor": GREY,
        "zeroline": False,
        "automargin": True,
        "exponentformat": "e",
    } | settings


def log_axis(
    title: str, low: float | None = None, high: float | None = None, **settings: Any
) -> dict[str, Any]:
    span: dict[str, Any] = {}
    if low and high:
        decades = math.log10(high) - math.log10(low)
        span = {"range": [math.log10(low), math.log10(high)]} | (
            {"dtick": 1} if 2 < decades < 9 else {}
        )
    return axis(title, type="log", minorloglabels="complete", **span, **settings)


def positions(data_axis: Axis) -> Any:
    """Where an axis's slices are drawn: at their labels if those are a fairly even scale."""
    if data_axis.is_numeric:
        steps = np.diff(data_axis.labels.astype(float))
        if not steps.size:
            return data_axis.labels
        # A long scale may have a few gaps. A dilution series would crowd at one end.
        usual, wide = np.quantile(np.abs(steps), [0.5, 0.9 if len(steps) >= 20 else 1])
        if wide < GAP * usual and ((steps > 0).all() or (steps < 0).all()):
            return data_axis.labels
    return np.arange(len(data_axis.labels))


def broken(places: Any, values: Any, mode: int = 0) -> tuple[Any, Any]:
    """With NaN at both ends of each gap in a scale, so that nothing is drawn across it.

    A gap is far wider than both steps beside it, so no point is left alone, without a line.
    """
    places = np.asarray(places, float)
    steps = np.diff(places)
    sizes = np.abs(steps)
    before = 1 + np.flatnonzero(sizes[1:-1] > GAP * np.maximum(sizes[:-2], sizes[2:]))
    ends = np.c_[places[before] + steps[before - 1], places[before + 1] - steps[before + 1]]
    at = np.repeat(before + 1, 2)
    return np.insert(places, at, ends.ravel()), np.insert(values, at, np.nan, mode)


def thinned(values: Any, most: int) -> Any:
    """About `most` indices: of each block's first, lowest and highest value, and of every NaN."""
    if len(values) <= most:
        return np.arange(len(values))
    step = -(-3 * len(values) // most)
    starts = np.arange(0, len(values), step)
    blocks = np.pad(values, (0, -len(values) % step), "edge").reshape(-1, step)
    low, high = (np.argsort(sign * blocks, kind="stable")[:, 0] for sign in (1, -1))
    return np.union1d([starts, starts + low, starts + high], np.flatnonzero(np.isnan(values)))


def heatmap(rows: Any, columns: Any, matrix: Any) -> dict[str, Any]:
    """Plotly would stretch the cells over the gaps of their axes."""
    y, matrix = broken(rows, matrix)
    x, matrix = broken(columns, matrix, 1)
    return {"type": "heatmap", "x": x, "y": y, "z": matrix, "hoverongaps": False}


def labelled_axis(data_axis: Axis, most_ticks: int = 14, **settings: Any) -> dict[str, Any]:
    places = positions(data_axis)
    if places is not data_axis.labels or len(places) <= 8:
        shown = range(0, len(places), -(-len(places) // most_ticks))
        settings["tickvals"] = places[list(shown)].tolist()
        settings["ticktext"] = [for_html(_tick(data_axis, index)) for index in shown]
    return axis(for_html(_shortened(data_axis.name, 40)), **settings)


def _tick(data_axis: Axis, index: int) -> str:
    """As it is written, but a long fraction rounded, if that tells it from the others."""
    labels, text = data_axis.labels, data_axis.text(index)
    if labels.dtype.kind == "f" and len(text) > 8 and labels[index] % 1:
        digits = max(4, len(f"{abs(labels[index]):.0f}") + 2)
        if np.isclose(labels, labels[index], rtol=10.0 ** (1 - digits), atol=0).sum() == 1:
            return f"{labels[index]:.{digits}g}"
    return _shortened(text)


def _shortened(text: str, longest: int = 18) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def figure(traces: list[dict[str, Any]], zoom_key: object = "", **layout: Any) -> Figure:
    """The user's zoom is kept for as long as `zoom_key` stays the same."""
    return {
        "data": [{"type": "scatter"} | trace for trace in traces],
        "layout": {
            "font": {"color": INK, "size": 14},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "margin": {"l": 56, "r": 12, "t": 34, "b": 44},
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
            "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": GREY, "activecolor": INK},
            "hovermode": "closest",
            "uirevision": str(zoom_key) or "kept",
        }
        | layout,
    }


def line(
    x: Any, y: Any, name: str, shade: str, width: float = 2.5, dash: str = "solid", **settings: Any
) -> dict[str, Any]:
    stroke = {"color": shade, "width": width, "dash": dash}
    return {"x": x, "y": y, "name": name, "mode": "lines", "line": stroke} | settings


def band(x: Any, low: Any, high: Any, shade: str, **settings: Any) -> dict[str, Any]:
    outline = line(np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]]), "", shade, 0)
    filling = {"fill": "toself", "fillcolor": shade, "hoverinfo": "skip", "showlegend": False}
    return outline | filling | settings


def markers(
    x: Any, y: Any, name: str, shade: str, symbol: str = "circle", size: int = 11, **settings: Any
) -> dict[str, Any]:
    marker = {"color": shade, "symbol": symbol, "size": size, "line": {"color": shade, "width": 2}}
    return {"x": x, "y": y, "name": name, "mode": "markers", "marker": marker} | settings


def rule(
    value: float, text: str = "", upright: bool = False, on: str = "", below: bool = False
) -> dict[str, Any]:
    """A labelled reference line across a plot. `on` is the number of a subplot's axes."""
    along, across = ("y", "x") if upright else ("x", "y")
    label = {"text": text, "textposition": "end", "textangle": 0, "padding": 3}
    anchors = ("left", "top") if upright else ("right", "top" if below else "bottom")
    return {
        "type": "line",
        f"{along}ref": f"{along}{on} domain",
        f"{along}0": 0,
        f"{along}1": 1,
        f"{across}ref": f"{across}{on}",
        f"{across}0": float(value),
        f"{across}1": float(value),
        "line": {"color": GREY, "width": 1.5, "dash": "dash"},
        "label": label | {"xanchor": anchors[0], "yanchor": anchors[1], "font": {"color": INK}},
    }


def panel_title(text: str, on: int) -> dict[str, Any]:
    suffix = "" if on == 1 else on
    place = {"xref": f"x{suffix} domain", "yref": f"y{suffix} domain", "x": 0.5, "y": 1}
    return {"text": text, "showarrow": False, "yanchor": "bottom", **place}


def domains(count: int, gap: float) -> list[list[float]]:
    width = (1 - gap * (count - 1)) / count
    return [
        [place * (width + gap), min(1, place * (width + gap) + width)] for place in range(count)
    ]


def waiting(running: bool = True, otherwise: str = "No results") -> Figure:
    text = "Computing…" if running else otherwise
    note = {"text": text, "showarrow": False, "xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5}
    return figure(
        [], "waiting", xaxis={"visible": False}, yaxis={"visible": False}, annotations=[note]
    )
