"""A class on one server, over loopback and for about a minute.

Thirty visitors speak Streamlit's protocol over real websockets, as its front end does. Each moves
θ four times, 3 to 9 s apart, to values of their own. These lie below 3°, where the threshold in a
chart tells which θ it is for. One more, in Chromium, runs 10,000 trials on a large upload.
"""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import websockets
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.common import figure, row, table, tensor
from mals_core.tensors import paper_margin
from tests.browser.harness import Tab, chromium, server
from tests.files.writers import WRITERS

VISITORS, CHANGES, PATIENCE = 30, 4, 30


class Visitor:
    def __init__(self, socket, page=""):
        self.page, self.page_hash = page, ""
        self.socket, self.slider, self.theta = socket, None, None
        self.timers, self.errors = {}, 0
        self.curve = asyncio.Event()

    async def rerun(self, fragment=""):
        message = BackMsg()
        message.rerun_script.page_name = self.page
        message.rerun_script.page_script_hash = self.page_hash
        message.rerun_script.fragment_id = fragment
        message.rerun_script.is_auto_rerun = bool(fragment)
        if self.theta is not None:
            state = message.rerun_script.widget_states.widgets.add(id=self.slider)
            state.double_array_value.data.append(self.theta)
        await self.socket.send(message.SerializeToString())

    async def move(self, theta):
        """Seconds to the first curve of the run that this starts."""
        began, self.theta = time.perf_counter(), theta
        self.curve.clear()
        self.stop_polling()
        await self.rerun()
        await asyncio.wait_for(self.curve.wait(), PATIENCE)
        return time.perf_counter() - began

    async def listen(self):
        async for data in self.socket:
            message = ForwardMsg.FromString(data)
            element = message.delta.new_element
            if message.HasField("new_session") and not message.metadata.run.fragment_ids:
                self.stop_polling()
            elif message.HasField("navigation"):
                self.page_hash = message.navigation.page_script_hash
            elif message.HasField("auto_rerun"):
                fragment, interval = message.auto_rerun.fragment_id, message.auto_rerun.interval
                if fragment not in self.timers:
                    self.timers[fragment] = asyncio.create_task(self.poll(fragment, interval))
            elif element.slider.label == "Angle θ":
                self.slider = element.slider.id
            elif element.HasField("exception") or 'mals-problem"' in element.html.body:
                self.errors += 1
            elif element.HasField("bidi_component") and self.is_wanted(element.bidi_component):
                self.curve.set()

    def is_wanted(self, component):
        threshold = paper_margin(np.radians(self.theta or 3), 3)
        return '"Convergence"' in component.json and f":{threshold!r}," in component.json

    async def poll(self, fragment, interval):
        for _ in range(1000):
            await asyncio.sleep(interval)
            await self.rerun(fragment)

    def stop_polling(self):
        while self.timers:
            self.timers.popitem()[1].cancel()


def connection(url):
    address = url.replace("http", "ws") + "/_stcore/stream"
    return websockets.connect(address, max_size=None, proxy=None, compression=None)


async def visit(url, angles, pauses):
    async with connection(url) as socket:
        visitor = Visitor(socket)
        listening = asyncio.create_task(visitor.listen())
        waits = [await visitor.move(None)]
        for angle, pause in zip(angles, pauses, strict=True):
            await asyncio.sleep(pause)
            waits.append(await visitor.move(angle))
        visitor.stop_polling()
        listening.cancel()
    return waits, visitor.errors


async def the_class(url):
    rng = np.random.default_rng(0)
    angles = rng.uniform(1, 3, (VISITORS, CHANGES))
    return await asyncio.gather(*(visit(url, own, rng.uniform(3, 9, CHANGES)) for own in angles))


def seconds_to_idle(process):
    began = time.perf_counter()
    while process.cpu_percent(0.1) > 15 and time.perf_counter() - began < PATIENCE:
        pass
    return time.perf_counter() - began


def main():
    with server() as (url, child), chromium() as browser, ThreadPoolExecutor(1) as thread:
        process, peak = psutil.Process(child.pid), 0
        tab = Tab(browser, url).open()
        tab.see("Done")
        tab.upload(WRITERS["npy"](tensor((150, 150, 150), 3)))
        tab.see("150×150×150")
        tab.enter("Trials", 10_000)
        tab.see("at most")
        lesson = thread.submit(asyncio.run, the_class(url))
        while not lesson.done():
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.2)
        tab.see("Running")
        tab.page.close()
        idle = seconds_to_idle(process)
    waits, errors = zip(*lesson.result(), strict=True)
    table(
        f"{VISITORS} visitors, and 10,000 trials on a 150³ upload", "Measure", "Measured", "Target"
    )
    row("Errors", sum(errors), "none")
    for name, own in ("All open at once", np.array(waits)[:, 0]), ("θ", np.array(waits)[:, 1:]):
        percentiles = ", ".join(map(figure, np.percentile(own, [50, 95])))
        row(f"{name}, to the first curve: median, 95th percentile (s)", percentiles, "95% within 3")
    row("Peak memory of the server (MB)", figure(peak / 2**20), "under 2,000")
    row("Idle after the last one leaves (s)", figure(idle), "within 2")
