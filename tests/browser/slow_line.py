"""A relay that delays a server's websocket, as a far or crowded network does."""

import asyncio
import random
import socket
import threading
import time
from contextlib import contextmanager, suppress


@contextmanager
def slow_line(port, most_seconds):
    """Yields the port to use in its place. Order is kept, and each piece waits a random time."""
    rng, listener = random.Random(0), socket.create_server(("127.0.0.1", 0))
    loop, ended = asyncio.new_event_loop(), asyncio.Event()

    async def relay(from_tab, to_tab):
        most = 0

        async def collect(reader, pieces):
            nonlocal most
            with suppress(OSError):
                while data := await reader.read(2**20):
                    if b"/_stcore/stream" in data[:80]:
                        most = most_seconds
                    pieces.put_nowait((time.monotonic() + rng.uniform(0, most), data))
            pieces.put_nowait(None)

        async def deliver(pieces, writer):
            while piece := await pieces.get():
                await asyncio.sleep(piece[0] - time.monotonic())
                writer.write(piece[1])
            writer.close()

        with suppress(OSError, asyncio.CancelledError):
            from_server, to_server = await asyncio.open_connection("127.0.0.1", port)
            up, down = asyncio.Queue(), asyncio.Queue()
            await asyncio.gather(
                collect(from_tab, up),
                deliver(up, to_server),
                collect(from_server, down),
                deliver(down, to_tab),
            )
        to_tab.close()

    async def serve():
        server = await asyncio.start_server(relay, sock=listener)
        await ended.wait()
        server.close()

    def run():
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(serve())

    threading.Thread(target=run, daemon=True).start()
    try:
        yield listener.getsockname()[1]
    finally:
        loop.call_soon_threadsafe(ended.set)
