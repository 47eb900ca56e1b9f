"""A real server and a real Chromium, for the tests, the benchmarks and the screenshot."""

import io
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
import zipfile
from contextlib import contextmanager, nullcontext, suppress

from playwright.sync_api import expect, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.browser.slow_line import slow_line

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
LAG = float(os.environ.get("LAG", 0))  # seconds, at most, in each direction
LAUNCHER = (sys.executable, "-m", "mals_app.launcher", "--no-browser", "--port")
LONG_RUN = "?trials=5000&budget=3000&tol=0&baseline=LM"  # minutes long, and little to download
# Seconds differ from run to run, so tables and the count of sharing runs are left out.
_SNAPSHOT = """() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const charts = all(".mals-chart");
    const text = all('[data-testid="stMain"]')[0]?.innerText;
    if (!all('[data-test-script-state="notRunning"]').length || !charts.length) return null;
    if (all('[data-testid*="Skeleton"]').length) return null;
    if (/Running|Computing|Measuring|sorting/.test(text)) return null;
    if (charts.some((plot) => !plot._fullData)) return null;
    return {
        address: location.href,
        controls: all("input:not([type=file])").filter((e) => e.checkVisibility()).map((e) =>
            [e.getAttribute("aria-label"), e.type === "checkbox" ? e.checked : e.value]),
        chosen: all('[aria-checked="true"], [aria-pressed="true"]').map((e) => e.textContent),
        text: all('.mals-headline, [data-testid="stMarkdownContainer"] > p').filter((e) =>
            e.checkVisibility()).map((e) => e.textContent),
        charts: charts.map((plot) => plot.wanted.figure.replace(/"uirevision":".*?\\)"/, "")),
    };
}"""
# Streamlit sends an edit on a timer, and drops it if the field is gone by then.
_NOTE_ENTRY = """() => {
    window.entered = null;
    const tick = () => new Promise((resolve) => setTimeout(resolve));
    const note = ({ target, target: { value } }) =>
        (window.entered = tick().then(tick).then(() => (target.isConnected ? value : null)));
    addEventListener("keydown", note, { capture: true, once: true });
}"""
PATIENCE = 180_000  # ms: only a page that is stuck may fail, however busy the machine
expect.set_options(timeout=PATIENCE)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def server(command=LAUNCHER, base="", **options):
    """Yields the address and the process. The command must end with its flag for the port."""
    port = free_port()
    process = subprocess.Popen([*command, str(port)], stdout=subprocess.DEVNULL, **options)
    health = f"http://127.0.0.1:{port}{base}/_stcore/health"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(3000):
            assert process.poll() is None, "The server ended"
            with suppress(OSError):
                direct.open(health, timeout=1).close()
                break
            time.sleep(0.02)
        with slow_line(port, LAG) if LAG else nullcontext(port) as reached_at:
            yield f"http://127.0.0.1:{reached_at}{base}", process
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


class Exchange:
    """Whether the server owes an answer. The page shows nothing of that until the run begins."""

    def __init__(self, page):
        self.awaited = []
        page.on("websocket", self._listen)

    def _listen(self, socket):
        socket.on("framesent", self._sent)
        socket.on("framereceived", self._received)

    def _sent(self, data):
        message = BackMsg.FromString(data)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self.awaited = ["new_session", "script_finished"]

    def _received(self, data):
        if self.awaited and ForwardMsg.FromString(data).HasField(self.awaited[0]):
            self.awaited.pop(0)


