"""A study over one dial as lines, and over two as a heatmap.

Each cell carries its place in `study.cells` as custom data, so that a click can open it.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mals_core import Study
from mals_core.racing import METRICS

from ..text.dials import Dial
from ..text.study import NUMBER_FORMATS, value_text
from .style import Figure, axis, colour, figure, rule


def _parameter_axis(study: Study, dial: Dial, **settings: Any) -> dict[str, Any]:
    values = study.grid[dial.name]
    ticks = {"tickvals": list(range(len(values))), "ticktext": list(map(dial.text, values))}
    return axis(dial.label, range=[-0.5, len(values) - 0.5], **ticks, **settings)


def study(found: Study, dials: Sequence[Dial], metric: str) -> Figure:
    if len(dials) == 1:
        return _lines(found, dials[0], metric)
    return _heatmap(found, dials, metric)


def _lines(study: Study, dial: Dial, metric: str) -> Figure:
    """With 95% intervals. An open marker has no clear difference between the methods."""
    measure, cells = METRICS[metric], study.cells
    traces = []
    for baseline in (False,) if metric == "difference" else (True, False):
        label = cells[0].comparison.scores[not baseline].label
        estimates = np.array([measure.estimate(cell.comparison, baseline) for cell in cells])
        value, low, high = np.where(np.isfinite(estimates), estimates, np.nan).T
        symbols = ["circle" if measure.is_clear(c.comparison) else "circle-open" for c in cells]
        traces.append(
            {
                "x": [study.grid[dial.name].index(cell.values[0]) for cell in cells],
                "y": value,
                "name": label,
                "mode": "lines+markers",
                "line": {"color": colour(label), "width": 2.5},
                "marker": {
                    "size": 12,
                    "symbol": symbols,
                    "line": {"width": 2, "color": colour(label)},
                },
                "error_y": {"array": high - value, "arrayminus": value - low, "thickness": 1.5},
                "customdata": list(range(len(cells))),
                "hovertemplate": "%{y:.3~g}",
            }
        )
    scale = (
        {"tickformat": NUMBER_FORMATS[metric].replace(".0", ".1~")}
        if measure.higher_is_better
        else {"type": "log", "minorloglabels": "complete"}
    )
    return figure(
        traces,
        (dial.name, metric),
        xaxis=_parameter_axis(study, dial),
        yaxis=axis(measure.label, **scale),
        shapes=[rule(0)] if metric == "difference" else [],
        showlegend=True,
    )


def _heatmap(study: Study, dials: Sequence[Dial], metric: str) -> Figure:
    """The challenger's value in each cell. One with no clear difference is grey, in brackets."""
    measure = METRICS[metric]
    across, up = (study.grid[dial.name] for dial in dials)
    clear, unclear = np.full((2, len(up), len(across)), np.nan)
    places: Any = np.full(clear.shape, None)
    hovers, texts = np.full((2, *clear.shape), "", dtype=object)
    for place, cell in enumerate(study.cells):
        at = up.index(cell.values[1]), across.index(cell.values[0])
        estimate, is_clear = measure.estimate(cell.comparison), measure.is_clear(cell.comparison)
        value, low, high = (value_text(metric, number) for number in estimate)
        if is_clear and np.isfinite(estimate.value):
            clear[at] = estimate.value
        else:
            unclear[at] = 0
        texts[at], places[at] = value if is_clear else f"({value})", place
        hovers[at] = f"{value}, interval {low} to {high}<br>" + cell.comparison.verdict.replace(
            "; ", ";<br>"
        )
    baseline, challenger = (score.label for score in study.cells[0].comparison.scores)
    strong, faint = colour(challenger, 0.8), colour(challenger, 0.12)
    if metric == "difference":
        scale = {
            "colorscale": [
                [0, colour(baseline, 0.8)],
                [0.499, colour(baseline, 0.12)],
                [0.501, faint],
                [1, strong],
            ],
            "zmid": 0,
        }
    else:
        scale = {
            "colorscale": [[0, faint], [1, strong]],
            "reversescale": not measure.higher_is_better,
        }
    common = {"type": "heatmap", "xgap": 3, "ygap": 3, "showscale": False, "hoverongaps": False}
    common |= {"customdata": places.tolist(), "hovertext": hovers.tolist(), "hoverinfo": "text"}
    rows, columns = np.nonzero(texts != "")
    labels = {
        "x": columns,
        "y": rows,
        "mode": "text",
        "text": texts[rows, columns].tolist(),
        "textfont": {"size": 15},
        "hoverinfo": "skip",
    }
    grey = {"colorscale": [[0, "rgba(138,143,152,0.12)"], [1, "rgba(138,143,152,0.12)"]]}
    return figure(
        [common | scale | {"z": clear}, common | grey | {"z": unclear}, labels],
        ([dial.name for dial in dials], metric),
        xaxis=_parameter_axis(study, dials[0], showgrid=False),
        yaxis=_parameter_axis(study, dials[1], showgrid=False),
        showlegend=False,
    )
