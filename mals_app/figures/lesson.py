"""The Method page's own figures."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from mals_core import Array, PaperTensor
from mals_core.replaying import Valley

from .style import (
    GREY,
    INK,
    Figure,
    axis,
    band,
    colour,
    component_colour,
    figure,
    line,
    log_axis,
    markers,
    rule,
)


def columns_of_a(theta: float) -> Figure:
    """The paper's three columns of A as arrows, with the angle between the first two."""
    arc = np.linspace(0, theta, 30)
    traces = [line(0.6 * np.cos(arc), 0.6 * np.sin(arc), "θ", GREY, 2, hoverinfo="skip")]
    for index, (x, y) in enumerate(PaperTensor(theta).factors()[0].T):
        name = f"a{'₁₂₃'[index]}"
        head = {"symbol": "arrow", "angleref": "previous", "size": [0, 14]}
        label = {
            "text": ["", name],
            "textposition": ("bottom center", "top center", "middle right")[index],
        }
        traces.append(
            line([0, x], [0, y], name, component_colour(index), 3)
            | {"mode": "lines+markers+text", "marker": head}
            | label
        )
    note = {
        "x": 0.6 * math.cos(theta),
        "y": 0.6 * math.sin(theta),
        "showarrow": False,
        "yshift": 16,
        "xshift": -16,
    }
    return figure(
        traces,
        xaxis=axis(range=[-0.1, 1.15], constrain="domain"),
        yaxis=axis(range=[-0.15, 1.1], scaleanchor="x", constrain="domain"),
        annotations=[note | {"text": f"θ = {math.degrees(theta):g}°"}],
        showlegend=False,
    )


def solves(costs: Array) -> Figure:
    """The cost after each of the first solves."""
    steps = np.arange(len(costs))
    traces = [line(steps / 3, costs, "", GREY, 1.5, showlegend=False, hoverinfo="skip")]
    traces.append(markers([0], costs[:1], "start", GREY, size=9))
    for mode, letter in enumerate("ABC"):
        mine = steps[1 + mode :: 3]
        symbol = ("circle", "square", "diamond")[mode]
        traces.append(
            markers(
                mine / 3,
                costs[mine],
                f"after solving for {letter}",
                component_colour(mode),
                symbol,
                9,
            )
        )
    return figure(traces, xaxis=axis("Sweeps", dtick=1), yaxis=log_axis("Cost"))


def stall_lengths(quartiles: Mapping[float, Array], budget: int) -> Figure:
    degrees = np.array(list(quartiles))
    low, median, high = np.array(list(quartiles.values())).T
    traces = [
        band(degrees, low, high, colour("ALS", 0.15)),
        line(degrees, median, "ALS: median and middle half", colour("ALS"), 3)
        | {"mode": "lines+markers"},
    ]
    return figure(
        traces,
        xaxis=log_axis("Angle θ", tickvals=degrees.tolist(), ticksuffix="°"),
        yaxis=log_axis("Sweeps to get below 1e-3", 10, 2 * budget),
        shapes=[rule(budget, "budget")],
        showlegend=True,
    )


def valley(problem: Valley, start: tuple[float, float]) -> Figure:
    """A click gives the place as "x,y"."""
    ticks = np.linspace(-1, 1, 101)
    costs = problem.cost(np.stack(np.meshgrid(ticks, ticks), axis=-1))
    plain = {"showscale": False, "showlegend": False, "colorscale": [[0, GREY], [1, GREY]]}
    coarse = ticks[::5].round(2).tolist()
    traces: list[dict[str, Any]] = [
        {"type": "contour", "x": ticks, "y": ticks, "z": np.log10(np.maximum(costs, 1e-9))}
        | {"contours": {"coloring": "lines", "start": -2.5, "end": 0.5, "size": 0.5}}
        | {"line": {"width": 1}, "hoverinfo": "skip", **plain},
        {"type": "heatmap", "x": coarse, "y": coarse, "z": np.zeros((21, 21)), "opacity": 0}
        | {"customdata": [[f"{x},{y}" for x in coarse] for y in coarse]}
        | {"hovertemplate": "Start here<extra></extra>", **plain},
    ]
    looks = ("ALS", "solid", 1.5), ("Best-of-n", "dash", 2.5), ("MALS", "dot", 3)
    for (name, (points, count)), look in zip(problem.paths(start).items(), looks, strict=True):
        needed = "does not arrive" if count is None else f"{count:,} iteration{'s' * (count != 1)}"
        (x, y), shade, dash, width = points.T, colour(look[0]), *look[1:]
        traces.append(line(x, y, f"{name}: {needed}", shade, width, dash, hoverinfo="skip"))
    for name, (x, y), symbol in (("start", start, "circle"), ("minimum", (0, 0), "star")):
        traces.append(markers([x], [y], name, INK, symbol, 9, hoverinfo="skip"))
    square = {"range": [-1.05, 1.05], "constrain": "domain", "showgrid": False}
    return figure(
        traces,
        xaxis=axis("x", **square),
        yaxis=axis("y", scaleanchor="x", **square),
        showlegend=True,
    )
