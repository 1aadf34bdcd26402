"""One transaction's work: deduplicate, judge and record, under the store's write lock."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from msgspec import Struct

from ledger import records, restore_hold
from ledger.aggregate import Action, entry_of
from ledger.intake import KAFKA, DeadLetter, Delivery, Outcome, Permit, dead_letter
from ledger.records import DEAD_LETTERS, HOLD, OWN_SOURCE, Header, Record
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import DEAD_LETTER, DUPLICATE, RECORDED, Ruling
from ledger.rules.erasure import ruling_after
from ledger.rules.events.decode import same_content
from ledger.rules.events.formats import FORMAT
from ledger.rules.events.types import REQUESTS, Data, Erased, Event, Requested, Rerun, Unreadable
from ledger.rules.events.values import to_json
from ledger.rules.refusals import RESTORED
from ledger.rules.state.reruns import record_with_payload
from ledger.store import records_table
from ledger.store.base import Transaction

_RECORDED = Ruling(RECORDED)


class Change(Struct):
    """An action, and those of its records that the projections have not seen."""

    action: Action
    records: list[Record]

    @property
    def is_new(self) -> bool:
        return len(self.records) == self.action.version


@dataclass(eq=False)
class Batch:
    tx: Transaction
    _load: Callable[[Iterable[str]], dict[str, Action]]
    seq: int  # Of the store's newest record, counting this batch's.
    contract_version: ContractVersion
    now: datetime
    marks: Mapping[str, str]

    def __post_init__(self) -> None:
        self.actions: dict[str, Action] = {}
        self.changes: dict[str, Change] = {}
        self.events: list[Action.Event] = []
        self.duplicates = self.dropped = 0
        self._hold_is_recorded = not restore_hold.has_unrecorded(self.marks)

    def load(self, names: Iterable[str]) -> None:
        """Brings these actions up to date, in one query. One that has no record yet is at version 0."""
        self.actions |= self._load({name for name in names if name not in self.actions})

    def action(self, name: str) -> Action:
        if name not in self.actions:
            self.load([name])
        return self.actions[name]

    def receive(self, deliveries: Sequence[Delivery], contents: Sequence[Event | DeadLetter]) -> list[Outcome]:
        self.load(each.subject if isinstance(each, Event) else _stream_of(each) for each in contents)
        return [
            self._event(delivery, content) if isinstance(content, Event) else self._dead_letter(delivery, content)
            for delivery, content in zip(deliveries, contents, strict=True)
        ]

    def record_own(self, stream: str, kind: str, delivery: Delivery, time: datetime | None = None) -> Record:
        """Records something that the ledger itself did, in one of its own streams."""
        action = self.action(stream)
        header = self._header(action, delivery, OWN_SOURCE, str(action.version + 1), kind, time or self.now)
        return self._append(action, header, delivery.body, None)

    def record_hold_changes(self, principal: str = "") -> None:
        """Records the restore hold's pending changes. `principal` is the system's user, if a command made them."""
        self._hold_is_recorded = True
        for change in restore_hold.pop_unrecorded(self.tx):
            delivery = Delivery(to_json(change), "hold", "cli" if principal else "ledger", principal)
            self.record_own(HOLD, change.type, delivery, min(change.time, self.now))

    def erase(self, stream: str, data: Erased, delivery: Delivery) -> int:
        """Removes the body of each of a stream's records, and appends the erasure. Returns how many it removed."""
        action = self.action(stream)
        kept = [_without_body(records.unpack(stored.state)) for stored in self.tx.events_after({stream: 0})]
        for record in kept:
            records_table.overwrite(self.tx, record)
        self.changes[stream] = Change(action, list(kept))  # To the projections it is a new stream, as in a rebuild.
        header = self._header(action, delivery, OWN_SOURCE, str(action.version + 1), Erased.TYPE, self.now)
        self._append(action, header, delivery.body, None if stream.startswith("$") else data)
        return len(kept)

    def _drop(self, action: Action, data: Data) -> Outcome:
        self.dropped += 1
        ruling = ruling_after(data)
        if not action.case.erased:  # An erased dead letter that came again.
            return Outcome(ruling.name, None, 0, None, ruling.why)
        return Outcome(ruling.name, action.id, 0, action.case.span.verdict, ruling.why)

    def _event(self, delivery: Delivery, event: Event) -> Outcome:
        action = self.actions[event.subject]
        if action.erased:
            return self._drop(action, event.data)
        if first := action.records_by_id.get((event.source, event.id)):
            return self._repeat(action, first, delivery)
        case, data = action.case, event.data
        if type(data) is Rerun and (n := record_with_payload(case.known, data)):
            # A repeated rerun is found by its content. An ID derived from the payload would be simpler, but IDs
            # survive an erasure, and the payload could be guessed from it.
            self.duplicates += 1
            return Outcome(DUPLICATE, action.id, n, case.span.verdict, first=RECORDED)
        time = min(event.time or delivery.time or self.now, self.now)
        ruling, judged = _RECORDED, None
        if isinstance(data, REQUESTS):
            judged = case.latest if case.latest > time else None
            if isinstance(data, Requested) and restore_hold.refuses(self.marks, delivery):
                ruling = RESTORED
            else:
                ruling = case.judge(data, self.contract_version, time, delivery.via == KAFKA)
        header = self._header(action, delivery, event.source, event.id, data.TYPE, time, judged, ruling)
        self._append(action, header, delivery.body, data, timed=event.time is not None)
        return outcome_of(action, header, ruling.why)

    def _repeat(self, action: Action, first: Record, delivery: Delivery) -> Outcome:
        header = first.header
        if delivery.skip_if_stored or same_content(first.body or b"", delivery.body):
            self.duplicates += 1
            return Outcome(DUPLICATE, action.id, header.n, action.case.span.verdict, first=header.ruling)
        error = f"the ID {header.id!r} of {header.source!r} came before with other content, in record {header.n}"
        return self._dead_letter(delivery, dead_letter(delivery, error))

    def _dead_letter(self, delivery: Delivery, dead: DeadLetter) -> Outcome:
        action = self.action(_stream_of(dead))
        named = self.action(dead.letter.subject) if dead.letter.subject else action
        if named.erased or action.erased:
            return self._drop(named, dead.letter)
        record = action.records_by_id.get((OWN_SOURCE, dead.letter.sha256))
        if record is None:
            header = self._header(action, delivery, OWN_SOURCE, dead.letter.sha256, Unreadable.TYPE, self.now)
            body = records.dead_letter_body(dead.letter, dead.kept)
            record = self._append(action, header, body, dead.letter if dead.halts else None)
        verdict = action.case.span.verdict if dead.halts else None
        return Outcome(DEAD_LETTER, dead.halts, record.header.n, verdict, dead.letter.error)

    def _header(
        self,
        action: Action,
        delivery: Delivery,
        source: str,
        event_id: str,
        kind: str,
        time: datetime,
        judged: datetime | None = None,
        ruling: Ruling = _RECORDED,
    ) -> Header:
        if not self._hold_is_recorded:
            self.record_hold_changes()
        return Header(
            format=FORMAT,
            seq=self.seq + 1,
            action=action.id,
            n=action.version + 1,
            source=source,
            id=event_id,
            type=kind,
            time=time,
            judged=judged,
            received=self.now,
            via=delivery.via,
            origin=delivery.origin,
            principal=delivery.principal,
            contract=self.contract_version.number,
            ruling=ruling.name,
            covers=ruling.covers,
        )

    def _append(self, action: Action, header: Header, body: bytes, data: Data | None, *, timed: bool = False) -> Record:
        record = records.seal(action.head, header, body)
        entry = None if data is None else entry_of(header, data, timed, self.contract_version)
        self.events.append(action.append(record, entry))
        self.seq += 1
        self.tx.keep_alive()
        change = self.changes.get(header.action) or self.changes.setdefault(header.action, Change(action, []))
        change.records.append(record)
        return record


