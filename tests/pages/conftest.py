import shutil

import pytest
from playwright.sync_api import sync_playwright

from support import output


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if path is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def opened(browser, tmp_path):
    """Runs a command, and opens its page.html. That must not err, nor ask for anything."""
    context, troubles = browser.new_context(offline=True), []

    def open_page(script, stdin=b""):
        output(script, stdin, tmp_path)
        page, address = context.new_page(), (tmp_path / "page.html").as_uri()
        page.on("pageerror", troubles.append)
        page.on("dialog", troubles.append)
        page.on("console", lambda message: troubles.append(message.text))
        page.on("request", lambda request: request.url != address and troubles.append(request.url))
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert troubles == []
