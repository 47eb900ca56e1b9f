"""Slices of a tensor, as heatmaps on the data's own axes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mals_core import Array

from ..axes import Axis
from .style import DIVERGING, Figure, domains, figure, labelled_axis, panel_title, positions

MOST_CELLS = 250  # along one side; a longer axis is drawn at every nth slice
RESIDUAL = "Residual"


def heatmaps(matrices: Mapping[str, Array], axes: Sequence[Axis]) -> Figure:
    """Matrices side by side on one colour scale. A residual has its own, centred on zero."""
    picks = [slice(None, None, -(-len(axis.labels) // MOST_CELLS)) for axis in axes]
    rows, columns = (
        Axis(axis.name, axis.labels[pick]) for axis, pick in zip(axes, picks, strict=True)
    )
    traces, layout = [], dict[str, Any]()
    for place, ((title, matrix), domain) in enumerate(
        zip(matrices.items(), domains(len(matrices), 0.025), strict=True), 1
    ):
        suffix, scale = (
            "" if place == 1 else place,
            "coloraxis2" if title == RESIDUAL else "coloraxis",
        )
        shown = matrix[tuple(picks)]
        traces.append(
            {
                "type": "heatmap",
                "x": positions(columns),
                "y": positions(rows),
                "z": np.where(np.isfinite(shown), shown, np.nan),
                "xaxis": f"x{suffix}",
                "yaxis": f"y{suffix}",
                "coloraxis": scale,
                "hoverongaps": False,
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
    key = [(axis.name, len(axis.labels)) for axis in axes]
    return figure(
        traces,
        key,
        coloraxis={"colorscale": "Viridis", "colorbar": bar},
        annotations=titles,
        **layout,
    )
