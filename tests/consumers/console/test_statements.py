"""Uploading a statement: what a person sees, what is recorded, and who may touch the file."""

import re
import socket
from datetime import UTC, datetime
from pathlib import Path

import pytest
from playwright.sync_api import expect

from consumers.console.statements import answers, fields
from consumers.console.statements.uploads import MOST_BYTES
from ledger.rules.contract.statement import StatementOptions
from tests.serving import envelope

ROOT = Path(__file__).parents[3]
CONTRACT = """
[destinations.bank]
lookup = "none"
statement_lag = "2d"
on_absent = "retry"
retry_for = "90d"
statement = { reference = "Transaction" }
"""
# The second payment timed out and was made. The third timed out and was not. The last row is nobody's.
MARCH = b"""Date;End-to-end ID;Transaction;Betrag
04.03.2024;A:pay:v1;TX-A;-1,00
05.03.2024;B:pay:v1;TX-B;-2,00
15.03.2024;<xss>;TX-X;-0,89
"""
ANSWERS = {"key": "End-to-end ID", "first": "2024-03-01", "last": "2024-03-31", "complete": "on"}
PATIENCE = 60_000


def pay(action, cents, reference=None):
    step, attempt = {"name": "pay", "destination": "bank", "payload": {"amount": cents}}, {"step": "pay", "attempt": 1}
    end = ("attempt.succeeded", {"reference": reference}) if reference else ("attempt.failed", {"error": "timeout"})
    return [
        envelope("action.prepared", action, steps=[step]),
        envelope("attempt.started", action, **attempt),
        envelope(end[0], action, **attempt, **end[1]),
    ]


@pytest.fixture
def bank(office):
    office.apply(CONTRACT)
    office.send(*pay("A", 100, "TX-A"), *pay("B", 200), *pay("C", 300))
    office.wait(days=30)
    return office


class Person:
    def __init__(self, office, actor, scopes=("read", "decide")):
        self.http, self.token = office.server.client(), office.server.token(actor, *scopes)
        self.sign_in()

    def sign_in(self):
        self.post("/sign-in", token=self.token)

    def post(self, path, /, files=None, headers=None, **form):
        csrf = re.search(r'name="csrf" value="(\w+)"', self.http.get("/sign-in").text)[1]
        return self.http.post(path, data={"csrf": csrf} | form, files=files, headers=headers)

    def upload(self, data=MARCH, **more):
        return self.post("/statements", files={"file": ("march.csv", data)}, destination="bank", **more)

    def follow(self, response):
        """As a browser does: through redirects, and for as long as the page says to ask again."""
        while response.is_redirect or "refresh" in response.headers:
            response = self.http.get(response.headers.get("location", response.url))
        return response

    def preview(self, form_address, **given):
        text = self.follow(self.post(form_address, **ANSWERS | given)).text
        return text, record_address(text)


def record_address(text):
    return re.search(r'action="(/statement-outcome[^"]*)"', text)[1].replace("&amp;", "&")


def test_a_statement_is_described_previewed_and_recorded_once(bank, sign_in, assert_accessible):
    page, before = sign_in("ops"), bank.count()
    page.set_default_timeout(PATIENCE)
    page.get_by_role("link", name="Statements").click()
    page.get_by_label("File").set_input_files({"name": "march.csv", "mimeType": "text/csv", "buffer": MARCH})
    assert_accessible(page)
    page.get_by_role("button", name="Continue").click()

    page.get_by_label("Our key").select_option("End-to-end ID")
    expect(page.get_by_label("Their reference")).to_have_value("Transaction")
    page.get_by_label("Our field", exact=True).fill("amount")
    page.locator("[name=column0]").select_option("Betrag")
    page.get_by_label("First day").fill("2024-03-01")
    page.get_by_label("Last day").fill("2024-03-31")
    page.get_by_label("Complete").check()
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("alert").get_by_role("link", name="Amounts in cents").first.click()
    assert "--" not in page.get_by_role("alert").inner_text()
    assert_accessible(page)
    page.get_by_label("Amounts in cents").select_option(label="Only in our records")
    page.get_by_role("button", name="Preview").click()

    page.get_by_text("1 would be ready to send again").first.wait_for()
    expect(page.get_by_role("table", name="1 absent").get_by_role("link")).to_have_attribute("href", "/case?action=C")
    expect(page.locator("xss")).to_have_count(0)
    assert_accessible(page)
    assert bank.count() == before
    page.get_by_role("button", name="Record this").dblclick()
    page.get_by_role("heading", name="The statement is recorded").wait_for()
    assert (bank.state("B"), bank.state("C"), after := bank.count()) == ("completed", "ready", before + 3)

    page.reload()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").click()
    assert download.value.suggested_filename == "march-recorded.csv"
    assert "absent,C,pay" in download.value.path().read_text()
    page.go_back()
    expect(page.get_by_role("navigation", name="Sections")).to_be_visible()
    assert bank.count() == after


