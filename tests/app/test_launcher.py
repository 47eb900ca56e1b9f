import sys
import tomllib

import pytest
from streamlit.web import cli

from mals_app import launcher
from mals_core import limits


def flags(monkeypatch, *arguments):
    given = []
    monkeypatch.setattr(sys, "argv", ["mals-explorer", *arguments])
    monkeypatch.setattr(cli, "main", lambda words, prog_name: given.extend(words))
    launcher.main()
    return set(given[2:])


def test_only_host_opens_the_app_beyond_loopback(monkeypatch):
    assert flags(monkeypatch, "--port", "9000") == {
        "--server.address=127.0.0.1",
        "--server.port=9000",
    }
    assert flags(monkeypatch, "--host", "0.0.0.0") == {
        "--server.address=0.0.0.0",
        "--server.allowedHosts=*",
    }


def test_the_link_names_the_address_that_answers(monkeypatch):
    assert "--browser.serverAddress=127.0.0.2" in flags(monkeypatch, "--host", "127.0.0.2")


def test_the_server_takes_what_the_limits_allow():
    config = launcher.entry_script().with_name(".streamlit") / "config.toml"
    megabytes = tomllib.loads(config.read_text())["server"]["maxUploadSize"]
    assert megabytes * 2**20 > limits.MAX_UPLOAD_BYTES
    assert megabytes * 10**6 > 8 * limits.MAX_ENTRIES


def test_a_port_that_cannot_exist_is_refused(monkeypatch, capsys):
    with pytest.raises(SystemExit):
        flags(monkeypatch, "--port", "70000")
    assert "between 1 and 65535" in capsys.readouterr().err
