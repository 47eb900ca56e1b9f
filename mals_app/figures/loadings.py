"""A model's components: a row for each, and a column for each mode."""

from collections.abc import Mapping, Sequence
from typing import Any

from mals_core import Model

from ..axes import Axis
from ..spectra import Fluorophores
from ..text.escaping import for_html
from .model import MOST_POINTS, panel
from .style import (
    COMPONENTS,
    GREY,
    Figure,
    axis,
    broken,
    component_colour,
    domains,
    faded,
    figure,
    heatmap,
    labelled_axis,
    line,
    markers,
    panel_title,
    positions,
    thinned,
)

MOST_ROWS, MOST_BARS = 12, 40
MOST_NAMES, NAME_WIDTH = 56, 16  # across the figure; pixels


def height(rank: int) -> int:
    return 190 + max(240, 85 * min(rank, MOST_ROWS))


def loadings(model: Model, axes: Sequence[Axis], samples: int) -> Figure:
    """The samples' mode holds the weights, so it shows scores in the data's units."""
    factors = list(model.factors)
    factors[samples] = factors[samples] * model.weights
    cells = {
        (row, mode): _marks(own, factors[mode][:, row], component_colour(row), is_first=not row)
        for row in range(min(model.rank, MOST_ROWS))
        for mode, own in enumerate(axes)
    }
    return _grid(cells, axes, [f"Component {row + 1}" for row in range(model.rank)])


def overlaid(
    models: Mapping[str, Model], axes: Sequence[Axis], rows: Sequence[str], samples: int
) -> Figure:
    """The loadings of several models whose components are in one order, without the samples."""
    cells: dict[tuple[int, int], list[dict[str, Any]]] = {}
    modes = [mode for mode in range(len(axes)) if mode != samples]
    for place, (name, model) in enumerate(models.items()):
        shade, dash = component_colour(place // 2), ("solid", "dot")[place % 2]
        for row in range(min(len(rows), MOST_ROWS)):
            for column, (own, factor) in enumerate((axes[m], model.factors[m]) for m in modes):
                trace = line(
                    *_curve(own, factor[:, row], 400),
                    name,
                    shade,
                    1.8,
                    dash,
                    legendgroup=name,
                    showlegend=not (row or column),
                )
                cells.setdefault((row, column), []).append(trace)
    return _grid(cells, [axes[mode] for mode in modes], rows)


def _curve(own: Axis, column: Any, most: int) -> tuple[Any, Any]:
    x, y = broken(positions(own), column)
    shown = thinned(y, most)
    return x[shown], y[shown]


def _marks(own: Axis, column: Any, shade: str, is_first: bool) -> list[dict[str, Any]]:
    """A line along a scale; bars or dots for names, in their groups' colours."""
    if own.is_ordered:
        return [line(*_curve(own, column, MOST_POINTS), "", shade, showlegend=False)]
    shown, x, groups = thinned(column, MOST_POINTS), positions(own), own.grouping
    traces = []
    for place, name in enumerate([""] if groups is None else dict.fromkeys(groups.tolist())):
        rows = shown if groups is None else shown[groups[shown] == name]
        colour = shade if groups is None else COMPONENTS[::-1][place]
        trace = markers(
            x[rows],
            column[rows],
            for_html(str(name)),
            faded(colour, 0.8),
            size=4,
            legendgroup=str(name),
            showlegend=is_first and groups is not None,
        )
        trace |= {
            "hovertext": [for_html(own.text(i)) for i in rows.tolist()],
            "hoverinfo": "text+y",
        }
        traces.append(
            trace | {"type": "bar", "marker": {"color": colour}}
            if len(column) <= MOST_BARS
            else trace
        )
    return [
        {k: v for k, v in trace.items() if k != "mode" or trace.get("type") != "bar"}
        for trace in traces
    ]


def _named_axis(own: Axis, most: int) -> dict[str, Any]:
    """Every label if there is room, and otherwise only a few."""
    count = most if len(own.labels) <= most else 9
    return labelled_axis(own, count, showgrid=False, tickfont={"size": 12})


def _grid(
    cells: Mapping[tuple[int, int], list[dict[str, Any]]], axes: Sequence[Axis], rows: Sequence[str]
) -> Figure:
    count = min(len(rows), MOST_ROWS)
    across, down = domains(len(axes), 0.06), domains(count, 0.16 / count)[::-1]
    x_axes = [_named_axis(own, MOST_NAMES // len(axes)) for own in axes]
    names = max(len(x_axis.get("tickvals", ())) for x_axis in x_axes)
    width = len(axes) * max(180 * (len(axes) > 2), NAME_WIDTH * names + 20)
    traces, layout = [], dict[str, Any](meta={"least_width": width})
    for (row, mode), own in cells.items():
        x_axis = x_axes[mode].copy()
        if row < count - 1:
            x_axis |= {
                "showticklabels": False,
                "title": {"text": ""},
                "matches": f"x{(count - 1) * len(axes) + mode + 1}",
            }
        y_axis = axis(
            "" if mode else rows[row], domain=down[row], zeroline=True, zerolinecolor=GREY, nticks=4
        )
        y_axis["title"] |= {"font": {"size": 13}}
        y_axis["rangemode"] = "tozero"
        inside, own_layout = panel(row * len(axes) + mode, across[mode], x_axis, y_axis)
        layout |= own_layout
        traces += [trace | inside for trace in own]
    has_legend = any(trace.get("showlegend") for trace in traces)
    return figure(
        traces, [own.name for own in axes], showlegend=has_legend, barmode="overlay", **layout
    )


def fluorophore_maps(found: Fluorophores) -> Figure:
    """Up to three in a row, each with its peak marked."""
    count = min(len(found.maps), MOST_ROWS)
    columns = count if count <= 4 else 3
    lines = -(-count // columns)
    across, down = domains(columns, 0.06), domains(lines, 0.3 / lines)[::-1]
    # Fixed, or a mark at the edge would widen its own map.
    x_span, y_span = (
        {"range": [own.labels.min(), own.labels.max()], "showgrid": False}
        for own in (found.excitation, found.emission)
    )
    traces, layout, titles = [], dict[str, Any](), []
    for place, (values, (em, ex)) in enumerate(zip(found.maps[:count], found.peaks, strict=False)):
        row, column = divmod(place, columns)
        y_axis = axis("" if column else "Emission (nm)", domain=down[row], **y_span)
        inside, own_layout = panel(
            place,
            across[column],
            axis("Excitation (nm)" * (row == lines - 1), **x_span),
            y_axis,
        )
        layout |= own_layout
        look = {
            "colorscale": "Viridis",
            "showscale": False,
            "zsmooth": "best",
            "hoverinfo": "x+y+z",
        }
        traces += [
            heatmap(found.emission.labels, found.excitation.labels, values) | look | inside,
            markers([ex], [em], "peak", "#D55E00", "cross-thin", 10, cliponaxis=False, **inside),
        ]
        titles.append(panel_title(f"{place + 1}: ex {ex:.0f}, em {em:.0f} nm", place + 1))
    return figure(traces, "maps", annotations=titles, showlegend=False, **layout)


def fmax(found: Fluorophores) -> Figure:
    count = min(found.fmax.shape[1], MOST_ROWS)
    cells = {
        (row, 0): _marks(found.samples, found.fmax[:, row], component_colour(row), not row)
        for row in range(count)
    }
    return _grid(cells, [found.samples], [f"Fmax {row + 1}" for row in range(count)])
