"""The Arena's grid, curves and profiles."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mals_core import Arena
from mals_core.racing import FLOOR, Heat, cost_text, share_text

from .. import offered
from ..text.escaping import for_html
from ..text.race import rate_text
from .style import DASHES, GREY, PALETTE, Figure, axis, colour, figure, line, log_axis, rule
from .tiles import Tile, tiled

SYMBOLS = (
    "circle", "square", "diamond", "triangle-up", "x", "triangle-down", "cross", "star",
    "circle-open", "square-open", "diamond-open", "triangle-up-open", "star-open",
)  # fmt: skip
_SHADES = {"★ among the best": PALETTE[2], "other": GREY}


def rates(found: Arena) -> Figure:
    """A click gives a problem's and an entrant's places."""
    tiles, (best, other) = {}, _SHADES
    for row, (name, problem) in enumerate(found.problems.items()):
        heat = found.heats.get(name)
        for column, label in enumerate(found.entrants):
            where = for_html(f"{label} on {problem.title}")
            if (name, label) in found.not_applicable:
                hover = f"{where}<br>Not applicable: it cannot keep the constraint"
                tiles[row, column] = Tile("n/a", hover, None, other, 0)
            elif heat and label in heat.scores and (rate := heat.scores[label].rate):
                leads = label in heat.leaders
                tiles[row, column] = Tile(
                    "★" * leads + share_text(rate.value),
                    f"{where}<br>{rate_text(rate)} below {cost_text(heat.threshold)}",
                    f"{row},{column}",
                    best if leads else other,
                    rate.value * (1 if leads else 0.6),
                )
    titles = [problem.title for problem in found.problems.values()]
    columns = [label.replace(" (", "\n(").replace(", ", ",\n") for label in found.entrants]
    return figure(
        tiled(tiles, (len(titles), len(columns)), _SHADES),
        (titles, columns),
        xaxis=_named(columns, range=[-0.5, len(columns) - 0.5], side="top"),
        yaxis=_named(titles, range=[len(titles) - 0.5, -0.5]),
        legend={"orientation": "h", "x": 0, "y": 0, "yanchor": "top"},
        margin={"l": 56, "r": 12, "t": 50, "b": 30},
        showlegend=True,
        meta={"least_width": 170 + 72 * len(columns)},
    )


def _named(names: Sequence[str], **settings: Any) -> dict[str, Any]:
    texts = [for_html(name).replace("\n", "<br>") for name in names]
    ticks: dict[str, Any] = {"tickvals": list(range(len(names))), "ticktext": texts}
    return axis(showgrid=False, showline=False, fixedrange=True, **ticks, **settings)


def _of_entrant(found: Arena, label: str, x: Any, y: Any, **settings: Any) -> dict[str, Any]:
    """An offered method has one look whoever else has entered."""
    usual = list(offered.names())
    place = [*usual, *(each for each in found.entrants if each not in usual)].index(label)
    trace = line(x, y, for_html(label), colour(label), 2, DASHES[place % len(DASHES)], **settings)
    marker = {"symbol": SYMBOLS[place % len(SYMBOLS)], "size": 8, "maxdisplayed": 5}
    return trace | {"mode": "lines+markers", "marker": marker}


def curves(found: Arena, heat: Heat) -> Figure:
    norm2 = next(iter(heat.runs.values())).norm2
    medians = {label: each.quantiles[1] * norm2 for label, each in heat.curves.items()}
    lowest = max(min(heat.threshold, *(m.min() for m in medians.values())), heat.threshold / 1e4)
    highest = max(heat.threshold, *(median[0] for median in medians.values()))
    return figure(
        [_of_entrant(found, k, heat.curves[k].iterations, m) for k, m in medians.items()],
        hash(heat.race),
        xaxis=axis("Iteration"),
        yaxis=log_axis("Median cost", max(lowest, FLOOR * norm2) / 3, 3 * highest),
        shapes=[rule(heat.threshold, "success", below=True)],
        showlegend=True,
    )


def profile(found: Arena, effort: str) -> Figure:
    solved = {label: found.profile(label, effort) for label in found.entrants}
    everyone = np.concatenate([spent for spent, _ in solved.values()])
    positive = everyone[everyone > 0] if everyone.any() else np.ones(1)
    grid = np.geomspace(positive.min() / 1.2, positive.max() * 1.05, 80)
    traces = [
        _of_entrant(found, label, grid, np.append(0, shares)[spent.searchsorted(grid, "right")])
        for label, (spent, shares) in solved.items()
    ]
    title = "Iterations" if effort == "iterations" else "Seconds for each trial"
    return figure(
        traces,
        effort,
        xaxis=log_axis(title, exponentformat="SI", dtick=1 if grid[-1] > 30 * grid[0] else None),
        yaxis=axis("Trials solved", tickformat=".0%", range=[0, 1.03]),
        showlegend=True,
    )
