"""Live pages share a fixed number of redraws a second.

Each asks on a timer, whether or not it has had its answer, so a class that opens one link together
would ask for more than the server can draw. The surplus is dropped; what a user does never is.
"""

import time
from collections.abc import Hashable

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .private import timed_part

SPACING = 0.07  # seconds for each redraw, of which it takes about a third
FORGOTTEN = 2.0  # a part that has not asked for so long is no longer live


class Turns:
    def __init__(self) -> None:
        self._asked: dict[Hashable, float] = {}
        self._served: dict[Hashable, float] = {}

    def is_due(self, part: Hashable, now: float) -> bool:
        self._asked = {each: at for each, at in self._asked.items() if now - at < FORGOTTEN}
        self._served = {each: at for each, at in self._served.items() if each in self._asked}
        others = len(self._asked) - (part in self._asked)
        self._asked[part] = now
        if part in self._served and now - self._served[part] < SPACING * others:
            return False
        self._served[part] = now
        return True


class Pacing:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._turns = app, Turns()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def paced() -> Message:
            while True:
                message = await receive()
                part = timed_part(message.get("bytes") or b"")
                if not part or self._turns.is_due((paced, part), time.monotonic()):
                    return message

        await self._app(scope, paced if scope["type"] == "websocket" else receive, send)
