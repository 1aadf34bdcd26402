"""`compensate` with a `reference` undoes one effect, and another stands."""

import pytest

from ledger.rules.case import Case
from ledger.rules.entry import NOTHING


def paid(story, *references):
    return story.plan().succeeded().read("5:00", "found", references=references)


def undo(story, time, reference, name="refund", **spec):
    return story.decide(
        time, "compensate", reference=reference, **{"with": {"name": name, "destination": "shop"} | spec}
    )


def carry_out(story, time, name="refund"):
    assert story.ask(time, 1, step=name) == "granted"
    story.tell(time, "attempt.succeeded", step=name, attempt=1)
    return story


def test_the_other_steps_go_on_and_the_case_closes_as_done_once(story):
    story.tell("0:00", "action.prepared", steps=[{"name": "main"}, {"name": "ship"}])
    story.succeeded().tell("1:00", "attempt.succeeded", attempt=2, reference="R2")
    offered = [each.reference for each in story.show("5:00").offers if each.choice == "compensate"]
    assert (offered, undo(story, "6:00", "R2")) == (["R1", "R2"], "granted")
    assert carry_out(story, "7:00", "ship").reason("7:00") == "first_attempt"
    carry_out(story, "8:00").read("9:00", "found", references=["R1", "R2"])
    assert (story.verdict("9:00"), story.show("9:00").breaches) == (
        ("completed", "confirmed", "none"),
        ["already_done"],
    )


def test_an_unknown_an_undone_and_the_last_effect_are_refused(story):
    assert (undo(paid(story, "R1", "R2"), "6:00", "R9"), undo(story, "6:00", "R2")) == ("not_done", "granted")
    for time in ("7:00", "9:00"):
        rulings = [undo(story, time, reference, "again") for reference in ("R2", "R1")]
        rulings += [story.decide(time, "strike_reference", reference=reference) for reference in ("R2", "R1")]
        assert rulings == ["already_compensated", "condition_unmet"] * 2
        story.tell("8:00", "attempt.succeeded", step="refund", attempt=1)


def test_of_three_effects_two_are_undone(story):
    undo(paid(story, "R1", "R2", "R3"), "6:00", "R2")
    assert "(R1, R3)" in carry_out(story, "7:00").show("7:00").why
    undo(story, "8:00", "R1", "second")
    assert carry_out(story, "9:00", "second").reason("9:00") == "confirmed"


def test_the_api_s_name_is_struck_and_one_of_the_bank_s_two_is_undone(story):
    paid(story, "B1", "B2").decide("6:00", "strike_reference", reference="R1")
    undo(story, "7:00", "B2")
    assert carry_out(story, "8:00").reason("8:00") == "confirmed"


def test_effects_that_nobody_has_counted_are_still_to_be_counted(story):
    undo(story.plan().retried_blindly().read("5:00", "found", reference="R1"), "6:00", "R2")
    assert carry_out(story, "6:30").reason("6:30") == "possible_duplicate"
    assert story.read("8:00", "found", references=["R1", "R2"]).reason("8:00") == "confirmed"


def given_up(story):
    undo(paid(story, "R1", "R2"), "6:00", "R2")
    story.ask("7:00", 1, step="refund"), story.tell("7:10", "attempt.failed", step="refund", attempt=1, status=400)
    assert (story.reason("7:10"), story.decide("8:00", "skip", step="refund")) == ("rejected_input", "granted")
    assert story.reason("8:00") == "duplicate_effect"
    return story


def test_one_that_failed_is_skipped_and_replaced(story):
    undo(given_up(story), "9:00", "R2", "voucher")
    assert carry_out(story, "10:00", "voucher").reason("10:00") == "confirmed"


@pytest.mark.parametrize("second", ["R1", "R2"])
def test_if_one_that_was_given_up_worked_its_successor_stops(story, second):
    undo(given_up(story), "9:00", second, "voucher")
    assert story.read("10:00", "found", step="refund").ask("11:00", 1, step="voucher") == "stopped"
    assert story.reason("11:00") == "confirmed"


@pytest.mark.parametrize("second", ["R1", "R2"])
def test_if_both_worked_a_person_must_put_that_right(story, second):
    undo(given_up(story), "9:00", second, "voucher")
    carry_out(story, "10:00", "voucher").read("11:00", "found", step="refund")
    assert (story.reason("11:00"), story.decide("12:00", "accept")) == ("duplicate_effect", "granted")
    assert story.reason("12:00") == "accepted"


def test_one_in_doubt_is_neither_given_up_nor_repeated(story):
    undo(paid(story, "R1", "R2"), "6:00", "R2")
    story.ask("7:00", 1, step="refund")
    rulings = [story.decide("13:00", "skip", step="refund"), *(undo(story, "13:00", it, "x") for it in ("R2", None))]
    assert rulings == ["outcome_unknown", "already_compensated", "already_compensated"]


def test_the_effect_that_stands_can_be_compensated_later(story):
    undo(paid(story, "R1", "R2"), "6:00", "R2")
    assert undo(carry_out(story, "7:00"), "8:00", None, "all") == "granted"
    assert undo(story.read("8:30", "found", reference="R3"), "9:00", "R3", "third") == "already_compensated"
    carry_out(story, "10:00", "all").decide("11:00", "strike_reference", reference="R3")
    assert story.reason("11:00") == "compensated"


def test_undoing_a_duplicate_does_not_make_a_cancelled_action_compensated(story):
    paid(story, "R1", "R2").decide("6:00", "cancel")
    undo(story, "7:00", "R2")
    assert carry_out(story, "8:00").reason("8:00") == "effects_standing"
    story.decide("9:00", "accept")
    assert story.verdict("9:00") == ("cancelled", "accepted", "none")


def test_it_waits_while_the_step_is_denied_and_ends_if_nothing_is_there(story):
    undo(paid(story, "R1", "R2"), "6:00", "R2")
    assert story.read("10:00", "absent").ask("10:30", 1, step="refund") == "evidence_conflict"
    story.decide("11:00", "confirm_absent")
    assert story.ask("12:00", 1, step="refund") == "stopped"


def test_another_person_approves_it(with_roles):
    undo(paid(with_roles, "R1", "R2"), "6:00", "R2", approval=True)
    assert [with_roles.decide("7:00", "approve", actor) for actor in ("ops", "ops2")] == ["own_change", "granted"]


def test_a_stored_compensation_whose_reference_was_ignored_still_stops_the_action(story):
    undo(paid(story, "R1", "R2"), "6:00", "R2")
    *earlier, decision = story.ledger.case("A").entries
    decision.covers, case = NOTHING, Case("A")
    for entry in (*earlier, decision):
        case.add(entry)
    assert (case.known.stopped, case.known.plan.steps["refund"].undoes_reference) == ("compensate", None)
