"""Each reason, as history, time and expected verdict."""

from decimal import Decimal

import pytest

from ledger.intake import Delivery
from ledger.rules.events import types as events
from tests.story import at, event

DONE = ("completed", "confirmed", "none")
IN_DOUBT = ("outcome_unknown", "unconfirmed_attempt", "reconcile")
TWO_STEPS = [{"name": "main", "destination": "shop"}, {"name": "notify"}]


def test_two_references_are_a_duplicate(story):
    story.plan().succeeded("R1").read("1:00", "found", reference="R2")
    assert story.verdict("1:01") == ("needs_decision", "duplicate_effect", "decide")


def test_counts_only_found_references_where_success_is_verified(story):
    story.plan("erp").succeeded("job-7").read("1:00", "found", reference="PO-1")
    assert story.verdict("1:01") == DONE
    assert story.read("2:00", "found", reference="PO-2").reason("2:01") == "duplicate_effect"


@pytest.mark.parametrize(
    ("readback", "reason"),
    [
        ({"result": "mismatch"}, "wrong_effect"),
        ({"result": "found", "observed": {"amount": 41}}, "wrong_effect"),
        ({"result": "found", "observed": {"amount": "40"}}, "wrong_effect"),
        ({"result": "found", "observed": {"amount": Decimal("40.00"), "colour": "red"}}, "confirmed"),
    ],
)
def test_what_was_observed_must_match_the_payload(story, readback, reason):
    assert story.plan().timed_out().read("1:00", **readback).reason("1:01") == reason


@pytest.mark.parametrize("stated", [{"key": "another"}, {"payload": {"amount": 400}}])
def test_a_success_under_another_key_or_payload(story, stated):
    story.plan().tell("0:10", "attempt.started", attempt=1, **stated)
    story.tell("0:11", "attempt.succeeded", attempt=1)
    assert story.verdict("0:12") == ("needs_decision", "wrong_effect", "decide")
    assert story.show("0:12").breaches == ["payload_changed"]


def test_an_absence_denies_a_success_only_once_that_has_settled(story):
    assert story.plan().succeeded().read("2:19", "absent").verdict("2:19") == DONE
    assert story.read("2:20", "absent").verdict("2:20") == ("needs_decision", "evidence_conflict", "decide")
    assert story.read("3:00", "found").verdict("3:00") == DONE


@pytest.mark.parametrize(("error", "reason"), [("invalid", "evidence_conflict"), ("timeout", "confirmed")])
def test_only_a_later_failure_without_effect_denies_a_success(story, error, reason):
    story.plan().succeeded().tell("5:00", "attempt.failed", attempt=1, error=error)
    assert story.reason("5:01") == reason


def test_an_attempt_outside_the_plan_halts_the_steps_that_are_left(story):
    story.plan().tell("0:10", "attempt.failed", step="refund", attempt=1, error="not_sent")
    assert story.verdict("0:11") == ("blocked", "unauthorized_step", "decide")
    assert story.ask("0:12", 1) == "unauthorized_step"


def test_a_destination_that_the_workflow_may_not_use(story):
    assert story.plan("bank", workflow="narrow").verdict("0:01") == ("blocked", "unauthorized_step", "decide")


def test_only_a_full_count_after_settling_ends_the_doubt(story):
    story.plan().retried_blindly()
    assert story.verdict("1:00") == ("outcome_unknown", "possible_duplicate", "reconcile")
    assert story.read("7:09", "found", references=["R2"]).reason("7:09") == "possible_duplicate"
    assert story.read("7:10", "found", reference="R2").reason("7:10") == "possible_duplicate"
    assert story.read("7:11", "found", references=["R2"]).verdict("7:11") == DONE


def test_goes_to_a_person_where_the_count_is_no_proof(story):
    story.plan("crm").retried_blindly().read("9:00", "found", references=["R2"])
    assert story.verdict("9:01") == ("outcome_unknown", "possible_duplicate", "decide")


def test_an_effect_found_before_the_attempt_is_one_more(story):
    story.plan().succeeded().read("0:05", "found")
    assert story.reason("1:00") == "possible_duplicate"


