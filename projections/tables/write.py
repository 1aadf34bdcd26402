"""The read models' tables, and the rows that a case gives them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import astuple

from ledger.aggregate import Action
from ledger.batch import Change
from ledger.records import Record, read_dead_letter, reading_body
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.times import LONG_AGO, NEVER
from ledger.rules.events.types import PRIORITIES, Unreadable
from ledger.rules.owners import blocker_id, category, duty, is_urgent
from ledger.rules.timeline import Span
from ledger.store.base import Row, Transaction
from projections.tables.breaches import breaches_column
from projections.tables.collect import Tally
from projections.tables.columns import micros, text, ticks
from projections.tables.ddl import renew
from projections.tables.episodes import Course
from projections.tables.sql_views import views

TABLES = {
    # One row an action. `state` and `reason` are set once it is closed. `ahead` is JSON: the episodes and stretches
    # that no record has ended, future ones included. Keeping them here spares an untroubled action any other row.
    "actions": """action TEXT PRIMARY KEY, workflow TEXT NOT NULL, priority BIGINT NOT NULL, opened BIGINT NOT NULL,
        latest BIGINT NOT NULL, records BIGINT NOT NULL, state TEXT, reason TEXT,
        planned BIGINT NOT NULL, attempts BIGINT NOT NULL, attempted BIGINT NOT NULL, known_n BIGINT NOT NULL,
        reopened BIGINT NOT NULL, harmed BIGINT NOT NULL, duplicated BIGINT, breaches TEXT,
        destinations TEXT NOT NULL, identifiers TEXT NOT NULL, ahead_from BIGINT, ahead TEXT""",
    # The open actions only: one row for each stretch of time from their last record on, future ones included.
    # So a reader picks the rows that hold now, and no job has to run when a lease ends.
    "standings": """action TEXT NOT NULL, starts BIGINT NOT NULL, ends BIGINT NOT NULL, latest BIGINT NOT NULL,
        workflow TEXT NOT NULL, priority BIGINT NOT NULL, imported BIGINT NOT NULL,
        state TEXT NOT NULL, reason TEXT NOT NULL, next TEXT NOT NULL, step TEXT, not_before BIGINT,
        destination TEXT NOT NULL, category TEXT NOT NULL, blocker TEXT, urgent BIGINT NOT NULL,
        since BIGINT NOT NULL, clock BIGINT NOT NULL, period BIGINT NOT NULL, review BIGINT,
        holder0 TEXT NOT NULL, holder1 TEXT NOT NULL, holder2 TEXT NOT NULL, escalated BIGINT NOT NULL,
        by_exception BIGINT NOT NULL, PRIMARY KEY (action, starts)""",
    "dead_letters": """seq BIGINT PRIMARY KEY, id TEXT NOT NULL, stream TEXT NOT NULL, n BIGINT NOT NULL,
        subject TEXT, origin TEXT NOT NULL, error TEXT NOT NULL, size BIGINT NOT NULL, received BIGINT NOT NULL""",
    # The rest only grow. Their rows are `Episode`, `Stretch` and `Remark`, field for field.
    "episodes": """action TEXT NOT NULL, place BIGINT NOT NULL, n BIGINT NOT NULL, began BIGINT NOT NULL,
        cause TEXT NOT NULL, reason TEXT NOT NULL, category TEXT NOT NULL, destination TEXT NOT NULL,
        target BIGINT NOT NULL, effect BIGINT NOT NULL, ended BIGINT NOT NULL, review BIGINT, escalated BIGINT,
        resolved BIGINT, answered_n BIGINT, choice TEXT, recommendation TEXT, minutes DOUBLE PRECISION,
        handovers BIGINT NOT NULL, PRIMARY KEY (action, place)""",
    "stretches": """action TEXT NOT NULL, place BIGINT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
        began BIGINT NOT NULL, ended BIGINT NOT NULL, ending TEXT, PRIMARY KEY (action, place)""",
    "remarks": """action TEXT NOT NULL, n BIGINT NOT NULL, place BIGINT NOT NULL, time BIGINT NOT NULL,
        kind TEXT NOT NULL, cause TEXT, value TEXT NOT NULL, PRIMARY KEY (action, n, place)""",
    "identifiers": "action TEXT NOT NULL, place BIGINT NOT NULL, identifier TEXT NOT NULL, PRIMARY KEY (action, place)",
}
_encode = msgspec.json.Encoder().encode


class Tables:
    """The ledger's `Projector`."""

    # Raise it whenever a table, or a rule behind its rows, changes: stores then rebuild when they are opened.
    version = "4"

    def reset(self, tx: Transaction) -> None:
        renew(tx, TABLES, views(tx.dialect))

    def open_actions(self, tx: Transaction) -> list[str]:
        return [action for (action,) in tx.rows("SELECT DISTINCT action FROM standings")]

    def write(self, tx: Transaction, changes: Sequence[Change], version: ContractVersion) -> None:
        rows: dict[str, list[Row]] = defaultdict(list)
        for change in changes:
            if change.action.case.entries:
                _project(change, version, rows)
        known = [change.action.id for change in changes if not change.is_new]
        tx.delete("actions", "action", known)
        tx.delete("standings", "action", known)
        new = (record for change in changes for record in change.records)
        rows["dead_letters"] = [_dead_letter(each) for each in new if each.header.type == Unreadable.TYPE and each.body]
        for table, added in rows.items():
            tx.insert(table, added)

    def forget(self, tx: Transaction, streams: Sequence[str]) -> None:
        for table in TABLES:
            tx.delete(table, "stream" if table == "dead_letters" else "action", streams)


