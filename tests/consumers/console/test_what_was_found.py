"""A refund that an old script may have paid twice, and a person who looks at the bank."""

import re
from contextlib import suppress

import pytest
from playwright.sync_api import expect

import rledger
from tests.consumers.console.filling import decide, fill, opened, send, submit
from tests.serving import envelope

CASE, KEY, KNOWN = "/case?action=REF-208", "REF-208:refund:v1", "TX-77402"
PAYLOAD = {"order": "4417", "cents": 12990}


@pytest.fixture(autouse=True)
def refund(office):
    steps = [{"name": "refund", "destination": "bank", "effect": "payment", "payload": PAYLOAD}]
    office.tell("REF-208", "action.prepared", workflow="refunds", steps=steps)
    office.tell("REF-208", "attempt.failed", step="refund", attempt=1, error="timeout")
    office.wait(seconds=1)
    office.tell("REF-208", "attempt.succeeded", step="refund", attempt=2, reference=KNOWN)
    office.wait(hours=1)


def standing(office):
    case = office.ledger.case("REF-208")
    return case.span.verdict.reason, sorted(case.known.plan.steps["refund"].references)


def run_worker(office, bank):
    def take_back(payload, key):
        bank.remove(reference)
        return f"BACK-{payload['order']}"

    with rledger.Ledger(office.url, token=office.server.token("worker", "publish", "read")) as ledger:
        for _ in range(2):
            with suppress(rledger.Halted), ledger.action("REF-208", workflow="refunds") as action:
                if "refund" in action.to_compensate:
                    reference = action.reference_to_undo("refund")
                    action.compensate("refund", take_back)
                else:
                    action.step("refund", lambda payload, key: bank.append("TX-NEW"), PAYLOAD, to="bank")


def test_two_refunds_are_counted_and_a_worker_undoes_one(office, sign_in, assert_accessible):
    bank, page, before = ["TX-77401", KNOWN], sign_in("ops", CASE), office.count()
    form = opened(page, "found")
    for words in ("bank", KEY, KNOWN, "A look counts"):
        expect(form).to_contain_text(words)
    sent = send(fill(form, Several=True, Match_1=KNOWN, Match_2="TX-77401", Reason="both are on the statement"))
    expect(sent).to_contain_text("2 effects of “refund”: “TX-77401” and “TX-77402”")
    assert_accessible(page)
    assert office.count() == before
    send(sent)
    assert standing(office) == ("duplicate_effect", bank)

    sent = submit(page, "undo_extra", Reason="paid twice")
    expect(sent).to_contain_text("It undoes “TX-77401”")
    expect(sent).to_contain_text("The workflow “refunds” must carry this out")
    assert_accessible(page)
    send(sent)
    run_worker(office, bank)
    assert (bank, office.state("REF-208")) == ([KNOWN], "completed")


def test_without_a_script_three_are_entered_and_what_was_undone_by_hand_is_not_undone_again(office, sign_in):
    bank, page = ["A", KNOWN], sign_in("ops", CASE, java_script_enabled=False)
    form = fill(opened(page, "found"), Several=True, Match_1=KNOWN, Match_2="A", Reason="counted")
    form.get_by_text("Add another match").first.press("Enter")
    send(send(fill(form, Match_3="B")))
    assert standing(office) == ("duplicate_effect", ["A", "B", KNOWN])
    decide(page, "undo_extra", B=True, It_has_already=True, Reference_of="BACK-1", Reason="the bank recalled it")
    run_worker(office, bank)
    assert bank == ["A", KNOWN]
    assert opened(page, "undo_extra").get_by_role("radio").count() == 3


def test_slips_in_a_reference_are_asked_about_and_a_closed_case_takes_another_match(office, sign_in, assert_accessible):
    page = sign_in("ops", CASE)
    sent = submit(page, "found", One=True, Match_1="tx-77402", Reason="seen")
    expect(sent.get_by_role("group", name="Did you mean TX-77402?")).to_be_visible()
    assert_accessible(page)
    sent = send(fill(sent, Match_1="TX-77420"))
    expect(sent.get_by_role("group", name="That records a second effect")).to_be_visible()
    sent = send(fill(sent, I_meant=True))
    expect(sent).to_contain_text("The case closes")
    send(sent)
    assert standing(office) == ("confirmed", [KNOWN])

    sent = submit(page, "found", One=True, Match_1=f"{KNOWN}, TX-9", Reason="next day's statement")
    sent = send(fill(sent, They_are_2=True))
    expect(sent).to_contain_text("The case opens again")
    send(sent)
    assert standing(office) == ("duplicate_effect", [KNOWN, "TX-9"])


def test_nothing_names_the_success_that_it_strikes_out_and_a_look_counts_in_the_readers_zone(office, sign_in):
    page = sign_in("ops", CASE, timezone_id="Asia/Tokyo")
    sent = submit(page, "found", Nothing=True, When_you_looked="2024-03-04T18:01", Reason="not there")
    expect(sent.get_by_label("When you looked")).to_have_accessible_description(re.compile("too early"))
    expect(sent).to_contain_text("Asia/Tokyo")
    expect(sent.locator("[name=found]:checked")).to_have_count(0)
    sent = send(fill(sent, Nothing=True, When_you_looked="2024-03-04T18:30"))
    expect(sent).to_contain_text("strikes out the success of attempt 2, with the reference “TX-77402”")
    expect(sent).to_contain_text("A worker may send “refund” to “bank” again")
    assert standing(office) == ("possible_duplicate", [KNOWN])
    send(sent)
    assert office.ledger.case("REF-208").entries[-1].own_time.isoformat() == "2024-03-04T09:30:00+00:00"


