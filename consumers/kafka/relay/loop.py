"""Sends every record to the ledger topic, in order and at least once."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from consumers.files.read import BATCH_BYTES, BATCH_EVENTS
from consumers.kafka import positions
from consumers.kafka.client.outages import UNAVAILABLE, Interval, Outages, log
from consumers.kafka.client.sending import Message, Sender
from consumers.kafka.client.topics import Topic, Topics
from consumers.kafka.positions import Checked, Relayed
from consumers.kafka.relay.answers import OutcomeReplay, message_value
from consumers.kafka.relay.ownership import ForeignRecordError, Ownership
from consumers.kafka.relay.recent import Recent
from ledger import records, restore_hold
from ledger.aggregate import Action
from ledger.application import RecoveryLedger
from ledger.errors import LedgerError
from ledger.intake import Outcome
from ledger.records import Record
from ledger.store import records_table
from ledger.store.base import Transaction

_TURN = 0.5  # Seconds. A consumer that relays must get back to its poll.
_RETRY_UNAVAILABLE, _RETRY_REFUSED = 1.0, 30.0
_FIRST_FEW = 100


class Relay:
    """Several may run at once. Each goes on from a position that Kafka confirmed, so they only cause repeats."""

    def __init__(self, ledger: RecoveryLedger, topics: Topics) -> None:
        self.relayed = 0
        self._ledger, self._topics = ledger, topics
        self._topic = Topic(topics.cluster.ledger_topic, "", ())
        self._sender: Sender | None = None
        self._sent = self._confirmed = self._saved = Relayed()
        self._unconfirmed = 0
        self._ownership, self._saved_check = Ownership(ledger.store, topics, self._topic), Checked()
        self._replay = OutcomeReplay(ledger)
        self._recent = Recent()
        self._outages, self._saves, self._checks = Outages("relay"), Interval(1), Interval(1)
        self._retry_at = 0.0

    def run(self, stopped: Callable[[], bool], *, until_idle: bool = False) -> bool:
        """Returns whether it ended because all was done."""
        while not stopped():
            with self._outages.waited_out():
                if self.finish() if until_idle else self.advance():
                    if until_idle:
                        return True
                    time.sleep(0.1)
        return False

    def run_or_back_off(self, work: Callable[[], object]) -> None:
        """For a consumer, which must go on even if the relay fails. After a fault, calls do nothing for a while."""
        if time.monotonic() < self._retry_at:
            return
        try:
            work()
        except LedgerError as error:
            self._outages.report(error)
            self._retry_at = time.monotonic() + (
                _RETRY_UNAVAILABLE if isinstance(error, UNAVAILABLE) else _RETRY_REFUSED
            )

    def remember(self, events: Sequence[Action.Event], outcomes: Sequence[Outcome]) -> None:
        """Takes all the records that this process has just committed, and the answers that it gave."""
        self._recent.add(events, outcomes)

    def start(self) -> None:
        self._topic = self._topics.get(self._topic.name)
        self._ownership = Ownership(self._ledger.store, self._topics, self._topic)
        with self._reset_on_fault():
            self._ownership.check()
        with self._ledger.store.reading() as tx:
            self._sent = self._confirmed = self._saved = positions.relayed_to(tx, self._topic)
        self._replay, self._unconfirmed = OutcomeReplay(self._ledger), 0
        self._sender = Sender(self._topics.cluster, self._topic)
        self._outages.end()
        log.info("relaying", extra={"topic": self._topic.name, "after": self._sent.seq})

    def advance(self) -> bool:
        """Sends for a short while. Returns whether all is sent, though the last of it may not be confirmed yet."""
        with self._reset_on_fault():
            deadline = time.monotonic() + _TURN
            while time.monotonic() < deadline:
                if self._sender is None:
                    self.start()
                if self._saves.is_due():
                    self._save()
                if self._sender is not None and self._send_page(self._sender):
                    return True
        return False

    def finish(self) -> bool:
        """Returns whether every record is on the topic."""
        if not (self.advance() and self.advance() and self._sent == self._confirmed):
            return False
        with self._reset_on_fault():
            self._save()
            if self._sender is not None:
                self._ownership.check()
        return self._sender is not None

    def close(self) -> None:
        with suppress(LedgerError):  # If the position is not saved, the next relay only sends some records again.
            if self._sender is not None:
                self._confirm(self._sender, 3)
                self._save()
        self._drop_sender()

    @contextmanager
    def _reset_on_fault(self) -> Iterator[None]:
        try:
            yield
        except LedgerError as error:
            self._drop_sender()  # After a failed message, later ones must not go ahead of it.
            if isinstance(error, ForeignRecordError):
                self._consider_restore_hold()
            raise

    def _send_page(self, sender: Sender) -> bool:
        """Returns whether it was the last."""
        with self._ledger.store.reading() as tx:
            stored = positions.relayed_to(tx, self._topic)
            if not self._ownership.store_still_has(tx, self._sent):
                self._drop_sender()  # The store was set back.
                return False
            after = max(self._sent.seq, stored.seq)
            recent = self._recent.all_after(tx, after)
            page, is_last = (recent, True) if recent else _page(tx, after)
        if not self._confirm(sender, _TURN if page else 0.05):
            return False
        if page or self._checks.is_due():
            self._ownership.check()
        if page:
            self._ledger.store.require_durable()  # A worker acts on a permit in the topic, so no failover may undo it.
            if self._ownership.claim(self._message):
                self._save()  # Save the claim now, or a relay that keeps failing would claim again at every try.
                return False
            # The first few go at once. Until one has landed, a copy of this store could pass its own check too.
            for part in (page[:_FIRST_FEW], page[_FIRST_FEW:]):
                sender.send(map(self._message, part))
            self._sent = Relayed(self._topic.id, page[-1].header.seq, page[-1].hash.hex())
            self._unconfirmed = len(page)
        return is_last

    def _message(self, record: Record) -> Message:
        outcome = self._recent.outcome(record) or self._replay.outcome(record)
        return record.header.action, message_value(record, outcome), []

    def _confirm(self, sender: Sender, seconds: float) -> bool:
        if not sender.confirm(seconds, self._ownership.skip_own):
            return False
        self.relayed += self._unconfirmed
        self._confirmed, self._unconfirmed = self._sent, 0
        return True

    def _save(self) -> None:
        if self._topics.get(self._topic.name) != self._topic:
            self._drop_sender()  # It has more partitions now; or it is a new topic, which needs every record.
            return
        position, checked = self._confirmed, self._ownership.checked
        if (position, checked) == (self._saved, self._saved_check):
            return
        with self._ledger.store.writing() as tx:
            if self._ownership.store_still_has(tx, position):
                if positions.relayed_to(tx, self._topic).seq < position.seq:
                    positions.mark_relayed(tx, self._topic.name, position)
                positions.mark_checked(tx, self._topic.name, checked)
        self._saved, self._saved_check = position, checked

    def _drop_sender(self) -> None:
        if self._sender is not None:
            self._sender.close()
            self._sender = None

    def _consider_restore_hold(self) -> None:
        confirmed_here = self._confirmed.seq and self._confirmed.topic_id == self._topic.id
        with self._ledger.store.writing() as tx:
            relayed_before = bool(confirmed_here or positions.relayed_to(tx, self._topic).seq)
            if not restore_hold.place_for_missing_record(tx, self._ledger.clock(), relayed_before=relayed_before):
                return
            # Forget having relayed here, or the next check would place the restore hold again after its release.
            positions.mark_relayed(tx, self._topic.name, None)
        self._confirmed = Relayed()
        log.error(
            "permits_held",
            extra={"error": "the store may lack records that were made before; see `rledger restore --help`"},
        )


def _page(tx: Transaction, after: int) -> tuple[list[Record], bool]:
    """The next records, bounded in number and in bytes, and whether they are the last."""
    sizes = records_table.sizes_after(tx, after, BATCH_EVENTS + 1)
    count = total = 0
    for size in sizes[:BATCH_EVENTS]:
        count, total = count + 1, total + size
        if total > BATCH_BYTES:
            break
    rows = records_table.rows_after(tx, after, count) if count else []
    return [records.unpack(row.packed) for row in rows], count == len(sizes)
