"""Permits, their refusals, and the breaches of workers that went without."""

import pytest

from tests.story import at, event


def test_a_permit_gives_the_recorded_key_and_payload_and_one_lease(story):
    story.tell("0:00", "action.prepared", steps=[{"name": "a:b", "payload": {"amount": 40}}])
    permit = story.tell("0:10", "attempt.requested", step="a:b", attempt=1).permit
    assert (permit.key, permit.payload, permit.expires) == ("A:a%3Ab:v1", {"amount": 40}, at("5:10"))


def test_a_request_is_judged_no_earlier_than_the_latest_time_in_the_case(story):
    story.plan().tell("3:00", "note.added", actor="ops", text="seen")
    story.tell("9:00", "attempt.requested", step="other", attempt=1)
    assert story.tell("0:10", "attempt.requested", attempt=1).permit.expires == at("8:00")


def test_a_repeated_request_is_a_duplicate_and_never_a_second_grant(story):
    story.plan()
    first, again = (story.deliver(event(time, "attempt.requested", {"attempt": 1}, id="r")) for time in ("1", "2"))
    assert (first.ruling, again.ruling, again.first, again.permit) == ("granted", "duplicate", "granted", None)


def test_each_refusal_in_its_order(story):
    refusals = [story.ask("0:00", 1)]
    story.tell("0:00", "action.prepared", steps=[{"name": "main"}, {"name": "mail"}, {"name": "log"}])
    refusals += [story.ask("0:01", 1, step="other"), story.ask("0:01", 1, step="mail")]
    refusals += [story.ask("0:02", 1, key="mine"), story.ask("0:02", 1, payload={"a": 1})]
    story.failed(error="not_sent")
    refusals += [story.ask("0:41", 1), story.ask("1:00", 1, key="mine"), story.ask("1:00", 2), story.ask("1:00", 3)]
    story.tell("1:01", "attempt.succeeded", attempt=2)
    story.decide("1:02", "skip", step="mail")
    refusals += [story.ask("1:03", 3), story.ask("1:03", 1, step="mail")]
    story.decide("1:04", "cancel")
    refusals += [story.ask("1:05", 3)]
    assert refusals == [
        *("plan_missing", "unauthorized_step", "pending", "payload_changed", "payload_changed"),
        *("backoff", "attempt_reused", "granted", "attempt_running", "already_done", "skipped", "stopped"),
    ]


def test_a_refusal_says_what_would_make_it_possible(story):
    assert "2026-03-02T09:07:10Z" in story.plan().timed_out().tell("1:00", "attempt.requested", attempt=2).why


@pytest.mark.parametrize("code", ["granted", "Granted", "recorded", "duplicate"])
def test_an_exceptions_code_cannot_pass_for_a_grant(story, code):
    story.plan().tell("0:01", "exception.raised", code=code, category="business")
    outcome = story.tell("0:02", "attempt.requested", attempt=1)
    assert (outcome.ruling, outcome.refused, outcome.permit) == (f"exception_{code}", True, None)


def test_an_imported_action_gets_no_permit_and_its_attempts_are_no_breach_for_that(story):
    story.deliver(event("0:00", "action.prepared", source="import:temporal"))
    assert (story.ask("0:01", 1), "its own engine runs it" in story.show("0:01").why) == ("imported", True)
    story.tell("0:02", "attempt.succeeded", attempt=1)
    assert story.show("0:03").breaches == []


def test_a_permit_keeps_its_lease_under_a_new_contract(story):
    story.plan().ask("0:10", 1)
    story.apply('[destinations.shop]\nlease = "1s"')
    assert story.show("1:00").not_before == at("5:10")


def test_a_start_reported_under_its_permit_is_the_same_attempt(story):
    story.plan().ask("0:10", 1)
    story.tell("0:11", "attempt.started", attempt=1)
    shown = story.show("0:12")
    assert (shown.steps[0].attempts, shown.breaches, shown.not_before) == (1, [], at("5:10"))


def test_a_start_under_an_expired_permit_is_still_waited_for(story):
    story.plan().ask("0:10", 1)
    story.tell("6:00", "attempt.started", attempt=1)
    assert story.read("7:30", "absent").reason("7:31") == "attempt_running"


@pytest.mark.parametrize(
    "starts", [[("0:11", "test"), ("0:12", "test")], [("0:11", "another worker")], [("0:50", "test")]]
)
def test_a_further_attempt_under_a_used_name_voids_its_clean_failure(story, starts):
    story.plan().failed(error="not_sent")
    for time, source in starts:
        story.deliver(event(time, "attempt.started", {"attempt": 1}, source=source))
    shown = story.show("20:00")
    assert (shown.reason, shown.steps[0].attempts, shown.breaches) == ("unconfirmed_attempt", 2, ["attempt_reused"])


def test_of_one_attempts_results_the_unknown_outweighs_a_later_clean_failure(story):
    story.plan().timed_out().tell("0:50", "attempt.failed", attempt=1, error="not_sent")
    assert story.reason("1:00") == "unconfirmed_attempt"


@pytest.mark.parametrize(
    ("failure", "breaches"),
    [({"error": "timeout"}, ["blind_retry"]), ({"status": 403}, ["permission_denied"]), ({"status": 429}, [])],
)
def test_an_attempt_without_a_permit_is_judged_as_its_request_would_have_been(story, failure, breaches):
    story.plan().failed(**failure).tell("0:41", "attempt.started", attempt=2)
    assert story.show("0:42").breaches == breaches


def test_a_late_fact_can_clear_a_breach_or_bring_one(story):
    story.plan().timed_out().tell("9:00", "attempt.started", attempt=2)
    assert story.show("9:01").breaches == ["blind_retry"]
    assert story.read("8:00", "absent").show("9:01").breaches == []
    assert story.read("8:30", "found").show("9:01").breaches == ["already_done"]


def test_attempts_at_one_instant_go_by_their_names_numbers(story):
    story.plan().tell("0:10", "attempt.started", attempt="try-10")
    story.tell("0:10", "attempt.failed", attempt="try-9", error="not_sent")
    assert story.show("0:11").breaches == []


def test_a_dead_letter_has_no_date_so_it_makes_no_attempt_a_breach(story):
    story.plan().tell("0:01", "readback.recorded")
    story.tell("0:10", "attempt.succeeded", attempt=1)
    assert story.show("0:11").breaches == []


def test_a_new_contract_does_not_judge_old_attempts_again(story):
    story.plan().tell("0:10", "attempt.started", attempt=1)
    story.apply("[destinations.shop]\npaused = true")
    story.tell("0:10", "attempt.succeeded", attempt=1)
    assert story.show("0:11").breaches == []


def test_a_time_in_a_refusal_is_whole_seconds_and_never_early(story):
    story.plan().ask("0:10.25", 1)
    assert story.tell("0:11", "attempt.requested", attempt=2).why.endswith("at 2026-03-02T09:05:11Z")
