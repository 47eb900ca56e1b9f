import sys

import pytest
from streamlit.web import cli

from mals_app import launcher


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


def test_a_port_that_cannot_exist_is_refused(monkeypatch, capsys):
    with pytest.raises(SystemExit):
        flags(monkeypatch, "--port", "70000")
    assert "between 1 and 65535" in capsys.readouterr().err
