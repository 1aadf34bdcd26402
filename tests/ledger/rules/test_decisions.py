"""Each choice: what it does, and each way in which it is refused."""

import pytest

from ledger.rules.choices import CHOICES
from ledger.rules.state.step import next_key
from tests.story import event

REFUND = {"with": {"name": "refund", "destination": "shop"}}
FIELDS = {
    "amend": {"fields": {"amount": 1}},
    "request_information": {"needs": ["order"]},
    "compensate": REFUND,
    "strike_reference": {"reference": "R9"},
    "assign": {"to": "someone"},
    "classify": {"cause": "outage"},
}


def test_approve_covers_the_steps_and_sources_as_they_are(story):
    story.plan("vault", sources={"order": 1}).tell("0:01", "source.changed", sources={"order": 2})
    assert [story.decide("0:02", "approve"), story.decide("0:03", "approve")] == ["granted", "nothing_to_decide"]
    story.failed(status=403).decide("1:00", "retry", new_key=True)
    assert story.reason("1:01") == "approval_required"
    story.decide("1:02", "approve")
    story.tell("0:30", "source.changed", sources={"order": 3})
    assert story.reason("1:03") == "inputs_changed"


def test_approve_is_not_for_whoever_made_the_change(with_roles):
    with_roles.plan("vault").decide("0:01", "amend", fields={"amount": 1})
    assert [with_roles.decide("0:02", "approve", actor) for actor in ("ops", "ops2")] == ["own_change", "granted"]


def test_resolve_closes_the_exception_until_it_is_raised_again(story):
    story.plan().tell("0:01", "exception.raised", code="odd", category="policy")
    assert story.decide("0:02", "resolve", code="other") == "nothing_to_decide"
    assert (story.decide("0:03", "resolve"), story.reason("0:04")) == ("granted", "first_attempt")
    story.tell("0:02", "exception.raised", code="odd", category="policy")
    assert story.reason("0:04") == "odd"


def test_resolve_is_for_the_owners_or_the_assignee_once_its_needs_are_met(with_roles):
    story = with_roles.plan()
    story.tell("0:01", "exception.raised", code="grade_differs", category="business")
    assert [story.decide("0:02", "resolve", actor) for actor in ("ops", "qa")] == ["not_authorized", "condition_unmet"]
    story.tell("0:03", "information.provided", fields={"certificate": "C-1"})
    story.decide("0:04", "assign", to="ops2")
    assert [story.decide("0:05", "resolve", actor) for actor in ("ops", "ops2")] == ["not_authorized", "granted"]


def test_amend_changes_the_payload_takes_a_new_key_and_restarts(story):
    story.plan(step={"payload": {"amount": 40, "to": "X"}}).failed(status=422)
    assert story.decide("1:00", "amend", fields={"amount": 40}) == "nothing_to_decide"
    assert story.decide("1:00", "amend", fields={"amount": 4}) == "granted"
    permit = story.tell("1:00", "attempt.requested", attempt=2).permit
    assert (permit.key, permit.payload) == ("A:main:v2", {"amount": 4, "to": "X"})


@pytest.mark.parametrize(("key", "renewed"), [("a-v1", "a-v2"), ("a:v9", "a:v10"), ("a", "a-v2"), ("inv1", "inv1-v2")])
def test_a_new_key(key, renewed):
    assert next_key(key) == renewed


def test_amend_is_limited_to_the_roles_fields(with_roles):
    assert with_roles.plan().decide("0:01", "amend", fields={"amount": 1, "iban": "Y"}) == "field_not_allowed"


def test_a_late_success_of_the_payload_before_an_amendment_is_a_wrong_effect(story):
    story.plan().timed_out().read("8:00", "absent").decide("9:00", "amend", fields={"amount": 4})
    story.tell("10:00", "attempt.succeeded", attempt=1)
    assert story.reason("10:01") == "wrong_effect"


@pytest.mark.parametrize("choice", ["amend", "retry", "skip"])
def test_nothing_is_redone_or_dropped_while_it_may_have_happened(story, choice):
    story.plan().ask("0:10", 1)
    rulings = [story.decide(time, choice, **FIELDS.get(choice, {})) for time in ("0:20", "20:00")]
    rulings.append(story.read("21:00", "found").decide("22:00", choice, **FIELDS.get(choice, {})))
    assert rulings == ["outcome_unknown", "outcome_unknown", "already_done"]


def test_retry_clears_the_budgets_and_lifts_a_deadline_that_is_past(story):
    story.plan(workflow="narrow", deadline="2026-03-02T09:01:00Z")
    assert story.decide("0:01", "retry") == "nothing_to_decide"
    story.failed(status=429, retry_after=9999).tell("0:50", "usage.recorded", model_calls=3)
    assert (story.decide("25:00:00", "retry"), story.reason("25:00:00")) == ("granted", "safe_retry")
    assert story.show("25:00:00").steps[0].key == "A:main:v1"