def outcome_of(action: Action, header: Header, why: str) -> Outcome:
    """The answer to the event that the action has just folded. `why` is a refusal's wording, which is not stored."""
    case = action.case
    entry = case.entries[-1]
    if entry.refused:
        verdict = case.standing(entry.contract_version, header.time).span.verdict
        return Outcome(header.ruling, action.id, header.n, verdict, why)
    permit = _permit(action, header, entry.data) if type(entry.data) is Requested else None
    return Outcome(header.ruling, action.id, header.n, case.span.verdict, permit=permit)


def _permit(action: Action, header: Header, request: Requested) -> Permit:
    evidence = action.case.known.plan.steps[request.step].evidence
    assert evidence and header.covers.lease
    facts = evidence.by_name[request.attempt]
    return Permit(facts.key or "", facts.payload or {}, facts.begun + header.covers.lease)


def _without_body(record: Record) -> Record:
    if records.body_digest(record.salt or b"", record.body or b"") != record.digest:
        problem = "its body does not match its digest, and erasing would hide that; run `rledger verify`"
        raise records.damage(record.header, problem)
    return records.stripped(record)


def _stream_of(dead: DeadLetter) -> str:
    # A letter that halts no action gets a stream of its own, since one shared stream would grow without bound.
    return dead.halts or DEAD_LETTERS + dead.letter.sha256
