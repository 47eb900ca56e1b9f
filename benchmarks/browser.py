"""The app in Chromium, against a running server. Both share this machine's cores.

Times are taken inside the page, from the input event to the frame that shows its effect.
"""

import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import mals_core as mc
from benchmarks.common import best_time, figure, row, table, tensor
from mals_core import drain
from mals_core.racing import RaceRun
from tests.browser.harness import Tab, chromium, server
from tests.files.writers import WRITERS

ONE_CHART = (
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("one_chart.py"))),
    *("--server.headless=true", "--server.address=127.0.0.1", "--server.port"),
)
SELDOM = 100  # ms between looks at a long run, which a look at every frame would slow
HAS_CURVES = "plot.data.length > 0"
STOPPED, DONE = (f"document.body.textContent.includes('{word}')" for word in ("Stopped", "Done"))
_CLOCK = """for (const type of ['keydown', 'pointerup'])
    addEventListener(type, () => { window.acted = performance.now(); }, true);"""


def open_tab(browser, url, path=""):
    tab = Tab(browser, url)
    tab.page.add_init_script(_CLOCK)
    tab.open(path).see("Done")
    tab.page.wait_for_timeout(1000)
    return tab


def seconds_until(tab, title, condition, polling="raf"):
    clock = f"({condition}) && performance.now() - window.acted"
    return tab.wait_for(title, clock, polling=polling) / 1000


def remember(tab, title):
    """A condition that holds once the chart shows something else."""
    tab.wait_for(title, "window.before = plot.shown")
    return f"plot.shown !== window.before && {HAS_CURVES}"


def launch(browser, **command):
    began = time.perf_counter()
    with server(**command) as (url, _):
        page = Tab(browser, url).open().page
        page.wait_for_selector(".scatterlayer .trace", state="attached")
        seconds = time.perf_counter() - began
        page.close()
    return seconds


def responses(tab):
    def repeated(title, actions):
        times = []
        for act in actions:
            changed = remember(tab, title)
            act()
            times.append(seconds_until(tab, title, changed))
            tab.page.wait_for_timeout(1500)
        return figure(median(times))

    row(
        "Moving θ, to the first new curve",
        repeated("Convergence", [lambda: tab.nudge("Angle θ")] * 5),
        "0.5 s",
    )
    views = [lambda view=view: tab.choose(view) for view in ("Share below threshold", "Cost") * 2]
    row("A change of view", repeated("Convergence", views), "0.5 s")
    pages = {
        "Line search": "The line",
        "Tune": "Study",
        "Model": "Loadings",
        "Data": "A slice of the data",
    }
    pages |= {"Method": "A slice as a sum", "Compare": "Convergence"}
    for settling in (8000, 1000):
        times = {}
        for page, title in pages.items():
            tab.go(page)
            times[page] = seconds_until(tab, title, HAS_CURVES)
            tab.page.wait_for_timeout(settling)
    slowest = max(times, key=times.get)
    row(
        "A page once visited",
        f"{figure(median(times.values()))}; {slowest} {figure(times[slowest])}",
        "0.5 s",
    )
    tab.go("Line search")
    tab.page.wait_for_timeout(1500)
    row("Stepping a round", repeated("The line", [lambda: tab.press("Step")] * 5), "0.2 s")


def live_updates(browser, url, trials, budget):
    tab = Tab(browser, url)
    frames = []
    tab.page.on("websocket", lambda socket: socket.on("framereceived", frames.append))
    tab.page.add_init_script(_CLOCK)
    tab.open(f"?trials={trials}&budget={budget}&tol=0").wait_for("Convergence", HAS_CURVES)
    tab.wait_for(
        "Convergence", "plot.on('plotly_afterplot', () => window.drawn++) && !(window.drawn = 0)"
    )
    frames.clear()
    tab.page.wait_for_timeout(2000)
    drawn, size = tab.page.evaluate("window.drawn"), sum(map(len, frames))
    row(
        f"Live updates at {trials:,} trials",
        f"{drawn / 2:g} a second, {size / drawn / 1000:.0f} kB each",
        "4, under 300 kB",
    )
    if trials > 1000:
        tab.press("Stop")
        row("Stop", figure(seconds_until(tab, "Convergence", STOPPED)), "0.3 s")
    tab.page.close()


def whole_run(browser, url):
    tab = open_tab(browser, url, "?trials=10000")
    tab.nudge("Angle θ")
    tab.see("Running")
    seconds = seconds_until(tab, "Convergence", DONE, SELDOM)
    tab.page.close()
    race = mc.Race(mc.PaperTensor(0.0567), trials=10_000)
    library = best_time(lambda: drain(RaceRun(race).steps()))
    row("10,000 trials, over the library's time", f"{figure(seconds / library)}×", "1.3×")


def many_runs(tab):
    tab.go("Arena")
    first = seconds_until(tab, "Success rates", HAS_CURVES)
    whole = seconds_until(tab, "Success rates", DONE, SELDOM)
    row("The arena: its first cells; all", f"{figure(first)}; {figure(whole)}", "1 s; 15 s")
    tab.go("Tune")
    tab.see("run again on a fresh seed")
    tab.press("Find the best settings")
    is_confirmed = "document.body.textContent.includes('On the fresh seed')"
    row("The tuner", figure(seconds_until(tab, "Study", is_confirmed, SELDOM)), "10 s")


def large_upload(browser, url, folder):
    ((name, data),) = WRITERS["npy"](tensor((232, 232, 232), 3)).items()
    (path := Path(folder, name)).write_bytes(data)
    tab = open_tab(browser, url, "?budget=20")
    tab.page.locator("input[type=file]").set_input_files(path)
    tab.see("232×232×232")
    tab.see("of 2 trials")
    tab.see("Done")
    tab.page.wait_for_timeout(3000)
    changed = remember(tab, "Convergence")
    tab.choose("Share below threshold")
    row(
        "A change of view with a 100 MB upload",
        figure(seconds_until(tab, "Convergence", changed)),
        "0.5 s",
    )


def main():
    table("In Chromium (seconds)", "Action", "Measured", "Target")
    with chromium() as browser, TemporaryDirectory() as folder:
        ours, theirs = (
            median(launch(browser, **c) for _ in range(3)) for c in ({}, {"command": ONE_CHART})
        )
        row(
            "Launch to first chart",
            f"{figure(ours)}, {figure(ours / theirs)}× a one-chart app",
            "1.3×",
        )
        with server() as (url, _):
            tab = open_tab(browser, url)
            responses(tab)
            many_runs(tab)
            tab.page.close()
            live_updates(browser, url, 100, 10_000)
            live_updates(browser, url, 10_000, 2000)
            whole_run(browser, url)
            large_upload(browser, url, folder)