def test_retry_leaves_a_deadline_that_is_still_ahead(story):
    story.plan(deadline="2026-03-02T09:05:00Z").failed(status=403).decide("1:00", "retry")
    assert story.reason("5:00") == "deadline_passed"


def test_skip_lets_the_next_step_go_on_and_the_action_close_as_accepted(story):
    story.tell("0:00", "action.prepared", steps=[{"name": "mail"}, {"name": "main"}])
    assert [story.decide("0:01", "skip", step="mail") for _ in range(2)] == ["granted", "nothing_to_decide"]
    assert story.succeeded().verdict("1:00") == ("completed", "accepted", "none")


def test_request_information_holds_the_action_until_it_is_provided(story):
    story.plan()
    assert [story.decide("0:01", "request_information", needs=["po"]) for _ in "12"] == ["granted", "nothing_to_decide"]
    assert story.verdict("0:02") == ("awaiting_information", "information_requested", "provide_information")
    assert story.decide("0:02", "resolve") == "condition_unmet"
    story.tell("0:03", "information.provided", fields={"po": 7})
    assert story.reason("0:04") == "first_attempt"


def test_confirm_done_counts_the_effects_only_once_they_have_settled(story):
    story.plan("mail").retried_blindly()
    assert [story.decide(time, "confirm_done") for time in ("7:09", "7:10")] == ["too_early", "granted"]
    assert (story.reason("7:11"), story.decide("7:12", "confirm_done")) == ("confirmed", "nothing_to_decide")


def test_confirm_absent_waits_for_the_lease_and_for_settling(story):
    story.plan("mail")
    assert story.decide("0:01", "confirm_absent") == "nothing_to_decide"
    story.ask("0:10", 1)
    rulings = [story.decide(time, "confirm_absent") for time in ("5:09", "7:09", "7:10")]
    assert (rulings, story.reason("7:10")) == (["attempt_running", "too_early", "granted"], "safe_retry")


def test_confirm_absent_counts_from_when_the_person_looked(story):
    story.plan("mail").timed_out().tell("9:00", "note.added", actor="ops", text="later")
    outcome = story.tell("7:00", "decision.made", actor="ops", choice="confirm_absent", reason="looked")
    assert (outcome.ruling, "settles at 2026-03-02T09:07:10Z" in outcome.why) == ("too_early", True)


def test_confirm_absent_voids_the_signs_so_far_but_not_later_ones(story):
    assert story.plan().succeeded().decide("3:00", "confirm_absent") == "already_done"
    story.read("0:30", "found", reference="R1").read("4:00", "absent").decide("5:00", "confirm_absent")
    assert (story.reason("5:00"), story.show("5:00").steps[0].references) == ("safe_retry", [])
    assert story.read("0:40", "found").reason("5:01") == "evidence_conflict"


def test_compensate_stops_the_action_and_runs_under_its_own_key(story):
    assert story.plan().decide("0:01", "compensate", **REFUND) == "not_done"
    story.succeeded().read("0:30", "mismatch")
    assert story.decide("1:00", "compensate", **{"with": {"name": "main"}}) == "nothing_to_decide"
    assert story.decide("1:00", "compensate", **{"with": {"name": "b", "key": "A:main:v1"}}) == "nothing_to_decide"
    assert story.decide("1:00", "compensate", **REFUND) == "granted"
    assert story.decide("1:01", "compensate", **{"with": {"name": "again"}}) == "already_compensated"
    assert story.tell("1:02", "attempt.requested", step="refund", attempt=1).permit.key == "A:refund:v1"
    story.tell("1:03", "attempt.succeeded", step="refund", attempt=1)
    assert story.read("9:00", "absent").verdict("9:01") == ("compensated", "compensated", "none")


def test_compensate_waits_until_the_effects_are_counted(story):
    assert story.plan().retried_blindly().decide("1:00", "compensate", **REFUND) == "outcome_unknown"


def test_a_compensation_does_not_cover_an_attempt_recorded_after_it(story):
    story.plan().succeeded(None).decide("1:00", "compensate", **REFUND)
    story.tell("1:03", "attempt.succeeded", step="refund", attempt=1)
    story.tell("2:00", "attempt.succeeded", attempt=2)
    story.decide("9:00", "confirm_done")
    assert story.reason("9:01") == "effects_standing"


