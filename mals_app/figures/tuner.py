"""The tuner's search, and which options mattered."""

import math

from mals_core import Tuned
from mals_core.racing import SIGNIFICANCE, option_text

from ..text.escaping import for_html
from .style import GREY, Figure, axis, colour, faded, figure, line, log_axis


def attempts(found: Tuned) -> Figure:
    """A line for each setting, for as long as it stays in."""
    traces, has_other = [], False
    for contender in dict.fromkeys(attempt.contender for attempt in found.attempts):
        own = [attempt for attempt in found.attempts if attempt.contender == contender]
        values = [
            a.score.seconds_per_success.value
            if found.goal == "seconds"
            else a.score.successes.mean()
            for a in own
        ]
        name, shade, symbol = "other settings", faded(GREY, 0.7), "circle"
        if contender == found.untuned:
            name, shade, symbol = "untuned", colour("ALS"), "square"
        elif contender == found.best:
            name, shade, symbol = "best", colour("MALS"), "star"
        is_other = symbol == "circle"
        shown = [float(value) if math.isfinite(value) else None for value in values]
        traces.append(
            line([attempt.rung + 1 for attempt in own], shown, name, shade, 1 if is_other else 3)
            | {"mode": "lines+markers", "marker": {"symbol": symbol, "size": 7 if is_other else 13}}
            | {"legendgroup": name, "showlegend": not (is_other and has_other)}
            | {"hovertext": for_html(contender.full_label), "hoverinfo": "text+y"}
        )
        has_other |= is_other
    trials = {a.rung + 1: f"{len(a.score.costs):,}" for a in found.attempts}
    ticks = {"tickvals": list(trials), "ticktext": list(trials.values()), "range": [0.8, 3.2]}
    return figure(
        traces,
        found.goal,
        xaxis=axis("Trials that each setting got", **ticks),
        yaxis=log_axis("Seconds per success", exponentformat="SI")
        if found.goal == "seconds"
        else axis("Success rate", tickformat=".0%"),
        showlegend=True,
    )


def importance(found: Tuned) -> Figure:
    ranked = sorted(found.importance.items(), key=lambda item: item[1])
    names = [for_html(option_text(name)) for name, _ in ranked]
    bars = [
        {"type": "bar", "orientation": "h", "name": name, "marker": {"color": shade}, "y": names}
        | {"x": [share if (p < SIGNIFICANCE) == is_clear else None for _, (share, p) in ranked]}
        for name, shade, is_clear in (
            ("clear", colour("MALS"), True),
            ("may be chance", GREY, False),
        )
    ]
    return figure(
        bars,
        xaxis=axis("Ranking explained, each by itself", tickformat=".0%", range=[0, 1]),
        yaxis=axis(showgrid=False),
        barmode="overlay",
        showlegend=True,
    )
