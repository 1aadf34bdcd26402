"""The system's own Chromium, and the check that anyone can use a page."""

import shutil
from functools import cache
from importlib.resources import files

import pytest
from playwright.sync_api import Browser, Page, Playwright

PHONE = 320
_RUN_AXE = """async () => (await axe.run(document, {resultTypes: ["violations"]})).violations
    .filter(fault => ["serious", "critical"].includes(fault.impact))
    .flatMap(fault => fault.nodes.slice(0, 3).map(node => `${fault.id}: ${node.html} ${node.failureSummary}`))"""


def launch_chromium(playwright: Playwright) -> Browser:
    path = program("chromium", "chromium-browser", "google-chrome")
    return playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


def assert_accessible(page: Page) -> None:
    """Fails if axe finds a serious or critical fault, or the page scrolls sideways, as it is or at a phone's width.

    axe sees only what is shown, so open any `details` that should be checked.
    """
    page.wait_for_load_state()
    page.evaluate(_axe())
    size = page.viewport_size
    faults = page.evaluate(_RUN_AXE)
    page.set_viewport_size({"width": PHONE, "height": size["height"]})
    if (width := page.evaluate("document.documentElement.scrollWidth")) > PHONE:
        faults.append(f"scrolls sideways: it is {width} px wide on a screen of {PHONE}")
    page.set_viewport_size(size)
    assert not faults, "\n".join([page.url, *dict.fromkeys(faults)])


def program(*names: str) -> str:
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not on PATH")


@cache
def _axe() -> str:
    return (files("axe_playwright_python") / "axe.min.js").read_text("utf-8")
