"""Writes the rows that a case gives to the projections' tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import astuple

from ledger.aggregate import Action
from ledger.batch import Change
from ledger.records import Record, read_dead_letter, reading_body
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.times import LONG_AGO, NEVER, TICK, micros
from ledger.rules.events.types import PRIORITIES, Unreadable
from ledger.rules.owners import blocker_id, duty
from ledger.rules.timeline import Span
from ledger.store.base import Row, Transaction
from projections.tables.breaches import breaches_column
from projections.tables.collect import Collector
from projections.tables.ddl import TABLES, renew, row_maker, text
from projections.tables.episodes import EpisodeFold
from projections.tables.sql_views import views

_action_row, _standing_row, _letter_row = map(row_maker, ("actions", "standings", "dead_letters"))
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
    case, collector = change.action.case, _collector_of(change.action)
    collector.catch_up(case, change.records[0].header.n if change.records else None)
    fold, span = collector.fold, case.span
    if fold.episodes or fold.stretches or collector.remarks or collector.overflow:
        rows["episodes"] += map(astuple, fold.episodes)
        rows["stretches"] += map(astuple, fold.stretches)
        rows["remarks"] += map(astuple, collector.remarks)
        rows["identifiers"] += collector.overflow
        collector.forget_rows()
    outlook = case.outlook(version)
    if not span.verdict.closed:
        # `outlook` applies today's contract to all times. The metrics need the contract that was in force at each time.
        fold = collector.with_forecast(outlook[1:] if outlook[0] is span else case.forecast(version))
    rows["actions"].append(_action(case, outlook[0], collector, fold))
    if not outlook[0].verdict.closed:
        rows["standings"] += _standings(case, outlook)


def _collector_of(action: Action) -> Collector:
    collector = action.projected
    # The first dated record replaces `case.spans`, so a collector of the old list is out of date.
    if not isinstance(collector, Collector) or collector.spans is not action.case.spans:
        collector = action.projected = Collector(action.case)
    return collector


def _action(case: Case, span: Span, collector: Collector, fold: EpisodeFold) -> Row:
    prepared, verdict = case.known.prepared, span.verdict
    opened = case.erased.data.opened if case.erased else case.spans[0].start
    ahead_from, ahead = _ahead(fold)
    cells = {
        "action": case.action,
        "workflow": prepared.workflow,
        "priority": PRIORITIES.index(prepared.priority),
        "opened": micros(opened),
        "latest": micros(span.start),
        "records": case.entries[-1].n,
        "state": verdict.state if verdict.closed else None,
        "reason": verdict.reason if verdict.closed else None,
        "planned": int(collector.plan is not None),
        "attempts": collector.attempts,
        "attempted": len(collector.tried),
        "known_n": fold.known_n,
        "reopened": int(fold.reopened),
        "harmed": int(fold.harmed),
        "duplicated": fold.duplicated,
        "breaches": breaches_column(case, collector.may_have_breach),
        "destinations": "\n".join(collector.destinations),
        "identifiers": collector.inline,
        "ahead_from": ahead_from,
        "ahead": ahead,
    }
    return _action_row(cells)


def _ahead(fold: EpisodeFold) -> tuple[int | None, str | None]:
    if not (fold.episode or fold.episodes or fold.doubts or fold.stretches):
        return None, None
    episodes = [*fold.episodes, fold.episode] if fold.episode else fold.episodes
    stretches = [*fold.stretches, *fold.doubts.values(), *filter(None, [fold.stay])]
    return min(each.began for each in stretches), _encode((episodes, stretches)).decode()


def _standings(case: Case, outlook: list[Span]) -> Iterator[Row]:
    prepared = case.known.prepared
    starts = LONG_AGO  # A question about a time before the last record gets that record's answer.
    for span, ends in zip(outlook, [*(span.start for span in outlook[1:]), NEVER], strict=True):
        verdict, owned = span.verdict, duty(span, ends)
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
