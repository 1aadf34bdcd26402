"""The rows that find a step by its keys and references. A record rewrites only those of the steps that it concerns."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from ledger.rules.assessment.reversals import open_reversals
from ledger.rules.callbacks.names import former_references, keys_of, steps_redefined_by
from ledger.rules.case import Case
from ledger.rules.claims import digest
from ledger.rules.contract.model import Contract, ContractVersion
from ledger.rules.entry import Entry
from ledger.rules.events import types as events
from ledger.rules.events.times import LONG_AGO, micros
from ledger.rules.state.step import Step
from ledger.store.base import Row, Transaction, Upsert
from ledger.writing.batch import Change
from projections.tables.ddl import columns_of, row_maker
from projections.tables.steps.finding import as_former

_CHANGED_BY_EVIDENCE = ("reference", "reference_count", "state", "tried", "ended")
_UPSERT = Upsert("steps", tuple(columns_of("steps")), ("action", "step", "other"), _CHANGED_BY_EVIDENCE)
_FEW_STEPS = 4  # Replacing all their rows is quicker than a statement that picks some.
_NOTHING = dict.fromkeys(("key", "effect", "undoes", *_CHANGED_BY_EVIDENCE))
_row = row_maker("steps")


class StepRows:
    """Made with no lock, and written under it."""

    def __init__(self) -> None:
        self.replaced: list[str] = []
        """The actions whose rows all go."""
        self._replaced_steps: dict[str, list[str]] = {}
        self._new: list[Row] = []
        self._updated: list[Row] = []

    def add(self, change: Change, version: ContractVersion, contract: Contract) -> None:
        """`version` is in force. `contract` is the one that the case stands under, which for a closed one is older."""
        case, count = change.action.case, len(change.records)
        if change.is_new:
            self._new += _all_rows(case, contract)
            return
        entries, steps = [each for each in case.entries[-count:] if not each.refused], case.known.plan.steps
        redefined = {name for entry in entries for name in steps_redefined_by(entry) if name in steps}
        if case.known.plan.compensations:
            redefined |= _with_duplicates_undone(case, entries)
        if _concerns_all(case, count, version) or (redefined and len(steps) <= _FEW_STEPS):
            self.replaced.append(case.action)
            self._new += _all_rows(case, contract)
            return
        if redefined:
            self._replaced_steps[case.action] = sorted(redefined)
            self._new += _rows_of(case.action, map(steps.__getitem__, redefined), contract)
        evidence: dict[str, list[Any]] = {}
        for entry in entries:
            if isinstance(data := entry.data, events.AboutAttempt | events.Readback) and data.step not in redefined:
                evidence.setdefault(data.step, []).append(data)
        for name, facts in evidence.items():
            self._updated += _rows_after(case.action, steps[name], facts, contract)

    def renew(self, cases: Sequence[Case], version: ContractVersion) -> None:
        """For a rebuild, in which these cases have got more records since they were added."""
        actions = {case.action for case in cases}
        self._new = [row for row in self._new if row[0] not in actions]
        for case in cases:
            self._new += _all_rows(case, case.outlook(version)[0].contract_version.contract)

    def write(self, tx: Transaction) -> None:
        tx.delete("steps", "action", self.replaced)
        for action, names in self._replaced_steps.items():
            tx.run(f"DELETE FROM steps WHERE action = ? AND step IN ({','.join('?' * len(names))})", [action, *names])
        tx.insert("steps", self._new)
        tx.upsert(_UPSERT, self._updated)


def _with_duplicates_undone(case: Case, entries: Iterable[Entry[Any]]) -> set[str]:
    """The steps for which these records may change which reference stands."""
    named = {getattr(each.data, "step", None) or "main" for each in entries}
    singly = (each for each in case.known.plan.compensations if each.undoes_reference)
    return {each.undoes.name for each in singly if each.undoes and named & {each.name, each.undoes.name}}


def _all_rows(case: Case, contract: Contract) -> Iterable[Row]:
    if case.erased is None:
        return _rows_of(case.action, case.known.plan.steps.values(), contract)
    kept = case.erased.data
    return _other_rows(case.action, Step("", destination=""), kept.keys, kept.references, None)


def _concerns_all(case: Case, count: int, version: ContractVersion) -> bool:
    """Whether the last `count` records may have changed every step: by an erasure, a plan, or a newer contract."""
    entries, plan = case.entries, case.known.plan.prepared
    if case.erased or (plan and plan.n >= entries[-count].n):
        return True
    for place in range(len(entries) - count - 1, -1, -1):
        if not entries[place].refused:
            return entries[place].contract_version is not version
    return False


def _rows_of(action: str, steps: Iterable[Step], contract: Contract) -> Iterator[Row]:
    for step in steps:
        if step.planned or step.evidence:
            yield _main_row(action, step, contract)
            used = step.evidence.key_first_used if step.evidence else {}
            former = former_references(step)
            if step.revisions or len(used) > (step.key in used) or len(step.references) > 1 or former:
                references = [*step.references, *map(as_former, former)]
                yield from _other_rows(action, step, keys_of(step), references, _main_reference(step, contract))


def _rows_after(action: str, step: Step, facts: list[Any], contract: Contract) -> Iterator[Row]:
    """The rows that these facts change or add. A step that has had many keys costs no more than another."""
    yield _main_row(action, step, contract)
    keys = {each.key for each in facts if type(each) is events.Started and each.key}
    if keys or len(step.references) > 1:
        given = {each.reference for each in facts if type(each) is events.Succeeded and each.reference}
        given.update(*(each.matches for each in facts if type(each) is events.Readback))
        yield from _other_rows(action, step, keys, given & step.references.keys(), _main_reference(step, contract))


def _undone(step: Step, contract: Contract) -> set[str]:
    """The duplicates whose compensation is done, and not in dispute itself."""
    singly = (each for each in step.compensations if each.undoes_reference in step.references)
    return {each.undoes_reference or "" for each in singly if _state(each, contract) == "done"}


def _main_reference(step: Step, contract: Contract) -> str | None:
    """The first that stands. If all have been undone, the first of those."""
    first = next(iter(step.references), None)
    if not step.compensations:
        return first
    undone = _undone(step, contract)
    return next((each for each in step.references if each not in undone), first)


def _main_row(action: str, step: Step, contract: Contract) -> Row:
    summary = step.summary(contract.destination(step.destination))
    undone = _undone(step, contract) if step.compensations else ()
    attempts = step.evidence.attempts if step.evidence else ()
    cells = {
        "action": action,
        "step": step.name,
        "other": "",
        "destination": step.destination,
        "key": step.key or None,
        "reference": _main_reference(step, contract),
        "reference_count": len(step.references) - len(undone),
        "effect": step.effect,
        "undoes": step.undoes and step.undoes.name,
        "state": _state(step, contract, undone),
        "tried": micros(attempts[0].begun) if attempts else None,
        "ended": micros(summary.ended) if attempts else None,
    }
    return _row(cells)


def _other_rows(
    action: str, step: Step, keys: Iterable[str], references: Iterable[str], main_reference: str | None
) -> Iterator[Row]:
    """One for each that the step's main row does not have."""
    cells = _NOTHING | {"action": action, "step": step.name, "destination": step.destination}
    cells["undoes"] = step.undoes and step.undoes.name
    for column, values, main in (("key", keys, step.key), ("reference", references, main_reference)):
        yield from (_row(cells | {"other": digest(column, each), column: each}) for each in values if each != main)


def _state(step: Step, contract: Contract, undone: Collection[str] = ()) -> str:
    """What the step's own evidence shows. It does not depend on the clock, or on what a person has accepted."""
    terms = contract.destination(step.destination)
    summary = step.summary(terms)
    if open_reversals(step, summary) or (summary.done and step.evidence and step.evidence.may_show_reversed_effect()):
        return "disputed"
    if not summary.done:
        return "unknown" if summary.in_doubt else "skipped" if step.skipped else "not_done"
    counted = step.evidence.readback_references if terms.verify and summary.found and step.evidence else step.references
    if summary.wrong_n or (len(counted) > 1 and sum(each not in undone for each in counted) != 1):
        return "disputed"
    if summary.retracted is summary.denied is LONG_AGO:
        return "done"
    is_denied = summary.retracted >= summary.last_sign or summary.denied >= summary.last_sign + terms.settle
    return "disputed" if is_denied else "done"