def test_successes_with_one_reference_are_one_effect(story):
    story.plan().succeeded("R1").tell("0:30", "attempt.succeeded", attempt=2, reference="R1")
    assert (story.verdict("1:00"), story.show("1:00").breaches) == (DONE, ["already_done"])


@pytest.mark.parametrize(("second", "reason"), [("58:10", "confirmed"), ("58:11", "possible_duplicate")])
def test_attempts_under_one_key_are_one_while_the_key_is_remembered(story, second, reason):
    story.plan("cards").timed_out().tell(second, "attempt.started", attempt=2, key="A:main:v1")
    story.tell(second, "attempt.succeeded", attempt=2)
    assert story.reason("59:00") == reason


def test_an_attempt_is_in_flight_until_its_lease_ends(story):
    story.plan().ask("0:10", 1)
    assert story.verdict("5:09") == ("in_flight", "attempt_running", "wait")
    assert story.show("5:09").not_before == at("5:10")
    assert story.verdict("5:10") == IN_DOUBT
    story.tell("5:00", "attempt.heartbeat", attempt=1)
    assert story.show("5:10").not_before == at("10:00")


@pytest.mark.parametrize(("destination", "result"), [("shop", "inconclusive"), ("crm", "absent")])
def test_no_answer_once_settled_goes_to_a_person(story, destination, result):
    assert story.plan(destination).timed_out().read("7:09", result).verdict("7:09") == IN_DOUBT
    assert story.read("7:10", result).verdict("7:10") == ("outcome_unknown", "cannot_verify", "decide")


def test_a_destination_that_cannot_be_asked(story):
    assert story.plan("mail").timed_out().verdict("0:41") == ("outcome_unknown", "cannot_verify", "decide")


def test_an_absence_that_does_not_say_when_it_asked_is_no_proof(story):
    story.plan().timed_out().now = at("9:00")
    story.deliver(event(None, "readback.recorded", {"result": "absent"}))
    assert story.reason("9:01") == "cannot_verify"


def test_the_next_readback_waits_for_settling_and_then_for_backoff(story):
    assert story.plan().timed_out().show("0:41").not_before is None
    assert story.read("1:00", "absent").show("1:01").not_before == at("7:10")
    assert story.read("7:05", "absent").show("7:06").not_before == at("7:15")
    assert story.read("7:15", "absent").verdict("7:15") == ("ready", "safe_retry", "attempt")


def test_work_that_is_pending_must_settle_too(story):
    story.plan().timed_out().read("7:00", "pending")
    assert story.read("8:59", "absent").verdict("8:59") == IN_DOUBT
    assert story.read("9:00", "absent").reason("9:00") == "safe_retry"


def test_a_later_clean_failure_rules_out_nothing(story):
    story.plan().timed_out().tell("1:00", "attempt.failed", attempt=2, error="not_sent")
    assert story.verdict("20:00") == IN_DOUBT


def test_a_success_waits_to_be_found(story):
    assert story.plan("erp").succeeded().verdict("0:21") == ("awaiting_confirmation", "unverified", "reconcile")
    assert story.read("0:30", "found").verdict("0:31") == DONE


def test_a_dead_letter_holds_even_a_closed_action(story):
    story.plan().succeeded().tell("1:00", "readback.recorded", result="maybe")
    assert story.verdict("1:01") == ("needs_decision", "unreadable_event", "decide")


def test_evidence_without_a_plan(story):
    story.tell("0:10", "attempt.succeeded", attempt=1)
    assert story.verdict("0:11") == ("awaiting_information", "plan_missing", "provide_information")
    assert story.plan().verdict("0:11") == DONE


def test_the_same_plan_again_is_harmless_and_another_is_not(story):
    story.plan().plan(step={"key": "A:main:v1", "after": [], "payload": {"amount": Decimal("40.0")}}, intent="again")
    assert story.reason("0:01") == "first_attempt"
    story.plan(step={"payload": {"amount": 400}})
    assert story.verdict("0:01") == ("needs_decision", "plan_changed", "decide")
    assert story.show("0:01").steps[0].payload == {"amount": 40}


