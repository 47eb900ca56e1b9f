"""One round of the search: the line, and the plane around it."""

import math
from typing import Any

import numpy as np

from mals_core import Line, ReplayedRound
from mals_core.replaying import Visit

from ..text.equations import derivative_name
from .style import GREY, INK, Figure, axis, colour, component_colour, figure, line, markers, rule

_MINIMUM, _MAXIMUM = component_colour(0), component_colour(1)

ON_MAP = "#22242c"  # the map is pale in either theme


def step_range(found: Line) -> tuple[float, float]:
    """Wide enough for the start, the step and every real root."""
    marked = [0.0, found.step, *found.roots]
    margin = 0.18 * (max(marked) - min(marked)) or 1.0
    return min(marked) - margin, max(marked) + margin


def step_scale(found: Line) -> tuple[float, float, float, int]:
    """For a slider over that range: its ends and its step as round numbers, and their decimals."""
    low, high = map(float, step_range(found))
    decimals = -math.floor(math.log10((high - low) / 200))
    return round(low, decimals), round(high, decimals), float(f"1e{-decimals}"), max(0, decimals)


def landscape(found: Line, chosen: float | None = None) -> Figure:
    """The cost above its derivative, each scaled to its turning points and not to its walls."""
    cost, slope = found.polynomial, found.polynomial.deriv()
    low, high = step_range(found)
    knots: Any = np.unique([low, 0, *found.roots, high])
    t = np.unique(np.linspace(knots[:-1], knots[1:], 70))
    turning = cost(np.array([0, found.step, *found.roots]))
    floor, ceiling = max(0.0, float(turning.min())), float(turning.max())
    rise = (ceiling - floor) or float(np.ptp(cost(t))) or 1.0
    if floor > 0 and ceiling > 30 * cost(0):
        cost_axis = axis("Cost f", type="log", range=np.log10([floor / 2, ceiling * 2]).tolist())
    else:
        cost_axis = axis("Cost f", range=[floor - 0.18 * rise, ceiling + 0.3 * rise])
    inner = found.roots[[0, -1]] if len(found.roots) > 1 else knots[[1, -2]]
    steepest = 1.6 * float(np.abs(slope(np.linspace(inner[0], inner[1], 99))).max()) or 1.0

    lower: dict[str, Any] = {"yaxis": "y2", "showlegend": False}
    traces = [
        line(t, cost(t), f"f, degree {cost.degree()}", INK, showlegend=False),
        line(t, slope(t), f"f′, the {derivative_name(found)}", GREY, **lower),
        markers([0], [cost(0)], "P", INK, size=8),
    ]
    is_minimum = np.array(found.is_minimum, dtype=bool)
    for name, where, shade, symbol in (
        ("minimum", is_minimum, _MINIMUM, "triangle-down-open"),
        ("maximum", ~is_minimum, _MAXIMUM, "triangle-up-open"),
    ):
        if (roots := found.roots[where]).size:
            traces.append(markers(roots, cost(roots), name, shade, symbol, 13))
            traces.append(markers(roots, 0 * roots, name, shade, symbol, **lower))
    traces.append(
        markers(
            [found.step],
            [cost(found.step) if found.is_projected else found.cost],
            f"t* = {found.step:.4g}",
            colour("MALS"),
            "star",
        )
    )
    if chosen is not None:
        traces.append(markers([chosen], [cost(chosen)], "your t", colour("ALS"), "diamond"))

    upright = rule(found.step, upright=True) | {"yref": "paper"}
    forbidden = [
        {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "x0": a, "x1": b, "line": {"width": 0}}
        | {"fillcolor": GREY, "opacity": 0.18}
        for a, b in ((low, found.feasible[0]), (found.feasible[1], high))
        if a < b
    ]
    return figure(
        traces,
        found.step,
        xaxis=axis(
            "Step t" + " (grey: a factor would be negative)" * bool(forbidden),
            range=[low, high],
            anchor="y2",
        ),
        yaxis=cost_axis | {"domain": [0.42, 1]},
        yaxis2=axis(
            f"{derivative_name(found).capitalize()} f′",
            domain=[0, 0.36],
            range=[-steepest, steepest],
            zeroline=True,
            zerolinecolor=GREY,
        ),
        shapes=[upright, *forbidden],
    )


