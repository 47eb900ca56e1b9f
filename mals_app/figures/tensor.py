"""Slices of a tensor, as heatmaps on the data's own axes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mals_core import Array

from ..axes import Axis
from .style import (
    DIVERGING,
    Figure,
    domains,
    figure,
    heatmap,
    labelled_axis,
    panel_title,
    positions,
)

MOST_CELLS = 250  # along one side; a longer axis is drawn in blocks
RESIDUAL = "Residual"


def _reduced(matrix: Array, steps: Sequence[int]) -> Array:
    """Each block as its most extreme cell, so that a spike shows. A missing line stays a gap."""
    for mode, step in enumerate(steps):
        if step > 1:
            starts, lines = np.arange(0, matrix.shape[mode], step), np.moveaxis(matrix, mode, 0)
            high, low = np.fmax.reduceat(lines, starts), np.fmin.reduceat(lines, starts)
            middle = np.median(high[np.isfinite(high)]) if np.isfinite(high).any() else 0
            blocks = np.where(high - middle >= middle - low, high, low)
            blocks[np.logical_or.reduceat(np.isnan(lines).all(axis=1), starts)] = np.nan
            matrix = np.moveaxis(blocks, 0, mode)
    return matrix


def heatmaps(matrices: Mapping[str, Array], axes: Sequence[Axis], of: str = "") -> Figure:
    """Matrices side by side on one colour scale. A residual has its own, centred on zero."""
    steps = [-(-len(axis.labels) // MOST_CELLS) for axis in axes]
    rows, columns = (
        Axis(axis.name, axis.labels[::step]) for axis, step in zip(axes, steps, strict=True)
    )
    traces, layout = [], dict[str, Any]()
    for place, ((title, matrix), domain) in enumerate(
        zip(matrices.items(), domains(len(matrices), 0.025), strict=True), 1
    ):
        suffix, scale = (
            "" if place == 1 else place,
            "coloraxis2" if title == RESIDUAL else "coloraxis",
        )
        shown = _reduced(matrix, steps)
        shown = np.where(np.isfinite(shown), shown, np.nan)
        traces.append(
            heatmap(positions(rows), positions(columns), shown)
            | {
                "xaxis": f"x{suffix}",
                "yaxis": f"y{suffix}",
                "coloraxis": scale,
                "hovertemplate": "%{z:.5~g} at (%{y}, %{x})<extra></extra>",
            }
        )
        follows: dict[str, Any] = {"matches": "x"} if suffix else {}
        layout[f"xaxis{suffix}"] = labelled_axis(
            columns, domain=domain, anchor=f"y{suffix}", showgrid=False, **follows
        )
        layout[f"yaxis{suffix}"] = (
            {"matches": "y", "visible": False, "anchor": f"x{suffix}"}
            if suffix
            else labelled_axis(rows, showgrid=False)
        )
    bar = {"thickness": 10, "outlinewidth": 0, "exponentformat": "e"}
    if RESIDUAL in matrices:
        upper, lower = ({"len": 0.5, "y": y} for y in (0.77, 0.23))
        layout["coloraxis2"] = {"colorscale": DIVERGING, "cmid": 0, "colorbar": bar | lower}
        bar |= upper
    titles = [panel_title(title, place) for place, title in enumerate(matrices, 1)]
    key = of, [(axis.name, len(axis.labels)) for axis in axes]
    return figure(
        traces,
        key,
        coloraxis={"colorscale": "Viridis", "colorbar": bar},
        annotations=titles,
        **layout,
    )
