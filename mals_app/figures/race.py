"""Two methods against each other: convergence, the share that has succeeded, and final costs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mals_core import Comparison
from mals_core.racing import FLOOR, Curves, cost_histogram, cost_text

from .style import INK, Figure, axis, band, colour, figure, line, log_axis, rule

ITERATIONS, LOG_ITERATIONS, SECONDS = HORIZONTALS = "Iterations", "Log", "Seconds"


def _x(curves: Curves, horizontal: str) -> Any:
    if horizontal == SECONDS:
        return curves.seconds
    return curves.iterations + (horizontal == LOG_ITERATIONS)


def _frame(
    everyone: Sequence[Curves], horizontal: str, span: int
) -> tuple[dict[str, Any], list[Any]]:
    """The horizontal axis, and the search phase shaded up to where the median trial's ends."""
    if horizontal == SECONDS:
        x_axis = axis("Seconds for each trial", exponentformat="SI", rangemode="tozero")
    elif horizontal == LOG_ITERATIONS:
        x_axis = log_axis("Iteration + 1", 1, max(span, 1) + 1)
    else:
        x_axis = axis("Iteration", range=[0, max(span, 1)])
    phases = [
        {
            "type": "rect",
            "layer": "below",
            "yref": "y domain",
            "y0": 0,
            "y1": 1,
            "x0": float(_x(curves, horizontal)[0]),
            "x1": float(np.interp(curves.search_end, curves.iterations, _x(curves, horizontal))),
            "fillcolor": colour(curves.label, 0.13),
            "line": {"width": 0},
            "label": {
                "text": "search",
                "textposition": "bottom left",
                "font": {"size": 13, "color": INK},
            },
        }
        for curves in everyone
        if curves.search_end
    ]
    return x_axis, phases


def convergence(
    everyone: Sequence[Curves],
    threshold: float,
    norm2: float,
    span: int,
    horizontal: str = ITERATIONS,
) -> Figure:
    """Medians over a band from the 10th to the 90th percentile, over some single trials."""
    under: list[dict[str, Any]] = []
    medians = []
    for curves in everyone:
        x, label = _x(curves, horizontal), curves.label
        low, median, high = curves.quantiles * norm2
        count, gap = len(curves.trials), np.full((len(curves.trials), 1), np.nan)
        singles = line(
            np.tile(np.append(x, np.nan), count),
            np.hstack([curves.samples * norm2, gap]).ravel(),
            label,
            colour(label, 0.28),
            width=1,
            customdata=np.repeat(curves.trials, len(x) + 1),
            hovertemplate="trial %{customdata}: %{y:.3~g}",
            showlegend=False,
            legendgroup=label,
        )
        under += [band(x, low, high, colour(label, 0.11), legendgroup=label), singles]
        hover = "median %{y:.3~g}"
        medians.append(
            line(x, median, label, colour(label), 3.5, legendgroup=label, hovertemplate=hover)
        )
    lowest = max(FLOOR, min(curves.samples.min() for curves in everyone)) * norm2
    # Exact fits fall for 25 decades, which would flatten all that happens near the threshold.
    bottom = min(max(lowest, 1e-4 * threshold), threshold or lowest) / 2
    top = 3 * norm2 * max(1, *(curves.quantiles[2].max() for curves in everyone))
    top = max(top, norm2 * (norm2 / bottom) ** 0.09)  # room for the label of the zero model
    x_axis, phases = _frame(everyone, horizontal, span)
    has_room = threshold > bottom * (top / bottom) ** 0.1
    rules = [
        rule(norm2, "zero model"),
        rule(threshold, f"threshold {cost_text(threshold)}", below=has_room),
    ]
    return figure(
        under + medians,
        ("cost", horizontal, f"{np.log10(norm2):.0f}"),
        xaxis=x_axis,
        yaxis=log_axis("Cost", bottom, top),
        shapes=phases + rules[: 1 + (threshold > 0)],
    )


def share_below(
    everyone: Sequence[Curves], threshold: float, span: int, horizontal: str = ITERATIONS
) -> Figure:
    x_axis, phases = _frame(everyone, horizontal, span)
    traces = [
        line(_x(c, horizontal), c.below, c.label, colour(c.label), 3.5, hovertemplate="%{y:.1%}")
        for c in everyone
    ]
    top = min(1.02, max(0.1, 1.2 * max(curves.below.max() for curves in everyone)))
    y_axis = axis(f"Trials below {cost_text(threshold)}", tickformat=".0%", range=[-top / 100, top])
    return figure(traces, ("share", horizontal), xaxis=x_axis, yaxis=y_axis, shapes=phases)


def histogram(result: Comparison, norm2: float, also_marked: Sequence[float] = ()) -> Figure:
    edges, counts = cost_histogram(
        [score.costs for score in result.scores], result.threshold, norm2
    )
    costs = 10.0**edges
    spans = [
        f"{low:.5g} to {high:.5g}" for low, high in zip([0, *costs[1:-1]], costs[1:], strict=True)
    ]
    width = (edges[1] - edges[0]) / 2
    bars = [
        {
            "type": "bar",
            "name": score.label,
            "x": edges[:-1] + (place + 0.5) * width,
            "y": count,
            "width": 0.94 * width,
            "marker": {"color": colour(score.label)},
            "hovertext": spans,
            "hovertemplate": "%{y} trials from %{hovertext}",
        }
        for place, (score, count) in enumerate(zip(result.scores, counts, strict=True))
    ]
    span = edges[-1] - edges[0]
    if span > 2:
        ticks = np.arange(np.ceil(edges[0]), edges[-1], np.ceil(span / 6))
    else:
        ticks = np.linspace(edges[0], edges[-1], 4)
    digits = int(np.clip(2 - np.log10(span), 2, 6))
    texts = [cost_text(10.0**tick, digits) for tick in ticks]
    marks = [mark for mark in (result.threshold, *also_marked) if mark >= costs[0] * (1 - 1e-9)]
    rules = [rule(np.log10(mark), cost_text(mark), upright=True) for mark in marks]
    for place, shape in enumerate(rules):
        if place or shape["x0"] > edges[-1] - span / 8:
            shape["label"] |= {"xanchor": "right", "text": "<br>" * place + shape["label"]["text"]}
    is_floored = min(score.costs.min() for score in result.scores) < costs[0]
    title = "Final cost" + " (first bin from 0)" * bool(is_floored)
    x_axis = axis(
        title, tickvals=ticks.tolist(), ticktext=texts, range=[edges[0] - width, edges[-1] + width]
    )
    most = int(np.max(counts))
    y_axis = axis("Trials", range=[0, 1.15 * most], dtick=1 if most < 6 else None)
    return figure(bars, xaxis=x_axis, yaxis=y_axis, shapes=rules, barmode="overlay")