def test_the_earliest_plan_stands_unless_a_grant_relied_on_the_other(story):
    story.tell("0:05", "action.prepared", steps=[{"name": "late"}])
    story.tell("0:04", "action.prepared", steps=[{"name": "early"}])
    story.decide("0:06", "accept")
    story.tell("0:03", "action.prepared", steps=[{"name": "earliest"}])
    assert [step.name for step in story.show("0:07").steps] == ["early"]
    assert story.reason("0:07") == "plan_changed"
    assert story.ask("0:08", 1, step="late") == "unauthorized_step"


def test_a_step_added_after_sealing(story):
    story.tell("0:00", "action.prepared", open=True)
    story.tell("0:02", "action.sealed")
    story.tell("0:01", "step.added", name="in time")
    assert story.reason("0:03") == "first_attempt"
    story.tell("0:03", "step.added", name="too late")
    assert story.reason("0:03") == "plan_changed"


def test_an_action_that_is_too_full_takes_results_and_decisions_but_no_permit(story):
    story.tell("0:00", "action.prepared", steps=[{"name": n} for n in range(events.MAX_STEPS)], open=True)
    assert story.ask("0:01", 1, step=0) == "granted"
    story.tell("0:02", "step.added", name="one more")
    story.tell("0:03", "attempt.succeeded", step=0, attempt=1)
    assert story.ask("0:04", 1, step=1) == "action_full"
    assert [story.decide("0:05", "cancel"), story.decide("0:06", "accept")] == ["granted", "granted"]


def test_policy_goes_first_then_what_lacks_information_then_the_earliest(story):
    story.plan().tell("0:02", "exception.raised", code="later", category="business")
    story.tell("0:01", "exception.raised", code="earlier", category="business")
    assert story.verdict("0:03") == ("needs_decision", "earlier", "decide")
    story.tell("0:04", "exception.raised", code="no_order", category="business", needs=["order"])
    assert story.verdict("0:05") == ("awaiting_information", "no_order", "provide_information")
    story.tell("0:06", "exception.raised", code="sanctioned", category="policy")
    assert story.verdict("0:07") == ("blocked", "sanctioned", "decide")


@pytest.mark.parametrize(("category", "then"), [("invalid", "first_attempt"), ("business", "no_order")])
def test_only_information_given_since_counts_and_it_closes_only_an_invalid_exception(story, category, then):
    story.plan().tell("0:10", "exception.raised", code="no_order", category=category, needs=["order"])
    story.tell("0:09", "information.provided", fields={"order": 1})
    story.tell("0:11", "information.provided", fields={"order": None})
    assert story.show("0:11").state == "awaiting_information"
    story.tell("0:10", "information.provided", fields={"order": 2})
    assert (story.reason("0:11"), story.show("0:11").state != "awaiting_information") == (then, True)


@pytest.mark.parametrize(
    ("failure", "state", "reason"),
    [
        ({"error": "not_sent"}, "ready", "safe_retry"),
        ({"status": 429}, "ready", "safe_retry"),
        ({"status": 401}, "blocked", "permission_denied"),
        ({"status": 403}, "blocked", "permission_denied"),
        ({"error": "POLICY"}, "blocked", "policy_denied"),
        ({"status": 422}, "needs_decision", "rejected_input"),
        ({"status": 408}, "outcome_unknown", "unconfirmed_attempt"),
        ({"status": 409}, "outcome_unknown", "unconfirmed_attempt"),
        ({"status": 503}, "outcome_unknown", "unconfirmed_attempt"),
        ({"status": 302}, "outcome_unknown", "unconfirmed_attempt"),
        ({}, "outcome_unknown", "unconfirmed_attempt"),
        ({"error": "odd", "status": 400}, "outcome_unknown", "unconfirmed_attempt"),
        ({"error": "timeout", "effect": "none"}, "ready", "safe_retry"),
        ({"status": 400, "effect": "unknown"}, "outcome_unknown", "unconfirmed_attempt"),
    ],
)
def test_what_a_failure_shows(story, failure, state, reason):
    assert story.plan().failed(**failure).verdict("1:00")[:2] == (state, reason)


