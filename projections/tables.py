"""The read models' tables, and the rows that a case gives them."""

from collections.abc import Iterator, Sequence

from ledger.batch import Change
from ledger.records import Record, read_dead_letter
from ledger.rules.case import Case
from ledger.rules.contract import Edition
from ledger.rules.events import PRIORITIES, Unreadable
from ledger.rules.owners import blocker_id, category, duty, is_urgent
from ledger.rules.timeline import Span
from ledger.rules.times import LONG_AGO, NEVER
from ledger.store.base import Row, Transaction
from projections.columns import micros, text, ticks

TABLES = {
    # One row an action. `state` and `reason` are set once it is closed.
    "actions": """action TEXT PRIMARY KEY, workflow TEXT NOT NULL, priority BIGINT NOT NULL, opened BIGINT NOT NULL,
        latest BIGINT NOT NULL, records BIGINT NOT NULL, state TEXT, reason TEXT""",
    # The open actions only: one row for each stretch of time from their last record on, future ones included.
    # So a reader picks the rows that hold now, and no job has to run when a lease ends.
    "standings": """action TEXT NOT NULL, starts BIGINT NOT NULL, ends BIGINT NOT NULL, latest BIGINT NOT NULL,
        workflow TEXT NOT NULL, priority BIGINT NOT NULL, imported BIGINT NOT NULL,
        state TEXT NOT NULL, reason TEXT NOT NULL, next TEXT NOT NULL, step TEXT, not_before BIGINT,
        destination TEXT NOT NULL, category TEXT NOT NULL, blocker TEXT, urgent BIGINT NOT NULL,
        since BIGINT NOT NULL, clock BIGINT NOT NULL, period BIGINT NOT NULL, review BIGINT,
        holder0 TEXT NOT NULL, holder1 TEXT NOT NULL, holder2 TEXT NOT NULL, PRIMARY KEY (action, starts)""",
    "dead_letters": """seq BIGINT PRIMARY KEY, id TEXT NOT NULL, stream TEXT NOT NULL, n BIGINT NOT NULL,
        subject TEXT, origin TEXT NOT NULL, error TEXT NOT NULL, size BIGINT NOT NULL, received BIGINT NOT NULL""",
}


class Tables:
    """The ledger's `Projector`."""

    # Raise it whenever a table, or a rule behind its rows, changes: stores then rebuild when they are opened.
    version = "1"

    def reset(self, tx: Transaction) -> None:
        for name, columns in TABLES.items():
            tx.define(f"DROP TABLE IF EXISTS {name}")
            tx.define(f"CREATE TABLE {name} ({columns})")

    def open_actions(self, tx: Transaction) -> list[str]:
        return [action for (action,) in tx.rows("SELECT DISTINCT action FROM standings")]

    def write(self, tx: Transaction, changes: Sequence[Change], edition: Edition) -> None:
        actions: list[Row] = []
        standings: list[Row] = []
        for change in changes:
            if (case := change.action.case).entries:
                outlook = case.outlook(edition)
                actions.append(_action(case, outlook[0]))
                if not outlook[0].verdict.closed:
                    standings += _standings(case, outlook)
        known = [change.action.id for change in changes if not change.is_new]
        for table, rows in (("actions", actions), ("standings", standings)):
            tx.delete(table, "action", known)
            tx.insert(table, rows)
        new = (record for change in changes for record in change.records)
        tx.insert("dead_letters", [_dead_letter(each) for each in new if each.header.type == Unreadable.TYPE])


def _action(case: Case, span: Span) -> Row:
    prepared, verdict = case.known.prepared, span.verdict
    ending = (verdict.state, verdict.reason) if verdict.closed else (None, None)
    priority, opened = PRIORITIES.index(prepared.priority), micros(case.spans[0].start)
    return (case.action, prepared.workflow, priority, opened, micros(span.start), len(case.entries), *ending)


def _standings(case: Case, outlook: list[Span]) -> Iterator[Row]:
    prepared = case.known.prepared
    about = (micros(outlook[0].start), prepared.workflow, PRIORITIES.index(prepared.priority), int(case.known.imported))
    starts = LONG_AGO  # A time before the last record counts as that record's.
    for span, ends in zip(outlook, [*(span.start for span in outlook[1:]), NEVER], strict=True):
        verdict, held = span.verdict, duty(span, ends)
        yield (
            *(case.action, micros(starts), micros(ends), *about),
            *(verdict.state, verdict.reason, verdict.next, verdict.step),
            verdict.not_before and micros(verdict.not_before),
            *(span.destination, category(verdict), blocker_id(span, prepared.workflow) if span.queued else None),
            *(int(is_urgent(verdict)), micros(span.since), micros(held.clock), ticks(held.period)),
            held.review and micros(held.review),
            *held.holders,
        )
        starts = ends


def _dead_letter(record: Record) -> Row:
    header, (letter, _) = record.header, read_dead_letter(record.body or b"")
    where = (header.seq, letter.sha256[:16], header.action, header.n, letter.subject, text(header.origin))
    return (*where, text(letter.error), letter.size, micros(header.received))
