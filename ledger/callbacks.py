"""A callback as it is stored: a chain of its own, with the event as it came, and then the steps that it matched."""

import msgspec
from msgspec import Struct

from ledger import records
from ledger.aggregate import Action
from ledger.records import Record
from ledger.rules.callbacks.matching import Match
from ledger.rules.callbacks.names import names_asked
from ledger.rules.events.decode import read_stored_event
from ledger.rules.events.times import micros
from ledger.rules.events.types import CALLBACKS, Callback
from ledger.store.callbacks_table import AMBIGUOUS, DELIVERED, WAITING, CallbackRow, reversal_link

MATCHED = "$callback.matched"


class Matched(Struct, frozen=True):
    """The body of the record that ends a callback's wait. It was delivered if there is just one step."""

    steps: tuple[Match, ...]


class StoredCallback(Struct, frozen=True):
    record: Record
    data: Callback
    timed: bool
    """Whether it stated a time itself."""
    matches: tuple[Match, ...]

    @property
    def state(self) -> str:
        return WAITING if not self.matches else DELIVERED if len(self.matches) == 1 else AMBIGUOUS


def stored_callback(chain: Action) -> StoredCallback | None:
    """None unless this is a callback's chain, and has not been erased."""
    if not (chain.id.startswith(CALLBACKS) and chain.version) or chain.erased:
        return None
    first, *later = chain.records_by_id.values()
    with records.reading_body(first.header):
        event = read_stored_event(first.body or b"", first.header.format)
        matches = msgspec.json.decode(later[0].body or b"", type=Matched).steps if later else ()
    assert type(event.data) is Callback
    return StoredCallback(first, event.data, event.time is not None, matches)


def callback_rows(chain: Action) -> list[CallbackRow]:
    if (stored := stored_callback(chain)) is None:
        return []
    links = {each.action for each in stored.matches} or names_asked(stored.data)
    if stored.state == WAITING and stored.data.result == "reversed":
        links |= {reversal_link(), reversal_link(stored.data.destination)}
    return [CallbackRow(chain.id, link, stored.state, micros(stored.record.header.received)) for link in links]
