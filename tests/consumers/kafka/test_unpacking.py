"""Our reader of fetched batches, held against kafka-python's own."""

import random

import pytest
from kafka.errors import CorruptRecordError
from kafka.record import MemoryRecordsBuilder
from kafka.record.default_records import DefaultRecordBatch

from consumers.kafka.client import unpacking

FIELDS = ("size_in_bytes", "offset", "timestamp", "timestamp_type", "key", "value", "headers", "checksum")
HEADER_BYTES = DefaultRecordBatch.HEADER_STRUCT.size


def packed(messages, compression=0):
    builder = MemoryRecordsBuilder(2, compression, 10**7)
    for message in messages:
        builder.append(*message)
        builder.skip(len(message[3]))  # Compaction leaves gaps.
    builder.close()
    return bytearray(builder.buffer())


def some_messages(chance, sizes):
    def part():
        return None if chance.random() < 0.2 else chance.randbytes(1) * chance.choice(sizes)

    return [
        (chance.randrange(2**41), part(), part(), [(name, part()) for name in ("", "é", "a")[: chance.randrange(4)]])
        for _ in range(chance.randint(1, 5))
    ]


def ours(data):
    unpacking.install()
    return [[getattr(each, name) for name in FIELDS] for each in DefaultRecordBatch(data)]


def theirs(data):
    batch = DefaultRecordBatch(data)
    batch._maybe_uncompress()
    return [[getattr(each, name) for name in FIELDS] for each in iter(batch.__next__, None)]


@pytest.mark.parametrize("compression", range(5))
@pytest.mark.parametrize("brokers_time", [False, True])
def test_a_batch_is_read_as_the_library_reads_it(compression, brokers_time):
    chance = random.Random(compression)
    for _ in range(30):
        data = packed(some_messages(chance, (0, 1, 63, 64, 9_000)), compression)
        data[DefaultRecordBatch.ATTRIBUTES_OFFSET + 1] |= DefaultRecordBatch.TIMESTAMP_TYPE_MASK * brokers_time
        assert ours(data) == theirs(data)


def test_a_batch_that_is_cut_short_or_too_long_is_refused():
    data = packed([(1, b"key", b"value", []), (2, None, b"value", [("name", b"value")])])
    wrong_size = data.copy()
    wrong_size[HEADER_BYTES] += 2
    for damaged in (data + b"\0", wrong_size, *(data[:end] for end in range(HEADER_BYTES, len(data)))):
        with pytest.raises(CorruptRecordError):
            ours(damaged)


def test_a_headers_name_need_not_be_utf_8():
    data = packed([(1, b"A", b"{}", [("name", b"value")])]).replace(b"name", b"nam\xff")
    assert ours(data)[0][FIELDS.index("headers")] == [("nam\\xff", b"value")]