class Tab:
    """The app in one browser tab, operated by what a user sees."""

    def __init__(self, browser, url, size=(1366, 768), **context):
        self.url, viewport = url, {"width": size[0], "height": size[1]}
        self.page = browser.new_context(viewport=viewport, **context).new_page()
        self.page.set_default_timeout(PATIENCE)
        self.errors, self.exchange = [], Exchange(self.page)
        self.page.on("pageerror", lambda error: self.errors.append(error))

    def open(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        return self

    def go(self, title):
        self.page.get_by_role("link", name=title, exact=True).click()

    def chart(self, title):
        return self.page.get_by_role("figure", name=title, exact=True)

    def wait_for(
        self, title, condition="plot._fullData.length > 0", timeout=PATIENCE, polling="raf"
    ):
        """Until a JavaScript condition on the chart `plot` holds; gives its value."""
        script = f"""() => {{
            const plot = document.querySelector(`.mals-chart[aria-label="{title}"]`);
            try {{ return plot && plot._fullData && ({condition}); }} catch {{ return false; }}
        }}"""
        return self.page.wait_for_function(script, timeout=timeout, polling=polling).json_value()

    def see(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()

    def choose(self, name):
        self.page.get_by_role("radio", name=name, exact=True).click()

    def select(self, label, option):
        field = self.page.get_by_role("combobox", name=label).first
        field.click()
        field.fill(option)  # a long list shows only some of its options
        self.page.get_by_role("option", name=option).first.click()

    def expand(self, title, to_open=True):
        """Leaves alone a panel that is as wanted already, which a click would reverse."""
        summary = self.page.locator("summary", has_text=title).first
        if summary.evaluate("summary => summary.parentElement.open") != to_open:
            summary.click()
            self.page.wait_for_timeout(600)  # a list that opens while this moves is closed again

    def enter(self, label, value):
        field = self.page.get_by_label(label, exact=True).and_(self.page.locator("input")).first
        # As a user does, type again if the field was drawn afresh just as Enter was pressed.
        for _ in range(3):
            self.page.evaluate(_NOTE_ENTRY)
            field.fill(str(value))
            field.press("Enter")
            if self.page.evaluate("window.entered") == str(value):
                return
        raise AssertionError(f"{label} does not take {value}")

    def nudge(self, label, key="ArrowRight"):
        self.page.get_by_role("slider", name=label).first.press(key)

    def upload(self, files):
        payload = [{"name": n, "mimeType": "text/plain", "buffer": b} for n, b in files.items()]
        self.page.locator("input[type=file]").first.set_input_files(payload)

    def offered(self, name):
        return self.page.get_by_role("link", name=name).and_(self.page.locator(":not([disabled])"))

    def download(self, name):
        with self.page.expect_download() as pending:
            self.offered(name).or_(self.page.get_by_role("button", name=name)).first.click()
        return pending.value.path().read_bytes()

    def zoom(self, title):
        box = self.chart(title).bounding_box()
        self.page.mouse.move(box["x"] + 120, box["y"] + 100)
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + 300, box["y"] + 250, steps=4)
        self.page.mouse.up()

    def click_point(self, title, x, y):
        """At a place given in the data's units."""
        self.chart(title).scroll_into_view_if_needed()
        left, top = self.wait_for(
            title,
            f"""(({{xaxis: x, yaxis: y}}, box) =>
                [box.left + x._offset + x.d2p({x}), box.top + y._offset + y.d2p({y})]
            )(plot._fullLayout, plot.getBoundingClientRect())""",
        )
        self.page.mouse.move(left, top, steps=3)
        self.page.wait_for_timeout(200)  # Plotly clicks what it has last seen hovered
        self.page.mouse.click(left, top)

    def settled(self):
        """The controls, the text and the charts, once nothing runs or changes any more."""
        last = None
        for _ in range(PATIENCE // 250):
            self.page.wait_for_timeout(250)
            now = None if self.exchange.awaited else self.page.evaluate(_SNAPSHOT)
            if now and now == last:
                return now
            last = now
        raise TimeoutError(last)

    def python_lines(self):
        self.expand("The same in Python")
        code = self.page.get_by_test_id("stCode").locator("code")
        expect(code).to_contain_text("print(")
        return code.text_content()

    def run_python_lines(self):
        exec(self.python_lines(), names := {})
        return names

    def handed_in(self):
        """Compare's download, once the run has ended."""
        expect(self.offered("Download all")).to_be_visible()
        return zipfile.ZipFile(io.BytesIO(self.download("Download all")))

    @property
    def headline(self):
        return self.page.locator(".mals-headline")
