import pytest

from consumers.importers.runs import BadHistory
from consumers.importers.stepfunctions import read
from tests.consumers.importers.histories import StepFunctions, redriven


@pytest.mark.parametrize("family", ["Task", "Activity", "LambdaFunction"])
def test_a_retry_is_another_attempt_of_the_same_step(imports, family):
    history = StepFunctions()
    history.enter(1, "Charge")
    history.attempt(1, "Failed", family=family, error="States.Timeout")
    history.attempt(5, "Succeeded", family=family)
    imports.take(history.end(8))
    assert imports.attempts() == {"Charge": ["timeout", "succeeded"]}
    assert imports.outcome() == ("outcome_unknown", "possible_duplicate", ["blind_retry"])


def test_interleaved_iterations_are_told_apart_by_their_previous_events(imports):
    history = StepFunctions()
    history.add(1, "MapStateEntered", name="Each")
    started = history.add(1, "MapStateStarted")
    entered = [history.enter(1, "Charge", started) for _ in range(2)]
    first, second = (history.add(2, "TaskScheduled", each) for each in entered)
    history.add(3, "TaskTimedOut", second)
    history.add(4, "TaskSucceeded", first)
    imports.take(history.end(5, "Failed"))
    assert imports.attempts() == {"Charge": ["succeeded"], "Charge#2": ["timeout"]}
    assert imports.outcome() == ("outcome_unknown", "unconfirmed_attempt", [])


def test_a_redrive_is_another_attempt_and_no_change_of_plan(imports):
    imports.take(redriven())
    assert imports.attempts() == {"Charge": ["unknown", "succeeded"], "Ship": ["succeeded"]}
    assert imports.outcome() == ("outcome_unknown", "possible_duplicate", ["blind_retry"])


@pytest.mark.parametrize(("how", "is_open"), [("Succeeded", False), ("Failed", True), ("Aborted", True)])
def test_only_a_run_that_cannot_be_redriven_is_sealed(imports, how, is_open):
    imports.take(StepFunctions().task(1, "Charge", "Succeeded").end(5, how))
    assert imports.show("0").open is is_open


def test_a_caught_failure_stays_in_doubt_though_the_run_succeeded(imports):
    history = StepFunctions()
    history.enter(1, "Charge")
    history.attempt(1, "Failed", error="States.DataLimitExceeded")
    (concern,) = imports.take(history.end(5)).concerns
    assert (concern.kind, imports.outcome()[0]) == ("maybe_done", "outcome_unknown")


@pytest.mark.parametrize(
    ("events", "error", "reason"),
    [
        (["LambdaFunctionScheduleFailed"], "not_sent", "confirmed"),
        (["TaskScheduled", "TaskStartFailed"], "not_sent", "confirmed"),
        (["TaskScheduled", "TaskStarted", "TaskSubmitFailed"], "unknown", "possible_duplicate"),
        (["TaskScheduled", "TaskStarted", "TaskSubmitted", "TaskTimedOut"], "timeout", "possible_duplicate"),
        (["ActivityScheduled", "ActivityTimedOut"], "timeout", "possible_duplicate"),
        (["TaskScheduled", "TaskStarted", "TaskSucceeded", "EvaluationFailed"], "succeeded", "possible_duplicate"),
    ],
)
def test_only_a_task_that_did_not_start_is_safe_to_retry(imports, events, error, reason):
    history = StepFunctions()
    history.enter(1, "Charge")
    for kind in events:
        history.add(2, kind)
    history.attempt(5, "Succeeded")
    imports.take(history.end(9))
    assert (imports.attempts(), imports.outcome()[1]) == ({"Charge": [error, "succeeded"]}, reason)


@pytest.mark.parametrize(("entered_again", "reason"), [(False, "work_repeated"), (True, "confirmed")])
def test_a_retried_parallel_state_is_held_and_a_loop_through_it_is_not(imports, entered_again, reason):
    history = StepFunctions()
    history.add(1, "ParallelStateEntered", name="Both")
    history.add(1, "ParallelStateStarted")
    history.task(2, "Charge", "Succeeded")
    if entered_again:
        history.add(6, "ParallelStateEntered", name="Both")
    history.add(6, "ParallelStateStarted")
    imports.take(history.task(7, "Charge", "Succeeded").end(10))
    assert imports.outcome()[1] == reason


def test_a_retry_counts_even_without_its_scheduled_event(imports):
    history = StepFunctions()
    history.enter(1, "Charge")
    for kind in ("TaskStarted", "TaskTimedOut", "TaskStarted", "TaskFailed", "TaskSucceeded"):
        history.add(2, kind)
    imports.take(history.end(3))
    assert imports.attempts() == {"Charge": ["timeout", "unknown", "succeeded"]}


def test_an_attempt_that_belongs_to_no_state_is_an_error():
    history = StepFunctions()
    history.attempt(1, "Succeeded")
    with pytest.raises(BadHistory, match=r"event 2 \(TaskScheduled\): previousEventId does not lead back"):
        read(history.events)


@pytest.mark.parametrize("after_a_map_that_never_started", [False, True])
def test_a_retried_map_state_repeats_the_iterations_that_had_succeeded(imports, after_a_map_that_never_started):
    history = StepFunctions()
    if after_a_map_that_never_started:  # Its input was no array, and the error was caught.
        history.add(1, "MapStateEntered", name="Earlier")
        history.add(1, "MapStateFailed")
    history.add(1, "MapStateEntered", name="Each")
    for time, endings in ((1, ("Succeeded", "StartFailed")), (20, ("Succeeded", "Succeeded"))):
        started = history.add(time, "MapStateStarted", length=2)
        for index, ending in enumerate(endings):
            history.add(time, "MapIterationStarted", started, name="Each", index=index)
            history.task(time + 5 * index, "Charge", ending)
            history.add(time + 9, "MapIterationSucceeded" if ending == "Succeeded" else "MapIterationFailed")
    concerns = imports.take(history.end(40)).concerns
    assert [(each.kind, each.steps) for each in concerns] == [("maybe_twice", ["Charge#3", "Charge#4"])]
    assert imports.outcome() == ("needs_decision", "work_repeated", [])
