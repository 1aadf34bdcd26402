"""A destination says that an effect was reversed or failed later."""

import pytest

REFUND = {"with": {"name": "refund", "destination": "shop"}}
HELD = ("needs_decision", "effect_reversed", "decide")


def came_back(story, destination="shop"):
    story.plan(destination).succeeded().read("10:00", "reversed", reference="R1")
    assert story.decide("11:00", "confirm_absent") == "granted"
    return story


def paid_twice(story):
    return story.plan().succeeded().read("5:00", "found", references=["R1", "R2"])


BEGINNINGS = {
    "done": lambda story: story.plan().succeeded(),
    "done, with no look-up": lambda story: story.plan("mail").succeeded(),
    "in doubt": lambda story: story.plan().timed_out(),
    "safe to resend": lambda story: story.plan("cards").timed_out(),
    "ruled out": lambda story: story.plan().timed_out().read("8:00", "absent"),
    "unverified": lambda story: story.plan("erp").succeeded(),
    "not reported": lambda story: story.plan().ask("9:00", 1),
    "not tried": lambda story: story.plan(),
}


@pytest.mark.parametrize("beginning", BEGINNINGS)
def test_a_reversal_goes_to_a_person_and_no_machine_clears_it(story, beginning):
    BEGINNINGS[beginning](story)
    story.read("10:00", "reversed")
    assert (story.verdict("10:00"), story.ask("10:30", 2)) == (HELD, "effect_reversed")
    assert story.read("20:00", "absent").verdict("20:00") == HELD
    story.read("21:00", "found", reference="R1").tell("21:30", "attempt.succeeded", attempt=1, reference="R1")
    assert story.verdict("22:00") == HELD
    refused = [story.decide("22:00", choice) for choice in ("retry", "skip")]
    assert [*refused, story.decide("22:00", "compensate", **REFUND)] == ["outcome_unknown"] * 3
    assert story.decide("30:00", "confirm_absent") == "granted"
    assert (story.reason("2:00:00"), story.ask("2:00:00", 3)) == ("reversal_confirmed", "reversal_confirmed")


def test_a_reversal_halts_the_other_steps_until_the_effect_is_seen_to_stand(story):
    story.tell("0:00", "action.prepared", steps=[{"name": "main"}, {"name": "mail", "after": []}])
    story.succeeded().read("10:00", "reversed", reference="R1")
    assert story.ask("10:30", 1, step="mail") == "effect_reversed"
    assert story.decide("11:00", "confirm_done") == "granted"
    assert story.steps("12:00") == ["confirmed", "ready"]


def test_a_reversal_without_a_reference_is_no_repeat_while_an_effect_stands(story):
    story.plan().succeeded().read("10:00", "reversed").decide("11:00", "confirm_done")
    assert story.read("12:00", "reversed").verdict("12:00") == HELD


@pytest.mark.parametrize(
    ("choice", "fields", "reason"),
    [
        ("retry", {"new_key": True}, "safe_retry"),
        ("amend", {"fields": {"amount": 41}}, "safe_retry"),
        ("skip", {}, "accepted"),
        ("cancel", {}, "cancelled"),
    ],
)
def test_a_confirmed_reversal_waits_for_a_decision(story, choice, fields, reason):
    (suggested,) = came_back(story).show("12:00").suggestions
    assert (suggested.choice, suggested.new_key) == ("retry", True)
    assert (story.decide("12:00", choice, **fields), story.reason("12:00")) == ("granted", reason)


def test_the_reversed_effect_does_not_complete_the_step_again(story):
    came_back(story).read("12:00", "found", references=["R1"]).read("12:10", "reversed", reference="R1")
    for reference in ("R1", None):
        story.tell("12:30", "attempt.succeeded", attempt=1, reference=reference)
    assert story.reason("13:00") == "reversal_confirmed"
    story.decide("13:00", "retry", new_key=True)
    assert story.ask("14:00", 2) == "granted"
    story.tell("14:10", "attempt.succeeded", attempt=2, reference="R2")
    shown = story.read("20:00", "found", references=["R1", "R2"]).show("20:00")
    assert (shown.reason, shown.steps[0].references, shown.steps[0].earlier_keys) == ("confirmed", ["R2"], {})


