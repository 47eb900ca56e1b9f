"""A study over one dial as lines, and over two as a heatmap.

Each cell carries its place in `study.cells` as custom data, so that a click can open it.
"""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from mals_core import Study
from mals_core.racing import METRICS, Cell, Judgement

from ..text.dials import Dial
from ..text.escaping import for_html
from ..text.study import estimate_text, value_text
from .style import GREY, Figure, axis, colour, figure, line, log_axis, markers, rule
from .tiles import Tile, tiled


def _dial_axis(study: Study, dial: Dial, **settings: Any) -> dict[str, Any]:
    values = study.grid[dial.name]
    ticks = {"tickvals": list(range(len(values))), "ticktext": list(map(dial.text, values))}
    return axis(dial.label, range=[-0.5, len(values) - 0.5], **ticks, **settings)


def study(found: Study, dials: Sequence[Dial], metric: str) -> Figure:
    if len(dials) == 1:
        return _lines(found, dials[0], metric)
    return _heatmap(found, dials, metric)


def _hover(metric: str, judged: Judgement) -> str:
    return "<br>".join(
        [estimate_text(metric, judged.estimate), *textwrap.wrap(for_html(judged.sentence), 60)]
    )


def _lines(study: Study, dial: Dial, metric: str) -> Figure:
    """With 95% intervals. A marker has the winner's colour, and is open where there is none."""
    measure, cells = METRICS[metric], study.cells
    judged = [cell.judgements[metric] for cell in cells]
    x = [study.grid[dial.name].index(cell.values[0]) for cell in cells]

    def series(estimates: Any, name: str, shade: str) -> dict[str, Any]:
        value, low, high = np.array(estimates, float).T
        errors = {
            "array": high - value,
            "arrayminus": value - low,
            "thickness": 1.5,
            "color": shade,
        }
        return line(x, value, name, shade, error_y=errors, hoverinfo="skip") | {
            "showlegend": bool(name)
        }

    baseline, challenger = cells[0].comparison.scores
    shown = [judgement.estimate for judgement in judged]
    if measure.is_paired:
        traces = [series(shown, "", GREY)]
    else:
        rates = [cell.comparison.baseline.rate or [np.nan] * 3 for cell in cells]
        traces = [
            series(e, s.label, colour(s.label)) for e, s in ((rates, baseline), (shown, challenger))
        ]
    for winner in dict.fromkeys(judgement.winner for judgement in judged):
        own = [place for place, judgement in enumerate(judged) if judgement.winner == winner]
        traces.append(
            markers(
                [x[place] for place in own],
                np.array([shown[place].value for place in own]),
                f"{winner} wins" if winner else "no clear difference",
                colour(winner) if winner else GREY,
                "circle" if winner else "circle-open",
                13,
                customdata=own,
                hovertext=[_hover(metric, judged[place]) for place in own],
                hoverinfo="text",
            )
        )
    y_axis = (
        log_axis(measure.label, ticksuffix="×")
        if measure.is_ratio
        else axis(measure.label, tickformat=".1~%")
    )
    return figure(
        traces,
        (dial.name, metric),
        xaxis=_dial_axis(study, dial),
        yaxis=y_axis,
        shapes=[rule(int(measure.is_ratio))] if measure.is_paired else [],
        showlegend=True,
    )


def _strength(metric: str, judged: Judgement, cell: Cell) -> float:
    """From 0 to 1, on a scale that is the same in every study."""
    if METRICS[metric].is_ratio:
        return min(1.0, abs(np.log(judged.estimate.value)) / np.log(5))
    lead = cell.comparison.lead_in(METRICS[metric].basis)
    return min(1.0, 2.5 * abs(lead.value)) if lead else 0.0


def _heatmap(study: Study, dials: Sequence[Dial], metric: str) -> Figure:
    """A cell has its winner's colour. One with no clear difference is grey, in brackets."""
    across, up = (study.grid[dial.name] for dial in dials)
    labels = [score.label for score in study.cells[0].comparison.scores]
    tiles = {}
    for place, cell in enumerate(study.cells):
        judged = cell.judgements[metric]
        text = value_text(metric, judged.estimate.value)
        tiles[up.index(cell.values[1]), across.index(cell.values[0])] = Tile(
            text if judged.winner else f"({text})",
            _hover(metric, judged),
            place,
            f"{judged.winner} wins" if judged.winner else "no clear difference",
            _strength(metric, judged, cell) if judged.winner else 0,
        )
    shades = {f"{label} wins": colour(label) for label in labels} | {"no clear difference": GREY}
    return figure(
        tiled(tiles, (len(up), len(across)), shades),
        ([dial.name for dial in dials], metric),
        xaxis=_dial_axis(study, dials[0], showgrid=False),
        yaxis=_dial_axis(study, dials[1], showgrid=False),
        showlegend=True,
    )
