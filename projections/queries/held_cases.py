"""What a list needs from its cases' records: errors, payloads and the like. No table has those."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from ledger.application import RecoveryLedger
from ledger.loading import ACTIONS_AT_ONCE, load_in_groups
from ledger.rules.assessment.assess import Assessment
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.types import Raised, RunFailed, Unreadable
from ledger.rules.events.values import Fields
from ledger.rules.offers import suggestions
from ledger.rules.reasons import RUNNER_GAVE_UP, UNREADABLE_EVENT
from ledger.rules.state.attempts import error_of
from ledger.rules.state.step import Step
from ledger.rules.verdict import Verdict
from ledger.store.base import Transaction

# What one list may read, so that it takes well under a second. A record costs about as much as this many bytes.
MOST_CASES = 2000
_RECORD_WEIGHT = 400
_MOST_WEIGHT = 6_000_000


class HeldStep(Struct, frozen=True):
    name: str
    destination: str
    payload: Fields


class HeldCase(Struct, frozen=True, kw_only=True):
    error: str | None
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
    return {case.action: _held(case, version, now) for case, version in affordable_cases(ledger, actions)}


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


def _held(case: Case, version: ContractVersion, now: datetime) -> HeldCase:
    standing, known = case.standing(version, now), case.known
    verdict, view = standing.span.verdict, standing.view
    stopped = known.plan.steps.get(verdict.step or "")
    steps = [stopped] if stopped else []
    if not stopped or verdict.state == "awaiting_approval":
        steps += [step for step in known.plan.listed() if step is not stopped and view.is_left(step)]
    begins = max([known.not_before, *(step.not_before for step in steps[:1])])
    error = _error(case, view, verdict, stopped)
    # This comes last: `view` must not be used after it.
    suggested = (each for each in suggestions(case, version, standing.now) if each.step == verdict.step)
    return HeldCase(
        error=error,
        steps=[HeldStep(step.name, step.destination, step.payload) for step in steps],
        begins=begins if begins > now else None,
        resource=known.resource,
        holder=None if known.resource_holder == case.action else known.resource_holder,
        suggests_new_key=any(each.new_key for each in suggested),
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
    failure = last.failure.data
    words = failure.message or error_of(failure).replace("_", " ")
    return f"{words} (HTTP {failure.status})" if failure.status else words
