"""A fitted model: its loadings, its outliers, and the scan over ranks."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mals_core import Model, RankScan
from mals_core.modelling import CONSISTENT, SliceInfluence

from ..axes import Axis
from ..text.escaping import for_html
from .style import (
    Figure,
    axis,
    component_colour,
    domains,
    figure,
    labelled_axis,
    line,
    markers,
    panel_title,
    positions,
    rule,
)

MOST_POINTS = 2000


def _panel(
    place: int, domain: list[float], x_axis: dict[str, Any], y_axis: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords that put a trace in a panel, and that panel's part of the layout."""
    suffix = place + 1 if place else ""
    layout = {
        f"xaxis{suffix}": x_axis | {"domain": domain, "anchor": f"y{suffix}"},
        f"yaxis{suffix}": y_axis | {"anchor": f"x{suffix}"},
    }
    return {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}, layout


def loadings(model: Model, axes: Sequence[Axis]) -> Figure:
    traces, layout = [], dict[str, Any]()
    for mode, (factor, own, domain) in enumerate(
        zip(model.factors, axes, domains(len(axes), 0.06), strict=True)
    ):
        y_axis = axis("" if mode else "Loading", zeroline=True, zerolinecolor="#8a8f98")
        inside, panel = _panel(mode, domain, labelled_axis(own), y_axis)
        layout |= panel
        shown = np.arange(0, len(factor), -(-len(factor) // MOST_POINTS))
        is_curve = own.is_numeric and len(factor) > 15
        for index, column in enumerate(factor.T):
            trace = line(
                positions(own)[shown],
                column[shown],
                f"Component {index + 1}",
                component_colour(index),
                2.5 if is_curve else 1.2,
                legendgroup=str(index),
                showlegend=not mode,
                **inside,
            )
            if not is_curve:
                trace |= {
                    "mode": "lines+markers" if len(shown) < 60 else "markers",
                    "marker": {"size": 7 if len(shown) < 60 else 4},
                }
                trace |= {
                    "hovertext": [for_html(own.text(i)) for i in shown.tolist()],
                    "hoverinfo": "text+y+name",
                }
            traces.append(trace)
    return figure(traces, [own.name for own in axes], showlegend=model.rank <= 12, **layout)


def influence(modes: Sequence[SliceInfluence], axes: Sequence[Axis]) -> Figure:
    """Each slice's share of the residual against its leverage, with the extreme ones named."""
    traces, layout = [], dict[str, Any]()
    for mode, (found, own, domain) in enumerate(
        zip(modes, axes, domains(len(axes), 0.07), strict=True)
    ):
        y_axis = axis(
            "" if mode else "Share of the residual", tickformat=".1~%", rangemode="tozero"
        )
        inside, panel = _panel(mode, domain, axis("Leverage", rangemode="tozero"), y_axis)
        layout |= panel
        share = found.residual / (found.residual.sum() or 1)
        shown = np.argsort(-share - found.leverage / found.leverage.sum())[:MOST_POINTS]
        names = [for_html(own.text(index)) for index in shown]
        extreme = share.argmax(), found.leverage.argmax()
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


def rank_scan(scan: RankScan, highest: int) -> Figure:
    ranks, fits = np.array(list(scan.fits)), scan.fits.values()
    agreement = np.array([fit.model.agreed / len(fit.model.matches) for fit in fits])
    consistency = np.array([fit.core_consistency for fit in fits])
    panels: tuple[tuple[str, dict[str, Any], dict[str, Any]], ...] = (
        (
            "Relative error",
            axis(
                type="log",
                tickformat=".2~g",
                dtick="D2" if min(f.error for f in fits) > 1e-4 else None,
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
        inside, panel = _panel(
            place, domain, axis("Rank", range=[0.5, highest + 0.5], dtick=-(-highest // 10)), y_axis
        )
        layout |= panel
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
