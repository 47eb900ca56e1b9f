"""Regenerates the README's screenshot: `make screenshot`."""

from pathlib import Path

from tests.browser.harness import Tab, chromium, server

if __name__ == "__main__":
    with server() as (url, _), chromium() as browser:
        tab = Tab(browser, url).open()
        tab.see("The same in Python")
        tab.wait_for("Convergence", "plot._fullData.at(-1).x.at(-1) == 500")
        tab.wait_for("Final costs")
        tab.page.screenshot(path=Path(__file__).with_suffix(".png"), animations="disabled")
