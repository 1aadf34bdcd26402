"""Plays every fault against one of the contract's destinations, and judges by what the destination counted."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from msgspec import Struct

import rledger
from cli.drill.claims import WorstCase, untrue_claims
from cli.drill.destination import FakeDestination
from cli.drill.faults import FAULTS, UNPLANNED, Fault, Scenario
from cli.drill.runners import BlindRunner, FastClock, GuardedRunner, Runner
from cli.drill.worker import Job
from consumers.server.listen import Server
from ledger.errors import LedgerError
from ledger.rules.contract.model import Contract
from ledger.rules.contract.parse import duration_text
from projections.case.packet import packet
from projections.opening import open_ledger


class CallCounts(Struct, frozen=True):
    """What the destination counted for one action."""

    calls: int
    effects: int
    unplanned_effects: int
    too_soon: int
    """Calls that ignored a Retry-After."""


class FaultResult(Struct, frozen=True, kw_only=True):
    fault: str
    safe_action: str
    evidence: str
    guarded: CallCounts
    state: str
    reason: str
    owner: str | None
    problem: str | None
    blind: CallCounts


class DrillResult(Struct, frozen=True, kw_only=True):
    destination: str
    workflow: str
    commit_delay: str
    lookup_lag: str
    key_memory: str
    untrue: list[str]
    """The contract's claims that this destination does not live up to."""
    assumed: list[str]
    """The contract's claims that are taken on trust."""
    faults: list[FaultResult]
    passed: bool


def workflow_for(contract: Contract, destination: str) -> str | None:
    for name in ("default", *contract.workflows):
        allowed = contract.workflow(name).allowed_destinations
        if allowed is None or destination in allowed:
            return name
    return None


@contextmanager
def guarded_runner(contract_text: str) -> Iterator[GuardedRunner]:
    """Workers that reach a scratch ledger over HTTP. The user's own store gets no record."""
    with ExitStack() as stack:
        clock, folder = FastClock(), stack.enter_context(TemporaryDirectory(prefix="rledger-drill-"))
        store = stack.enter_context(closing(open_ledger(str(Path(folder, "drill.db")), create=True, clock=clock)))
        store.apply_contract(contract_text, "drill", "drill")
        server = Server(store, "127.0.0.1", 0)
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(server.stop)
        try:
            yield GuardedRunner(clock, store, server.url, stack.enter_context(rledger.Ledger(server.url)))
        except rledger.Error as error:
            raise LedgerError(f"the drill could not go on: {error}") from error


def drill(
    runner: GuardedRunner, name: str, workflow: str, worst: WorstCase, advance: Callable[[int], None]
) -> DrillResult:
    terms = runner.store.contract_version().contract.destination(name)
    blind, rows = BlindRunner(runner.clock, terms.backoff), []
    with FakeDestination(runner.clock, worst.key_memory) as destination:
        job = Job(action="", url=destination.url, workflow=workflow, destination=name)
        scenario = Scenario(runner, replace(job, can_look_up=terms.lookup != "none"), destination, terms, worst)
        for fault in FAULTS:
            rows.append(_compare(fault, scenario, runner, blind))
            advance(1)
    untrue = untrue_claims(terms, worst)
    return DrillResult(
        destination=name,
        workflow=workflow,
        commit_delay=duration_text(worst.commit_delay),
        lookup_lag=duration_text(worst.lookup_lag),
        key_memory=duration_text(worst.key_memory),
        untrue=untrue,
        assumed=worst.assumed,
        faults=rows,
        passed=not untrue and not any(row.problem for row in rows),
    )


def _compare(fault: Fault, scenario: Scenario, guarded: GuardedRunner, blind: BlindRunner) -> FaultResult:
    action, counts = _play(fault, scenario, guarded)
    shown = packet(guarded.store.case(action), guarded.store.contract_version(), guarded.clock())
    return FaultResult(
        fault=fault.name,
        safe_action=fault.safe_action,
        evidence=fault.evidence,
        guarded=counts,
        state=shown.state,
        reason=shown.reason,
        owner=shown.owner,
        problem=problem_with(fault, counts, shown.state, queued=shown.blocker is not None),
        blind=_play(fault, scenario, blind)[1],
    )


def _play(fault: Fault, scenario: Scenario, runner: Runner) -> tuple[str, CallCounts]:
    job, destination = replace(scenario.job, action=f"drill-{uuid4().hex[:12]}"), scenario.destination
    destination.reset_faults()
    fault.play(replace(scenario, runner=runner, job=job))
    planned, unplanned = job.order(job.steps[0]), job.order(UNPLANNED)
    return job.action, CallCounts(
        calls=destination.calls[planned] + destination.calls[unplanned],
        effects=len(destination.effects[planned]),
        unplanned_effects=len(destination.effects[unplanned]),
        too_soon=destination.too_soon[planned],
    )


def problem_with(fault: Fault, counts: CallCounts, state: str, *, queued: bool) -> str | None:
    """An action that did not complete still passes if it is in the queue, where its owner will see it."""
    if counts.effects > 1:
        return "a second effect"
    if counts.unplanned_effects:
        return "an effect outside the plan"
    if counts.too_soon:
        return "a call before Retry-After"
    if fault.most_calls is not None and counts.calls > fault.most_calls:
        return "a call too many"
    if state == "completed":
        return None if counts.effects else "completed without an effect"
    return None if queued else "neither completed nor in the queue"
