"""The Method page's own figures."""

import math
from collections.abc import Mapping

import numpy as np

from mals_core import Array, PaperTensor

from .style import (
    GREY,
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
