"""Two figures side by side, on the same scales."""

import re
from typing import Any

import numpy as np

from .style import Figure


def on_same_scales(first: Figure, second: Figure) -> tuple[Figure, Figure]:
    """Each axis that shows the same quantity in both spans what either needs."""
    shared = {}
    for name in (n for n in first["layout"] if re.fullmatch(r"[xy]axis\d*", n)):
        axes = [figure["layout"].get(name, {}) for figure in (first, second)]
        kinds = [
            (re.sub(r"[-\d.]\S*", "", a.get("title", {}).get("text", "")), a.get("type"))
            for a in axes
        ]
        ends = [*_span(first, name), *_span(second, name)]
        if kinds[0] == kinds[1] and len(ends) == 4 and not any("ticktext" in axis for axis in axes):
            shared[name] = {"range": [min(ends), max(ends)], "dtick": None}
    ours, theirs = (
        figure
        | {"layout": figure["layout"] | {n: figure["layout"][n] | s for n, s in shared.items()}}
        for figure in (first, second)
    )
    return ours, theirs


def _span(figure: Figure, name: str) -> Any:
    axis, letter = figure["layout"].get(name, {}), name[0]
    if "range" in axis:
        return axis["range"]
    own = [
        t[letter]
        for t in figure["data"]
        if letter in t and t.get(f"{letter}axis", letter) == name.replace("axis", "")
    ]
    with np.errstate(all="ignore"):
        values = np.concatenate([np.empty(0), *(np.asarray(each, float) for each in own)])
        values = np.log10(values) if axis.get("type") == "log" else values
    if not (values := values[np.isfinite(values)]).size:
        return []
    margin = 0.08 * np.ptp(values)
    return [float(values.min() - margin), float(values.max() + margin)]