def test_a_compensation_heeds_a_hold_but_not_the_deadline_or_an_exception(story):
    story.plan(deadline="2026-03-02T09:00:30Z").succeeded().tell(
        "0:40", "exception.raised", code="x", category="policy"
    )
    story.decide("1:00", "compensate", **REFUND)
    story.decide("1:01", "hold")
    assert story.ask("1:02", 1, step="refund") == "held"
    story.decide("1:03", "release")
    assert story.ask("1:04", 1, step="refund") == "granted"


def test_cancel_gives_up_a_compensation_and_another_may_follow(story):
    story.plan().succeeded().decide("1:00", "compensate", **REFUND)
    assert [story.decide("1:01", "cancel") for _ in range(2)] == ["granted", "nothing_to_decide"]
    assert (story.ask("1:02", 1, step="refund"), story.reason("1:02")) == ("stopped", "effects_standing")
    assert story.decide("1:03", "compensate", **{"with": {"name": "credit"}}) == "granted"


def test_accept_covers_the_evidence_so_far_and_repeats_of_it(story):
    story.plan().succeeded("R1").read("1:00", "found", reference="R2")
    assert story.decide("1:01", "accept", code="wrong_effect") == "nothing_to_decide"
    assert story.decide("1:02", "accept") == "granted"
    assert story.read("2:00", "found", references=["R2", "R1"]).reason("2:01") == "accepted"
    assert story.read("3:00", "found", reference="R3").reason("3:01") == "duplicate_effect"


def test_accept_keeps_the_first_plan_with_the_steps_added(story):
    story.plan().plan("bank").tell("0:01", "step.added", name="extra")
    story.decide("0:02", "accept")
    story.plan("bank")
    assert [(step.name, step.destination, step.state) for step in story.show("0:03").steps] == [
        ("main", "shop", "ready"),
        ("extra", "default", "pending"),
    ]


def test_accept_lets_effects_stand(story):
    story.plan(open=True).succeeded().decide("1:00", "cancel")
    story.decide("1:01", "accept")
    assert story.read("2:00", "found").verdict("2:01") == ("cancelled", "accepted", "none")


def test_doubt_cannot_be_accepted(story):
    assert story.plan().timed_out().decide("1:00", "accept") == "nothing_to_decide"


@pytest.mark.parametrize("choice", ["hold", "escalate", "classify", "cancel", "reject"])
def test_a_choice_made_twice_changes_nothing_the_second_time(story, choice):
    story.plan().timed_out()
    assert [story.decide("1:00", choice, **FIELDS.get(choice, {})) for _ in "12"] == ["granted", "nothing_to_decide"]


def test_release_ends_a_hold(story):
    assert story.plan().decide("0:01", "release") == "nothing_to_decide"
    story.decide("0:02", "hold")
    assert story.verdict("0:03") == ("needs_decision", "held", "decide")
    assert (story.decide("0:04", "release"), story.reason("0:05")) == ("granted", "first_attempt")


@pytest.mark.parametrize("choice", CHOICES)
def test_a_closed_action_takes_only_a_few_choices(story, choice):
    story.plan().succeeded("R9")
    ruling = story.decide("9:00", choice, **(FIELDS | {"confirm_done": {"reference": "R8"}}).get(choice, {}))
    assert (ruling == "granted") == (choice in ("compensate", "confirm_done", "strike_reference", "classify"))


@pytest.mark.parametrize("choice", CHOICES)
def test_with_roles_a_stranger_may_do_nothing(with_roles, choice):
    assert with_roles.plan().decide("0:01", choice, "stranger", seen=0, **FIELDS.get(choice, {})) == "not_authorized"


def test_the_contract_can_shut_decisions_out_of_the_topic(story):
    story.plan().apply("[operations]\ntopic_decisions = false")
    hold = {"actor": "ops", "choice": "hold", "reason": "a test"}
    rulings = [story.deliver(event("0:01", "decision.made", hold), via).ruling for via in ("kafka", "file")]
    assert rulings == ["not_authorized", "granted"]


def test_a_decision_is_stale_past_news_by_number_or_by_time(story):
    story.plan("vault").tell("0:10", "information.provided", fields={})
    assert [story.decide("0:20", "approve", seen=1), story.decide("0:09", "approve")] == ["stale", "stale"]
    story.tell("0:30", "note.added", actor="ops", text="no news")
    story.tell("0:30", "usage.recorded", model_calls=1)
    story.tell("0:30", "review.recorded", actor="ops")
    assert story.decide("0:00", "escalate", seen=0) == "granted"
    assert story.decide("0:10", "approve", seen=2) == "granted"


def test_every_offer_is_granted_and_nothing_else_is(story):
    offered = story.plan().timed_out().show("1:00").choices
    granted = []
    for choice in CHOICES:
        story.action = choice
        if story.plan().timed_out().decide("1:00", choice, **FIELDS.get(choice, {})) == "granted":
            granted.append(choice)
    assert offered == granted
    assert {"confirm_done", "cancel"} <= set(offered) - {"retry", "confirm_absent"}


