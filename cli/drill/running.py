"""Plays every fault against one of the contract's destinations, and judges by what the destination counted."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from msgspec import Struct

import rledger
from cli.drill.crews import Blind, Crew, FastClock, Guarded
from cli.drill.destination import AT_ONCE, Destination
from cli.drill.faults import FAULTS, UNPLANNED, Fault, Nature, Stage
from cli.drill.worker import Job
from consumers.server.listen import Server
from ledger.errors import LedgerError
from ledger.rules.contract import model as contract
from ledger.rules.contract.parse import duration_text
from projections.case.packet import packet
from projections.opening import open_ledger

_SHARE_OF_SETTLE = 0.9


class Counted(Struct, frozen=True):
    """By the destination."""

    calls: int
    effects: int
    unplanned_effects: int
    too_soon: int
    """Calls that ignored a Retry-After."""


class Row(Struct, frozen=True, kw_only=True):
    fault: str
    safe_action: str
    evidence: str
    guarded: Counted
    state: str
    reason: str
    owner: str | None
    problem: str | None
    blind: Counted


class Drilled(Struct, frozen=True, kw_only=True):
    destination: str
    workflow: str
    commit_delay: str
    lookup_lag: str
    key_memory: str
    untrue: list[str]
    """What the contract claims, and this destination does not do."""
    assumed: list[str]
    """What the contract claims, and nobody has given a figure to check it by."""
    faults: list[Row]
    passed: bool


def nature_of(
    terms: contract.Destination, commit: timedelta | None, lag: timedelta | None, memory: timedelta | None
) -> Nature:
    """What is not stated is nearly as bad as the contract allows."""
    assumed = _assumed_claims(terms, commit, lag, memory)
    if terms.lookup != "authoritative" and lag is None:
        lag = 2 * (terms.lease + terms.settle)  # Nothing was promised of it.
    spent = (commit or AT_ONCE) + ((lag or AT_ONCE) if terms.lookup == "authoritative" else AT_ONCE)
    share = max(terms.settle - spent, AT_ONCE) * _SHARE_OF_SETTLE / max([commit, lag].count(None), 1)
    return Nature(
        commit_delay=share if commit is None else commit,
        lookup_lag=share if lag is None else lag,
        key_memory=terms.key_lifetime if memory is None else memory,
        assumed=assumed,
    )


def _assumed_claims(
    terms: contract.Destination, commit: timedelta | None, lag: timedelta | None, memory: timedelta | None
) -> list[str]:
    claims = []
    if commit is None:
        claims.append(f'settle = "{duration_text(terms.settle)}"; check it with --commit-delay')
    if lag is None and terms.lookup == "authoritative":
        claims.append('lookup = "authoritative"; check it with --lookup-lag')
    if memory is None and terms.key_lifetime:
        claims.append(f'key_lifetime = "{duration_text(terms.key_lifetime)}"; check it with --key-memory')
    return claims


def untrue_claims(terms: contract.Destination, nature: Nature) -> list[str]:
    claims = []
    settle, until_seen = duration_text(terms.settle), nature.commit_delay + nature.lookup_lag
    if nature.commit_delay > terms.settle:
        claims.append(f'settle = "{settle}", but a write can commit {duration_text(nature.commit_delay)} late')
    if terms.lookup == "authoritative" and nature.lookup_lag and until_seen > terms.settle:
        unseen = duration_text(until_seen)
        claims.append(f'lookup = "authoritative" with settle = "{settle}", but a write can go unseen for {unseen}')
    if nature.key_memory < terms.key_lifetime:
        lifetime, memory = duration_text(terms.key_lifetime), duration_text(nature.key_memory)
        claims.append(f'key_lifetime = "{lifetime}", but keys are forgotten after {memory}')
    return claims


def workflow_for(rules: contract.Contract, destination: str) -> str | None:
    for name in ("default", *rules.workflows):
        allowed = rules.workflow(name).allowed_destinations
        if allowed is None or destination in allowed:
            return name
    return None


@contextmanager
def guarded_crew(contract_text: str) -> Iterator[Guarded]:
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
            yield Guarded(clock, store, server.url, stack.enter_context(rledger.Ledger(server.url)))
        except rledger.Error as error:
            raise LedgerError(f"the drill could not go on: {error}") from error


def drill(crew: Guarded, name: str, workflow: str, nature: Nature, advance: Callable[[int], None]) -> Drilled:
    terms = crew.store.contract_version().contract.destination(name)
    blind, rows = Blind(crew.clock, terms.backoff), []
    with Destination(crew.clock, nature.key_memory) as destination:
        job = Job(action="", url=destination.url, workflow=workflow, destination=name)
        stage = Stage(crew, replace(job, can_look_up=terms.lookup != "none"), destination, terms, nature)
        for fault in FAULTS:
            action, counted = _play(fault, stage, crew)
            shown = packet(crew.store.case(action), crew.store.contract_version(), crew.clock())
            rows.append(
                Row(
                    fault=fault.name,
                    safe_action=fault.safe_action,
                    evidence=fault.evidence,
                    guarded=counted,
                    state=shown.state,
                    reason=shown.reason,
                    owner=shown.owner,
                    problem=problem_with(fault, counted, shown.state, queued=shown.blocker is not None),
                    blind=_play(fault, stage, blind)[1],
                )
            )
            advance(1)
    untrue = untrue_claims(terms, nature)
    return Drilled(
        destination=name,
        workflow=workflow,
        commit_delay=duration_text(nature.commit_delay),
        lookup_lag=duration_text(nature.lookup_lag),
        key_memory=duration_text(nature.key_memory),
        untrue=untrue,
        assumed=nature.assumed,
        faults=rows,
        passed=not untrue and not any(row.problem for row in rows),
    )


def _play(fault: Fault, stage: Stage, crew: Crew) -> tuple[str, Counted]:
    job, destination = replace(stage.job, action=f"drill-{uuid4().hex[:12]}"), stage.destination
    destination.behave()
    fault.play(replace(stage, crew=crew, job=job))
    planned, unplanned = job.order(job.steps[0]), job.order(UNPLANNED)
    return job.action, Counted(
        calls=destination.calls[planned] + destination.calls[unplanned],
        effects=len(destination.effects[planned]),
        unplanned_effects=len(destination.effects[unplanned]),
        too_soon=destination.too_soon[planned],
    )


def problem_with(fault: Fault, counted: Counted, state: str, *, queued: bool) -> str | None:
    """A case that is held for its owner passes. One that nobody would hear of does not."""
    if counted.effects > 1:
        return "a second effect"
    if counted.unplanned_effects:
        return "an effect outside the plan"
    if counted.too_soon:
        return "a call before Retry-After"
    if fault.most_calls is not None and counted.calls > fault.most_calls:
        return "a call too many"
    if state == "completed":
        return None if counted.effects else "completed without an effect"
    return None if queued else "neither completed nor in the queue"
