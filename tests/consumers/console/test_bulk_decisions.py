"""A decision for a whole blocker: what it shows first, and which cases it leaves alone."""

import pytest
from playwright.sync_api import expect

from tests.consumers.console.filling import fill, offered, opened, send, submit
from tests.consumers.console.test_queue import ROLES, listed, to_approve
from tests.serving import envelope

IN_DOUBT = "/blocker?id=unconfirmed_attempt@erp"
APPROVALS = "/blocker?id=approval_required@payouts"


def main_choices(page):
    return page.locator("#decide > [data-choice]").evaluate_all("all => all.map(each => each.dataset.choice)")


def test_a_look_is_never_inferred_and_discard_keeps_newcomers_out(office, sign_in, assert_accessible):
    office.fail(["settled"], "timeout")
    office.wait(hours=1)
    office.fail(["fresh"], "timeout")
    page = sign_in("ops", IN_DOUBT, java_script_enabled=False)
    form = fill(opened(page, "confirm_absent"), Reason="not there")
    address = form.locator("form").get_attribute("action")
    fields = {"csrf": form.locator("[name=csrf]").input_value(), "reason": "not there"}
    assert "Say when you looked" in page.request.post(address, form=fields).text()
    sent = send(fill(form, When_you_looked="2024-03-04T10:00"))
    expect(page.locator(".decided tr", has_text="fresh")).to_contain_text("Looked too early")

    office.fail(["newcomer"], "timeout")
    office.wait(hours=1)
    sent.get_by_role("link", name="Discard").click()
    expect(page.locator("#joined")).to_contain_text("1 case joined after you opened this list")
    assert listed(page) == ["settled", "fresh"]
    sent = submit(page, "confirm_absent", When_you_looked="2024-03-04T10:00", Reason="not there")
    expect(sent).to_contain_text("joined after you opened the list: 1 case (newcomer)")
    send(sent)
    assert [office.state(each) for each in ("settled", "fresh", "newcomer")] == ["ready", *["outcome_unknown"] * 2]


def test_back_and_the_pager_keep_to_the_list_that_was_opened(office, sign_in, assert_accessible):
    office.send(*(to_approve(f"P-{n:03}", amount=5) for n in range(101)))
    page = sign_in("ops", APPROVALS)
    submit(page, "approve", Reason="checked")
    office.send(to_approve("newcomer", amount=5))
    page.go_back()
    page.reload()
    expect(page.get_by_role("heading", name="Decide all 101 cases")).to_be_visible()
    page.get_by_role("link", name="Open the list as it is now").click()
    office.send(to_approve("another", amount=5))
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("heading", name="Decide all 102 cases")).to_be_visible()
    assert_accessible(page)


def test_unread_messages_are_warned_of_linked_and_accepted_one_by_one(office, sign_in, assert_accessible):
    for action in "AB":
        office.tell(action, "action.prepared", steps=[{"name": "main", "payload": {"amount": 7000}}])
        office.tell(action, "attempt.succeeded", attempt=[action])
    page = sign_in("ops", "/blocker?id=unreadable_event@default")
    expect(page.locator(".case-prohibited")).to_contain_text("may be the only report")
    expect(page.get_by_role("link", name="Read the unread message")).to_have_count(2)
    assert "accept" not in offered(page) and "publish" not in page.locator("main").inner_text()
    assert_accessible(page)
    form = fill(opened(page, "hold"), Reason="fine")
    form.locator("form").evaluate("form => form.action = form.action.replace('hold', 'accept')")
    expect(send(form)).to_contain_text("to be decided case by case: 2 cases")

    office.tell("B", "decision.made", actor="kim", choice="accept", reason="read")
    page.goto("/blocker?id=unreadable_event@default")
    sent = submit(page, "accept", Reason="read")
    expect(sent).to_contain_text("may be the only report")
    expect(sent.locator(".figures").last).to_contain_text("7,000 in A")
    expect(page.locator(".decided > tbody > tr")).to_contain_text("7,000")
    send(sent)
    assert office.state("A") == "ready"


def test_earlier_notes_and_pending_answers_come_first_in_the_list_and_the_preview(office, sign_in, assert_accessible):
    office.fail(["A", "B", "noted", "pending"], "timeout")
    office.tell("noted", "note.added", actor="kim", text="Bank says it WAS paid")
    office.tell("pending", "readback.recorded", result="pending")
    office.wait(hours=1)
    page = sign_in("ops", IN_DOUBT, timezone_id="UTC")
    for _ in ("the list", "the preview"):
        assert listed(page) == ["pending", "noted", "A", "B"]
        expect(page.locator("tbody tr", has_text="noted").first).to_contain_text("Bank says it WAS paid")
        expect(page.locator(".flagged li")).to_contain_text(["1 case reported as under way", "1 case with a note"])
        assert_accessible(page)
        if offered(page):
            submit(page, "confirm_absent", When_you_looked="2024-03-04T10:00", Reason="not there")


