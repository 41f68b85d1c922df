import shutil

import pytest
from hypothesis import settings

from tests.support.product import Product
from tests.support.site import Site

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("quick")


@pytest.fixture
def desk(tmp_path):
    return Product(tmp_path)


@pytest.fixture
def sites():
    """Start a site on a loopback address of its own."""
    started = []

    def start(**options):
        started.append(Site(**options))
        return started[-1]

    yield start
    for site in started:
        site.close()


@pytest.fixture
def site(sites):
    return sites()


@pytest.fixture
def page():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        opened, complaints = browser.new_page(timezone_id="Asia/Tokyo", locale="en-GB"), []
        opened.on("pageerror", complaints.append)
        opened.on("console", lambda message: "Content Security" in message.text and complaints.append(message.text))
        yield opened
        browser.close()
    assert not complaints
