"""Each way to start the app that the manual gives."""

import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster

import mals_core as mc
from tests.browser.harness import LAUNCHER, server

ROOT = Path(__file__).parents[2]


def listening(process):
    connections = psutil.Process(process.pid).net_connections()
    return {each.laddr.ip for each in connections if each.status == psutil.CONN_LISTEN}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", folder, ROOT], check=True
    )
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_two_typed_packages_and_the_licences(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    info = f"mals_explorer-{mc.__version__}.dist-info"
    assert {name.split("/")[0] for name in names} == {"mals_core", "mals_app", info}
    assert {"mals_core/py.typed", "mals_app/py.typed", f"{info}/licenses/LICENSE"} <= set(names)


def test_the_installed_command_serves_from_any_folder(wheel, tmp_path, new_tab):
    venv.create(home := tmp_path / "env")
    # The dependencies are borrowed. A path file does not bring in the checkout's editable install.
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    python, command = home / "bin" / "python", home / "bin" / "mals-explorer"
    install = "-m", "pip", "install", "--no-index", "--no-deps", "--ignore-installed", wheel
    subprocess.run([python, *install], check=True)

    def output(*words):
        return subprocess.check_output(words, text=True, cwd=tmp_path)

    assert str(packages) in output(python, "-c", "import mals_app; print(mals_app.__file__)")
    assert output(command, "--version").split() == ["mals-explorer", mc.__version__]
    assert "--host" in output(command, "--help")
    with server((command, "--no-browser", "--port"), cwd=tmp_path) as (url, process):
        tab = new_tab("model?tensor=COVID-19&rank=2", url)
        tab.wait_for("Loadings")
        assert listening(process) == {"127.0.0.1"}
        tab.page.goto("about:blank")


def test_streamlit_run_works_in_a_checkout(new_tab):
    command = sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true"
    with server((*command, "--server.port"), cwd=ROOT) as (url, process):
        tab = new_tab("tune", url)
        tab.wait_for("Study")
        assert listening(process) == {"127.0.0.1"}
        tab.page.goto("about:blank")


def test_tune_runs_on_the_scheduler_given_at_launch(new_tab):
    options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        client.get_task_stream()
        with server((*LAUNCHER[:-1], "--dask", cluster.scheduler_address, "--port")) as (url, _):
            tab = new_tab("tune?budget=50&values_theta=3,+8&and=Nothing", url)
            tab.see("run again on a fresh seed")
            tab.page.goto("about:blank")
        assert len(client.get_task_stream()) >= 4
