"""Dead letters, and the callbacks that wait for a match."""

import pytest
from playwright.sync_api import expect

from consumers.console.lists.faults import marked
from ledger.intake import Delivery
from ledger.rules.events.decode import UnreadableError, read_event
from tests.serving import envelope

START = b'{"id":"1","type":"attempt.succeeded","subject":"A",'
HIDDEN = START + '"data":\u200b{"reference":"TX-Hidden"}}'.encode()


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        (HIDDEN, "zero width space U+200B"),
        (b"\xef\xbb\xbf" + HIDDEN, "zero width space U+200B"),
        (START + b'"data":{"reference":"caf\xe9"}}', "byte 0xE9"),
        (START + b'"data":{"reference":"a\nb"}}', "line break U+000A"),
        (START + '"source":"é" x}'.encode(), "x"),
        (START + b'"data":{"attempt":1}}x', "x"),
        (START + b'"data":{"refer', "it ends here"),
        (START + b'"time":"today"}', '"time":"today"'),
        (START + b'"time":"today","data":{"time":1}}', ""),
        (b'{"id":"1","type":"attempt.done","subject":"A"}', '"type":"attempt.done"'),
        (START + b'"source":"' + b"a" * 500_000 + b'"?}', "?"),
    ],
    ids=lambda value: repr(value[-20:]),
)
def test_the_fault_is_marked(body, fault):
    with pytest.raises(UnreadableError) as error:
        read_event(body)
    pieces = marked(body, str(error.value)).pieces
    assert "".join(piece.text for piece in pieces if piece.fault) == fault
    assert sum(len(piece.text) for piece in pieces) < 20_000


def test_a_dead_letter_is_found_downloaded_and_says_whether_it_holds(office, sign_in, assert_accessible):
    office.fail(["A"], "permission")
    office.ledger.record([Delivery(body, "day.jsonl:7", "file") for body in (HIDDEN, b"<html>\xff")])
    page = sign_in("ops", "/dead-letters")
    expect(page.locator("tbody tr")).to_contain_text(["Holds nothing", "Still holds A"])
    assert_accessible(page)
    page.get_by_label("Search the dead letters").fill("tx-hidden")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.locator("tbody th a").click()
    expect(page.locator("mark")).to_have_text("zero width space U+200B")
    expect(page.locator(".letter ol")).to_contain_text("Read the case again")
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == HIDDEN
    assert download.value.suggested_filename == f"dead-letter-{page.url[-16:]}.txt"

    office.tell("A", "decision.made", actor="ops", choice="accept", code="unreadable_event", reason="sent again")
    page.reload()
    expect(page.locator(".case-verdict")).to_contain_text("It no longer holds A")
    page.get_by_role("link", name="A", exact=True).click()
    expect(page).to_have_url(f"{office.url}/case?action=A")


def test_the_queue_leads_to_the_callbacks_that_wait(office, sign_in, assert_accessible):
    for action in ("A", "B"):
        office.tell(action, "action.prepared", steps=[{"name": "main", "destination": "bank"}])
        office.tell(action, "attempt.succeeded", attempt=1, reference="TX-1")
    page = sign_in("ops")
    expect(page.get_by_role("link", name="callback")).to_have_count(0)
    for reference in ("TX-1", "TX-2"):
        office.send(envelope("callback.received", destination="bank", reference=reference, result="found"))
        office.wait(minutes=1)
    page.reload()
    page.get_by_role("link", name="2 callbacks waiting").click()
    expect(page.locator("tbody tr")).to_contain_text(["It matches 2 steps", "It matches no step"])
    assert_accessible(page)
