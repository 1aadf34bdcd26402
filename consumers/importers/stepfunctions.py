"""Reads an AWS Step Functions execution history.

Every attempt is recorded, but none is numbered or names its state: branches interleave, and only `previousEventId`
leads back to the state that was entered.
"""

import json
import re
from datetime import datetime
from hashlib import sha256
from typing import Any

from msgspec import Struct, convert

from consumers.importers.runs import BadHistory, Ending, RunAttempt, RunStep, Timestamp, WorkflowRun, instant

_TASK_EVENT = re.compile(
    "(?:Task|Activity|LambdaFunction)"
    "(Scheduled|ScheduleFailed|Started|StartFailed|Submitted|SubmitFailed|Succeeded|Failed|TimedOut)"
)
_RUN_ENDINGS = {
    "ExecutionSucceeded": "succeeded",
    "ExecutionFailed": "failed",
    "ExecutionTimedOut": "timed out",
    "ExecutionAborted": "aborted",
}
# AWS's own error names are safe to keep. Any other is the workflow's text, and may hold customer data.
_AWS_ERROR = re.compile(r"(States|Lambda|Sandbox)\.[A-Za-z.]{1,60}")
_TIMEOUTS = ("States.Timeout", "States.HeartbeatTimeout", "Sandbox.Timedout")


class _Details(Struct, rename="camel"):
    name: str | None = None
    error: str | None = None
    input: Any = None
    role_arn: str | None = None


class _Event(Struct, rename="camel"):
    id: int
    type: str
    timestamp: Timestamp
    details: _Details
    previous_event_id: int = 0


def read(raw_events: list[dict[str, Any]]) -> WorkflowRun:
    events = convert([{**raw, "details": _details(raw)} for raw in raw_events], list[_Event], strict=False)
    if events[0].type != "ExecutionStarted":
        raise BadHistory("event 1 is not ExecutionStarted")
    times = [instant(event.timestamp, event.id) for event in events]
    reader = _Reader(WorkflowRun(engine="stepfunctions", id=_identity(events[0], times[0]), started=times[0]))
    for event, time in zip(events, times, strict=True):
        reader.take(event, time)
    timed = zip(events, times, strict=True)
    reader.run.event_hashes = tuple(hash((event.type, _millis(time))) for event, time in timed)
    return reader.run


def _details(raw: dict[str, Any]) -> object:
    return next((value for key, value in raw.items() if key.endswith("EventDetails") and value), {})


def _identity(start: _Event, time: datetime) -> str:
    """A history does not name its execution, so it is known by when it began, under which role and with what input."""
    given = start.details.input
    try:
        given = json.loads(given) if isinstance(given, str) else given
    except ValueError:
        given = start.details.input
    digest = sha256(json.dumps([_millis(time), start.details.role_arn, given], sort_keys=True).encode())
    return f"{time:%Y%m%dT%H%M%SZ}-{digest.hexdigest()[:16]}"


def _millis(time: datetime) -> int:
    return round(time.timestamp() * 1000)


class _Reader:
    def __init__(self, run: WorkflowRun) -> None:
        self.run = run
        self._steps: dict[int, RunStep] = {}  # For each event's ID, the step that it belongs to.
        self._submitted: set[int] = set()
        self._containers_entered: set[int] = set()
        self._restarted: set[str] = set()

    def take(self, event: _Event, time: datetime) -> None:
        if event.type == "TaskStateEntered":
            self._enter(event, time)
        elif not event.type.endswith(("StateEntered", "StateExited")) and event.previous_event_id in self._steps:
            self._steps[event.id] = self._steps[event.previous_event_id]
        if task := _TASK_EVENT.fullmatch(event.type):
            self._task(event, task[1], time)
        elif event.type in ("ParallelStateEntered", "MapStateEntered"):
            self._containers_entered.add(event.id)
        elif event.type in ("ParallelStateStarted", "MapStateStarted"):
            self._start_container(event)
        elif event.type == "MapRunStarted":
            self.run.unseen.add("distributed maps, whose child executions have histories of their own")
        elif event.type == "ExecutionRedriven":
            self.run.status, self.run.ended = "running", None
        elif event.type in _RUN_ENDINGS:
            # Only success is final. After any other ending, the execution may be redriven later than this export.
            self.run.final = event.type == "ExecutionSucceeded"
            self.run.status, self.run.ended = _RUN_ENDINGS[event.type], time
            self.run.abandon_open_attempts(time)

    def _enter(self, event: _Event, time: datetime) -> None:
        if not (name := event.details.name):
            raise BadHistory(f"event {event.id} (TaskStateEntered) does not name its state")
        repeats = "a Parallel or Map state was retried from its start" if name in self._restarted else ""
        self._steps[event.id] = RunStep(name, time, repeats=repeats)

    def _start_container(self, event: _Event) -> None:
        """A Parallel or Map state that starts without just having been entered is being retried, branches and all."""
        if event.previous_event_id in self._containers_entered:
            self._containers_entered.remove(event.previous_event_id)
        else:
            self._restarted = {step.kind for step in self.run.steps}

    def _task(self, event: _Event, what: str, time: datetime) -> None:
        if not (step := self._steps.get(event.id)):
            raise BadHistory(f"event {event.id} ({event.type}): previousEventId does not lead back to a task state")
        if not step.attempts:
            self.run.steps.append(step)
        if _begins_attempt(step, what):
            step.attempts.append(RunAttempt(len(step.attempts) + 1, time, inferred=True))
        attempt = step.attempts[-1]
        if what == "Started":
            attempt.started, attempt.inferred = time, False
        elif what == "Submitted":
            self._submitted.add(event.id)
        elif what != "Scheduled" and (attempt.ending is None or attempt.ending.inferred):
            attempt.ending = _ending(what, event.details.error or "", time, event.previous_event_id in self._submitted)


def _begins_attempt(step: RunStep, what: str) -> bool:
    """Work that follows an attempt's end is another attempt, even if a trimmed history lacks its `Scheduled`."""
    if what == "Scheduled" or not step.attempts:
        return True
    ending = step.attempts[-1].ending
    if ending is None:
        return False
    return what in ("ScheduleFailed", "Started") or (what == "Succeeded" and not ending.inferred)


def _ending(what: str, error: str, time: datetime, submitted: bool) -> Ending:
    if what == "Succeeded":
        return Ending(time)
    if what in ("ScheduleFailed", "StartFailed"):
        return Ending(time, "not_sent", "The task did not start")
    timed_out = what == "TimedOut" or error in _TIMEOUTS
    message = "The task timed out" if timed_out else "The task failed"
    if _AWS_ERROR.fullmatch(error):
        message += f" ({error})"
    if submitted:
        message += " after the service had accepted the call"
    elif error == "States.DataLimitExceeded":
        message += "; it may have run, and given too large an answer"
    return Ending(time, "timeout" if timed_out else "unknown", message)
