"""The rows that say where each case stands now. They commit together with its records."""

from collections.abc import Container, Iterator, Sequence

from ledger.records import Record, read_dead_letter, reading_body
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.times import LONG_AGO, NEVER, TICK, micros
from ledger.rules.events.types import PRIORITIES, Unreadable
from ledger.rules.owners import blocker_id, duty
from ledger.rules.runs import last_change, run_times
from ledger.rules.timeline import Span
from ledger.store.base import Row, Transaction
from ledger.writing.batch import Change
from projections.tables.ddl import row_maker, text
from projections.tables.steps.rows import StepRows

_action_row, _standing_row, _letter_row = map(row_maker, ("actions", "standings", "dead_letters"))


class CurrentRows:
    """Made with no lock, and written under it."""

    def __init__(self, changes: Sequence[Change], version: ContractVersion) -> None:
        self.actions: list[Row] = []
        self.standings: list[Row] = []
        self.steps = StepRows()
        self.replaced = [change.action.id for change in changes if not change.is_new]
        self.letters = letters_among([record for change in changes for record in change.records])
        for change in changes:
            if (case := change.action.case).entries:
                outlook = case.outlook(version)
                self.actions.append(_action(case, outlook[0]))
                self.steps.add(change, version, outlook[0].contract_version.contract)
                if not outlook[0].verdict.closed:
                    self.standings += _standings(case, outlook)

    def leave_out(self, actions: Container[str]) -> None:
        """Their rows in `actions` and `standings` stay as they are."""
        self.actions = [row for row in self.actions if row[0] not in actions]
        self.standings = [row for row in self.standings if row[0] not in actions]
        self.replaced = [name for name in self.replaced if name not in actions]

    def write(self, tx: Transaction) -> None:
        tx.delete("actions", "action", self.replaced)
        tx.delete("standings", "action", self.replaced)
        tx.insert("actions", self.actions)
        tx.insert("standings", self.standings)
        self.steps.write(tx)
        tx.insert("dead_letters", list(map(_dead_letter, self.letters)))  # Only now do they have their `seq`.


def letters_among(records: Sequence[Record]) -> list[Record]:
    return [each for each in records if each.header.type == Unreadable.TYPE and each.body]


def _action(case: Case, span: Span) -> Row:
    prepared, verdict = case.known.prepared, span.verdict
    closed = verdict.closed
    cells = {
        "action": case.action,
        "workflow": prepared.workflow,
        "priority": PRIORITIES.index(prepared.priority),
        "opened": micros(case.opened),
        "latest": micros(span.start),
        "state": verdict.state if closed else None,
        "reason": verdict.reason if closed else None,
        "closed": micros(span.since) if closed else None,
        "erased": int(case.erased is not None),
    }
    return _action_row(cells)


def _standings(case: Case, outlook: list[Span]) -> Iterator[Row]:
    prepared, change = case.known.prepared, last_change(case) if case.known.submitted else None
    starts = LONG_AGO  # A question about a time before the last record gets that record's answer.
    for span, ends in zip(outlook, [*(span.start for span in outlook[1:]), NEVER], strict=True):
        verdict, owned, run = span.verdict, duty(span, ends), run_times(case, span)
        cells = {
            "action": case.action,
            "starts": micros(starts),
            "ends": micros(ends),
            "latest": micros(outlook[0].start),
            "workflow": prepared.workflow,
            "priority": PRIORITIES.index(prepared.priority),
            "imported": int(case.known.imported),
            "state": verdict.state,
            "reason": verdict.reason,
            "next": verdict.next,
            "step": verdict.step,
            "not_before": verdict.not_before and micros(verdict.not_before),
            "destination": span.destination,
            "category": verdict.category,
            "blocker": blocker_id(span, prepared.workflow) if span.queued else None,
            "urgent": int(verdict.kind.urgent),
            "since": micros(span.since),
            "clock": micros(owned.clock),
            "period": owned.period // TICK,
            "review": owned.review and micros(owned.review),
            "holder0": owned.owners[0],
            "holder1": owned.owners[1],
            "holder2": owned.owners[2],
            "escalated": int(span.escalated),
            "by_exception": int(verdict.raised_as is not None),
            "records": case.entries[-1].n,
            "run_change": change,
            "run_due": run and micros(run.due),
            "run_free": run and micros(run.free),
        }
        yield _standing_row(cells)
        starts = ends


def _dead_letter(record: Record) -> Row:
    with reading_body(header := record.header):
        letter, _ = read_dead_letter(record.body or b"")
    cells = {
        "seq": header.seq,
        "id": letter.sha256[:16],
        "stream": header.action,
        "n": header.n,
        "subject": letter.subject,
        "origin": text(header.origin),
        "error": text(letter.error),
        "size": letter.size,
        "received": micros(header.received),
    }
    return _letter_row(cells)