def test_a_bulk_absence_strikes_out_no_success(office, sign_in):
    office.fail("AB", "timeout")
    for action in "AB":
        office.tell(action, "attempt.succeeded", attempt=2, reference=f"TX-{action}")
    office.wait(hours=1)
    page = sign_in("ops", "/blocker?id=possible_duplicate@erp", timezone_id="UTC")
    assert "confirm_absent" not in offered(page)
    form = fill(opened(page, "confirm_done"), When_you_looked="2024-03-04T10:00", Reason="no second one")
    form.locator("form").evaluate("form => form.action = form.action.replace('confirm_done', 'confirm_absent')")
    send(send(form))
    expect(page.get_by_role("status")).to_contain_text("to be decided case by case: 2 cases")
    assert {office.state(each) for each in "AB"} == {"outcome_unknown"}


def test_what_was_never_sent_is_not_first_offered_as_done(office, sign_in):
    office.send(to_approve("P", amount=5))
    assert "confirm_done" not in main_choices(sign_in("ops", APPROVALS))


def test_a_large_amount_and_a_rerun_head_the_list_and_the_preview(office, sign_in, assert_accessible):
    office.send(*(to_approve(f"P-{n:03}", amount=5) for n in range(120)), to_approve("Z-big", amount=5_000_000))
    office.tell("P-119", "step.rerun", step="pay", payload={"amount": 6})
    page = sign_in("ops", APPROVALS)
    assert listed(page)[:2] == ["Z-big", "P-119"]
    sent = submit(page, "approve", Reason="checked")
    assert listed(page)[:2] == ["Z-big", "P-119"]
    expect(sent).to_contain_text("largest 5,000,000 in Z-big; typically 5; total 5,000,600 for 121 cases")
    assert_accessible(page)


@pytest.mark.parametrize(
    ("amounts", "says"),
    [
        ([5, 5, "5,000,000.00"], "1 could not be read as a number, and may be of any size. Of the rest: largest 5"),
        (["1,00", "5,000,000.00"], "2 could not be read as numbers"),
        ([5, -4000], "largest -4,000 in P-1; total -3,995"),
    ],
)
def test_the_figures_are_true_of_odd_amounts(office, sign_in, amounts, says):
    office.send(*(to_approve(f"P-{n}", amount=amount) for n, amount in enumerate(amounts)))
    page = sign_in("ops", APPROVALS)
    expect(page.locator(".figures").last).to_contain_text(says)
    expect(page.locator("tbody tr", has_text=f"P-{len(amounts) - 1}").locator(".tag")).to_have_count(1)


def test_the_queues_counts_keep_to_its_filters_and_a_near_name_is_offered(office, sign_in):
    office.apply(ROLES)
    office.fail("AB", "permission")
    office.send(to_approve("P", amount=5))
    page = sign_in("ops", "/?workflow=Payouts")
    page.get_by_role("link", name="payouts", exact=True).click()
    expect(page.locator(".whose a")).to_have_text(["Everyone's (1)", "Mine (1)"])
    page.goto("/?owner=Operations")
    page.get_by_role("link", name="operations", exact=True).click()
    expect(page.locator(".blocker")).to_have_count(2)


def test_a_filter_is_named_a_past_time_is_asked_about_and_codes_are_folded_away(office, sign_in):
    office.send(envelope("action.prepared", "A", steps=[{"name": "main", "destination": "erp"}]))
    office.tell("A", "attempt.failed", attempt=1, status=403)
    page = sign_in("ops", "/blocker?id=permission_denied@erp&workflow=default", timezone_id="UTC")
    expect(page.locator(".errors q")).to_have_text("Access was denied")
    assert "permission_denied" not in page.locator("main").inner_text() + page.title()
    sent = submit(page, "retry", Not_before="2024-03-03T10:00", Reason="renewed")
    expect(page.locator("#narrowed")).to_contain_text("workflow “default”")
    sent.get_by_label("Send at once").check()
    send(send(sent))
    assert office.state("A") == "ready"
    page.goto("/blocker?id=permision_denied@erp")
    expect(page.locator("main")).to_contain_text("holds no case now, or it does not exist")
