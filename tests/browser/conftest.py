import os
from urllib.parse import urlsplit

import pytest

from tests.browser.harness import CHROMIUM, Tab, chromium, server


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium on PATH.")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def url(browser):
    with server() as (address, _):
        yield address


@pytest.fixture
def new_tab(browser, url):
    """Opens tabs, none of which may meet an error or ask another host for anything."""
    tabs, requests = [], []

    def open_tab(path="", address=url, **context):
        tabs.append(tab := Tab(browser, address, **context))
        tab.page.on("request", lambda request: requests.append(urlsplit(request.url)))
        return tab.open(path)

    yield open_tab
    # The app has no dialog of its own, so any is Streamlit's report of a broken page.
    faults = [
        text
        for tab in tabs
        for text in tab.page.locator('[data-testid="stException"], [role=dialog]').all_inner_texts()
    ]
    for tab in tabs:
        tab.page.context.close()
    assert not faults
    assert not [error for tab in tabs for error in tab.errors]
    assert {r.hostname for r in requests if r.scheme.startswith("http")} == {"127.0.0.1"}
