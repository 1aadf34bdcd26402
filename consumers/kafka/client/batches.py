"""Hands kafka-python's producer whole batches.

Its public `send` takes one message, and spends most of its time on checks, locks and a future for each. So this fills
the producer's own kind of batch, and puts it in the producer's queue. Both are private. From there on all is as usual:
the producer numbers the batches, sends them in order, retries them, and splits one that the broker finds too large.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from kafka import KafkaProducer, TopicPartition, errors
from kafka.producer.future import FutureRecordMetadata
from kafka.producer.producer_batch import ProducerBatch
from kafka.record import MemoryRecordsBuilder

Headers = list[tuple[str, bytes]]
Keyed = tuple[bytes | None, bytes, Headers]
"""A message's key, value and headers."""


class Batch(ProducerBatch):  # type: ignore[misc]
    """Messages for one partition, in order."""

    def __init__(self, partition: TopicPartition, records: MemoryRecordsBuilder) -> None:
        super().__init__(partition, records)
        del self._record_futures

    @cached_property
    def _record_futures(self) -> list[FutureRecordMetadata]:
        """One for each message. The producer wants them only to split the batch, whose own future never ends then."""
        unknown = (None, None, -1, -1, -1)  # The time, the checksum and three sizes.
        return [FutureRecordMetadata(self.produce_future, place, *unknown) for place in range(self.record_count)]

    def offsets(self, seconds: float | None) -> list[range] | None:
        """Where the messages landed, or None if that is not known within `seconds`. Raises if one failed."""
        if not self.produce_future.wait(seconds):
            return None
        if not self.produce_future.is_done:
            return self._offsets_after_split(seconds)
        first, _, error_of = self.produce_future.value
        if error_of:
            raise error_of(0)
        return [range(first, first + self.record_count)] if first >= 0 else []  # A repeat may be given no offset.

    def _offsets_after_split(self, seconds: float | None) -> list[range] | None:
        for message in self._record_futures:
            with suppress(errors.KafkaError):
                message.get(seconds)
            if not message.is_done:
                return None
            if message.failed():
                raise message.exception
        return [range(each.value.offset, each.value.offset + 1) for each in self._record_futures]


def batches_of(producer: KafkaProducer, partition: TopicPartition, messages: Iterable[Keyed]) -> Iterator[Batch]:
    """A message that is larger than the producer's `batch_size` gets a batch to itself."""
    now, size = int(time.time() * 1000), producer.config["batch_size"]
    records = MemoryRecordsBuilder(magic=2, compression_type=0, batch_size=size)
    for key, value, headers in messages:
        if records.append(now, key, value, headers) is None:
            yield Batch(partition, records)
            records = MemoryRecordsBuilder(magic=2, compression_type=0, batch_size=size)
            records.append(now, key, value, headers)
    if records.next_offset():
        yield Batch(partition, records)


def enqueue(producer: KafkaProducer, batch: Batch) -> None:
    """Does what `send` does with a batch that it has begun."""
    if (size := batch.records.size_in_bytes()) > producer.config["max_request_size"]:
        raise errors.MessageSizeTooLargeError(f"the message has {size} bytes")
    queues = producer._accumulator
    with queues._tp_lock(batch.topic_partition):
        if queues._closed:
            raise errors.IllegalStateError("the producer is closed")
        queues._batches[batch.topic_partition].append(batch)
        queues._incomplete.add(batch)
    producer._sender.wakeup()
