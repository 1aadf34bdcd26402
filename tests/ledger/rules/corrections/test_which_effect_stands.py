"""A reversal meets a duplicate or a new payment. Nothing that came back may be offered for a refund."""

import pytest

from tests.ledger.rules.corrections.test_reversals import HELD, came_back
from tests.ledger.rules.corrections.test_undoing_a_duplicate import carry_out, paid, undo


def stands(story, time, reference=None):
    return story.decide(time, "confirm_done", reference=reference)


def outcome(story, time):
    shown = story.show(time)
    return shown.reason, shown.steps[0].references


def offered(story, time, choice):
    return [each.reference for each in story.show(time).offers if each.choice == choice]


def refunded_once(story):
    undo(paid(story, "R1", "R2"), "6:00", "R2")
    return carry_out(story, "7:00")


@pytest.mark.parametrize("named", [[None], ["RETURN-9"], ["R1", "R2"]])
def test_if_the_reports_leave_open_which_stands_the_person_says_it_and_the_other_is_gone(story, named):
    paid(story, "R1", "R2")
    for reference in named:
        story.read("10:00", "reversed", reference=reference)
    assert (stands(story, "11:00"), offered(story, "11:00", "confirm_done")) == ("condition_unmet", ["R1", "R2"])
    assert "`confirm_done --reference`" in story.show("11:00").why
    assert stands(story, "12:00", "R1") == "granted"
    assert outcome(story.read("13:00", "found", references=["R1", "R2"]), "13:00") == ("confirmed", ["R1"])
    assert undo(story, "14:00", "R2") == "not_done"


def test_another_effect_than_the_only_known_one_stands(story):
    stands(story.plan().succeeded().read("10:00", "reversed"), "11:00", "R2")
    assert outcome(story, "11:00") == ("confirmed", ["R2"])


def test_if_both_stand_after_all_each_is_confirmed(story):
    paid(story, "R1", "R2").read("10:00", "reversed")
    assert [stands(story, "11:00", each) for each in ("R1", "R2")] == ["granted"] * 2
    assert outcome(story, "11:00") == ("duplicate_effect", ["R1", "R2"])


@pytest.mark.parametrize(("then", "end"), [("R3", ("duplicate_effect", ["R1", "R3"])), ("R1", ("confirmed", ["R1"]))])
def test_of_three_one_that_stands_does_not_say_which_came_back(story, then, end):
    stands(paid(story, "R1", "R2", "R3").read("10:00", "reversed"), "11:00", "R1")
    assert (story.verdict("11:00"), undo(story, "11:00", "R2")) == (HELD, "outcome_unknown")
    assert "R2, R3" in story.show("11:00").why
    stands(story, "12:00", then)
    assert outcome(story, "12:00") == end


def test_with_verify_the_api_s_own_name_is_no_effect_to_choose_from(story):
    story.plan("erp").succeeded().read("5:00", "found", references=["B1", "B2"]).read("10:00", "reversed")
    assert (stands(story, "11:00", "B1"), story.reason("11:00")) == ("granted", "confirmed")
    assert story.read("12:00", "reversed", reference="R1").verdict("12:00") == HELD


def test_a_duplicate_that_shows_later_is_said_to_be_perhaps_the_reversed_one(story):
    stands(story.plan().succeeded().read("10:00", "reversed"), "11:00")
    assert "may be the one that came back" in story.read("12:00", "found", references=["R1", "R2"]).show("12:00").why


def test_when_one_is_refunded_and_the_other_comes_back_nothing_stands(story):
    why = refunded_once(story).read("10:00", "reversed", reference="R1").show("10:00").why
    assert "counts as done" not in why and "nothing is known to stand" in why
    assert [stands(story, "11:00", each) for each in (None, "R2")] == ["condition_unmet", "already_compensated"]
    assert (story.decide("12:00", "confirm_absent"), story.reason("12:00")) == ("granted", "reversal_confirmed")
    assert [undo(story, "13:00", each, "again") for each in (None, "R1")] == ["not_done"] * 2


@pytest.mark.parametrize("named", [None, "R2"])
def test_a_reversal_that_may_be_our_own_refund_leaves_the_other_standing(story, named):
    assert "counts as done" in refunded_once(story).read("10:00", "reversed", reference=named).show("10:00").why
    assert (stands(story, "11:00"), story.reason("11:00")) == ("granted", "confirmed")


@pytest.mark.parametrize("named", ["R1", "RETURN-9", None])
def test_after_an_effect_was_said_to_stand_every_new_reversal_reopens_the_case(story, named):
    story.plan().succeeded()
    for minute in (10, 20, 30):
        assert story.read(f"{minute}:00", "reversed", reference=named).verdict(f"{minute}:00") == HELD
        assert (stands(story, f"{minute}:30"), story.reason(f"{minute}:30")) == ("granted", "confirmed")


@pytest.mark.parametrize("seen", ["R1", "its other name", None])
def test_so_it_does_if_the_effect_had_been_taken_for_gone(story, seen):
    assert stands(came_back(story), "12:00", seen) == "granted"
    assert story.read("13:00", "reversed", reference="R1").verdict("13:00") == HELD


def paid_again(story):
    came_back(story).decide("13:00", "retry", new_key=True)
    story.ask("14:00", 2), story.tell("14:10", "attempt.succeeded", attempt=2, reference="R2")
    return story


def test_a_repeat_for_a_reference_that_is_gone_does_not_reopen_a_step_that_was_paid_again(story):
    assert outcome(paid_again(story).read("15:00", "reversed", reference="R1"), "15:00") == ("confirmed", ["R2"])
    assert story.read("16:00", "reversed", reference="R2").verdict("16:00") == HELD


@pytest.mark.parametrize("named", [None, "RETURN-9"])
def test_the_case_says_what_else_confirm_absent_would_void(story, named):
    why = paid_again(story).read("15:00", "reversed", reference=named).show("15:00").why
    assert "may stand (R2), which `confirm_absent` would void too" in why


def test_a_reversed_effect_that_an_attempt_was_answered_with_is_no_duplicate_to_undo(story):
    paid_again(story).tell("15:00", "attempt.succeeded", attempt=3, reference="R1")
    assert [undo(story, "30:00", each) for each in ("R1", "R2")] == ["outcome_unknown"] * 2


def test_the_first_of_two_compensations_is_said_to_wait_for_the_rest(story):
    undo(paid(story, "R1", "R2", "R3"), "6:00", "R2")
    assert "'refund' is not due until the rest are decided" in story.show("6:00").why
