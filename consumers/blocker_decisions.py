"""One decision for all the cases of a blocker, each judged and recorded on its own."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from consumers.deciding import Draft
from consumers.submitting import Answer, answer
from ledger.aggregate import Action
from ledger.application import RecoveryLedger
from ledger.errors import LedgerError
from ledger.intake import Delivery, Outcome
from ledger.loading import load_in_groups
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.decode import read_event
from ledger.rules.events.times import instant, micros
from ledger.rules.events.types import Decision, Event
from ledger.rules.owners import blocker_id
from ledger.rules.reasons import WRONG_EFFECT
from ledger.rules.state.differences import Difference, differences_of
from ledger.rules.state.reruns import unsent_payloads
from ledger.rules.timeline import Span
from ledger.writing.batch import Batch
from ledger.writing.turns import Pace
from projections.metrics.history import released_by
from projections.queries import lists
from projections.queries.search import with_step_given_again

T = TypeVar("T")

LEFT = "left_blocker"
"""In place of a ruling, for a case that was shown and is no longer in the blocker. Nothing is recorded."""
SEEN = r"([0-9]{1,18})-([0-9]{1,17})"
_CHUNK_SIZE = 500


Check = Callable[[Action, Event], Outcome | None]
"""Runs under the commit, before a case's decision is judged. If it gives an outcome, nothing is recorded there."""


class Narrowing(Struct, frozen=True, kw_only=True):
    """The queue's filters. They limit a list of a blocker's cases, and so the decision that is made on it."""

    owner: str | None = None
    workflow: str | None = None
    next: str | None = None
    mine: frozenset[str] | None = None
    """A person's own name and their roles. The case's owner must be one of these."""

    def admits(self, owner: str | None, workflow: str, next: str) -> bool:
        is_mine = self.mine is None or owner in self.mine
        return (
            is_mine and self.owner in (None, owner) and self.workflow in (None, workflow) and self.next in (None, next)
        )


EVERY_CASE = Narrowing()


class BlockerCases(Struct, frozen=True, kw_only=True):
    id: str
    seen: str
    """Identifies this list for `decide_all`: the store's last `seq`, and the time."""
    cases: list[lists.Listed]
    other_payloads: list[str]
    """The cases that wait for an approval, and in which a rerun asked for another payload than the recorded one."""
    differences: list[Difference] = []
    """Only `with_differences` fills this in, since that reads every case."""


class BlockerRulings(Struct, frozen=True, kw_only=True):
    dry_run: bool
    seen: str
    results: list[Answer]
    """One for each case that was shown."""
    not_shown: list[str]
    """The cases that have joined the blocker since, and were left alone."""
    differences: list[Difference] = []
    """What the cases of a `wrong_effect` differ in. The command fills this in for a dry run."""


def show_blocker(ledger: RecoveryLedger, blocker: str, now: datetime, only: Narrowing = EVERY_CASE) -> BlockerCases:
    with ledger.store.reading() as tx:  # Before the list, so that `seen` never covers more than the list does.
        seq = tx.last_seq()
    cases = _members(ledger, blocker, now, only)
    if not cases:
        raise _not_open(ledger, blocker)
    seen = f"{seq}-{micros(now)}"
    return BlockerCases(id=blocker, seen=seen, cases=cases, other_payloads=_with_other_payloads(ledger, cases))


def with_differences(ledger: RecoveryLedger, shown: BlockerCases) -> BlockerCases:
    return replace(shown, differences=differences_in(ledger, shown.id, [case.action for case in shown.cases]))


def _members(ledger: RecoveryLedger, blocker: str, now: datetime, only: Narrowing) -> list[lists.Listed]:
    cases = lists.queue(ledger, now, blocker=blocker)
    return [case for case in cases if only.admits(case.owner, case.workflow, case.next)]


def _with_other_payloads(ledger: RecoveryLedger, cases: list[lists.Listed]) -> list[str]:
    def has_any(case: Case, _: ContractVersion) -> bool:
        return any(unsent_payloads(case.known, step) for step in case.known.plan.steps.values())

    waiting = [case.action for case in cases if case.state == "awaiting_approval"]
    candidates = with_step_given_again(ledger) if waiting else set()
    return [action for action in waiting if action in candidates and ledger.ask(action, has_any)]


def differences_in(ledger: RecoveryLedger, blocker: str, names: Sequence[str]) -> list[Difference]:
    """For these cases of a `wrong_effect` blocker, and none for any other. Values that truly differ come first."""
    if not blocker.startswith(f"{WRONG_EFFECT.code}@"):
        return []
    with ledger.reading() as (tx, store_state):
        cases = (each.action.case for group in load_in_groups(ledger, store_state, tx, names) for each in group)
        steps = ((case.action, step) for case in cases for step in case.known.plan.listed())
        found = [each for action, step in steps for each in differences_of(action, step)]
    return sorted(found, key=lambda each: (each.same_number, each.action))


