"""Forms catch slips, say who may do what, and show what a decision lets go."""

import re
from decimal import Decimal

from playwright.sync_api import expect

from tests.consumers.console.filling import decide, fill, offered, opened, send, submit

ROLES = """
[owners.default]
owner = "payments"
backup = "payments"
escalate_to = "payments"

[roles.payments]
members = ["ops", "second"]
may = ["amend", "approve", "assign", "compensate"]
amend = ["amount", "memo"]
"""


def last(office, action):
    return office.ledger.case(action).entries[-1].data


def awaiting_approval(office, action, amount):
    steps = [{"name": "pay", "approval": True, "payload": {"amount": amount, "to": "001"}}]
    office.tell(action, "action.prepared", steps=steps)


def test_one_person_amends_and_is_told_who_may_approve(office, sign_in, assert_accessible):
    office.apply(ROLES)
    awaiting_approval(office, "P", 100)
    page = sign_in("ops", "/case?action=P")
    form = opened(page, "amend")
    expect(form).to_contain_text("to now 001; your role may not change it")
    assert_accessible(page)
    sent = send(fill(form, amount="12,50", A_new_field="mmeo", Its_value="x", Minutes="-1", Reason="the invoice"))
    expect(sent.locator("[name='field:amount']")).to_have_accessible_description(re.compile("such as 1250.50"))
    expect(sent.get_by_label("Minutes")).to_have_accessible_description(re.compile("Give a number of minutes"))
    expect(sent.get_by_role("group", name="There is no field “mmeo”")).to_be_visible()
    assert_accessible(page)
    send(send(fill(sent, amount="12.50", A_new_field="", Its_value="", Minutes="2")))
    assert "approve" not in offered(page)
    expect(page.locator(".for-others")).to_contain_text("Approve: ask second (payments)")

    decide(sign_in("second", "/case?action=P"), "approve", Reason="checked")
    permit = office.tell("P", "attempt.requested", step="pay", attempt=1).permit
    assert (permit.key, repr(permit.payload)) == ("P:pay:v2", repr({"amount": Decimal("12.50"), "to": "001"}))


def test_an_unknown_owner_or_destination_and_an_empty_payload_are_asked_about(office, sign_in):
    office.apply(ROLES)
    office.fail("A", "permission", "bank")
    page = sign_in("ops", "/case?action=A")
    send(fill(submit(page, "assign", To="paymnets", Reason="theirs"), I_meant=True))
    assert last(office, "A").to == "payments"

    office.tell("A", "attempt.succeeded", attempt=1)
    page.reload()
    sent = submit(page, "compensate", Destination="bnak", amount="", to="", Reason="not wanted")
    send(send(fill(sent, I_meant=True, It_needs_no=True)))
    assert (last(office, "A").with_.destination, last(office, "A").with_.payload) == ("bank", {})


def test_a_suggested_new_key_is_ticked_and_a_retry_is_scheduled_in_the_readers_zone(office, sign_in):
    office.fail("A", "timeout")
    office.tell("A", "attempt.succeeded", attempt=1, reference="TX-1")
    office.tell("A", "readback.recorded", result="reversed", reference="TX-1")
    office.wait(hours=1)
    page = sign_in("ops", "/case?action=A", timezone_id="America/New_York")
    decide(page, "found", Nothing=True, Reason="it came back")
    sent = submit(page, "retry", Not_before="2024-03-11T09:00", Reason="account mended")  # The clocks change by then.
    expect(sent.locator(".follows")).to_contain_text(re.compile("11 Mar 2024, 09:00.*the new key “A:main:v2”"))
    send(sent)
    assert last(office, "A").controls.not_before.isoformat() == "2024-03-11T13:00:00+00:00"


def test_a_spread_retry_says_when_its_cases_begin_and_keeps_to_the_filters(office, sign_in):
    office.fail("ABC", "permission")
    for action in "AB":
        office.tell(action, "decision.made", actor="kim", choice="assign", to="night", reason="theirs")
    page = sign_in("ops", "/blocker?id=permission_denied@erp&owner=night", timezone_id="UTC")
    form = fill(opened(page, "retry"), Not_before="2024-03-04T10:00", Reason="renewed")
    form.get_by_label("Spread over").select_option("1 hour")
    sent = send(form)
    expect(sent).to_contain_text("the first from 4 Mar 2024, 10:00 UTC, and the last from 4 Mar 2024, 10:30 UTC")
    send(sent)
    expect(page.get_by_role("status")).to_contain_text("Recorded for 2 of 2 cases")
    assert [office.state(action) for action in "ABC"] == ["waiting", "waiting", "blocked"]


def test_a_bulk_approval_shows_each_payload(office, sign_in, assert_accessible):
    awaiting_approval(office, "small", 5)
    awaiting_approval(office, "large", 5_000_000)
    page = sign_in("ops", "/blocker?id=approval_required@default")
    sent = submit(page, "approve", Reason="checked")
    expect(page.locator(".decided > tbody > tr", has_text="large")).to_contain_text("5,000,000")
    assert_accessible(page)
    assert office.state("large") == "awaiting_approval"
    send(sent)
    assert {office.state("small"), office.state("large")} == {"ready"}
