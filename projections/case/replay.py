"""A case, record by record: each ruling, and each change of verdict, including those caused by time or a contract."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct

from ledger.aggregate import Action
from ledger.application import RecoveryLedger
from ledger.errors import DamageError, LedgerError
from ledger.intake import KAFKA
from ledger.records import Record
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import Entry
from ledger.rules.events.times import TICK, stamp
from ledger.rules.events.types import AboutAttempt, Decision, Own, Requested, Unreadable
from ledger.rules.events.values import from_json
from ledger.rules.state.reruns import other_payloads
from ledger.rules.timeline import Span
from ledger.rules.verdict import Verdict
from projections.case.packet import Packet, packet
from projections.case.summaries import summary

Outline = tuple[str, str, str, str | None]  # A verdict's state, reason, next and step.
ERASED: Outline = ("erased", "erased", "none", None)


class Shift(Struct, frozen=True):
    """A change that came with no record of the action."""

    time: datetime
    by: str
    """`clock` or `contract`."""
    contract: int
    state: str
    reason: str
    next: str
    step: str | None
    stalled: bool


class Replayed(Struct, kw_only=True, omit_defaults=True):
    """One record, and the verdict after it. Its fields are `replay --json`."""

    n: int
    type: str
    time: datetime
    received: datetime
    late: bool
    """A fact that is dated before a record which had already arrived."""
    summary: str
    ruling: str
    why: str | None
    """What would have made a refused request possible."""
    breaches: list[str]
    state: str
    reason: str
    next: str
    step: str | None
    changed: bool
    then: list[Shift]
    """What followed before the next record."""
    source: str
    via: str
    origin: str
    principal: str
    contract: int
    hash: str
    event: Any
    """As it was sent; for a dead letter, what was wrong with it; None once erased."""
    packet: Packet | None = None
    """On the last record of a replay that stops early."""


class Replay(Struct, frozen=True, kw_only=True):
    action: str
    records: list[Replayed]
    total: int
    """How many records the case has today."""
    packet: Packet
    """As it stands now or, with `until`, as it stood then under the contract then in force."""
    case: Case
    version: ContractVersion
    """The contract under which the packet was made."""


def replay(ledger: RecoveryLedger, action: str, now: datetime, until: int | datetime | None = None) -> Replay:
    history = ledger.history(action)
    events, version = history, ledger.contract_version()
    if until is not None:
        events = _events_until(history, until)
        if events[-1].entry is None:
            raise LedgerError(f"{action!r} was erased, so what was known at that point is gone; leave out --until")
        last = events[-1].record.header
        now = until if isinstance(until, datetime) else last.judged or last.time
        recorded_under = ledger.contract_version(last.contract)
        then = version.in_force_at(now) if isinstance(until, datetime) else recorded_under
        version = then if then.number > recorded_under.number else recorded_under
    case, records = Case(action), list[Replayed]()
    for event in events:
        records.append(_replay_record(case, event.record, event.entry, records))
    if not case.entries:
        raise DamageError("its body is missing; run `rledger verify`", action=action, n=1)
    _add_shifts(records, case.forecast(version, now + TICK))
    for n, breaches in breaches_by_record(case).items():
        records[n - 1].breaches = breaches
    shown = packet(case, version, now)
    if until is not None:
        records[-1].packet = shown
    return Replay(action=action, records=records, total=len(history), packet=shown, case=case, version=version)


def _events_until(history: list[Action.Event], until: int | datetime) -> list[Action.Event]:
    headers = [event.record.header for event in history]
    if isinstance(until, int):
        if not 1 <= until <= len(history):
            raise LedgerError(f"{headers[0].action!r} has records 1 to {len(history)}, and no record {until}")
        return history[:until]
    # Go by when the records were received, since that is what the ledger knew. If even the first was received after
    # `until`, the history was loaded later, and only the events' own dates can be used.
    live = headers[0].received <= until
    count = next((i for i, each in enumerate(headers) if (each.received if live else each.time) > until), len(headers))
    if not count:
        raise LedgerError(f"{headers[0].action!r} had no record yet; its first is of {stamp(headers[0].time)}")
    return history[:count]


def _replay_record(case: Case, record: Record, entry: Entry[Any] | None, records: list[Replayed]) -> Replayed:
    header, why, late, changed, state = record.header, None, False, False, ERASED
    if entry is not None:
        why = (case.why_refused(entry, header.via == KAFKA) or None) if entry.refused else None
        late = is_late(entry, case.latest)
        known = len(case.spans)
        case.add(entry)
        _add_shifts(records, (span for span in case.spans[known:] if span.by != "record"))
        verdict = (case.standing(entry.contract_version, entry.time).span if entry.refused else case.span).verdict
        state = outline(verdict)
        changed = not records or (not entry.refused and state != outline((records[-1].then or records)[-1]))
    return told_record(record, entry, state, why=why, late=late, changed=changed)


def is_late(entry: Entry[Any], latest: datetime) -> bool:
    return entry.time < latest and not isinstance(entry.data, Requested | Decision | Unreadable)


def told_record(
    record: Record, entry: Entry[Any] | None, state: Outline, *, why: str | None, late: bool, changed: bool
) -> Replayed:
    header, event = record.header, _event(record, entry)
    return Replayed(
        n=header.n,
        type=header.type,
        time=header.time,
        received=header.received,
        late=late,
        summary=summary(entry.data) + " [time inferred]" * _is_inferred(event) if entry else f"{header.type} (erased)",
        ruling=header.ruling,
        why=why,
        breaches=[],
        state=state[0],
        reason=state[1],
        next=state[2],
        step=state[3],
        changed=changed,
        then=[],
        source=header.source,
        via=header.via,
        origin=header.origin,
        principal=header.principal,
        contract=header.contract,
        hash=record.hash.hex(),
        event=event,
    )


def _event(record: Record, entry: Entry[Any] | None) -> Any:
    if entry and isinstance(entry.data, Unreadable | Own):
        return {"type": entry.data.TYPE, "subject": record.header.action, "data": entry.data}
    return from_json(record.body.removeprefix(BOM_UTF8)) if record.body else None


def _is_inferred(event: Any) -> bool:
    """Whether an importer estimated the event's time. The reader must not take that for the engine's own time."""
    data = event.get("data") if event else None
    return isinstance(data, dict) and data.get("time_inferred") is True


def _add_shifts(records: Sequence[Replayed], spans: Iterable[Span]) -> None:
    for span in spans:
        # A refused request adds no spans, so a change from before it shows up only now. It belongs before that request.
        place = len(records) - 1
        while place and records[place].ruling not in ("recorded", "granted") and records[place].time >= span.start:
            place -= 1
        records[place].then.append(shift_of(span))


def shift_of(span: Span) -> Shift:
    return Shift(span.start, span.by, span.contract_version.number, *outline(span.verdict), span.stalled)


def outline(verdict: Verdict | Replayed | Shift) -> Outline:
    return verdict.state, verdict.reason, verdict.next, verdict.step


def breaches_by_record(case: Case) -> dict[int, list[str]]:
    if not (breaches := case.breaches()):
        return {}
    first: dict[tuple[str, str, datetime], int] = {}
    for entry in case.entries:
        data = entry.data
        if isinstance(data, AboutAttempt) and not entry.refused:
            first.setdefault((data.step, data.attempt, entry.time), entry.n)
    for step in case.known.plan.steps.values():
        first |= {(step.name, "", entry.time): entry.n for entry in other_payloads(case.known, step)}
    found: dict[int, list[str]] = {}
    for breach in breaches:
        found.setdefault(first[breach.step, breach.attempt, breach.time], []).append(breach.name)
    return found