def plane(seen: ReplayedRound, close_up: bool, chosen: float | None = None) -> Figure:
    """Contours of the true cost. Open markers lie off the plane, and are projected onto it."""
    others = [visit for place, visit in enumerate(seen.candidates) if place != seen.chosen]
    framed = [seen.point, seen.end, *seen.probes] + ([] if close_up else [*seen.candidates])
    places = np.array([visit.place for visit in framed])
    margin = 0.25 * np.maximum(np.ptp(places, axis=0), [1e-3, 0.1 if close_up else 0.6])
    t, s = np.linspace(places.min(axis=0) - margin, places.max(axis=0) + margin, 61).T
    costs = seen.plane.costs(t, s)
    # Levels at equal shares of the area show a flat valley as well as its steep walls.
    levels = np.quantile(costs, np.linspace(0, 1, 13))
    contours = {
        "type": "contour",
        "x": t,
        "y": s,
        "z": np.interp(costs, levels, np.arange(13.0)),
        "contours": {"start": 1, "end": 11, "size": 1},
        "colorscale": [[0, "#7cc4bb"], [1, "#d5d8dc"]],  # the colour bar would ignore an opacity
        "line": {"color": "#555b66", "width": 1},
        "colorbar": {
            "title": {"text": "Cost"},
            "tickvals": list(range(1, 12, 2)),
            "ticktext": [f"{level:.5g}" for level in levels[1:12:2]],
            "thickness": 10,
            "outlinewidth": 0,
        },
        "hoverinfo": "skip",
    }

    def visits(
        group: list[Visit],
        name: str,
        texts: list[str],
        shade: str,
        symbol: str,
        where: Any = "top center",
    ) -> dict[str, Any]:
        x, y = np.array([visit.place for visit in group]).T
        trace = markers(
            x,
            y,
            name,
            shade,
            showlegend=name in ("probes", "candidates"),
        )
        trace["marker"]["symbol"] = [symbol + "-open" * (not visit.on_plane) for visit in group]
        hover = [f"cost {v.cost:.6g}" + ", projected" * (not v.on_plane) for v in group]
        return trace | {
            "mode": "markers+text",
            "text": texts,
            "textposition": where,
            "textfont": {"color": ON_MAP},
            "hovertext": hover,
            "hoverinfo": "text+name",
        }

    mals = colour("MALS")
    traces = [
        contours,
        line([t[0], t[-1]], [0, 0], "", ON_MAP, 1, "dot", hoverinfo="skip", showlegend=False),
        line([0, seen.end.place[0]], [0, 0], "", mals, 4, hoverinfo="skip", showlegend=False),
        visits(
            list(seen.probes),
            "probes",
            ["P′", "P″"],
            component_colour(4),
            "circle",
            ["top left", "top right"],
        ),
        visits(others, "candidates", [""] * 3, component_colour(1), "square"),
        visits([seen.y], "Y", ["Y"], component_colour(1), "square"),
        visits([seen.point], "P", ["P"], ON_MAP, "circle", "bottom center"),
        visits([seen.end], "after the step", ["t*"], mals, "star", "bottom center"),
        markers(seen.plane.zero[:1], seen.plane.zero[1:], "zero model", "#666b76", "x-thin", 9),
    ]
    if chosen is not None:
        traces.append(markers([chosen], [0], "your t", colour("ALS"), "diamond", showlegend=False))
    return figure(
        traces,
        (seen.line.step, close_up),
        xaxis=axis("Step t along D", range=[t[0], t[-1]], showgrid=False),
        yaxis=axis("Across D, in lengths of P", range=[s[0], s[-1]], showgrid=False),
    )