def decide_all(
    ledger: RecoveryLedger,
    blocker: str,
    seen: str,
    draft: Draft,
    *,
    dry_run: bool,
    only: Narrowing = EVERY_CASE,
    check: Check | None = None,
) -> BlockerRulings:
    """Decides the cases that were shown under `seen` and are still in the blocker.

    With a `check`, a dry run gives each verdict as it would be after the decision.
    Raises `UnreadableError`, before anything is recorded, if the draft is not a valid decision.
    """
    seq, then = _read_seen(seen)
    now = ledger.clock()
    held = lists.queue(ledger, now, blocker=blocker)
    members = [case.action for case in held if only.admits(case.owner, case.workflow, case.next)]
    candidates = dict.fromkeys([*(case.action for case in held), *released_by(ledger, blocker, seq, then, now)])
    if draft.choice.readback and not draft.looked:
        # Date the person's check no later than the list. It says nothing about an attempt that settled after that.
        draft = replace(draft, looked=min(then, now))
    prepared: dict[str, Draft] = {}
    for part in _chunks(list(candidates)):
        prepared |= ledger.rehearse(partial(_prepare, blocker, only, seq, then, draft, part))
    deliveries = [
        each.in_place(place, len(prepared), now).event(action) for place, (action, each) in enumerate(prepared.items())
    ]
    if not members and not deliveries:
        raise _not_open(ledger, blocker)
    judge = partial(_decide_chunk, blocker, dry_run and not check, check)
    if dry_run:
        outcomes = [each for part in _chunks(deliveries) for each in ledger.rehearse(partial(judge, part))]
    else:
        outcomes = [each for turn in ledger.write_in_turns(deliveries, judge, Pace(_CHUNK_SIZE)) for each in turn]
    not_shown = [action for action in members if action not in prepared]
    return BlockerRulings(dry_run=dry_run, seen=seen, results=list(map(answer, outcomes)), not_shown=not_shown)


def joined_since(ledger: RecoveryLedger, shown: BlockerCases, seen: str, only: Narrowing) -> set[str]:
    """Those of these cases that an earlier list, which was shown under `seen`, did not have."""
    seq, then = _read_seen(seen)
    touched = set(released_by(ledger, shown.id, seq, then, ledger.clock()))
    names = [case.action for case in shown.cases if case.action in touched or (case.since and case.since >= then)]
    find = partial(_prepare, shown.id, only, seq, then, Draft({"choice": "hold"}, "", ""))
    return set(names).difference(*(ledger.rehearse(partial(find, part)) for part in _chunks(names)))


def _read_seen(seen: str) -> tuple[int, datetime]:
    if not (mark := re.fullmatch(SEEN, seen)):
        raise LedgerError(f"{seen!r} names no list of cases; `rledger blockers show` gives the value for --seen")
    return int(mark[1]), instant(int(mark[2]))


def _prepare(
    blocker: str, only: Narrowing, seq: int, then: datetime, draft: Draft, names: Sequence[str], batch: Batch
) -> dict[str, Draft]:
    """A decision for each case that was in the list when it was shown."""
    batch.load(names)
    version = batch.contract_version.in_force_at(then)
    cases = (_case_as_of(batch.action(name), seq) for name in names)
    return {
        case.action: draft.fitted_to(case, len(case.entries), span.verdict.step)
        for case in cases
        if (span := _blocked_by(blocker, case, version, then, only))
    }


def preview(case: Case, version: ContractVersion, decision: Decision, now: datetime) -> Outcome:
    """The ruling that a decision would get. The verdict is the one before it, and nothing is recorded."""
    ruling = case.judge(decision, version, now, False)
    return Outcome(ruling.name, case.action, 0, case.standing(version, now).span.verdict, ruling.why)


def _decide_chunk(
    blocker: str, only_judge: bool, check: Check | None, deliveries: Sequence[Delivery], batch: Batch
) -> list[Outcome]:
    events = [delivery.event or read_event(delivery.body) for delivery in deliveries]
    batch.load(event.subject for event in events)
    outcomes = []
    for delivery, event in zip(deliveries, events, strict=True):
        case = batch.action(event.subject).case
        assert isinstance(event.data, Decision)
        if check and (outcome := check(batch.action(event.subject), event)):
            outcomes.append(outcome)
        # Check again on what will be committed. `cancel` is never stale, so it would reach a case that has just left.
        elif why := _why_left_alone(blocker, case, event.data.step, batch):
            verdict = case.standing(batch.contract_version, batch.now).span.verdict
            outcomes.append(Outcome(LEFT, case.action, 0, verdict, why))
        elif only_judge:
            outcomes.append(preview(case, batch.contract_version, event.data, event.time or batch.now))
        else:
            outcomes += batch.receive([delivery], [event])
    return outcomes


def _why_left_alone(blocker: str, case: Case, named: str | None, batch: Batch) -> str | None:
    span = _blocked_by(blocker, case, batch.contract_version, batch.now)
    if span is None:
        return "it is no longer held there, and was left alone"
    step = case.known.plan.steps.get(named or "")
    if step and named != span.verdict.step and span.verdict.kind.by_destination:
        reason = case.assess(batch.contract_version, batch.now).verdict_of(step).cause
        if (reason, step.destination) != (span.verdict.cause, span.destination):
            return f"this blocker holds the step {span.verdict.step!r}, so {named!r} was left alone"
    return None


def _not_open(ledger: RecoveryLedger, blocker: str) -> LedgerError:
    return LedgerError(f"there is no open blocker {blocker!r} in {ledger.store.name}; `rledger blockers` lists them")


def _chunks(items: list[T]) -> list[list[T]]:
    return [items[start : start + _CHUNK_SIZE] for start in range(0, len(items), _CHUNK_SIZE)]


def _case_as_of(action: Action, seq: int) -> Case:
    """The case as it was when the store had `seq` records."""
    count = sum(record.header.seq <= seq for record in action.records_by_id.values())
    if count == action.version:
        return action.case
    case = Case(action.id)
    for entry in action.case.entries[:count]:
        case.add(entry)
    return case


def _blocked_by(
    blocker: str, case: Case, version: ContractVersion, now: datetime, only: Narrowing = EVERY_CASE
) -> Span | None:
    if not case.entries:
        return None
    standing = case.standing(max(version, case.span.contract_version, key=lambda each: each.number), now)
    span, duty, workflow = standing.span, standing.duty, case.known.prepared.workflow
    if not (duty and span.queued and blocker_id(span, workflow) == blocker):
        return None
    return span if only.admits(duty.owner(standing.now), workflow, span.verdict.next) else None
