"""Keeps a ledger topic to one store's history. Two histories on one topic could never be restored."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from kafka.consumer.fetcher import ConsumerRecord

from consumers.kafka import positions
from consumers.kafka.client.cluster import KafkaUnavailableError
from consumers.kafka.client.outages import log
from consumers.kafka.client.reading import messages_in
from consumers.kafka.client.sending import Message
from consumers.kafka.client.topics import Topic, Topics
from consumers.kafka.messages import origin
from consumers.kafka.positions import Checked, Relayed
from consumers.kafka.relay import claiming
from ledger import records
from ledger.audit.lines import read_record
from ledger.errors import DamageError, LedgerError
from ledger.records import Record
from ledger.store import records_table
from ledger.store.base import Store, Transaction

# A claim is a message that repeats the store's first record, so readers skip it as a duplicate. Two copies of one store
# have the same first record, so this header also names the store's newest, as SEQ:HASH.
CLAIM = "rledger-claim"
_LOOK_BACK = 10  # Messages at a partition's end, so that a stray one does not hide the last record.
_AT_ONCE = 1_000


class ForeignRecordError(LedgerError):
    """The topic has a record that the store lacks."""


class _RecordRef(NamedTuple):
    """A record that a message contains, or that its claim header names."""

    seq: int = 0
    hash: str = ""
    origin: str = ""


class Ownership:
    """Reads each message that this relay did not write itself, and requires the store to have its record."""

    def __init__(self, store: Store, topics: Topics, topic: Topic) -> None:
        self._store, self._topics, self._topic = store, topics, topic
        self._offsets: dict[int, int] = {}  # In each partition, the first that is not checked yet.
        self._claimed = False
        self._newest = _RecordRef()

    @property
    def checked(self) -> Checked:
        return Checked(self._topic.id, dict(self._offsets), self._claimed)

    def store_still_has(self, tx: Transaction, position: Relayed) -> bool:
        """False if the store has lost the record at `position`, or the newest one that `check` found on the topic."""
        return _is_stored(tx, position) and _is_stored(tx, self._newest)

    def skip_own(self, partition: int, offsets: range) -> None:
        """Saves `check` from reading messages that this relay sent, unless an unchecked message comes before them."""
        if self._offsets.get(partition) == offsets.start:
            self._offsets[partition] = offsets.stop

    def check(self) -> None:
        """Raises `ForeignRecordError`."""
        if self._offsets and self._topics.ends(self._topic) == self._offsets:
            return
        with self._store.reading() as tx:
            stored = positions.checked_in(tx, self._topic)
        spans, known = self._topics.offset_ranges(self._topic), stored.offsets
        if not self._offsets:
            self._check_both_ends(spans, known)
        if self._offsets or known:
            unread = {
                each: range(max(span.start, self._offsets.get(each, 0), known.get(each, 0)), span.stop)
                for each, span in spans.items()
            }
            self._check_messages(unread, known)
        self._offsets = {partition: span.stop for partition, span in spans.items()}
        self._claimed |= stored.claimed

    def claim(self, message_of: Callable[[Record], Message]) -> bool:
        """Call it between `check` and sending. Of stores that do so at once, all but one get `ForeignRecordError`.

        A store claims a topic once. Returns whether that was now.
        """
        if self._claimed:
            return False
        with self._store.reading() as tx:
            first = records.unpack(records_table.rows_after(tx, 0, 1)[0].packed)
            newest = tx.last_seq()
            header = (CLAIM, f"{newest}:{records_table.hash_at(tx, newest)}".encode())
        action, value, _ = message_of(first)
        offset = self._offsets[claiming.PARTITION]
        claiming.write_unless_taken(self._topics, self._topic.name, offset, (action, value, [header]))
        self.check()
        if self._offsets[claiming.PARTITION] == offset:
            raise KafkaUnavailableError(f"{self._topics.cluster.name} does not show who has {self._topic.name} yet")
        self._claimed = True
        return True

    def _check_both_ends(self, spans: Mapping[int, range], known: Mapping[int, int]) -> None:
        """A topic may be too long to read in full. Its last messages show whose it is, and its first is a claim."""
        self._check_messages({partition: span[-_LOOK_BACK:] for partition, span in spans.items()}, known)
        if not known and len(spans[claiming.PARTITION]) > _LOOK_BACK:
            self._check_messages({claiming.PARTITION: spans[claiming.PARTITION][:1]}, known)

    def _check_messages(self, spans: Mapping[int, range], known: Mapping[int, int]) -> None:
        with messages_in(self._topics.cluster, self._topic.name, spans) as messages:
            found = (seen for each in messages for seen in _records_in(each, known.get(each.partition, 0)))
            # Read the messages first and the store second, so that the store has whatever another relay has just sent.
            while some := list(islice(found, _AT_ONCE)):
                with self._store.reading() as tx:
                    lacking = next((each for each in some if not _is_stored(tx, each)), None)
                if lacking:
                    raise ForeignRecordError(
                        f"{lacking.origin} shows a record (seq {lacking.seq}) that {self._store.name} lacks, so "
                        "nothing is relayed to that topic; if it is another store's, name a new one with "
                        "--ledger-topic; if this store has lost records, restore a store from the topic"
                    )
                self._newest = max(self._newest, *some)


def _records_in(message: ConsumerRecord, first_new: int) -> Iterator[_RecordRef]:
    """A claim before `first_new` is ignored, since a store restored from the topic may lack the record it names."""
    where, is_new = origin(message), message.offset >= first_new
    try:
        record = read_record(message.value or b"", where)
    except DamageError:
        if is_new:
            log.error("stray_message", extra={"origin": where, "error": "it is no record, and `restore` stops at it"})
        return
    yield _RecordRef(record.header.seq, record.hash.hex(), where)
    seq, _, named = (dict(message.headers).get(CLAIM) or b"").partition(b":")
    if is_new and seq.isdigit() and len(seq) < 20:
        yield _RecordRef(int(seq), named.decode(errors="replace"), where)


def _is_stored(tx: Transaction, record: _RecordRef | Relayed) -> bool:
    """A `seq` of 0 stands for no record yet."""
    return not record.seq or records_table.hash_at(tx, record.seq) == record.hash
