"""No honest answer may lead a worker to take back the only refund that stands."""

import pytest
from playwright.sync_api import expect

from tests.consumers.console.filling import decide, fill, send, submit
from tests.consumers.console.test_what_was_found import CASE, KNOWN, came_back, paid_twice, refund, run_worker, standing

pytestmark = pytest.mark.usefixtures(refund.__name__)
STATEMENT = {"file": "march.csv", "sha256": "5f" * 32, "rows": [1, 2]}


@pytest.mark.parametrize("opened_first", [True, False])
def test_undoing_one_by_hand_withdraws_a_colleagues_order_for_the_other(office, sign_in, opened_first):
    paid_twice(office)
    page = sign_in("ops", CASE)
    decide(sign_in("kim", CASE), "undo_extra", **{KNOWN: True}, Reason="twice")
    if not opened_first:
        page.reload()
    sent = submit(page, "undo_extra", **{"TX-1": True}, It_has_already=True, Reason="the bank recalled it")
    expect(sent).to_contain_text("“undo_refund” will never be sent")
    send(sent)
    run_worker(office, bank := [KNOWN])
    assert (bank, office.state("REF-208")) == ([KNOWN], "completed")


def test_a_return_under_another_name_than_the_statements_is_asked_about(office, sign_in):
    rows = {"result": "found", "references": ["B1", "B2"], "statement": STATEMENT}
    office.tell("REF-208", "readback.recorded", step="refund", **rows)
    page = sign_in("ops", CASE)
    expect(page.locator(".case-next")).to_contain_text("Strike out the other name")
    came_back(office, KNOWN)
    page.reload()
    sent = submit(page, "found", Several=True, Match_1="B1", Match_2="B2", Reason="both are listed")
    send(send(fill(sent, B1_came_back=True, I_have_checked_that_B2=True)))
    assert standing(office) == ("confirmed", ["B2"])


def test_a_match_is_asked_about_long_after_a_return_that_named_nothing(office, sign_in):
    who = {"actor": "kim", "reason": "it came back", "step": "refund"}
    office.tell("REF-208", "readback.recorded", step="refund", result="reversed")
    office.tell("REF-208", "decision.made", choice="confirm_absent", **who)
    office.tell("REF-208", "decision.made", choice="retry", new_key=True, **who)
    office.tell("REF-208", "attempt.requested", step="refund", attempt=3)
    office.tell("REF-208", "attempt.succeeded", step="refund", attempt=3, reference="TX-NEW")
    sent = submit(sign_in("ops", CASE), "found", Several=True, Match_1="B-OLD", Match_2="TX-NEW", Reason="listed")
    expect(send(fill(sent, **{"B-OLD came back": True}))).to_contain_text("nothing to record")
    assert standing(office) == ("confirmed", ["TX-NEW"])
