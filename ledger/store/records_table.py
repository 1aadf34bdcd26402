"""Named queries on `stored_events`, the table of records. Its column names are the `eventsourcing` library's."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import starmap

import msgspec
from msgspec import Struct

from ledger import records
from ledger.aggregate import topic_of
from ledger.records import Record
from ledger.store.base import Stored, Transaction

_SELECT = "SELECT notification_id, originator_id, originator_version, topic"
_AFTER = "FROM stored_events WHERE notification_id > ? ORDER BY notification_id LIMIT ?"


class RecordRow(Struct, gc=False):
    seq: int
    stream: str
    n: int
    topic: str
    packed: bytes


class StreamSize(Struct, gc=False):
    stream: str
    count: int
    size: int


def insert(tx: Transaction, new: Iterable[Record]) -> None:
    rows = [
        (each.header.action, each.header.n, topic_of(each.header), records.pack(each), each.header.seq) for each in new
    ]
    tx.insert("stored_events", rows)


def overwrite(tx: Transaction, changed: Sequence[Record]) -> None:
    """Only an erasure may change a stored record."""
    if tx.dialect == "sqlite":
        for record in changed:
            statement = "UPDATE stored_events SET state = ? WHERE notification_id = ?"
            tx.run(statement, [records.pack(record), record.header.seq])
    else:  # One statement, since each is a round trip.
        statement = """UPDATE stored_events SET state = new.state
            FROM unnest(CAST(? AS bigint[]), CAST(? AS bytea[])) AS new (seq, state) WHERE notification_id = new.seq"""
        tx.run(statement, [[record.header.seq for record in changed], list(map(records.pack, changed))])


def whole_streams(tx: Transaction, streams: Iterable[str]) -> list[Stored]:
    return tx.news(dict.fromkeys(streams, 0)).unseen


def streams_between(tx: Transaction, after: int, last: int) -> set[str]:
    """The streams that have a record in this range of `seq`."""
    statement = "SELECT originator_id FROM stored_events WHERE notification_id > ? AND notification_id <= ?"
    return {stream for (stream,) in tx.stream(statement, [after, last])}


def streams_after(tx: Transaction, stream: str) -> list[str]:
    statement = "SELECT originator_id FROM stored_events WHERE originator_id > ? AND originator_version = 1"
    return [each for (each,) in tx.stream(statement, [stream])]


def last_stream(tx: Transaction) -> str:
    return tx.rows("SELECT MAX(originator_id) FROM stored_events")[0][0] or ""


def has_record(tx: Transaction, seq: int, packed: bytes) -> bool:
    """A record that has been erased since still counts: its bytes have changed, but its hash has not."""
    stored = _packed_at(tx, seq)
    with suppress(msgspec.DecodeError):
        return stored is not None and (stored == packed or records.unpack(stored).hash == records.unpack(packed).hash)
    return False


def hash_at(tx: Transaction, seq: int) -> str | None:
    """In hexadecimal. `seq` may come from a stranger's message, so it is first brought within the column's range."""
    stored = _packed_at(tx, min(max(seq, 0), 2**62))
    return None if stored is None else records.unpack(stored).hash.hex()


def digest_key(tx: Transaction) -> bytes | None:
    """The key of the digests that erased actions keep: the first record's hash, which a random salt went into.

    Every restore brings it back, and an extract of other cases does not have it. An empty store has none.
    """
    stored = _packed_at(tx, 1)
    return None if stored is None else records.unpack(stored).hash


def has_actions(tx: Transaction) -> bool:
    """The ledger's own streams all start with $, so they sort together. Any action is thus at one end of the index."""
    [ends] = tx.rows("SELECT (SELECT MIN(originator_id) FROM stored_events), MAX(originator_id) FROM stored_events")
    return any(stream is not None and not stream.startswith("$") for stream in ends)


def rows_after(tx: Transaction, seq: int, limit: int) -> list[RecordRow]:
    return list(starmap(RecordRow, tx.rows(f"{_SELECT}, state {_AFTER}", [seq, limit])))


def places_after(tx: Transaction, seq: int, limit: int) -> list[tuple[int, str, int]]:
    """The `seq`, the stream and the number of each record."""
    return tx.rows(f"SELECT notification_id, originator_id, originator_version {_AFTER}", [seq, limit])


def sizes_after(tx: Transaction, seq: int, limit: int) -> list[int]:
    return [size for (size,) in tx.rows(f"SELECT length(state) {_AFTER}", [seq, limit])]


def rows_to_audit(tx: Transaction, seq: int | None = None) -> Iterator[RecordRow]:
    """All rows in the order of `seq`, or only the one at `seq`."""
    # A blob that someone has edited with SQLite's own functions has become text, which could not even be fetched.
    select = f"{_SELECT}, {'CAST(state AS BLOB)' if tx.dialect == 'sqlite' else 'state'} FROM stored_events"
    if seq is None:
        return starmap(RecordRow, tx.stream(f"{select} ORDER BY notification_id"))
    return starmap(RecordRow, tx.rows(f"{select} WHERE notification_id = ?", [seq]))


def seqs_of(tx: Transaction, stream: str) -> list[int]:
    return [seq for (seq,) in tx.rows("SELECT notification_id FROM stored_events WHERE originator_id = ?", [stream])]


def stream_sizes(tx: Transaction, after: str, limit: int) -> list[StreamSize]:
    """The next streams by ID, each with its number of records and their bytes in all."""
    statement = """SELECT originator_id, COUNT(*), SUM(LENGTH(state)) FROM stored_events WHERE originator_id > ?
        GROUP BY originator_id ORDER BY originator_id LIMIT ?"""
    return list(starmap(StreamSize, tx.rows(statement, [after, limit])))


def first_records(tx: Transaction, prefix: str, after: int) -> Iterator[Record]:
    """The first record of each stream that began after this `seq`, and whose ID is `prefix` and letters or digits."""
    statement = """SELECT state FROM stored_events
        WHERE originator_id BETWEEN ? AND ? AND originator_version = 1 AND notification_id > ?"""
    return (records.unpack(packed) for (packed,) in tx.stream(statement, [prefix, prefix + "~", after]))


def _packed_at(tx: Transaction, seq: int) -> bytes | None:
    rows = tx.rows("SELECT state FROM stored_events WHERE notification_id = ?", [seq])
    return rows[0][0] if rows else None
