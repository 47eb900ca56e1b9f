"""Files that are made when they are asked for, sent, and not kept.

Streamlit's own button gets a new address whenever it is drawn, and its file is dropped after any
two runs of anyone's page, or else kept after the visitor has left.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from ..work.memory import MB, MEMORY, NoRoom
from .session import visitor

PATH = "mals/download"
PATIENCE, LOOK_INTERVAL = 10, 0.1  # seconds, for a page that is being drawn again
PIECE = MB


@dataclass(eq=False)
class _Offer:
    name: str
    actions: Mapping[str, Callable[[], Any]]  # the visitor's, who lets the data go in the end
    peak_bytes: int = 0


_offers: WeakValueDictionary[str, _Offer] = WeakValueDictionary()


def button(
    label: str,
    content: Callable[[], bytes | str],
    name: str,
    peak_bytes: int = 0,
    disabled: bool = False,
    help: str | None = None,
) -> None:
    """`peak_bytes` is what making the file may need, if that is more than a few MB."""
    try:
        MEMORY.check_limit(peak_bytes, "Making this file")
    except NoRoom as refusal:
        disabled, help = True, str(refusal)
    actions = visitor().actions
    token, offer = st.session_state.setdefault(
        f"offer {name}", (secrets.token_urlsafe(), _Offer(name, actions))
    )
    _offers[token], offer.peak_bytes = offer, peak_bytes
    if not disabled:
        actions[name] = content
    icon = ":material/download:"
    st.link_button(label, f"{PATH}/{token}", icon=icon, disabled=disabled, help=help)


async def _serve(request: Request) -> Response:
    if offer := _offers.get(request.path_params["token"]):
        for _ in range(round(PATIENCE / LOOK_INTERVAL)):
            if content := offer.actions.get(offer.name):
                headers = {
                    "Content-Disposition": f'attachment; filename="{offer.name}"',
                    "Content-Encoding": "identity",  # or the server would stop to compress it
                    "Cache-Control": "no-store",
                }
                pieces = in_pieces(content, offer.peak_bytes)
                return StreamingResponse(pieces, 200, headers, "application/octet-stream")
            await asyncio.sleep(LOOK_INTERVAL)
    return PlainTextResponse("The page that offered this file has changed, or was closed.", 404)


async def in_pieces(content: Callable[[], bytes | str], peak_bytes: int) -> AsyncIterator[bytes]:
    """The browser shows the download as begun while it waits for room, and is made."""

    def make() -> bytes:  # it owns the claim, which so outlasts a download that is cancelled
        made = content()
        return made.encode() if isinstance(made, str) else made

    yield b""
    while not MEMORY.granted(make, peak_bytes):
        MEMORY.make_room()
        await asyncio.sleep(LOOK_INTERVAL)
    data = await asyncio.to_thread(make)
    MEMORY.lower(make, len(data))
    for start in range(0, len(data), PIECE):
        yield data[start : start + PIECE]


ROUTE = Route(f"/{{base_url:path}}{PATH}/{{token}}", _serve)
