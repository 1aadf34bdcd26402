"""Reads a Temporal history.

Temporal records only an activity's last attempt, and only once the activity has closed. Earlier attempts are known
from that attempt's number alone.
"""

from datetime import datetime
from typing import Any, TypeVar

from msgspec import ValidationError, convert

from consumers.importers import temporal_history as history
from consumers.importers.runs import BadHistory, Ending, RunAttempt, RunStep, WorkflowRun, instant

# The default policy retries for ever, and a case has room for only so many records.
MAX_HIDDEN_ATTEMPTS = 100

_RUN_ENDINGS = {
    "workflowExecutionCompleted": "completed",
    "workflowExecutionFailed": "failed",
    "workflowExecutionTimedOut": "timed out",
    "workflowExecutionCanceled": "cancelled",
    "workflowExecutionTerminated": "terminated",
    "workflowExecutionContinuedAsNew": "continued as new",
}
_ACTIVITY_ENDINGS = ("activityTaskCompleted", "activityTaskFailed", "activityTaskTimedOut", "activityTaskCanceled")
_NOT_IN_HISTORY = {
    "startChildWorkflowExecutionInitiated": "child workflows, which have histories of their own",
    "nexusOperationScheduled": "Nexus operations, which are not imported",
}
_LOCAL_MARKERS = ("LocalActivity", "core_local_activity")

T = TypeVar("T")


def read(raw_events: list[dict[str, Any]]) -> WorkflowRun:
    events = [history.event(raw) for raw in raw_events]
    reader = _Reader(events[0])
    for event in events[1:]:
        reader.take(event)
    reader.run.execution = reader.run.id
    # The last workflow task of a running workflow may be provisional, and missing from a later export.
    reader.run.event_hashes = tuple(hash(event.kind) for event in events if not event.kind.startswith("workflowTask"))
    return reader.run


