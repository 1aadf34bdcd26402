from datetime import timedelta

import pytest
from playwright.sync_api import expect, sync_playwright

from ledger.intake import Delivery
from ledger.rules.events.values import to_json
from tests.consumers.console import browsers
from tests.consumers.console.browsers_firefox import FirefoxPage, running_firefox
from tests.serving import Clock, envelope, serving

expect.set_options(timeout=30_000)  # A busy machine must not fail a test.


class Office:
    """A running server, and the workers whose troubles reach it."""

    def __init__(self, server, clock):
        self.server, self.ledger, self.url, self._clock = server, server.ledger, server.url, clock

    def apply(self, contract):
        self.ledger.apply_contract(contract, "ops", "test")

    def send(self, *events):
        return self.ledger.record([Delivery(to_json(event), "test", "file") for event in events])

    def tell(self, action, kind, /, **data):
        return self.send(envelope(kind, action, **data))[0]

    def fail(self, actions, error, destination="erp"):
        steps = [{"name": "main", "destination": destination, "payload": {"amount": 100, "to": "001"}}]
        self.send(*(envelope("action.prepared", action, steps=steps) for action in actions))
        self.send(*(envelope("attempt.requested", action, attempt=1) for action in actions))
        self.send(*(envelope("attempt.failed", action, attempt=1, error=error) for action in actions))

    def wait(self, **duration):
        self._clock.now += timedelta(**duration)

    def state(self, action):
        return self.ledger.case(action).span.verdict.state

    def count(self):
        return len(list(self.ledger.scan()))


def pytest_generate_tests(metafunc):
    if "sign_in" in metafunc.fixturenames:
        metafunc.parametrize("office", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture
def office(request, tmp_path):
    """On SQLite. A test that uses `sign_in` runs on PostgreSQL too."""
    on_postgres = getattr(request, "param", None) == "postgresql"
    location = request.getfixturevalue("postgres_url") if on_postgres else tmp_path / "ledger.db"
    with serving(location, clock := Clock()) as server:
        yield Office(server, clock)


@pytest.fixture
def office_on_each_store(location):
    with serving(location, clock := Clock()) as server:
        yield Office(server, clock)


@pytest.fixture(scope="module")
def playwright():
    """Not for the whole session: while it lives, no other test of this thread can start an event loop."""
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright):
    with browsers.launch_chromium(playwright) as browser:
        yield browser


@pytest.fixture
def sign_in(browser, office):
    """`sign_in("ops", "/case?action=A")` gives that person's own Chromium page, signed in by keyboard.

    It also takes `width`, `scopes` and the options of Playwright's `new_context`, such as `java_script_enabled` and
    `timezone_id`. Anything that the security policy blocks fails the test.
    """
    contexts, blocked = [], []

    def visit(actor, path="/", width=1280, scopes=("read", "decide"), **options):
        token = office.server.token(actor, *scopes)
        options = {"base_url": office.url, "viewport": {"width": width, "height": 800}} | options
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("console", lambda line: "Content Security Policy" in line.text and blocked.append(line.text))
        page.goto(path)
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Sign out").wait_for()
        return page

    yield visit
    for context in contexts:
        context.close()
    assert blocked == []


@pytest.fixture
def assert_accessible():
    return browsers.assert_accessible


@pytest.fixture(scope="module")
def firefox_driver(tmp_path_factory):
    with running_firefox(tmp_path_factory.mktemp("firefox")) as driver:
        yield driver


@pytest.fixture
def firefox(firefox_driver, office):
    """As `sign_in`, but in Firefox, on SQLite, and for one person at a time. It gives a `FirefoxPage`:

        page = firefox("ops", "/case?action=A")
        page.fill("[name=text]", "a note")
        page.dblclick("form[action^='/note'] button")
        page.wait_for("a note", "[role=status]")
        page.go_back()
        page.reload()

    Firefox takes seconds to start, once for each file, so keep its tests together.
    """

    def visit(actor, path="/"):
        token, page = office.server.token(actor, "read", "decide"), FirefoxPage(firefox_driver, office.url)
        page.goto("/static/icon.svg")
        firefox_driver.delete_all_cookies()
        page.goto(path)
        page.fill("[name=token]", token)
        page.click("main button")
        page.wait_for("Sign out", "body")
        return page

    return visit
