"""What `RecoveryLedger.record` takes and returns, and how a delivery is read as an event or a dead letter."""

from datetime import datetime
from functools import cached_property
from hashlib import sha256

from msgspec import Struct

from ledger.rules.entry import DEAD_LETTER, DUPLICATE, NOT_REFUSALS
from ledger.rules.events.decode import UnreadableError, action_id, address, is_foreign, read_event, too_large
from ledger.rules.events.types import MAX_EVENT_BYTES, Event, Unreadable
from ledger.rules.events.values import Fields
from ledger.rules.verdict import Verdict

KEPT_OF_OVERSIZED = 64 * 1024
KAFKA = "kafka"


class Delivery(Struct, frozen=True, gc=False):
    """An event's bytes, and how they came."""

    body: bytes
    origin: str
    """Where exactly: a file and line, or a topic, partition and offset."""
    via: str
    """The channel: "file", "kafka", "cli" and so on."""
    principal: str = ""
    key: str | None = None
    """The Kafka message's key and time, which stand in for an unreadable `subject` and a missing `time`."""
    time: datetime | None = None
    headers: tuple[tuple[str, str], ...] = ()
    """The Kafka message's headers. A dead letter keeps them."""
    problem: str | None = None
    """Set by a reader that already knows why this is no event."""
    whole: tuple[int, str] | None = None
    """The length and SHA-256 of something too large to keep, of which `body` is only the start."""
    skip_if_stored: bool = False
    """Count it as a duplicate if its ID is already stored, even with other content."""
    event: Event | None = None
    """What `read_event` gave for `body`, if the sender has had to read it already."""


class DeadLetter(Struct, frozen=True):
    letter: Unreadable
    kept: bytes
    halts: str | None
    """The action that must now wait for a person, because this may be evidence about it that cannot be read."""


class Permit(Struct, frozen=True, gc=False):
    key: str
    payload: Fields
    expires: datetime


class Outcome(Struct, frozen=True, gc=False):
    """The ledger's answer to one delivery."""

    ruling: str
    action: str | None
    n: int
    """The number of its record, or of the record that it repeats; 0 if it was dropped."""
    verdict: Verdict | None
    """For a request, the verdict at the request's time. Otherwise, at the latest time in the case."""
    why: str = ""
    first: str | None = None
    """For a duplicate: the first ruling."""
    permit: Permit | None = None
    waits: str | None = None
    """For a callback that no step has got: its chain."""
    delivered: tuple[str, ...] = ()
    """The chains of the callbacks that had been waiting for this record."""

    @property
    def refused(self) -> bool:
        return self.ruling not in NOT_REFUSALS


class Counts(Struct, dict=True):
    recorded: int = 0
    refused: int = 0
    duplicates: int = 0
    dead_letters: int = 0
    dropped: int = 0
    """Events for an erased action. A request among them is `refused` as well."""
    waiting: int = 0
    """The callbacks among all these that no step has got so far."""

    @cached_property
    def _waiting(self) -> set[str]:
        return set()

    def add(self, outcomes: list[Outcome]) -> None:
        for outcome in outcomes:
            if outcome.waits or outcome.delivered:
                self._waiting.update(filter(None, [outcome.waits]))
                self._waiting.difference_update(outcome.delivered)
                self.waiting = len(self._waiting)
            if outcome.ruling == DUPLICATE:
                self.duplicates += 1
            elif outcome.ruling == DEAD_LETTER:
                self.dead_letters += 1
            elif not outcome.n:
                self.dropped += 1
                self.refused += outcome.refused
            else:
                self.recorded += 1
                self.refused += outcome.refused


def read(delivery: Delivery) -> Event | DeadLetter:
    if delivery.event:
        return delivery.event
    if delivery.whole:
        return dead_letter(delivery, too_large(delivery.whole[0]))
    if delivery.problem:
        return dead_letter(delivery, delivery.problem)
    try:
        return read_event(delivery.body)
    except UnreadableError as error:
        return dead_letter(delivery, str(error))


def dead_letter(delivery: Delivery, error: str) -> DeadLetter:
    body = delivery.body
    size, digest = delivery.whole or (len(body), sha256(body).hexdigest())
    subject, type_name = address(body)
    subject = subject or action_id(delivery.key)
    letter = Unreadable(error=error, subject=subject, size=size, sha256=digest, headers=delivery.headers)
    kept = body if size <= MAX_EVENT_BYTES else body[:KEPT_OF_OVERSIZED]
    return DeadLetter(letter, kept, None if is_foreign(type_name) else subject)
