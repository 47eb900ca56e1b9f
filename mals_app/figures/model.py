"""A fitted model: its outliers, and the scan over ranks."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mals_core import Indices, RankScan
from mals_core.modelling import CONSISTENT, SliceInfluence

from ..axes import Axis
from ..text.escaping import for_html
from .style import (
    Figure,
    axis,
    component_colour,
    domains,
    figure,
    line,
    markers,
    panel_title,
    rule,
)

MOST_POINTS = 2000


def panel(
    place: int, domain: list[float], x_axis: dict[str, Any], y_axis: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords that put a trace in a panel, and that panel's part of the layout."""
    suffix = place + 1 if place else ""
    layout = {
        f"xaxis{suffix}": x_axis | {"domain": domain, "anchor": f"y{suffix}"},
        f"yaxis{suffix}": y_axis | {"anchor": f"x{suffix}"},
    }
    return {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}, layout


def influence(
    modes: Sequence[SliceInfluence], axes: Sequence[Axis], outliers: Mapping[int, Indices]
) -> Figure:
    """Each slice's share of the residual against its leverage, with the extreme ones named."""
    traces, layout = [], dict[str, Any]()
    for mode, (found, own, domain) in enumerate(
        zip(modes, axes, domains(len(axes), 0.07), strict=True)
    ):
        y_axis = axis(
            "" if mode else "Share of the residual", tickformat=".1~%", rangemode="tozero"
        )
        inside, own_layout = panel(mode, domain, axis("Leverage", rangemode="tozero"), y_axis)
        layout |= own_layout
        share = found.residual / (found.residual.sum() or 1)
        shown = np.argsort(-share - found.leverage / found.leverage.sum())[:MOST_POINTS]
        names = [for_html(own.text(index)) for index in shown]
        named = outliers.get(mode, shown[:1])
        extreme = named[np.argsort(-share[named])[:3]].tolist()
        trace = markers(
            found.leverage[shown], share[shown], "", component_colour(0), size=6, **inside
        )
        texts = [name if index in extreme else "" for index, name in zip(shown, names, strict=True)]
        traces.append(
            trace
            | {
                "mode": "markers+text",
                "text": texts,
                "textposition": "top left",
                "hovertext": names,
                "hoverinfo": "text+x+y",
                "cliponaxis": False,
            }
        )
    titles = [
        panel_title(for_html(own.name), place) | {"yshift": 14} for place, own in enumerate(axes, 1)
    ]
    return figure(
        traces, [own.name for own in axes], showlegend=False, annotations=titles, **layout
    )


def _percent_ticks(errors: Sequence[float]) -> dict[str, Any]:
    """About five round values over the errors' range, on a logarithmic axis."""
    seen = [max(error, 1e-16) for error in errors if np.isfinite(error)]
    low, high = min(seen) / 1.15, max(seen) * 1.15
    digits = 1 if high > 4 * low else 2
    ticks = sorted({float(f"{tick:.{digits}g}") for tick in np.geomspace(low, high, 5)})
    texts = [f"{100 * tick:g}%" if tick > 1e-5 else f"{tick:.0e}" for tick in ticks]
    return {
        "tickvals": ticks,
        "ticktext": texts,
        "range": np.log10([min(low, ticks[0]), max(high, ticks[-1])]).tolist(),
    }


def rank_scan(scan: RankScan, highest: int) -> Figure:
    ranks, fits = np.array(list(scan.fits)), scan.fits.values()
    agreement = np.array([fit.model.agreed / len(fit.model.matches) for fit in fits])
    consistency = np.array([fit.core_consistency for fit in fits])
    panels: tuple[tuple[str, dict[str, Any], dict[str, Any]], ...] = (
        (
            "Relative error",
            axis(
                type="log",
                **_percent_ticks([e for f in fits for e in (f.error, f.held_out_error)]),
            ),
            {"fitted": [f.error for f in fits], "held out": [f.held_out_error for f in fits]},
        ),
        (
            "Core consistency, cut at 0",
            axis(range=[-5, 105]),
            {"core consistency": consistency.clip(0)},
        ),
        (
            "Starts that agree",
            axis(range=[-0.05, 1.05], tickformat=".0%"),
            {"agreement": agreement},
        ),
    )
    traces, layout, shapes = [], dict[str, Any](), [rule(CONSISTENT, on="2")]
    for place, ((_, y_axis, series), domain) in enumerate(
        zip(panels, domains(3, 0.07), strict=True)
    ):
        inside, own_layout = panel(
            place, domain, axis("Rank", range=[0.5, highest + 0.5], dtick=-(-highest // 10)), y_axis
        )
        layout |= own_layout
        for order, (name, values) in enumerate(series.items()):
            trace = line(
                ranks,
                np.array(values),
                name,
                component_colour(order),
                showlegend=not place and bool(np.isfinite(values).any()),
                **inside,
            )
            traces.append(trace | {"mode": "lines+markers", "marker": {"size": 8}})
        if scan.suggested:
            shapes.append(rule(scan.suggested, upright=True, on=inside["xaxis"][1:]))
    titles = [panel_title(title, place) for place, (title, *_) in enumerate(panels, 1)]
    legend = {"x": domains(3, 0.07)[0][1], "xanchor": "right", "y": 1, "bgcolor": "rgba(0,0,0,0)"}
    return figure(traces, highest, annotations=titles, shapes=shapes, legend=legend, **layout)