@pytest.mark.parametrize("reference", [None, "B1"])
def test_a_sighting_that_may_be_the_reversed_effect_goes_to_a_person(story, reference):
    assert came_back(story).read("12:00", "found", reference=reference).verdict("12:00") == HELD
    story.decide("20:00", "confirm_absent")
    assert story.reason("20:00") == "reversal_confirmed"


def test_a_success_that_is_first_reported_after_the_reversal_goes_to_a_person(story):
    story.plan().ask("0:10", 1)
    story.read("1:00", "reversed").decide("8:00", "confirm_absent")
    story.tell("9:00", "attempt.succeeded", attempt=1, reference="R1")
    assert story.verdict("9:00") == HELD


@pytest.mark.parametrize(
    ("new_key", "reference", "reason"),
    [
        (False, "R1", "effect_reversed"),
        (False, None, "effect_reversed"),
        (False, "R2", "confirmed"),
        (True, "R1", "effect_reversed"),
        (True, None, "confirmed"),
    ],
)
def test_a_retry_that_may_have_replayed_the_old_success_is_not_done(story, new_key, reference, reason):
    came_back(story).decide("12:00", "retry", new_key=new_key)
    story.ask("13:00", 2), story.tell("13:10", "attempt.succeeded", attempt=2, reference=reference)
    assert story.reason("14:00") == reason


@pytest.mark.parametrize(("found", "reason"), [(["R1"], "cannot_verify"), (["R1", "R2"], "confirmed")])
def test_finding_only_the_reversed_effect_settles_no_newer_attempt(story, found, reason):
    came_back(story).decide("12:00", "retry", new_key=True)
    story.ask("13:00", 2), story.tell("13:10", "attempt.failed", attempt=2, error="timeout")
    assert story.read("30:00", "found", references=found).reason("30:00") == reason


@pytest.mark.parametrize(("answer", "reason"), [("confirm_absent", "cancelled"), ("confirm_done", "first_attempt")])
def test_an_ordered_compensation_waits_and_runs_only_if_the_effect_stands(story, answer, reason):
    story.plan().succeeded().decide("5:00", "compensate", **REFUND)
    assert story.read("10:00", "reversed").ask("10:30", 1, step="refund") == "effect_reversed"
    story.decide("11:00", answer)
    assert story.reason("11:00") == reason


@pytest.mark.parametrize(
    ("answer", "reason"), [("confirm_absent", "duplicate_effect"), ("confirm_done", "compensated")]
)
def test_a_payment_that_was_refunded_and_came_back_was_undone_twice(story, answer, reason):
    story.plan().succeeded().decide("5:00", "compensate", **REFUND)
    story.ask("6:00", 1, step="refund"), story.tell("6:10", "attempt.succeeded", step="refund", attempt=1)
    story.read("10:00", "reversed").decide("11:00", answer)
    assert story.reason("11:00") == reason


def test_a_reversed_refund_is_tried_again_only_by_a_decision(story):
    story.plan().succeeded().decide("5:00", "compensate", **REFUND)
    story.ask("6:00", 1, step="refund"), story.tell("6:10", "attempt.succeeded", step="refund", attempt=1)
    assert story.read("10:00", "reversed", step="refund").verdict("10:00") == HELD
    story.decide("11:00", "confirm_absent", step="refund")
    assert story.reason("11:00") == "reversal_confirmed"
    story.decide("12:00", "cancel")
    assert story.reason("12:00") == "effects_standing"


def test_when_one_of_two_duplicates_is_reversed_the_other_stands(story):
    assert (
        "another effect that may stand (R1)"
        in paid_twice(story).read("9:00", "reversed", reference="R2").show("9:00").why
    )
    story.decide("11:00", "confirm_done")
    shown = story.read("12:00", "found", references=["R1", "R2"]).show("12:00")
    assert (shown.reason, shown.steps[0].references) == ("confirmed", ["R1"])


@pytest.mark.parametrize(("named", "seen"), [("R1", None), ("R2", None), (None, "R1"), (None, "R2")])
def test_a_reversal_ends_the_order_to_undo_a_duplicate(story, named, seen):
    paid_twice(story).decide("6:00", "compensate", reference="R2", **REFUND)
    story.read("10:00", "reversed", reference=named).decide("11:00", "confirm_done", reference=seen)
    assert (story.reason("11:00"), story.ask("12:00", 1, step="refund")) == ("confirmed", "stopped")
