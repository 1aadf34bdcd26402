"""A few records of a case as `replay` tells them, taken from a case that is already folded. It is for long cases."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from ledger.aggregate import Action
from ledger.application import RecoveryLedger
from ledger.intake import KAFKA
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import GRANTED, RECORDED, Entry
from ledger.rules.events.times import LONG_AGO, TICK
from ledger.rules.events.types import Unreadable
from ledger.rules.timeline import Span
from projections.case.replay import (
    ERASED,
    Outline,
    Replayed,
    breaches_by_record,
    is_late,
    outline,
    shift_of,
    told_record,
)

# A refusal is worded by folding the case up to it. Beyond this record that takes too long, and it has only its name.
_LAST_EXPLAINED = 2_000


def stored(ledger: RecoveryLedger, action: str, first: int, last: int) -> list[Action.Event]:
    found = ledger.events.get(action, gt=first - 1, lte=last)
    return [each for each in found if isinstance(each, Action.Event)]


def excerpt(case: Case, events: Sequence[Action.Event], version: ContractVersion, now: datetime) -> list[Replayed]:
    """`events` are consecutive records of the case."""
    first, state = events[0].record.header.n, ERASED
    spans = _spans_by_record(case, version, now)
    if before := [n for n in spans if n < first]:
        state = outline(spans[max(before)][-1].verdict)
    latest = max(map(_date, case.entries[: first - 1]), default=LONG_AGO)
    whys, breaches, records = _whys(case, events), breaches_by_record(case), []
    for event in events:
        n, entry = event.record.header.n, event.entry
        own = [outline(span.verdict) for span in spans.get(n, ()) if span.by == "record"]
        after: Outline = own[-1] if own else state
        late = entry is not None and is_late(entry, latest)
        record = told_record(event.record, entry, after, why=whys.get(n), late=late, changed=after != state)
        record.then = [shift_of(span) for span in spans.get(n, ()) if span.by != "record"]
        record.breaches = breaches.get(n, [])
        records.append(record)
        state, latest = outline(record.then[-1]) if record.then else after, max(latest, _date(entry))
    return records


def _date(entry: Entry[Any] | None) -> datetime:
    return LONG_AGO if entry is None or entry.refused or isinstance(entry.data, Unreadable) else entry.time


def _spans_by_record(case: Case, version: ContractVersion, now: datetime) -> dict[int, list[Span]]:
    found = defaultdict(list)
    for span in [*case.spans, *case.forecast(version, now + TICK)]:
        n = span.n
        # A change that came by itself belongs before the refused requests that met it.
        while span.by != "record" and n > 1 and _met(case.entries[n - 1], span):
            n -= 1
        found[n].append(span)
    return found


def _met(entry: Entry[Any], span: Span) -> bool:
    return entry.ruling not in (RECORDED, GRANTED) and entry.time >= span.start


def _whys(case: Case, events: Sequence[Action.Event]) -> dict[int, str]:
    headers = (each.record.header for each in events if each.entry and each.entry.refused)
    by_topic = {header.n: header.via == KAFKA for header in headers if header.n <= _LAST_EXPLAINED}
    again, whys = Case(case.action), {}
    for entry in case.entries[: max(by_topic, default=0)]:
        if entry.n in by_topic and (why := again.why_refused(entry, by_topic[entry.n])):
            whys[entry.n] = why
        again.add(entry)
    return whys
