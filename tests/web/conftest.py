import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
expect.set_options(timeout=20_000)


@pytest.fixture
def visit():
    """Open an address. The test fails if the page throws, or asks any other server."""
    if not CHROMIUM:
        pytest.skip("needs `chromium` on the PATH")
    faults = []
    # Not shared between tests: Playwright's event loop would get in the way of other tests' own.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)

        def visit(address, view="", start=None, **options):
            """``start`` is where the browser begins, if that only leads to the address."""
            page, ours = browser.new_page(**options), (address.split("?")[0], start or address)
            page.on("pageerror", faults.append)
            page.on("dialog", faults.append)
            page.on("request", lambda sent: sent.url.startswith(ours) or faults.append(sent.url))
            page.goto(start or address + view)
            return page

        yield visit
        browser.close()
    assert not faults


@pytest.fixture
def demo(serve, visit):
    return lambda view="", **options: visit(serve("demo", "--ui").address, view, **options)


@pytest.fixture
def browse(memo, shop, serve, visit, monkeypatch):
    """Sync, and open a view of the shop."""

    def browse(view):
        memo.sync()
        monkeypatch.chdir(shop)
        return visit(serve("ui").address, view)

    return browse
