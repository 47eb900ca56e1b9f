"""The memory limit on files as they arrive, which is before any page can look at them.

A failed request would show only as a status code. So a file that has no room is thrown away as it
comes, and a note takes its place, which the page shows as it does any other refusal.
"""

import asyncio
from typing import Any

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..work.memory import MEMORY, NoRoom
from .private import is_upload, uploaded_bytes

_NOTE = "application/x-mals-refusal"


class Admission:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        MEMORY.unclaimed = uploaded_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not is_upload(scope):
            await self._app(scope, receive, send)
            return
        size = Headers(scope=scope).get("content-length", "")
        with MEMORY.lending("This upload") as lend:
            try:
                await asyncio.to_thread(lend, int(size or 0))
            except NoRoom as refusal:
                async for _ in Request(scope, receive).stream():
                    pass
                scope, receive = _with_note(scope, str(refusal))
            await self._app(scope, receive, send)


def _with_note(scope: Scope, text: str) -> tuple[Scope, Receive]:
    body = (
        '--note\r\nContent-Disposition: form-data; name="note"; filename="note"\r\n'
        f"Content-Type: {_NOTE}\r\n\r\n{text}\r\n--note--\r\n"
    )

    async def receive() -> Message:
        return {"type": "http.request", "body": body.encode()}

    kept = [pair for pair in scope["headers"] if not pair[0].startswith(b"content-")]
    headers = [*kept, (b"content-type", b"multipart/form-data; boundary=note")]
    return {**scope, "headers": headers}, receive


def content_of(file: Any) -> bytes:
    """Of a file from `st.file_uploader`. Raises NoRoom if it was not let in."""
    content: bytes = file.getvalue()
    if file.type == _NOTE:
        raise NoRoom(content.decode(errors="replace"))
    return content
