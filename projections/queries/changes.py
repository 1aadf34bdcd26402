"""The feed of changes: each new verdict and each granted decision, read from the cases' own timelines."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from operator import attrgetter

from msgspec import Struct

from ledger.application import RecoveryLedger
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import GRANTED
from ledger.rules.events.times import TICK, instant, micros
from ledger.rules.events.types import Decision
from ledger.rules.timeline import Span
from ledger.store import records_table
from ledger.store.base import Transaction
from projections.case.deciders import PersonsChoice, as_choice
from projections.queries.cursors import Cursor, CursorError
from projections.tables import marks
from projections.tables.reading import reading_tables

FROM_NOW = "now"
_RECORDS_A_PAGE = 1_000
_FORECASTS_A_PAGE = 1_000
# Looking for what the clock has changed reads every open action, so it is not done more often than this.
_MICROSECONDS_BETWEEN_LOOKS = 1_000_000
_N = attrgetter("n")
_LAST_N = "SELECT MAX(originator_version) FROM stored_events WHERE originator_id = action"


class Change(Struct, frozen=True):
    action: str
    workflow: str
    n: int
    """How many records the action had."""
    time: datetime
    state: str
    reason: str
    next: str
    step: str | None
    closed: bool
    decision: PersonsChoice | None


class Changes(Struct, frozen=True):
    changes: list[Change]
    cursor: str
    """Give it as `after` to get what follows."""
    more: bool
    """Whether more is waiting already."""


def changes(ledger: RecoveryLedger, after: str | None) -> Changes:
    """What has changed since the cursor `after`, or since the store began. One action's changes are in order.

    A change that the clock or a contract brings comes before the action's next record or, if there is none yet, once
    the reader has had all records.
    """
    applied = micros(ledger.contract_version().applied)
    with reading_tables(ledger) as tx:
        now = micros(ledger.clock())
        if after == FROM_NOW:
            return Changes([], str(Cursor.at_head(tx, now)), False)
        last = _checked(tx, after)
        places = records_table.places_after(tx, last.seq, _RECORDS_A_PAGE)
        moment, more, waiting = last.moment, len(places) == _RECORDS_A_PAGE, dict[str, int]()
        if not more and now - last.moment >= _MICROSECONDS_BETWEEN_LOOKS and marks.REASSESSING not in tx.marks():
            moment, waiting = _changed_without_record(tx, last.moment, now, by_contract=applied > last.moment)
            more = moment < now
        cursor = Cursor.at(tx, places[-1][0] if places else last.seq, moment)
    found = _of_records(ledger, places, instant(last.moment))
    for action, n in waiting.items():
        found += ledger.ask(action, partial(_after_last_record, n, instant(last.moment), instant(moment)))
    return Changes(found, str(cursor), more)


def _checked(tx: Transaction, after: str | None) -> Cursor:
    cursor = Cursor() if after in (None, "", "0") else Cursor.read(after or "")
    if not cursor.is_of(tx):
        raise CursorError("this cursor is of another store, or from before a restore; read again from the start")
    return cursor


def _changed_without_record(tx: Transaction, since: int, now: int, *, by_contract: bool) -> tuple[int, dict[str, int]]:
    """The time up to which this page goes, and the actions that may have changed by then, with their last record."""
    statement = "SELECT action, records, starts FROM standings WHERE starts > ? AND starts <= ?"
    until, rows = now, tx.rows(f"{statement} ORDER BY starts LIMIT ?", [since, now, _FORECASTS_A_PAGE])
    if len(rows) == _FORECASTS_A_PAGE:  # The page must have all that changed at its last instant.
        rows = tx.rows(statement, [since, until := rows[-1][2]])
    found = [(action, n) for action, n, _ in rows]
    if by_contract and since:
        found += tx.rows(f"SELECT action, ({_LAST_N}) FROM actions WHERE closed > ? AND closed <= ?", [since, until])
    return until, dict(sorted(found))


def _of_records(ledger: RecoveryLedger, places: list[tuple[int, str, int]], since: datetime) -> list[Change]:
    by_action: dict[str, dict[int, int]] = {}
    for seq, stream, n in places:
        if not stream.startswith("$"):
            by_action.setdefault(stream, {})[n] = seq
    found = [each for action, seqs in by_action.items() for each in ledger.ask(action, partial(_of_case, seqs, since))]
    return [change for _, change in sorted(found, key=lambda each: each[0])]


def _of_case(seqs: dict[int, int], since: datetime, case: Case, _: ContractVersion) -> list[tuple[int, Change]]:
    """`seqs` has the `seq` of each record that is wanted, by its number."""
    return [(seq, change) for n, seq in seqs.items() for change in _of_record(case, n, since)]


def _of_record(case: Case, n: int, since: datetime) -> Iterator[Change]:
    spans = case.spans
    yield from _unrecorded(case, spans, n - 1, since)
    first = bisect_left(spans, n, key=_N)
    is_its_own = first < len(spans) and spans[first].n == n and spans[first].by == "record"
    entry = None if case.erased else case.entries[n - 1]
    if entry and type(entry.data) is Decision and entry.ruling == GRANTED:
        yield _change(case, spans[first if is_its_own else first - 1], n, entry.time, as_choice(entry.data))
    elif is_its_own and _is_new_verdict(spans, first):
        yield _change(case, spans[first], n, spans[first].start)


def _after_last_record(n: int, since: datetime, until: datetime, case: Case, version: ContractVersion) -> list[Change]:
    spans = case.spans + case.forecast(version, until + TICK)
    return [change for change in _unrecorded(case, spans, n, since) if change.time <= until]


def _unrecorded(case: Case, spans: list[Span], n: int, since: datetime) -> Iterator[Change]:
    """What the clock and contracts changed after record `n`, unless the reader has had it."""
    for place in range(bisect_left(spans, n, key=_N), bisect_right(spans, n, key=_N)):
        span = spans[place]
        if span.by != "record" and span.start > since and _is_new_verdict(spans, place):
            yield _change(case, span, n, span.start)


def _is_new_verdict(spans: list[Span], place: int) -> bool:
    said = attrgetter("verdict.state", "verdict.reason", "verdict.next", "verdict.step")
    return not place or said(spans[place]) != said(spans[place - 1])


def _change(case: Case, span: Span, n: int, time: datetime, decision: PersonsChoice | None = None) -> Change:
    verdict, workflow = span.verdict, case.known.prepared.workflow
    said = (verdict.state, verdict.reason, verdict.next, verdict.step, verdict.closed)
    return Change(case.action, workflow, n, time, *said, decision)
