"""A mixed class: 25 visitors on websockets across all pages, and five in Chromium with uploads.

Every fifth of the 25 leaves and comes back. A first result is the first chart with data in it.
"""

import asyncio
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from benchmarks.common import figure, row, table, tensor
from benchmarks.load import Visitor, connection
from tests.browser.harness import Tab, chromium, server

PAGES = "", "line-search", "method", "tune", "arena", "model", "data"
VISITORS, UPLOADS = 25, 5


class Reader(Visitor):
    def is_wanted(self, component):
        return '"figure"' in component.json and '\\"data\\":[]' not in component.json


async def visit(url, page, pauses):
    waits, errors = [], 0
    for pause in pauses:
        await asyncio.sleep(pause)
        async with connection(url) as socket:
            reader = Reader(socket, page)
            listening = asyncio.create_task(reader.listen())
            waits.append(await reader.move(None))
            await asyncio.sleep(15)
            reader.stop_polling()
            listening.cancel()
        errors += reader.errors
    return waits, errors


async def the_class(url, count):
    rng = np.random.default_rng(0)
    pauses = [rng.uniform(0, 20, 1 + (number % 5 == 4)) for number in range(count)]
    return await asyncio.gather(
        *(visit(url, PAGES[n % len(PAGES)], p) for n, p in enumerate(pauses))
    )


def main():
    with (
        server() as (url, child),
        chromium() as browser,
        ThreadPoolExecutor(2) as threads,
        tempfile.TemporaryDirectory() as folder,
    ):
        process, path, sizes = psutil.Process(child.pid), Path(folder) / "x.npy", []
        np.save(path, tensor((236, 236, 236), 3))
        tab = Tab(browser, url).open("model?tensor=IL-2")  # so that the libraries are loaded
        tab.see("Explained variance")
        tab.page.context.close()
        before = process.memory_info().rss
        lesson = threads.submit(asyncio.run, the_class(url, VISITORS))

        def watch():
            while not lesson.done() or len(tabs) < UPLOADS:
                sizes.append(process.memory_info().rss)
                time.sleep(0.2)

        tabs = []
        watching = threads.submit(watch)
        for _ in range(UPLOADS):
            tab = Tab(browser, url).open("data")
            tab.page.locator("input[type=file]").first.set_input_files(path)
            tab.see("236×236×236")
            tabs.append(tab)
        watching.result()
        for tab in tabs:
            tab.page.context.close()
        time.sleep(90)
        after = process.memory_info().rss
    waits, errors = zip(*lesson.result(), strict=True)
    percentiles = ", ".join(map(figure, np.percentile(np.concatenate(waits), [50, 95])))
    table("A mixed class of 30, five with 100 MB uploads", "Measure", "Measured", "Target")
    row("Errors", sum(errors), "none")
    row("First result: median, 95th percentile (s)", percentiles, "95% within 2")
    memory = ", ".join(figure(size / 2**20) for size in (before, max(sizes), after))
    row("Memory before, at its peak, and 90 s after (MB)", memory, "back within 10%")
