"""A grid of coloured cells with a text in each, which a click can open."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .style import faded, markers


class Tile(NamedTuple):
    text: str
    hover: str
    key: Any  # what a click gives
    kind: str  # its entry in the legend
    strength: float  # of its colour, from 0 to 1


def tiled(
    tiles: Mapping[tuple[int, int], Tile], shape: tuple[int, int], shades: Mapping[str, str]
) -> list[dict[str, Any]]:
    """The traces. `tiles` go by (row, column), and `shades` has each kind's colour."""
    keys: Any = np.full(shape, None)
    hovers = np.full(shape, "", dtype=object)
    strengths = {kind: np.full(shape, np.nan) for kind in shades}
    for at, tile in tiles.items():
        keys[at], hovers[at], strengths[tile.kind][at] = tile.key, tile.hover, tile.strength
    common = {"type": "heatmap", "xgap": 3, "ygap": 3, "showscale": False, "hoverongaps": False}
    common |= {"customdata": keys.tolist(), "hovertext": hovers.tolist(), "hoverinfo": "text"}
    traces = []
    for kind, shade in shades.items():
        scale = [[0, faded(shade, 0.14)], [1, faded(shade, 0.75)]]
        traces.append(common | {"z": strengths[kind], "zmin": 0, "zmax": 1, "colorscale": scale})
        traces.append(markers([None], [None], kind, faded(shade, 0.6), "square"))
    texts = {"text": [tile.text for tile in tiles.values()], "textfont": {"size": 15}}
    places = {"x": [column for _, column in tiles], "y": [row for row, _ in tiles]}
    return [*traces, {"mode": "text", "hoverinfo": "skip", "showlegend": False} | places | texts]