def _project(change: Change, version: ContractVersion, rows: dict[str, list[Row]]) -> None:
    case, tally = change.action.case, _tally_of(change.action)
    tally.catch_up(case, change.records[0].header.n if change.records else None)
    course, span = tally.course, case.span
    if course.episodes or course.stretches or tally.remarks or tally.overflow:
        rows["episodes"] += map(astuple, course.episodes)
        rows["stretches"] += map(astuple, course.stretches)
        rows["remarks"] += map(astuple, tally.remarks)
        rows["identifiers"] += tally.overflow
        tally.forget_rows()
    outlook = case.outlook(version)
    if not span.verdict.closed:
        # The outlook answers every time under the current contract; the metrics keep to what each contract said.
        course = tally.carried_through(outlook[1:] if outlook[0] is span else case.forecast(version))
    rows["actions"].append(_action(case, outlook[0], tally, course))
    if not outlook[0].verdict.closed:
        rows["standings"] += _standings(case, outlook)


def _tally_of(action: Action) -> Tally:
    tally = action.projected
    if not isinstance(tally, Tally) or tally.spans is not action.case.spans:  # A case's first date redraws its spans.
        tally = action.projected = Tally(action.case)
    return tally


def _action(case: Case, span: Span, tally: Tally, course: Course) -> Row:
    prepared, verdict = case.known.prepared, span.verdict
    opened = case.erased.data.opened if case.erased else case.spans[0].start
    return (
        *(case.action, prepared.workflow, PRIORITIES.index(prepared.priority)),
        *(micros(opened), micros(span.start), case.entries[-1].n),
        *((verdict.state, verdict.reason) if verdict.closed else (None, None)),
        *(int(tally.plan is not None), tally.attempts, len(tally.tried), course.known_n),
        *(int(course.reopened), int(course.harmed), course.duplicated, breaches_column(case, tally.may_have_breach)),
        *("\n".join(tally.destinations), tally.inline),
        *_ahead(course),
    )


def _ahead(course: Course) -> tuple[int | None, str | None]:
    if not (course.episode or course.episodes or course.doubts or course.stretches):
        return None, None
    episodes = [*course.episodes, course.episode] if course.episode else course.episodes
    stretches = [*course.stretches, *course.doubts.values(), *filter(None, [course.stay])]
    return min(each.began for each in stretches), _encode((episodes, stretches)).decode()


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
            *(*held.holders, int(span.escalated), int(verdict.raised_as is not None)),
        )
        starts = ends


def _dead_letter(record: Record) -> Row:
    with reading_body(header := record.header):
        letter, _ = read_dead_letter(record.body or b"")
    where = (header.seq, letter.sha256[:16], header.action, header.n, letter.subject, text(header.origin))
    return (*where, text(letter.error), letter.size, micros(header.received))