def test_only_what_was_previewed_is_recorded(bank):
    ops = Person(bank, "ops")
    form = ops.upload().headers["location"]
    _, first = ops.preview(form, complete="")
    _, second = ops.preview(form)
    bank.send(*(event | {"time": "2024-03-06T09:00:00Z"} for event in pay("late", 400)))
    before = bank.count()

    assert "you were looking at an earlier preview" in ops.follow(ops.post(first)).text
    grown = ops.follow(ops.post(second)).text
    assert "there is now more to record" in grown and "Of those, 2 would be ready" in grown
    ops.follow(ops.post(second))
    assert bank.count() == before

    sent = [ops.post(record_address(grown)) for _ in range(3)]
    assert "Recorded: 1 found, 2 absent, 1 unexplained." in ops.follow(sent[-1]).text
    assert "Recorded: 1 found, 2 absent" in ops.follow(ops.post(record_address(grown))).text
    assert (bank.count(), bank.state("late")) == (before + 4, "ready")


def test_a_file_is_its_uploader_s_alone_and_goes_after_an_hour(bank):
    ops, other = Person(bank, "ops"), Person(bank, "other")
    form = ops.upload().headers["location"]
    assert ops.upload().headers["location"] == form
    assert "Describe the statement" in ops.follow(ops.http.get(form)).text
    for path in ("/statement", "/statement-outcome", "/statement-csv"):
        assert other.http.get(form.replace("/statement", path)).status_code == 404
    assert other.post(form, **ANSWERS).status_code == 404
    other.post(form.replace("/statement", "/statement-removal"))
    assert "march.csv" not in other.http.get("/statements").text
    assert "march.csv" in ops.http.get("/statements").text

    bank.wait(hours=1)
    assert "kept for an hour" in ops.http.get(form).text
    assert "march.csv" not in ops.http.get("/statements").text


def test_an_upload_needs_the_scope_the_console_s_own_form_and_a_statement(bank):
    ops = Person(bank, "ops")
    assert Person(bank, "reader", ["read"]).upload().status_code == 403
    assert ops.upload(csrf="0").status_code == 403
    assert ops.upload(headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert "Choose a file that is not empty" in ops.upload(b"").text
    assert "march.csv" not in ops.http.get("/statements").text
    assert "It is a PDF" in ops.follow(ops.upload(b"%PDF-1.7")).text


def test_a_file_that_is_too_large_is_refused_before_it_is_sent(bank):
    cookie = Person(bank, "ops").http.cookies["rledger"]
    head = (
        f"POST /statements HTTP/1.1\r\nHost: localhost\r\nCookie: rledger={cookie}\r\n"
        f"Content-Type: multipart/form-data; boundary=x\r\nContent-Length: {2 * MOST_BYTES}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", int(bank.url.rpartition(":")[2])), timeout=20) as connection:
        connection.sendall(head.encode())
        lines = connection.makefile(encoding="utf-8")
        assert " 413 " in next(lines) and any("at most 25 MB" in line for line in lines)


def test_the_last_day_is_included_and_each_bound_has_its_own_offset():
    _, claim = answers.read(ANSWERS | {"zone": "Europe/Berlin"})
    assert tuple(claim.period) == (datetime(2024, 2, 29, 23, tzinfo=UTC), datetime(2024, 3, 31, 22, tzinfo=UTC))
    _, claim = answers.read(ANSWERS)
    assert tuple(claim.period) == (datetime(2024, 3, 1, 12, tzinfo=UTC), datetime(2024, 4, 1, tzinfo=UTC))


@pytest.mark.parametrize(
    ("given", "field"),
    [
        ({"first": ""}, "first"),
        ({"last": "2024-02-29"}, "last"),
        ({"last": "9999-12-31"}, "last"),
        ({"zone": "Mars"}, "zone"),
        ({"decimal": ";"}, "decimal"),
        ({"field0": "amount"}, "compare"),
        ({"status_means": "sent=gone"}, "status_means"),
    ],
)
def test_a_wrong_answer_names_its_field(given, field):
    with pytest.raises(answers.BadAnswersError) as raised:
        answers.read(ANSWERS | given)
    assert list(raised.value.errors) == [field]


def test_the_contract_s_options_survive_the_form():
    options = StatementOptions(key="ID", compare={"a": "A", "b": "B"}, status_means={"sent": "pending"}, decimal=",")
    assert answers.read(answers.answers_of(options))[0] == options


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("give --date-order dmy or mdy", "set Order of dates to “Day first” or “Month first”"),
        ("give --decimal . or --decimal ,", "set Decimal mark to “Point, as in 12.50” or “Comma, as in 12,50”"),
        ("if so, give --trust-file", "if so, tick Trust this file"),
        ("with --key or --reference; there are '--key'", "with Our key or Their reference; there are '--key'"),
    ],
)
def test_a_message_is_put_in_the_form_s_words(message, shown):
    assert "".join(phrase.text for phrase in fields.in_form_words(message)) == shown


def test_every_option_that_a_message_names_has_a_field():
    folders = ("consumers/statements", "consumers/reconciling", "ledger/rules/statements")
    source = "".join(path.read_text("utf-8") for folder in folders for path in (ROOT / folder).rglob("*.py"))
    named = {option.replace("-", "_") for option in re.findall(r'[ "]--([a-z][a-z-]+)', source)} - {"json"}
    assert len(named) > 10 and named | set(StatementOptions.__struct_fields__) <= set(fields.FIELDS)
