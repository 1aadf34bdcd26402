"""The `Action` aggregate: one chain of records, and the case that they fold into."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, ClassVar

import msgspec
from eventsourcing.domain import BaseAggregate, CanInitAggregate, CanMutateAggregate
from eventsourcing.persistence import Mapper, StoredEvent

from ledger import records
from ledger.errors import StoreError
from ledger.records import NO_HASH, Header, Record
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import Entry
from ledger.rules.events.decode import UnreadableError, read_stored_event
from ledger.rules.events.types import Data, Erased, Unreadable


class Action(BaseAggregate[str]):
    """A stream of the ledger's own, whose ID starts with $, is also an `Action`. Its case stays empty."""

    # Stored rows name these topics, so that moving this file never breaks a store.
    TOPIC = "rledger:action"

    class Event(msgspec.Struct, CanMutateAggregate[str], frozen=True, dict=True):
        originator_id: str
        originator_version: int
        timestamp: datetime
        record: Record
        entry: Entry[Any] | None

        def apply(self, aggregate: Action) -> None:
            aggregate.add_record(self.record, self.entry)

    class Opened(Event, CanInitAggregate[str], frozen=True):
        TOPIC: ClassVar[str] = "rledger:opened"

        def mutate(self, aggregate: Any) -> Any:
            # The library's `mutate` inspects the constructor's signature, which costs as much as folding ten records.
            action = Action.blank(self.originator_id, self.timestamp)
            return CanMutateAggregate.mutate(self, action)

    class Recorded(Event, frozen=True):
        TOPIC: ClassVar[str] = "rledger:recorded"

    def __init__(self) -> None:
        self.case = Case(self.id)
        self.head = NO_HASH
        self.records_by_id: dict[tuple[str, str], Record] = {}  # By `source` and `id`, to find repeats.
        self.weight = 0  # Roughly the bytes of memory that it takes.
        self.erased = False
        self.projected: object = None  # The projector's state. Kept here so that a failed commit discards it too.

    @classmethod
    def blank(cls, action: str, time: datetime) -> Action:
        """An action that has no record yet, and so is at version 0."""
        blank = cls.__new__(cls)
        blank.__base_init__(action, 0, time)
        cls.__init__(blank)
        return blank

    def append(self, record: Record, entry: Entry[Any] | None) -> Action.Event:
        event = event_of(record, entry)
        self._version = event.originator_version  # The caller has numbered it, so `mutate` need not check that.
        self.add_record(record, entry)
        return event

    def add_record(self, record: Record, entry: Entry[Any] | None) -> None:
        header = record.header
        if records.is_erasure(header):
            # This is also how a process that has the action in its cache learns of another's erasure.
            self.erased, self.records_by_id, self.weight = True, {}, 0
        self.head = record.hash
        self.records_by_id[header.source, header.id] = record
        size = len(record.body or b"")
        self.weight += weight_of(1, size)
        if record.body and size > 1_000:  # Many small JSON values: each takes over 100 bytes once it is decoded.
            self.weight += 120 * record.body.count(b",")
        if entry is not None:
            self.case.add(entry)


def weight_of(count: int, size: int) -> int:
    """Roughly the memory that this many records, of this size in all, take once they are folded."""
    return 3_000 * count + 4 * size


def event_of(record: Record, entry: Entry[Any] | None) -> Action.Event:
    header = record.header
    kind = Action.Opened if header.n == 1 else Action.Recorded
    return kind(header.action, header.n, header.received, record, entry)


def topic_of(header: Header) -> str:
    return Action.Opened.TOPIC if header.n == 1 else Action.Recorded.TOPIC


def entry_of(header: Header, data: Data, timed: bool, version: ContractVersion) -> Entry[Any]:
    return Entry(
        format=header.format,
        n=header.n,
        source=header.source,
        id=header.id,
        data=data,
        time=header.judged or header.time,
        own_time=header.time,
        timed=timed,
        contract_version=version,
        ruling=header.ruling,
        covers=header.covers,
    )


def read_entry(record: Record, version: Callable[[int], ContractVersion]) -> Entry[Any] | None:
    header, body = record.header, record.body
    if body is None or header.action.startswith("$"):
        return None
    if header.type == Unreadable.TYPE:
        return entry_of(header, records.read_dead_letter(body)[0], False, version(header.contract))
    if records.is_erasure(header):
        return entry_of(header, msgspec.json.decode(body, type=Erased), False, version(header.contract))
    event = read_stored_event(body, header.format)
    return entry_of(header, event.data, event.time is not None, version(header.contract))


class RecordMapper(Mapper[str]):
    """Converts between stored rows and events. `version` looks up a contract by its number."""

    def __init__(self, version: Callable[[int], ContractVersion]) -> None:
        self.contract_version = version

    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        state = records.pack(domain_event.record)
        return StoredEvent(domain_event.originator_id, domain_event.originator_version, domain_event.TOPIC, state)

    def to_domain_event(self, stored_event: StoredEvent) -> Action.Event:
        try:
            record = records.unpack(stored_event.state)
            return event_of(record, read_entry(record, self.contract_version))
        except (msgspec.DecodeError, UnreadableError) as error:
            which = f"record {stored_event.originator_version} of {stored_event.originator_id!r}"
            raise StoreError(f"{which} is damaged ({error}); run `rledger verify`") from None

    def fold(self, actions: Mapping[str, Action], stored_events: Iterable[StoredEvent]) -> list[Record]:
        """Applies each event to its action, and returns the events' records."""
        folded = []
        for stored in stored_events:
            event, action = self.to_domain_event(stored), actions[str(stored.originator_id)]
            if (event.originator_id, event.originator_version) != (action.id, action.version + 1):
                raise StoreError(f"record {action.version + 1} of {action.id!r} is missing; run `rledger verify`")
            action.append(event.record, event.entry)
            folded.append(event.record)
        return folded
