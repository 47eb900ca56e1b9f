"""The promises of docs/hosting.md, each on a server of its own."""

import io
import os
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import numpy as np
from distributed import Client
from playwright.sync_api import expect

import mals_core as mc
from tests.browser.harness import LAUNCHER, Tab, free_port, server
from tests.files.writers import WRITERS

IMPATIENT = """
from mals_app import launcher
from mals_app.work import visitor
visitor.GRACE_SECONDS = 4
launcher.main()
"""
KEEP_SOCKETS = """window.WebSocket = class extends WebSocket {
    constructor(url, ...rest) {
        super(window.away ? url + "-away" : url, ...rest);
        window.socket = this;
    }
}"""


def test_an_upload_waits_for_an_idle_tab_and_says_when_it_expired(browser):
    with server((sys.executable, "-c", IMPATIENT, "--no-browser", "--port")) as (url, _):
        tab = Tab(browser, url)
        tab.page.add_init_script(KEEP_SOCKETS)
        tab.open("data").see("Your own data")
        tab.upload(WRITERS["npy"](mc.RandomTensor((3, 4, 5)).tensor()))
        tab.see("3×4×5")
        tab.settled()
        tab.page.evaluate("socket.close()")
        tab.page.wait_for_timeout(7000)
        tab.go("Model")
        tab.see("Explained variance")

        tab.page.evaluate("window.away = true; socket.close()")
        tab.page.wait_for_timeout(6000)
        tab.page.evaluate("window.away = false")
        tab.page.wait_for_function("socket.readyState === 1")
        tab.go("Data")
        tab.see("Your upload expired")
        tab.page.context.close()


def test_a_file_past_the_memory_limit_is_not_let_in_and_nothing_is_lost(new_tab, tmp_path):
    with server((*LAUNCHER[:-1], "--memory", "0.04", "--port")) as (url, _):
        tab = new_tab("data", url)
        tab.see("Your own data")
        tab.upload(WRITERS["npy"](np.ones((3, 4, 5))))
        tab.see("3×4×5")
        np.save(path := tmp_path / "large.npy", np.ones((180, 180, 180)))
        tab.page.locator("input[type=file]").first.set_input_files(path)
        expect(tab.page.get_by_role("alert")).to_have_text(
            "This upload may need 44 MB, and this server's limit is 41 MB."
        )
        expect(tab.headline).to_contain_text("3×4×5")
        tab.page.goto("about:blank")


def test_a_download_outlasts_other_runs_and_ends_with_the_visit(browser):
    with server((sys.executable, "-c", IMPATIENT, "--no-browser", "--port")) as (url, _):
        tab = Tab(browser, url).open("?trials=9&budget=20")
        verdict = tab.handed_in().read("verdict.txt")
        address = tab.offered("Download all").first.evaluate("link => link.href")
        other = Tab(browser, url).open("?trials=8&budget=20")
        other.settled()
        tab.choose("Share below threshold")
        tab.settled()
        late = other.page.request.get(address)
        assert zipfile.ZipFile(io.BytesIO(late.body())).read("verdict.txt") == verdict
        assert len(tab.page.context.pages) == 1

        tab.page.context.close()
        for _ in range(60):
            if not (late := other.page.request.get(address)).ok:
                break
            other.page.wait_for_timeout(1000)
        assert (late.status, "was closed" in late.text()) == (404, True)
        other.page.context.close()


def test_charts_and_downloads_work_under_a_base_path(new_tab):
    with server(env=os.environ | {"STREAMLIT_SERVER_BASE_URL_PATH": "cp"}, base="/cp") as (url, _):
        tab = new_tab("tune?budget=20&cell_trials=10&and=Nothing", url)
        assert tab.wait_for("Study")
        assert b"challenger_rate" in tab.download("Download CSV")
        tab.go("Compare")
        assert tab.wait_for("Convergence")
        tab.page.goto("about:blank")


@contextmanager
def cluster(port):
    commands = (
        [sys.executable, "-m", "distributed.cli.dask_scheduler", "--port", str(port)],
        [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            f"127.0.0.1:{port}",
            "--no-nanny",
            "--nthreads=1",
        ],
    )
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    processes = [subprocess.Popen([*c, *local], stderr=subprocess.DEVNULL) for c in commands]
    try:
        with Client(f"127.0.0.1:{port}", set_as_default=False) as client:
            client.wait_for_workers(1, timeout=60)
            yield client
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_study_outlives_the_scheduler_and_the_next_one_finds_it_again(new_tab):
    port = free_port()
    with server((*LAUNCHER[:-1], "--dask", f"127.0.0.1:{port}", "--port")) as (url, _):
        with cluster(port):
            tab = new_tab("tune?and=Nothing&cell_trials=1500", url)
            tab.see("Click a cell")
        tab.see("The Dask cluster does not answer")
        tab.see("run again on a fresh seed")
        with cluster(port) as client:
            client.get_task_stream()
            tab.upload(WRITERS["npy"](mc.RandomTensor((3, 4, 5)).tensor()))
            tab.enter("Trials a cell", 10)
            tab.see("3×4×5")
            tab.settled()
            sent = [task for task in client.get_task_stream() if "Given" in str(task["key"])]
            assert 0 < len(sent) < len(client.get_task_stream()) / 3
            tab.page.goto("about:blank")
