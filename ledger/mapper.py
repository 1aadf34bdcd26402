"""Turns stored rows into events and actions, and events into rows."""

from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any, cast

import msgspec
from eventsourcing.persistence import Mapper, StoredEvent

from ledger import records
from ledger.aggregate import Action, entry_of
from ledger.errors import StoreError
from ledger.records import Record
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import Entry
from ledger.rules.events.decode import UnreadableError, read_stored_event
from ledger.rules.events.types import OWN_TYPES, Unreadable

Versions = Callable[[int], ContractVersion]
"""Looks up a contract by its number."""


def read_entry(record: Record, version: Versions) -> Entry[Any] | None:
    header, body = record.header, record.body
    if body is None or header.action[0] == "$":
        return None
    if header.type == Unreadable.TYPE:
        return entry_of(header, records.read_dead_letter(body)[0], False, version(header.contract))
    if own := OWN_TYPES.get(header.type):
        return entry_of(header, msgspec.json.decode(body, type=own), False, version(header.contract))
    event = read_stored_event(body, header.format)
    return entry_of(header, event.data, event.time is not None, version(header.contract))


def fold(
    actions: Mapping[str, Action], stored: Iterable[tuple[str, int, bytes]], version: Versions
) -> dict[str, list[Record]]:
    """Adds to each action its next records, which must come together and in order. Returns them by action."""
    folded = {}
    for name, rows in groupby(stored, itemgetter(0)):
        action, own, entries = actions[name], [], []
        for expected, (_, n, packed) in enumerate(rows, action.version + 1):
            try:
                record = records.unpack(packed)
                if record.header.n != expected or record.header.action != name:
                    raise StoreError(f"record {expected} of {name!r} is missing; run `rledger verify`")
                entry = read_entry(record, version)
            except (msgspec.DecodeError, UnreadableError) as error:
                raise _damaged(name, n, error) from None
            own.append(record)
            if entry is not None:
                entries.append(entry)
        action.replay(own, entries)
        folded[name] = own
    return folded


class _Stored(msgspec.Struct, gc=False):
    """Has the fields of the library's `StoredEvent`, which takes several times as long to make, under the lock."""

    originator_id: str
    originator_version: int
    topic: str
    state: bytes


class RecordMapper(Mapper[str]):
    def __init__(self, version: Versions) -> None:
        self.contract_version = version

    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        state = records.pack(domain_event.record)
        stored = _Stored(domain_event.originator_id, domain_event.originator_version, domain_event.TOPIC, state)
        return cast(StoredEvent, stored)

    def to_domain_event(self, stored_event: StoredEvent) -> Action.Event:
        try:
            record = records.unpack(stored_event.state)
            header, entry = record.header, read_entry(record, self.contract_version)
        except (msgspec.DecodeError, UnreadableError) as error:
            raise _damaged(str(stored_event.originator_id), stored_event.originator_version, error) from None
        kind = Action.Opened if header.n == 1 else Action.Recorded
        return kind(header.action, header.n, header.received, record, entry)


def _damaged(stream: str, n: int, error: Exception) -> StoreError:
    return StoreError(f"record {n} of {stream!r} is damaged ({error}); run `rledger verify`")
