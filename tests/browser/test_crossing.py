"""Messages of the browser and of the server that cross on their way."""

import re
import sys
from itertools import groupby

import numpy as np
import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.browser.harness import LONG_RUN, server
from tests.files.writers import WRITERS

LAGGING = """
import time
from streamlit.runtime import runtime
from mals_app import launcher
from mals_app.ui import sidebar
sidebar.draw = lambda draw=sidebar.draw: time.sleep(0.5) or draw()
runtime.MESSAGE_FLUSH_INTERVAL_SECS = 0.6
launcher.main()
"""
OUTRUN = """
import time
import streamlit as st
from mals_app.ui import live
st.session_state.page = ""
runs = st.session_state.runs = st.session_state.get("runs", 0) + 1
st.button("Again")
(side := st.container()).empty()

def draw():
    side.text(f"Run {runs}, draw {len(draws)}")
    time.sleep(len(draws))
    draws.append(side.text("Drawn"))

draws = []
live.part("side", draw, 0.1)
"""
ENDING = """
import threading
import streamlit as st
from mals_app.ui import live
from mals_app.ui.session import visitor
from mals_app.work.pool import Order
state = st.session_state
state.page, go = "", state.setdefault("go", threading.Event())

def work():
    while not go.wait(0.01):
        yield
    return "Ended"

def draw():
    state.presses += st.button("Press")

def end():
    go.set()
    while visitor().watch("job", order).running:
        pass

order = Order("job", work, 0)
job = live.start("job", order)
st.text(f"{job.latest.value}, after {state.setdefault('presses', 0)} presses")
"""
HOLD_ANSWERS = """window.WebSocket = class extends WebSocket {
    addEventListener(type, listener) {
        const hear = (event) => window.held?.push(() => listener(event)) ?? listener(event);
        super.addEventListener(type, type === "message" ? hear : listener);
    }
}"""


def serving(script, folder, **options):
    (path := folder / "script.py").write_text(script)
    command = sys.executable, "-m", "streamlit", "run", str(path), "--server.headless=true"
    return server((*command, "--server.port"), **options)


def test_a_page_stays_whole_when_the_server_is_late_in_sending(new_tab):
    with server((sys.executable, "-c", LAGGING, "--no-browser", "--port")) as (url, _):
        tab = new_tab(LONG_RUN, url)
        tab.wait_for("Step landscape")
        tab.page.evaluate(
            """const title = document.querySelector("h3");
            new MutationObserver(() => { window.wasLost ||= !title.isConnected; })
                .observe(document.body, { childList: true, subtree: true });"""
        )
        for trial in 1, 2, 3:
            tab.enter("Trial", trial)
            expect(tab.page).to_have_url(re.compile(f"trial={trial}"))
        assert not tab.page.evaluate("window.wasLost")

        frames = []
        tab.page.on("websocket", lambda ws: ws.on("framereceived", lambda f: frames.append(f)))
        tab.open(LONG_RUN).wait_for("Step landscape")
        tab.press("Replay this trial")  # while this page's timer goes on
        tab.wait_for("The plane")
        tab.page.wait_for_timeout(2000)
        # The browser wipes the page whenever a run is said to be of another.
        runs = [ForwardMsg.FromString(frame).new_session.page_script_hash for frame in frames]
        pages = [page for page, _ in groupby(filter(None, runs))]
        assert len(pages) == len(set(pages)) > 1
        tab.page.goto("about:blank")


def test_a_live_part_that_a_new_run_overtakes_logs_no_error(new_tab, tmp_path):
    with open(tmp_path / "log", "w") as log, serving(OUTRUN, tmp_path, stderr=log) as (url, _):
        tab = new_tab(address=url)
        tab.see(re.compile("Run 1, draw [2-9]"))
        tab.press("Again")
        tab.see(re.compile("Run 2, draw [3-9]"))
        tab.page.goto("about:blank")
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_a_chart_is_never_sent_as_a_reference_to_an_earlier_copy(new_tab):
    tab, messages = new_tab(), []
    tab.page.on(
        "websocket",
        lambda ws: ws.on("framereceived", lambda f: messages.append(ForwardMsg.FromString(f))),
    )
    tab.open("?trials=9&budget=20").settled()
    messages.clear()
    tab.python_lines()  # a whole run, with the same charts
    assert not any(message.ref_hash for message in messages)
    assert sum("Convergence" in str(message.delta) for message in messages) == 1


def test_an_edit_counts_though_the_server_has_replaced_its_widget(new_tab):
    tab = new_tab()
    tab.page.add_init_script(HOLD_ANSWERS)
    tab.open("data").settled()
    tab.page.evaluate("window.held = []")
    tab.select("Tensor", "Fluorescence")  # which has another number of trials
    for _ in range(300):
        tab.page.wait_for_timeout(100)
        if not tab.exchange.awaited:
            break
    expect(tab.page.get_by_label("Trials", exact=True)).to_have_value("1000")
    tab.enter("Trials", 17)  # which returns once the edit is on its way
    tab.page.evaluate("window.held.forEach((hear) => hear()); window.held = null")
    assert tab.settled()["address"].endswith("?tensor=Fluorescence&trials=17")
    expect(tab.page.get_by_label("Trials", exact=True)).to_have_value("17")


def test_an_upload_goes_on_though_a_run_begins_before_the_server_has_answered(new_tab):
    with server((sys.executable, "-c", LAGGING, "--no-browser", "--port")) as (url, _):
        tab = new_tab("data", url)
        tab.wait_for("A slice of the data")
        tab.enter("Trials", 5)
        tab.upload(WRITERS["npy"](np.ones((3, 4, 5))))
        tab.enter("Trials", 6)
        expect(tab.headline).to_contain_text("3×4×5")
        tab.page.goto("about:blank")


@pytest.mark.parametrize(
    ("rest", "presses"),
    [
        ('live.follow("part", draw, job, interval=3600); end()', 1),
        ('end(); live.follow("part", draw, job)', 0),
    ],
    ids=["a press comes with it", "the page is half drawn"],
)
def test_nothing_is_missed_at_a_jobs_end(new_tab, tmp_path, rest, presses):
    with serving(ENDING + rest, tmp_path) as (url, _):
        tab = new_tab(address=url)
        if presses:
            tab.see("None, after 0")
            tab.page.locator('[data-test-script-state="notRunning"]').wait_for()
            tab.press("Press")
        tab.see(f"Ended, after {presses} presses")
        tab.page.goto("about:blank")
