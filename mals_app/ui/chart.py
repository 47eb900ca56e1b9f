"""Plotly charts that update in place. `st.plotly_chart` is remounted whenever its data change."""

import base64
import gzip
import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ..figures.style import INK, Figure
from .components import component

_PLOTLY_PATH = f"mals/plotly-{version('plotly')}.js"
_is_passing = ContextVar("is passing", default=False)


@cache
def _plotly_js() -> bytes:
    from plotly.offline import get_plotlyjs

    return gzip.compress(get_plotlyjs().encode(), compresslevel=1)


def _serve_plotly(_: Request) -> Response:
    headers = {"Content-Encoding": "gzip", "Cache-Control": "max-age=31536000, immutable"}
    return Response(_plotly_js(), headers=headers, media_type="text/javascript")


PLOTLY_ROUTE = Route(f"/{{base_url:path}}{_PLOTLY_PATH}", _serve_plotly)


def _encoded(value: Any) -> Any:
    """Arrays in plotly.js's binary form, which is compact and keeps NaN as a gap."""
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "iuf" or not value.size:
        return value.tolist()
    sizes = np.abs(value[np.isfinite(value) & (value != 0)])
    is_short = value.size > 1000 and sizes.min(initial=1) > 1e-36 and sizes.max(initial=1) < 1e36
    kind = "f4" if is_short else "f8"
    data = base64.b64encode(value.astype(f"<{kind}").tobytes()).decode()
    return {"dtype": kind, "bdata": data, "shape": ",".join(map(str, value.shape))}


@contextmanager
def passing(is_passing: bool) -> Iterator[None]:
    """For figures that others will soon replace. The browser draws only those in sight."""
    token = _is_passing.set(is_passing)
    try:
        yield
    finally:
        _is_passing.reset(token)


def preload() -> None:
    """Fetch plotly.js while the widgets are being drawn."""
    component("chart")(data={"plotly": _PLOTLY_PATH}, key="preload", height=0)


def show(figure: Figure, title: str, height: int = 380, clickable: bool = False) -> Any:
    """Draw a figure, and give the custom data of a point that was just clicked.

    A zoom lasts for as long as the tensor does.
    """
    zoom_key = figure["layout"]["uirevision"], st.session_state.get("zoom_key")
    figure = figure | {"layout": figure["layout"] | {"uirevision": str(zoom_key)}}
    data = {
        "figure": json.dumps(figure, default=_encoded, separators=(",", ":")),
        "title": title,
        "height": height,
        "clickable": clickable,
        "passing": _is_passing.get(),
        "plotly": _PLOTLY_PATH,
        "ink": INK,
    }
    return component("chart")(
        data=data, key=f"chart {title}", height=height, on_clicked_change=lambda: None
    ).clicked