def test_if_one_of_the_decisions_is_refused_none_is_recorded(office, sign_in):
    office.apply('[roles.operations]\nmembers = ["ops"]\nmay = ["strike_reference", "confirm_absent"]')
    page, before = sign_in("ops", CASE), office.count()
    sent = submit(page, "found", One=True, Match_1="TX-1", Reason="the bank's own name")
    sent = send(fill(sent, **{f"{KNOWN} is wrong": True}))
    expect(sent).to_contain_text("This cannot be recorded")
    send(sent)
    assert office.count() == before


@pytest.mark.parametrize(
    ("answers", "reason", "left"),
    [
        ({"A came back": True, "B came back": True}, "confirmed", [KNOWN]),
        ({"A came back": True, "B is there too": True}, "duplicate_effect", ["B", KNOWN]),
        ({"A is there too": True, "B is there too": True}, "duplicate_effect", ["A", "B", KNOWN]),
    ],
)
def test_after_a_reversal_that_names_nothing_only_what_came_back_is_dropped(office, sign_in, answers, reason, left):
    office.tell("REF-208", "readback.recorded", step="refund", result="found", references=["A", "B", KNOWN])
    office.tell("REF-208", "readback.recorded", step="refund", result="reversed")
    office.wait(minutes=1)
    sent = submit(sign_in("ops", CASE), "found", One=True, Match_1=KNOWN, Reason="the statement")
    sent = send(fill(sent, I_have_checked=True))
    send(send(fill(sent, **answers)))
    assert standing(office) == (reason, left)


def test_a_reversal_that_matches_nothing_is_a_warning_on_its_destinations_cases(office, sign_in):
    page = sign_in("ops", CASE)
    expect(page.get_by_text("that no case has claimed")).to_have_count(0)
    office.send(envelope("callback.received", destination="bank", reference="TX-77401", result="reversed"))
    page.reload()
    expect(page.get_by_text("1 reversal that no case has claimed")).to_be_visible()


def paid_twice(office):
    seen = {"actor": "kim", "choice": "confirm_done", "reason": "counted"}
    office.tell("REF-208", "decision.made", step="refund", reference="TX-1", **seen)


def came_back(office, reference):
    office.send(envelope("callback.received", destination="bank", reference=reference, result="reversed"))
    office.wait(minutes=1)


def test_a_payment_that_came_back_is_not_counted_unasked(office, sign_in):
    came_back(office, KNOWN)
    page = sign_in("ops", CASE)
    expect(opened(page, "found").locator(".where")).not_to_contain_text("Known so far")
    sent = submit(page, "found", Several=True, Match_1="TX-1", Match_2=KNOWN, Reason="both are listed")
    expect(sent.get_by_role("group", name=f"has reported that {KNOWN} came back")).to_be_visible()
    send(send(fill(sent, **{f"{KNOWN} came back": True, "I have checked that TX-1": True})))
    assert standing(office) == ("confirmed", ["TX-1"])


def test_an_undoing_that_was_never_sent_leaves_its_payment_to_be_counted(office, sign_in):
    paid_twice(office)
    page = sign_in("ops", CASE)
    decide(page, "undo_extra", **{"TX-1": True}, Reason="twice")
    came_back(office, KNOWN)
    page.goto(CASE)
    expect(opened(page, "found").locator(".where")).to_contain_text(re.compile(r"Known so far\s*TX-1"))
    expect(submit(page, "found", Nothing=True, Reason="none")).to_contain_text("If that does stand, sending")
    page.goto(CASE)
    decide(page, "found", One=True, Match_1="TX-1", Reason="it stands")
    run_worker(office, bank := ["TX-1"])
    assert (bank, office.state("REF-208")) == (["TX-1"], "completed")


@pytest.mark.parametrize("opened_first", [True, False])
def test_an_undoing_by_hand_stops_the_one_that_a_colleague_has_ordered(office, sign_in, opened_first):
    paid_twice(office)
    page = sign_in("ops", CASE)
    decide(sign_in("kim", CASE), "undo_extra", **{"TX-1": True}, Reason="twice")
    if not opened_first:
        page.reload()
    decide(page, "undo_extra", **{"TX-1": True}, It_has_already=True, Reason="the bank recalled it")
    run_worker(office, bank := ["TX-1", KNOWN])  # The bank goes on listing what it has recalled.
    assert (bank, office.state("REF-208")) == (["TX-1", KNOWN], "completed")


@pytest.mark.parametrize("typed", [KEY, "ref-208", "n/a", "-"])
def test_what_is_no_reference_is_not_recorded_as_one(office, sign_in, typed):
    sent = submit(sign_in("ops", CASE), "found", One=True, Match_1=typed, Reason="seen")
    send(send(fill(sent, I_saw_no_other=True)))
    assert standing(office) == ("confirmed", [KNOWN])


def test_undoing_more_than_was_paid_is_asked_about_and_accepting_says_what_stays(office, sign_in):
    paid_twice(office)
    page = sign_in("ops", CASE)
    sent = submit(page, "undo_extra", cents="12999", Reason="twice")
    expect(sent.get_by_role("group", name="“cents” was 12990. Is 12999 right?")).to_be_visible()
    page.goto(CASE)
    expect(submit(page, "accept", Reason="fine")).to_contain_text("Nothing is undone, so 2 effects stay")


def test_a_reversal_that_two_cases_share_is_named_as_such(office, sign_in):
    office.tell("other", "action.prepared", steps=[{"name": "main", "destination": "bank"}])
    office.tell("other", "attempt.succeeded", attempt=1, reference=KNOWN)
    came_back(office, KNOWN)
    page = sign_in("ops", "/case?action=other")
    expect(page.locator(".case-verdict h2")).to_contain_text("may be about this action, or about another")