def test_no_second_compensation_while_the_first_may_still_run(story):
    story.plan().succeeded().decide("3:00", "compensate", **REFUND)
    story.tell("0:15", "attempt.started", attempt=2)
    story.read("10:00", "found", references=["R1"])
    assert story.decide("10:01", "compensate", **{"with": {"name": "again"}}) == "already_compensated"
    story.tell("10:02", "attempt.succeeded", step="refund", attempt=1)
    assert "was undone, but another attempt" in story.show("10:03").why


@pytest.mark.parametrize(("credited", "reason"), [(False, "compensated"), (True, "duplicate_effect")])
def test_a_compensation_that_was_given_up_and_worked_after_all_stops_its_successor(story, credited, reason):
    story.plan().succeeded().decide("1:00", "compensate", **REFUND)
    story.decide("1:01", "cancel")
    story.decide("1:02", "compensate", **{"with": {"name": "credit"}})
    if credited:
        story.tell("1:03", "attempt.succeeded", step="credit", attempt=1)
    story.read("2:00", "found", step="refund")
    assert (story.ask("2:01", 2, step="credit"), story.reason("2:01")) == ("stopped", reason)


def test_a_further_start_that_comes_late_is_not_covered_by_a_compensation(story):
    story.plan().succeeded().tell("1:00", "attempt.started", attempt=1)
    story.read("9:00", "found", references=["R1"]).decide("9:01", "compensate", **REFUND)
    story.tell("9:02", "attempt.succeeded", step="refund", attempt=1)
    story.tell("0:50", "attempt.started", attempt=1)
    assert story.reason("9:03") == "effects_standing"


def test_a_compensation_may_not_wait_for_a_step_that_it_stops(story):
    story.tell("0:00", "action.prepared", steps=[{"name": "main"}, {"name": "ship"}])
    rulings = [story.succeeded().decide("1:00", "compensate", **{"with": {"name": "undo", "after": ["ship"]}})]
    rulings.append(story.decide("1:00", "compensate", **{"with": {"name": "undo", "after": ["main"]}}))
    assert rulings == ["nothing_to_decide", "granted"]


def test_no_decision_hands_out_a_key_that_another_step_has(story):
    story.tell(
        "0:00",
        "action.prepared",
        steps=[{"name": "main", "key": "A:b:v2"}, {"name": "b"}, {"name": "c", "key": "A:u:v1"}],
    )
    story.succeeded().tell("0:30", "attempt.failed", step="b", attempt=1, status=403)
    assert story.decide("1:00", "amend", step="b", fields={"amount": 1}) == "nothing_to_decide"
    assert story.decide("1:00", "retry", new_key=True) == "nothing_to_decide"
    assert story.decide("1:00", "compensate", **{"with": {"name": "u"}}) == "nothing_to_decide"


def test_a_closed_action_is_still_closed_to_decisions_under_a_stricter_contract(story):
    story.plan().succeeded().apply("[destinations.shop]\nverify = true")
    assert story.show("9:00").choices == ["compensate", "strike_reference", "classify"]
    assert [story.decide("9:00", choice) for choice in ("confirm_absent", "hold")] == [
        "already_done",
        "nothing_to_decide",
    ]


def test_accept_does_not_cover_a_wrong_payload_that_is_stated_later(story):
    story.plan().tell("0:30", "attempt.succeeded", attempt=1)
    story.read("0:40", "mismatch").decide("1:00", "accept")
    story.tell("0:20", "attempt.started", attempt=1, payload={"amount": 4000})
    assert story.reason("1:01") == "wrong_effect"


def test_accept_does_not_cover_a_destination_that_is_forbidden_later(story):
    story.plan("bank").tell("0:01", "attempt.failed", step="stray", attempt=1, error="not_sent")
    assert (story.decide("0:02", "accept"), story.reason("0:02")) == ("granted", "first_attempt")
    story.apply('[workflows.default]\nallowed_destinations = ["shop"]')
    assert story.ask("0:03", 1) == "unauthorized_step"


def test_accept_does_not_cover_a_seal_that_comes_later(story):
    story.plan(open=True).plan("bank").tell("0:10", "step.added", name="extra")
    story.decide("0:11", "accept")
    story.tell("0:05", "action.sealed")
    assert story.reason("0:12") == "plan_changed"


def test_an_approval_from_before_the_plan_does_not_cover_its_sources(story):
    story.tell("0:00", "step.added", name="first", approval=True)
    assert story.decide("0:00", "approve") == "granted"
    assert story.plan(open=True, sources={"order": 1}).reason("0:01") == "inputs_changed"
