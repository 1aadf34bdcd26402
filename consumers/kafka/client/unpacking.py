"""Reads the messages in a fetched batch, in place of kafka-python's own reader, for which it has no public hook.

That reader fails at every fetch on a header whose name is not UTF-8, which brokers accept. It is also twice as slow.
"""

from collections.abc import Iterator
from typing import Any

from kafka.errors import CorruptRecordError
from kafka.record.default_records import DefaultRecordBatch
from kafka.record.util import decode_varint
from msgspec import Struct

Headers = list[tuple[str, bytes | None]]


class _Message(Struct, gc=False):
    """What kafka-python reads of its own `DefaultRecord`."""

    size_in_bytes: int
    offset: int
    timestamp: int
    timestamp_type: int
    key: bytes | None
    value: bytes | None
    headers: Headers
    checksum: None = None

    def validate_crc(self) -> bool:
        return True  # Only a whole batch has a checksum.


def install() -> None:
    DefaultRecordBatch.__iter__ = _iterate


def _iterate(batch: DefaultRecordBatch) -> Iterator[Any]:
    batch._maybe_uncompress()
    return batch if batch.is_control_batch else _messages(batch)


def _messages(batch: DefaultRecordBatch) -> Iterator[_Message]:
    data, at = bytes(batch._buffer), batch._pos
    first_offset, first_time, time_type = batch.base_offset, batch.first_timestamp, batch.timestamp_type
    brokers_time = batch.max_timestamp if time_type == batch.LOG_APPEND_TIME else None
    try:
        for _ in range(batch.records_count):
            size, start = decode_varint(data, at)
            later, at = decode_varint(data, start + 1)  # The first byte is unused.
            place, at = decode_varint(data, at)
            key, at = _bytes(data, at)
            value, at = _bytes(data, at)
            headers, at = _headers(data, at) if data[at] else ([], at + 1)
            if at - start != size:
                raise ValueError(f"a message of {size} bytes has {at - start}")
            time = first_time + later if brokers_time is None else brokers_time
            yield _Message(size, first_offset + place, time, time_type, key, value, headers)
        if at != len(data):
            raise ValueError(f"a batch of {len(data)} bytes has {at}")
    except (ValueError, IndexError) as error:
        raise CorruptRecordError(f"Found invalid record structure: {error!r}") from None


def _bytes(data: bytes, at: int) -> tuple[bytes | None, int]:
    size, at = decode_varint(data, at)
    if size < 0:
        return None, at
    if at + size > len(data):
        raise ValueError("a message goes beyond its batch")
    return data[at : at + size], at + size


def _headers(data: bytes, at: int) -> tuple[Headers, int]:
    count, at = decode_varint(data, at)
    if count < 0:
        raise ValueError(f"a message has {count} headers")
    headers = []
    for _ in range(count):
        name, at = _bytes(data, at)
        value, at = _bytes(data, at)
        if name is None:
            raise ValueError("a header has no name")
        headers.append((name.decode(errors="backslashreplace"), value))
    return headers, at