@pytest.mark.parametrize(("destination", "status", "reason"), [("shop", 409, "conflict"), ("bank", 504, "not_found")])
def test_what_follows_an_attempt_that_is_ruled_out(story, destination, status, reason):
    story.plan(destination).failed(status=status).read("8:00", "absent")
    assert story.verdict("8:01") == ("needs_decision", reason, "decide")


def test_attempts_are_counted(story):
    story.plan()
    for minute in (1, 2, 3):
        assert story.ask(f"{minute}:00", minute) == "granted"
        story.tell(f"{minute}:01", "attempt.failed", attempt=minute, error="not_sent")
    assert story.verdict("3:02") == ("needs_decision", "budget_exhausted", "decide")


def test_time_runs_from_the_first_attempt(story):
    story.plan().failed(error="not_sent")
    assert [story.reason("24:00:09"), story.reason("24:00:10")] == ["safe_retry", "budget_exhausted"]


def test_model_calls_may_reach_their_limit_but_not_pass_it(story):
    story.plan(workflow="narrow").tell("0:01", "usage.recorded", model_calls=2)
    assert story.reason("0:02") == "first_attempt"
    story.tell("0:02", "usage.recorded", model_calls=1)
    assert story.reason("0:02") == "budget_exhausted"


def test_the_deadline(story):
    story.plan(deadline="2026-03-02T10:10:00+01:00")
    assert [story.reason("9:59"), story.reason("10:00")] == ["first_attempt", "deadline_passed"]


def test_changed_sources_need_an_approval_until_they_change_back(story):
    story.plan(sources={"order": 1}).tell("0:10", "source.changed", sources={"order": 2})
    assert story.verdict("0:11") == ("awaiting_approval", "inputs_changed", "decide")
    story.tell("0:20", "source.changed", sources={"order": "1"})
    assert story.reason("0:21") == "first_attempt"


def test_an_approval_is_needed_and_grows_old(story):
    assert story.plan(step={"approval": True}, workflow="brief").reason("0:01") == "approval_required"
    story.decide("1:00", "approve")
    assert [story.reason("10:59"), story.reason("11:00")] == ["first_attempt", "approval_expired"]


def test_a_paused_destination(story):
    assert story.plan("frozen").verdict("0:01") == ("waiting", "paused", "wait")


def test_backoff_doubles_and_is_spread_over_actions(story):
    delays = []
    for story.action in map(str, range(20)):
        first = story.plan().failed(error="not_sent").show("0:40").not_before - at("0:40")
        story.tell("1:00", "attempt.failed", attempt=2, error="not_sent")
        delays.append((first.total_seconds(), (story.show("1:00").not_before - at("1:00")).total_seconds()))
    assert all(5 <= first <= 10 <= second <= 20 for first, second in delays)
    assert len(set(delays)) == 20


@pytest.mark.parametrize("retry_after", [120, "120", Decimal("120.0"), "Mon, 02 Mar 2026 09:02:40 GMT"])
def test_never_before_retry_after(story, retry_after):
    shown = story.plan().failed(status=429, retry_after=retry_after).show("1:00")
    assert (shown.reason, shown.not_before) == ("backoff", at("2:40"))


@pytest.mark.parametrize("retry_after", ["soon", "nan", -5, ""])
def test_a_retry_after_that_says_nothing_leaves_the_backoff(story, retry_after):
    assert story.plan().failed(status=429, retry_after=retry_after).reason("0:50") == "safe_retry"


def test_steps_take_turns_unless_after_says_otherwise(story):
    story.tell("0:00", "action.prepared", steps=[*TWO_STEPS, {"name": "log", "after": []}])
    assert (story.verdict("0:01"), story.steps("0:01")) == (
        ("ready", "first_attempt", "attempt"),
        ["ready", "pending", "ready"],
    )


