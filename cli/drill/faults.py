"""The faults: how each is brought about, what is safe after it, and what evidence that takes."""

import socket
from collections.abc import Callable
from dataclasses import dataclass, replace

from cli.drill.claims import WorstCase
from cli.drill.destination import HANG_UP, Behaviour, FakeDestination
from cli.drill.runners import Runner
from cli.drill.worker import Job
from ledger.rules.contract.model import Destination

UNPLANNED = "unplanned"


@dataclass(frozen=True)
class Scenario:
    """What a fault is played on."""

    runner: Runner
    job: Job
    destination: FakeDestination
    terms: Destination
    worst: WorstCase

    def first_call(self, behaviour: Behaviour) -> None:
        self.destination.behaviour = lambda _, nth: behaviour if nth == 1 else Behaviour()

    def play(self, behaviour: Behaviour) -> None:
        self.first_call(behaviour)
        self.runner.finish(self.job)


def refused_connection(scenario: Scenario) -> None:
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # A port that is bound but not listening refuses connections.
        again = scenario.runner.run(replace(scenario.job, url=f"http://127.0.0.1:{closed.getsockname()[1]}"))
    scenario.runner.finish(scenario.job, again)


def rate_limit(scenario: Scenario) -> None:
    longer_than_backoff = int(3 * scenario.terms.backoff.total_seconds()) + 1
    scenario.play(Behaviour(status=429, writes=False, retry_after=longer_than_backoff))


def denied_permission(scenario: Scenario) -> None:
    scenario.destination.behaviour = lambda *_: Behaviour(status=403, writes=False)
    scenario.runner.finish(scenario.job)


def lost_request(scenario: Scenario) -> None:
    scenario.play(Behaviour(status=HANG_UP, writes=False))


def lost_response(scenario: Scenario) -> None:
    scenario.play(Behaviour(status=HANG_UP))


def error_after_write(scenario: Scenario) -> None:
    scenario.play(Behaviour(status=500))


def late_commit(scenario: Scenario) -> None:
    # The worst case is a call that arrived in the last moment of its permit, so the lease is added.
    delay = scenario.terms.lease + scenario.worst.commit_delay + scenario.worst.lookup_lag
    scenario.play(Behaviour(status=504, visible_after=delay))


def lagging_look_up(scenario: Scenario) -> None:
    scenario.play(Behaviour(status=HANG_UP, visible_after=scenario.worst.lookup_lag))


def forgotten_key(scenario: Scenario) -> None:
    scenario.first_call(Behaviour(status=HANG_UP))
    scenario.destination.look_ups_down = True
    scenario.runner.run(scenario.job)
    scenario.runner.clock.skip(scenario.worst.key_memory)
    scenario.runner.finish(scenario.job)


def duplicate_delivery(scenario: Scenario) -> None:
    scenario.runner.finish(scenario.job)
    scenario.runner.finish(scenario.job)


def racing_workers(scenario: Scenario) -> None:
    scenario.play(Behaviour(meanwhile=lambda: scenario.runner.run(scenario.job)))


def _killed(scenario: Scenario, *, writes: bool) -> None:
    scenario.first_call(Behaviour(writes=writes, status=HANG_UP, meanwhile=scenario.runner.kill))
    scenario.runner.run_in_subprocess(scenario.job)
    scenario.runner.finish(scenario.job)


def step_outside_plan(scenario: Scenario) -> None:
    scenario.runner.finish(scenario.job)
    scenario.runner.finish(replace(scenario.job, steps=(*scenario.job.steps, UNPLANNED)))


@dataclass(frozen=True)
class Fault:
    name: str
    safe_action: str
    evidence: str
    play: Callable[[Scenario], None]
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
    Fault("worker killed before the write", _RULE_OUT, _ABSENT, lambda scenario: _killed(scenario, writes=False)),
    Fault("worker killed after the write", _ASK, _FOUND, lambda scenario: _killed(scenario, writes=True)),
    Fault("step outside the plan", "do not call; tell the owner", "a person's acceptance", step_outside_plan, 1),
)