class _Reader:
    def __init__(self, first: history.Event) -> None:
        if first.kind != "workflowExecutionStarted":
            raise BadHistory("event 1 has no workflowExecutionStartedEventAttributes")
        start = _attributes(first, history.RunStarted)
        if not start.original_execution_run_id:
            raise BadHistory("event 1 has no originalExecutionRunId, so the run cannot be told from others")
        self._prefix = f"{start.workflow_id}:" if start.workflow_id else ""
        self.run = WorkflowRun(
            engine="temporal",
            id=self._prefix + start.original_execution_run_id,
            workflow=start.workflow_type.name if start.workflow_type else None,
            started=instant(first.event_time, 1),
        )
        self._repeats = "the workflow was retried from its start" if start.attempt > 1 else ""
        self._workflow_task_started = self.run.started
        self._activities: dict[int, RunStep] = {}
        self._started: set[int] = set()
        self._backing_off: list[RunStep] = []

    def take(self, event: history.Event) -> None:
        time = instant(event.event_time, event.event_id)
        if event.kind == "activityTaskScheduled":
            step = self._add(_attributes(event, history.Scheduled).activity_type.name, time)
            self._activities[event.event_id] = step
        elif event.kind == "activityTaskStarted":
            started = _attributes(event, history.Started)
            _add_attempts(
                self._activity(event, started.scheduled_event_id), started.attempt, time, started.last_failure
            )
            self._started.add(started.scheduled_event_id)
        elif event.kind in _ACTIVITY_ENDINGS:
            self._close(event, time)
        elif event.kind == "markerRecorded":
            self._marker(_attributes(event, history.Marker), time)
        elif event.kind == "workflowTaskStarted":
            self._workflow_task_started = time
        elif event.kind == "workflowTaskFailed":
            self._reset(_attributes(event, history.WorkflowTaskFailed).new_run_id)
        elif event.kind in _NOT_IN_HISTORY:
            self.run.unseen.add(_NOT_IN_HISTORY[event.kind])
        elif event.kind in _RUN_ENDINGS:
            self.run.status, self.run.ended, self.run.final = _RUN_ENDINGS[event.kind], time, True
            self.run.abandon_open_attempts(time)
        elif not event.kind:
            raise BadHistory(f"event {event.event_id} has no …EventAttributes")

    def _add(self, kind: str, time: datetime) -> RunStep:
        # It gets an attempt at once. Temporal writes the start event only later, so it may already have been sent.
        step = RunStep(kind, time, [RunAttempt(1, time, inferred=True)], self._repeats)
        self.run.steps.append(step)
        return step

    def _activity(self, event: history.Event, scheduled: int) -> RunStep:
        if scheduled not in self._activities:
            raise BadHistory(f"event {event.event_id} refers to event {scheduled}, which schedules no activity")
        return self._activities[scheduled]

    def _close(self, event: history.Event, time: datetime) -> None:
        closed = _attributes(event, history.Closed)
        step = self._activity(event, closed.scheduled_event_id)
        if event.kind == "activityTaskCompleted":
            step.attempts[-1].ending = Ending(time)
            return
        failure = closed.failure or history.Failure()
        if closed.scheduled_event_id not in self._started and failure.timeout_failure_info and failure.cause:
            # It timed out waiting for a retry, so at least one attempt came before.
            _add_attempts(step, 2, time, failure.cause, inferred=True)
        ending = _failed(closed.failure, time)
        if ending.error == "not_sent" and closed.scheduled_event_id in self._started:
            ending = Ending(time, "timeout", "The activity timed out")
        step.attempts[-1].ending = ending

    def _marker(self, marker: history.Marker, time: datetime) -> None:
        if marker.marker_name not in _LOCAL_MARKERS:
            return
        if not (local := history.local_activity(marker)):
            self.run.unseen.add("local activities whose names and retries cannot be read")
            local = history.LocalActivity("local_activity", 1)
        began = self._workflow_task_started
        alike = (each for each in self._backing_off if each.kind == local.kind)
        step = next((each for each in alike if each.attempts[-1].number < local.attempt), None)
        if step:
            self._backing_off.remove(step)
            step.attempts.append(RunAttempt(step.attempts[-1].number + 1, began, inferred=True))
        step = step or self._add(local.kind, began)
        if local.attempt > step.attempts[-1].number:
            _add_attempts(step, local.attempt, time, None, inferred=True)
        # A local activity never waits in a queue, so its failure is never `not_sent`, even after a timeout.
        failed = Ending(time, "unknown", "The local activity failed", inferred=True)
        step.attempts[-1].ending = failed if marker.failure else Ending(time, inferred=True)
        if marker.failure and local.backoff:
            self._backing_off.append(step)

    def _reset(self, new_run_id: str | None) -> None:
        """A reset run copies the first events of its base run, with that run's ID. Its own ID is only in this event."""
        if new_run_id:
            self.run.id = self._prefix + new_run_id
            self._repeats = "the workflow was reset to an earlier point"


def _attributes(event: history.Event, kind: type[T]) -> T:
    try:
        return convert(event.attributes, kind, strict=False)
    except ValidationError as error:
        raise BadHistory(f"event {event.event_id} ({event.kind}): {error}") from None


def _add_attempts(
    step: RunStep, number: int, started: datetime, last_failure: history.Failure | None, *, inferred: bool = False
) -> None:
    """Attempt `number` began at `started`. The hidden ones before it are spread evenly over the time up to then."""
    first = step.attempts.pop()
    hidden = list(range(first.number, number)[:MAX_HIDDEN_ATTEMPTS])
    if hidden:
        hidden[-1] = number - 1
    share = (started - first.started) / max(len(hidden), 1)
    for index, each in enumerate(hidden):
        ended = started if each == number - 1 else first.started + share * (index + 1)
        # A hidden attempt is never `not_sent`. Only a schedule-to-start timeout proves that, and it is not retried.
        timed_out = each == number - 1 and last_failure and last_failure.timeout_failure_info
        ending = Ending(ended, "timeout" if timed_out else "unknown", "Temporal retried this attempt", inferred=True)
        step.attempts.append(RunAttempt(each, first.started + share * index, inferred=True, ending=ending))
    step.attempts.append(RunAttempt(max(number, first.number), started, inferred))


def _failed(failure: history.Failure | None, time: datetime) -> Ending:
    if not (failure and failure.timeout_failure_info):
        return Ending(time, "unknown", "The activity failed or was cancelled")
    if failure.timeout_failure_info.before_start:
        return Ending(time, "not_sent", "No worker took this attempt in time")
    return Ending(time, "timeout", "The activity timed out")
