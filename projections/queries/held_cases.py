"""What a list needs from its cases' records: errors, payloads and the like. No table has those."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import islice

from msgspec import Struct

from ledger.application import RecoveryLedger
from ledger.loading import ACTIONS_AT_ONCE, load_in_groups
from ledger.rules.assessment.assess import Assessment
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.types import Failed, Note, Raised, RunFailed, Unreadable
from ledger.rules.events.values import Fields
from ledger.rules.offers import suggestions
from ledger.rules.reasons import RUNNER_GAVE_UP, UNREADABLE_EVENT
from ledger.rules.state.attempts import error_of
from ledger.rules.state.reruns import unsent_payloads
from ledger.rules.state.step import Step
from ledger.rules.state.step_summary import NO_EVIDENCE
from ledger.rules.verdict import Verdict
from ledger.store.base import Transaction

# What one list may read, so that it takes well under a second. A record costs about as much as this many bytes.
MOST_CASES = 2000
_RECORD_WEIGHT = 400
_MOST_WEIGHT = 6_000_000
_FEW = 3  # So few cases are taken from the cache, however long they are.
_MOST_NAMED = 3


class HeldStep(Struct, frozen=True):
    name: str
    destination: str
    payload: Fields


class Signs(Struct, frozen=True, kw_only=True):
    """What sets a case apart from the others of its blocker, and may speak against deciding them alike."""

    note: Note | None = None
    """The latest one."""
    pending: bool = False
    """The destination has said that the stopped step is under way."""
    done: bool = False
    """The stopped step has been reported as done, or found."""
    references: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    """The IDs of the newest dead letters that nobody has accepted."""
    asked_again: bool = False
    """A rerun asked for another payload than the one that waits for approval."""


class HeldCase(Struct, frozen=True, kw_only=True):
    error: str | None
    bare_error: str | None
    """The kind of the last attempt's failure, if `error` has only that, for want of a message."""
    is_unread: bool
    """`error` says what is wrong with a dead letter."""
    signs: Signs
    settles: datetime | None
    """From when a look at the destination counts, if the stopped step is in doubt."""
    steps: list[HeldStep]
    """The step that is stopped, first. Where a decision covers the whole action, the others that are left follow."""
    begins: datetime | None
    """The time that a schedule or a spread retry has set, if that is still to come."""
    resource: str | None
    holder: str | None
    """The other action that has its resource."""
    suggests_new_key: bool


def affordable_cases(ledger: RecoveryLedger, actions: Sequence[str]) -> Iterator[tuple[Case, ContractVersion]]:
    """As many of these cases as one list may read. Earlier ones are preferred, and one that is too large is skipped."""
    names, left = [], _MOST_WEIGHT
    with ledger.reading() as (tx, store_state):
        for name, weight in weights(tx, actions[:MOST_CASES]):
            if weight <= left:
                names.append(name)
                left -= weight
        cases = [each.action.case for group in load_in_groups(ledger, store_state, tx, names) for each in group]
    return ((case, store_state.contract_version) for case in cases if case.entries)


def held_cases(ledger: RecoveryLedger, actions: Sequence[str], now: datetime) -> dict[str, HeldCase]:
    """It lacks the cases that `affordable_cases` leaves out."""
    if len(actions) <= _FEW:
        return {action: ledger.ask(action, partial(held_case, now=now)) for action in actions}
    return {case.action: held_case(case, version, now) for case, version in affordable_cases(ledger, actions)}


def common_errors(cases: Iterable[HeldCase]) -> list[tuple[str, int]]:
    return Counter(case.error for case in cases if case.error).most_common()


def weights(tx: Transaction, actions: Sequence[str]) -> Iterator[tuple[str, int]]:
    """What it costs to read each action, in the order given."""
    for start in range(0, len(actions), ACTIONS_AT_ONCE):
        part = actions[start : start + ACTIONS_AT_ONCE]
        statement = f"""SELECT originator_id, COUNT(*), SUM(LENGTH(state)) FROM stored_events
            WHERE originator_id IN ({",".join("?" * len(part))}) GROUP BY originator_id"""
        found = {name: count * _RECORD_WEIGHT + int(size) for name, count, size in tx.rows(statement, part)}
        yield from ((name, found[name]) for name in part if name in found)


def held_case(case: Case, version: ContractVersion, now: datetime, *, every_step: bool = False) -> HeldCase:
    """With `every_step`, it has all the steps that are left, whatever stops the case."""
    standing, known = case.standing(version, now), case.known
    verdict, view = standing.span.verdict, standing.view
    stopped = known.plan.steps.get(verdict.step or "")
    summary = view.summary(stopped) if stopped else NO_EVIDENCE
    steps = [stopped] if stopped and (not every_step or view.is_left(stopped)) else []
    if every_step or not stopped or verdict.state == "awaiting_approval":
        steps += [step for step in known.plan.listed() if step is not stopped and view.is_left(step)]
    begins = max([known.not_before, *(step.not_before for step in steps[:1])])
    error, signs = _error(case, view, verdict, stopped), signs_in(case, view, verdict)
    failure = summary.last.failure.data if summary.last and summary.last.failure else None
    # This comes last: `view` must not be used after it.
    suggested = (each for each in suggestions(case, version, standing.now) if each.step == verdict.step)
    return HeldCase(
        error=error,
        bare_error=error_of(failure) if failure and not failure.message and error == _worded(failure) else None,
        is_unread=verdict.kind is UNREADABLE_EVENT,
        signs=signs,
        settles=summary.settles if summary.in_doubt else None,
        steps=[HeldStep(step.name, step.destination, step.payload) for step in steps],
        begins=begins if begins > now else None,
        resource=known.resource,
        holder=None if known.resource_holder == case.action else known.resource_holder,
        suggests_new_key=any(each.new_key for each in suggested),
    )


def signs_in(case: Case, view: Assessment, verdict: Verdict) -> Signs:
    known, remarks = case.known, [each for each in reversed(case.entries) if type(each.data) in (Note, Unreadable)]
    step = known.plan.steps.get(verdict.step or "")
    summary = view.summary(step) if step else NO_EVIDENCE
    letters = (each for each in remarks if type(each.data) is Unreadable and view.unaccepted(UNREADABLE_EVENT, each.n))
    awaits_approval = verdict.state == "awaiting_approval"
    return Signs(
        note=next((each.data for each in remarks if type(each.data) is Note), None),
        pending=summary.pending,
        done=summary.done,
        references=tuple(islice(step.references, _MOST_NAMED)) if step else (),
        unread=tuple(each.data.sha256[:16] for each in islice(letters, _MOST_NAMED)),
        asked_again=awaits_approval and any(unsent_payloads(known, each) for each in known.plan.steps.values()),
    )


def _error(case: Case, view: Assessment, verdict: Verdict, step: Step | None) -> str | None:
    """What stopped the case, in the words of whoever reported it."""
    for each in view.open_exceptions():
        if each.code == verdict.reason:
            data = each.entry.data
            return data.message if isinstance(data, Raised) else data.reason
    if verdict.kind is UNREADABLE_EVENT:
        return next((each.data.error for each in reversed(case.entries) if isinstance(each.data, Unreadable)), None)
    if verdict.kind is RUNNER_GAVE_UP:
        return next((each.data.message for each in case.known.failed_runs[::-1] if type(each.data) is RunFailed), None)
    if not (step and (last := view.summary(step).last) and last.failure):
        return None
    return _worded(last.failure.data)


def _worded(failure: Failed) -> str:
    words = failure.message or error_of(failure).replace("_", " ")
    return f"{words} (HTTP {failure.status})" if failure.status else words
