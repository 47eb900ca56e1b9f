import asyncio
from collections import Counter
from types import SimpleNamespace

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg

from mals_app.ui.pacing import SPACING, Pacing, Turns


def served(parts, seconds=20):
    turns = Turns()
    ticks = range(5 * seconds)
    return Counter(part for n in ticks for part in range(parts) if turns.is_due(part, n / 5))


def test_a_few_parts_get_every_redraw_that_they_ask_for():
    assert served(3) == dict.fromkeys(range(3), 100)


@pytest.mark.parametrize("parts", [10, 60])
def test_many_parts_share_a_fixed_rate_evenly(parts):
    counts = served(parts).values()
    assert 0.7 < sum(counts) * SPACING / 20 < 1.1
    assert max(counts) - min(counts) <= 1


def test_a_timers_surplus_is_dropped_and_a_users_request_never(monkeypatch):
    monkeypatch.setattr("mals_app.ui.pacing.time", SimpleNamespace(monotonic=lambda: 0.0))

    def request(part, is_timed):
        rerun = {"fragment_id": str(part), "is_auto_rerun": is_timed}
        return {"bytes": BackMsg(rerun_script=rerun).SerializeToString()}

    timed, own = [request(n, True) for n in range(200)], [request(0, False)] * 2
    sent, arrived = iter([*timed, *timed, *own, {}]), []

    async def receive():
        return next(sent)

    async def app(scope, receive, send):
        while message := await receive():
            arrived.append(message)

    asyncio.run(Pacing(app)({"type": "websocket"}, receive, None))
    assert arrived == timed + own
