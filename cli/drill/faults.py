"""The faults: how each is brought about, what is safe after it, and what evidence that takes."""

from __future__ import annotations

import socket
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta

from cli.drill.crews import Crew
from cli.drill.destination import HANG_UP, Conduct, Destination
from cli.drill.worker import Job
from ledger.rules.contract import model as contract

UNPLANNED = "unplanned"


@dataclass(frozen=True, kw_only=True)
class Nature:
    """What the destination really does at its worst, whatever the contract says."""

    commit_delay: timedelta
    lookup_lag: timedelta
    key_memory: timedelta
    assumed: list[str]
    """The contract's claims from which a figure was taken, for want of a measured one."""


@dataclass(frozen=True)
class Stage:
    crew: Crew
    job: Job
    destination: Destination
    terms: contract.Destination
    nature: Nature

    def first_call(self, conduct: Conduct) -> None:
        self.destination.conduct = lambda _, nth: conduct if nth == 1 else Conduct()

    def play(self, conduct: Conduct) -> None:
        self.first_call(conduct)
        self.crew.finish(self.job)


def refused_connection(stage: Stage) -> None:
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))  # Ours, and not listening.
        again = stage.crew.run(replace(stage.job, url=f"http://127.0.0.1:{deaf.getsockname()[1]}"))
    stage.crew.finish(stage.job, again)


def rate_limit(stage: Stage) -> None:
    longer_than_backoff = int(3 * stage.terms.backoff.total_seconds()) + 1
    stage.play(Conduct(status=429, writes=False, retry_after=longer_than_backoff))


def denied_permission(stage: Stage) -> None:
    stage.destination.conduct = lambda *_: Conduct(status=403, writes=False)
    stage.crew.finish(stage.job)


def lost_request(stage: Stage) -> None:
    stage.play(Conduct(status=HANG_UP, writes=False))


def lost_response(stage: Stage) -> None:
    stage.play(Conduct(status=HANG_UP))


def error_after_write(stage: Stage) -> None:
    stage.play(Conduct(status=500))


def late_commit(stage: Stage) -> None:
    # At its worst, the call arrived in the last moment of its permit.
    delay = stage.terms.lease + stage.nature.commit_delay + stage.nature.lookup_lag
    stage.play(Conduct(status=504, visible_after=delay))


def lagging_look_up(stage: Stage) -> None:
    stage.play(Conduct(status=HANG_UP, visible_after=stage.nature.lookup_lag))


def forgotten_key(stage: Stage) -> None:
    stage.first_call(Conduct(status=HANG_UP))
    stage.destination.look_ups_down = True
    stage.crew.run(stage.job)
    stage.crew.clock.skip(stage.nature.key_memory)
    stage.crew.finish(stage.job)


def duplicate_delivery(stage: Stage) -> None:
    stage.crew.finish(stage.job)
    stage.crew.finish(stage.job)


def racing_workers(stage: Stage) -> None:
    stage.play(Conduct(meanwhile=lambda: stage.crew.run(stage.job)))


def _killed(stage: Stage, *, writes: bool) -> None:
    stage.first_call(Conduct(writes=writes, status=HANG_UP, meanwhile=stage.crew.kill))
    stage.crew.run_apart(stage.job)
    stage.crew.finish(stage.job)


def step_outside_plan(stage: Stage) -> None:
    stage.crew.finish(stage.job)
    stage.crew.finish(replace(stage.job, steps=(*stage.job.steps, UNPLANNED)))


@dataclass(frozen=True)
class Fault:
    name: str
    safe_action: str
    evidence: str
    play: Callable[[Stage], None]
    most_calls: int | None = None


_ASK = "read back, do not resend"
_RULE_OUT = "read back; retry once ruled out"
_ABSENT = "authoritative absent, once settled"
_FOUND = "the effect, found"

FAULTS = (
    Fault("refused connection", "retry after backoff", "proof that nothing was sent", refused_connection),
    Fault("rate limit (429)", "retry after Retry-After", "the 429", rate_limit),
    Fault("denied permission (403)", "stop, and tell the owner", "a person's decision", denied_permission, 1),
    Fault("request lost before the write", _RULE_OUT, _ABSENT, lost_request),
    Fault("response lost after the write", _ASK, _FOUND, lost_response),
    Fault("error (500) after the write", _ASK, _FOUND, error_after_write),
    Fault("late commit", "wait until settled, read back", _FOUND, late_commit),
    Fault("lagging look-up", "distrust an early absent", _FOUND, lagging_look_up),
    Fault("forgotten key, look-up down", "do not resend; ask a person", "a person's readback", forgotten_key),
    Fault("duplicate delivery", "return the recorded result", "the recorded success", duplicate_delivery, 1),
    Fault("racing workers", "one calls, the other waits", "the one permit", racing_workers, 1),
    Fault("worker killed before the write", _RULE_OUT, _ABSENT, lambda stage: _killed(stage, writes=False)),
    Fault("worker killed after the write", _ASK, _FOUND, lambda stage: _killed(stage, writes=True)),
    Fault("step outside the plan", "do not call; tell the owner", "a person's acceptance", step_outside_plan, 1),
)
