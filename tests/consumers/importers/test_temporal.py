import pytest

from consumers.importers.temporal import MAX_HIDDEN_ATTEMPTS
from tests.consumers.importers.histories import FAILURE, Temporal, charged_twice, timeout

CLEAN = ("completed", "confirmed", [])
IN_DOUBT = ("outcome_unknown", "unconfirmed_attempt", [])


def kinds(summary):
    return [(concern.kind, concern.steps) for concern in summary.concerns]


def test_a_completed_run_that_retried_a_timeout_is_a_possible_duplicate(imports):
    summary = imports.take(charged_twice())
    assert summary.actions == ["temporal:order-1:run-1"]
    assert imports.outcome() == ("outcome_unknown", "possible_duplicate", ["blind_retry"])
    assert imports.attempts() == {"charge": ["timeout", "succeeded"], "send_email": ["succeeded"]}
    assert kinds(summary) == [("maybe_twice", ["charge"])]


@pytest.mark.parametrize(
    "failure", [FAILURE, *map(timeout, ("StartToClose", "TIMEOUT_TYPE_HEARTBEAT", 1, 3, 4, "ScheduleToStart"))]
)
def test_a_started_activity_that_failed_may_have_had_its_effect(imports, failure):
    summary = imports.take(Temporal().activity("charge", 1, 2, 4, failure=failure).end(5, "Failed"))
    assert imports.outcome() == IN_DOUBT
    assert kinds(summary) == [("maybe_done", ["charge"])]


def test_parallel_activities_that_close_out_of_order_are_clean(imports):
    history = Temporal()
    charge, email = history.schedule(1, "charge"), history.schedule(1, "send_email")
    for scheduled, started, closed in ((email, 3, 4), (charge, 2, 5)):
        history.add(started, "activityTaskStarted", scheduledEventId=scheduled, attempt=1)
        history.add(closed, "activityTaskCompleted", scheduledEventId=scheduled)
    assert imports.take(history.end(6)).concerns == []
    assert imports.outcome() == CLEAN


def test_the_passes_of_a_loop_are_steps_and_not_retries(imports):
    history = Temporal().activity("charge", 1, 2, 3).activity("charge#2", 4, 5, 6).activity("charge", 7, 8, 9)
    imports.take(history.end(10))
    assert list(imports.attempts()) == ["charge", "charge#2", "charge#3"]
    assert imports.outcome() == CLEAN


def test_going_on_after_a_caught_failure_is_no_breach(imports):
    imports.take(Temporal().activity("charge", 1, 2, 3, failure=FAILURE).activity("refund", 4, 5, 6).end(7))
    assert imports.outcome() == IN_DOUBT


def test_hidden_attempts_count_even_with_no_last_failure_and_at_one_instant(imports):
    imports.take(Temporal().activity("charge", 0, 0, 0, attempt=3).end(0))
    assert imports.attempts() == {"charge": ["unknown", "unknown", "succeeded"]}
    assert imports.outcome() == ("outcome_unknown", "possible_duplicate", ["blind_retry", "blind_retry"])


def test_an_endless_retry_is_recorded_in_part_and_reported_in_full(imports):
    summary = imports.take(Temporal().activity("charge", 1, 90, 91, attempt=2_000_000_000).end(92))
    assert len(imports.attempts()["charge"]) == MAX_HIDDEN_ATTEMPTS + 1
    assert "2,000,000,000 attempts" in summary.concerns[0].text


@pytest.mark.parametrize(
    ("failure", "attempts", "state"),
    [
        (timeout("ScheduleToStart"), ["not_sent"], "needs_decision"),
        (timeout("TIMEOUT_TYPE_SCHEDULE_TO_START"), ["not_sent"], "needs_decision"),
        (timeout(2), ["not_sent"], "needs_decision"),
        (timeout(2, cause=FAILURE), ["unknown", "not_sent"], "outcome_unknown"),
        (timeout("ScheduleToClose"), ["timeout"], "outcome_unknown"),
    ],
)
def test_only_a_schedule_to_start_timeout_clears_an_attempt_and_only_its_own(imports, failure, attempts, state):
    history = Temporal()
    history.add(9, "activityTaskTimedOut", scheduledEventId=history.schedule(1, "charge"), failure=failure)
    imports.take(history.end(10, "Failed"))
    assert (imports.attempts(), imports.outcome()[0]) == ({"charge": attempts}, state)


def test_an_activity_with_no_start_event_may_have_been_sent(imports):
    history = Temporal()
    history.schedule(1, "charge")
    assert kinds(imports.take(history)) == [("running", ["charge"])]
    assert kinds(imports.take(history.end(2, "Terminated"))) == [("maybe_done", ["charge"])]
    assert imports.outcome() == IN_DOUBT


def test_a_failed_run_whose_steps_succeeded_is_reported(imports):
    summary = imports.take(Temporal().activity("charge", 1, 2, 3).end(4, "Failed"))
    assert kinds(summary) == [("partly_done", ["charge"])]


def test_a_reset_run_is_not_mistaken_for_its_base(imports):
    imports.take(Temporal().activity("reserve", 1, 2, 3).activity("charge", 4, 5, 6).end(7))
    reset = Temporal().activity("reserve", 1, 2, 3)
    reset.add(20, "workflowTaskFailed", baseRunId="run-1", newRunId="run-2")
    summary = imports.take(reset.activity("charge", 21, 22, 23).end(24))
    assert summary.actions == ["temporal:order-1:run-2"]
    assert imports.outcome() == ("needs_decision", "work_repeated", [])
    assert kinds(summary) == [("maybe_twice", ["charge"])]
    assert imports.decide("0", "resolve") == "granted"
    assert imports.take(reset).concerns == []


@pytest.mark.parametrize(("read_only", "reason"), [((), "work_repeated"), (("charge",), "confirmed")])
def test_a_retried_workflow_is_held_unless_it_only_reads(imports, read_only, reason):
    imports.take(Temporal(attempt=2).activity("charge", 1, 2, 3).end(4), read_only=read_only)
    assert imports.outcome()[1] == reason


LOCAL = {
    "core": lambda n, wait: ("core_local_activity", {"data": {"activity_type": "pay", "attempt": n, "backoff": wait}}),
    "go": lambda n, wait: ("LocalActivity", {"data": {"ActivityType": "pay", "Attempt": n, "Backoff": wait}}),
    "java": lambda n, wait: ("LocalActivity", {"type": "pay", "meta": {"atpt": n, "backoff": wait}}),
}


@pytest.mark.parametrize("sdk", LOCAL)
def test_local_activities_and_their_retries_are_read_from_markers(imports, sdk):
    history = Temporal().marker(1, "Version", version=1)
    for time, attempt, backoff in ((2, 1, None), (3, 2, 5), (9, 4, None)):
        name, details = LOCAL[sdk](attempt, backoff)
        history.marker(time, name, FAILURE if backoff else None, **details)
    imports.take(history.end(10))
    assert imports.attempts() == {"pay": ["succeeded"], "pay#2": ["unknown", "unknown", "unknown", "succeeded"]}


def test_work_that_the_history_does_not_show_is_named(imports):
    history = Temporal().marker(1, "LocalActivity", data="encrypted")
    history.add(2, "startChildWorkflowExecutionInitiated")
    assert imports.take(history.end(3)).warnings == [
        "Runs with child workflows, which have histories of their own: 1.",
        "Runs with local activities whose names and retries cannot be read: 1.",
    ]
