"""How a case reads. What is recorded from its page is tested elsewhere."""

import re
from datetime import UTC, datetime
from pathlib import Path

from playwright.sync_api import expect

from ledger.intake import Delivery
from tests.serving import envelope

REFUND = {"name": "refund", "destination": "bank", "effect": "payment", "payload": {"cents": 1200, "to": {"id": "7"}}}
KNOWN = "[aria-label='What is known']"


def paid_twice_perhaps(office):
    office.tell("REF-208", "action.prepared", steps=[REFUND])
    office.tell("REF-208", "attempt.failed", step="refund", attempt=1, error="timeout")
    office.wait(seconds=1)
    office.tell("REF-208", "attempt.succeeded", step="refund", attempt=2, reference="TX-77402")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_case_opens_in_plain_words_with_local_times_and_no_codes(office, sign_in, assert_accessible):
    paid_twice_perhaps(office)
    page = sign_in("ops", "/case?action=REF-208", width=320, timezone_id="Asia/Kolkata", has_touch=True)
    text = page.locator(KNOWN).inner_text()
    parts = ["This refund may have been paid twice", "Do not send it", "“REF-208:refund:v1”", "owns this case"]
    assert sorted(parts, key=text.index) == parts
    assert not re.search(r"[a-z]_[a-z]|\dT\d|[{}]|UTC", text + page.locator("#timeline").inner_text())
    expect(page.locator(f"{KNOWN} .payload .payload tr")).to_have_text("id7 (text)")
    assert fits(page)
    assert_accessible(page)

    time = page.locator("#record-1 > time")
    exact = time.get_attribute("datetime")
    minutes = (datetime.fromisoformat(exact).minute + 30) % 60
    expect(time).to_have_text(re.compile(rf"^\d+ \w+ \d{{4}}, \d\d:{minutes:02}:\d\d GMT\+5:30$"))
    time.tap()
    assert exact in time.evaluate("time => getComputedStyle(time, '::after').content")
    page.get_by_label("Show exact times").check()
    expect(time).to_have_text(exact)


def test_every_record_and_step_of_a_large_case_can_be_reached_on_small_pages(office, sign_in, assert_accessible):
    huge = {"name": "huge", "payload": {"body": "<" * 400_000} | {f"field {n}": n for n in range(10_000)}}
    office.tell("A", "action.prepared", steps=[huge, *({"name": f"step {n}"} for n in range(44))])
    office.send(*(envelope("note.added", "A", actor="ops", text="<" * (5_000 if n > 150 else 5)) for n in range(219)))
    page = sign_in("ops", "/case?action=A", java_script_enabled=False)

    def walk(link, selector):
        seen = []
        while True:
            assert len(page.content().encode()) < 500_000
            seen += page.locator(selector).all_inner_texts()
            if not page.get_by_role("link", name=link, exact=True).count():
                return seen
            page.goto(page.get_by_role("link", name=link, exact=True).get_attribute("href"))

    assert sorted(map(int, filter(None, walk("Earlier", ".case-n")))) == list(range(1, 221))
    assert len(set(walk("More steps", f"{KNOWN} h3"))) == 45
    page.get_by_label("Record number").fill("120")
    page.keyboard.press("Enter")
    expect(page.get_by_role("navigation", name="Records")).to_contain_text("to 120 of 220")


def test_the_case_file_is_named_after_the_action_and_follows_the_record_in_view(office, sign_in):
    paid_twice_perhaps(office)
    page = sign_in("ops", "/case?action=REF-208")
    page.get_by_label("The case as it stood at record 2").click()
    expect(page.locator(KNOWN)).not_to_contain_text("twice")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download case file").click()
    text = Path(download.value.path()).read_text()
    assert download.value.suggested_filename == "case-REF-208.record-2.html" and "TX-77402" not in text
    page.goto("about:blank")
    page.set_content(text)
    rules = page.evaluate("[...document.styleSheets[0].cssRules].map(rule => rule.cssText).join()")
    assert '@top-left { content: "Case REF-208, up to record 2"' in rules


def test_changed_payloads_holders_schedules_and_dead_letters_are_shown(office, sign_in, assert_accessible):
    on_order = {"controls": {"resource": "order/7"}}
    office.tell("A", "action.prepared", steps=[REFUND | {"controls": {"same": True}}])
    office.tell("A", "step.rerun", step="refund", payload=REFUND["payload"] | {"cents": "1200"})
    office.send(*(envelope("action.prepared", action, **on_order) for action in "BC"))
    office.send(*(envelope("attempt.requested", action, attempt=1) for action in "BC"))
    later = datetime(2100, 1, 2, 3, 4, 5, 1, tzinfo=UTC)
    office.tell("D", "action.prepared", controls={"not_before": later})
    office.fail(["E"], "permission")
    office.tell("E", "decision.made", actor="ops", choice="retry", reason="mended", controls={"not_before": later})
    office.tell("F", "action.prepared")
    office.ledger.record([Delivery(b'{"subject": "F", "type": 7}', "test", "file")])

    page = sign_in("ops", "/case?action=A", width=320, timezone_id="UTC")
    expect(page.locator(".case-changed td")).to_have_text(["1200", "1200 (text)"])
    assert fits(page)
    assert_accessible(page)
    for action, words in ("C", "in use by B Running"), ("D", "It will begin"), ("E", "The retry will begin"):
        page.goto(f"/case?action={action}")
        expect(page.locator(KNOWN)).to_contain_text(words + " from 2 Jan 2100, 03:04:06 UTC" * (action != "C"))
    page.goto("/case?action=F")
    with page.expect_response(re.compile(r"/dead-letter\?id=")) as letter:
        page.locator(f"{KNOWN} dd a").click()
    assert letter.value.ok


def test_an_agents_call_shows_what_is_to_be_approved_and_the_refusal_then_recedes(office, sign_in):
    call = REFUND | {"name": "call", "approval": True}
    office.tell("shop/refund/7", "action.prepared", workflow="shop/refund", input=call["payload"], steps=[call])
    office.tell("shop/refund/7", "attempt.requested", step="call", attempt=1)
    page = sign_in("ops", "/case?action=shop/refund/7")
    for words in ("An AI agent asks for approval to use “shop/refund”", "Asked by", "Arguments", "cents"):
        assert page.locator(KNOWN).inner_text().count(words) == 1
    expect(page.locator("#decide > .choice strong")).to_contain_text(["Approve", "Reject"])
    office.tell("shop/refund/7", "decision.made", actor="ops", choice="approve", reason="checked")
    page.reload()
    text = page.locator(KNOWN).inner_text()
    assert "This refund is ready to be paid" in text and not re.search("(?i)approval|refused", text)