@pytest.mark.parametrize(("effect", "reason"), [("payment", "effects_standing"), ("read", "cancelled")])
def test_a_stopped_action_answers_for_what_it_changed(story, effect, reason):
    story.tell("0:00", "action.prepared", steps=[{"name": "main", "effect": effect}, {"name": "notify"}])
    story.succeeded().decide("1:00", "cancel")
    assert (story.reason("1:01"), story.steps("1:01")) == (reason, ["confirmed", "stopped"])


@pytest.mark.parametrize(("choice", "reason"), [("cancel", "cancelled"), ("reject", "rejected")])
def test_stopped_with_nothing_done(story, choice, reason):
    story.plan().decide("0:01", choice)
    assert story.verdict("0:02") == ("cancelled", reason, "none")


def test_an_open_plan_or_a_missing_predecessor(story):
    story.plan(open=True).succeeded()
    assert story.verdict("0:30") == ("waiting", "plan_open", "wait")
    story.tell("0:40", "step.added", name="last", after=["never added"])
    story.tell("0:50", "action.sealed")
    assert story.verdict("0:51") == ("waiting", "plan_open", "wait")


def test_steps_that_wait_for_each_other_never_complete(story):
    story.tell("0:00", "action.prepared", open=True)
    story.tell("0:01", "step.added", name="one", after=["two"])
    story.tell("0:02", "step.added", name="two")
    story.tell("0:03", "action.sealed")
    assert story.reason("0:04") == "plan_open"


def test_every_step_is_confirmed(story):
    assert story.plan().succeeded().verdict("0:21") == DONE


def test_a_resend_waits_for_backoff_and_ends_before_the_key_is_forgotten(story):
    story.plan("cards").timed_out()
    assert story.verdict("0:41") == ("outcome_unknown", "safe_resend", "wait")
    assert story.verdict("53:09") == ("outcome_unknown", "safe_resend", "attempt")
    assert story.verdict("53:11") == IN_DOUBT


def test_a_conflict_does_not_bar_a_resend(story):
    assert story.plan("cards").failed(status=409).reason("1:00") == "safe_resend"


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("attempt.failed", {"attempt": "keyless", "error": "timeout"}),
        ("exception.raised", {"code": "odd", "category": "business"}),
        ("readback.recorded", {"result": "pending"}),
    ],
)
def test_no_resend_past_another_key_a_halt_or_work_that_is_not_ours(story, kind, data):
    story.plan("cards").timed_out().tell("0:05", kind, **data)
    assert story.verdict("6:00") == IN_DOUBT


@pytest.mark.soak
def test_too_many_different_exceptions_make_an_action_full(story):
    codes = range(events.MAX_OPEN_EXCEPTIONS + 1)
    raised = [event("0:01", "exception.raised", {"code": code, "category": "business"}) for code in codes]
    story.plan().ledger.record([Delivery(body, "test", "file") for body in raised[:-1]])
    assert story.ledger.ask("A", lambda case, _: case.span.verdict.reason) == "0"
    assert story.deliver(raised[-1]).verdict.reason == "action_full"


def test_a_count_that_does_not_say_when_it_asked_is_no_proof(story):
    story.plan().retried_blindly().now = at("8:00")
    story.deliver(event(None, "readback.recorded", {"result": "found", "references": ["R2"]}))
    assert story.reason("8:01") == "possible_duplicate"


@pytest.mark.parametrize(("amount", "reason"), [(40, "first_attempt"), (4000, "plan_changed")])
def test_an_earlier_step_does_not_put_the_plans_own_aside_unseen(story, amount, reason):
    story.tell("0:01", "action.prepared", steps=[{"name": "main", "payload": {"amount": 40}}])
    story.tell("0:00", "step.added", name="main", payload={"amount": amount})
    assert story.reason("0:02") == reason


def test_added_steps_take_their_turns_by_time_whatever_order_they_come_in(story):
    story.tell("0:00", "action.prepared", open=True)
    for second in (3, 1, 2):
        story.tell(f"0:0{second}", "step.added", name=second)
    story.tell("0:04", "attempt.succeeded", step=1, attempt=1)
    assert [(step.name, step.state) for step in story.show("0:05").steps] == [
        ("1", "confirmed"),
        ("2", "ready"),
        ("3", "pending"),
    ]
