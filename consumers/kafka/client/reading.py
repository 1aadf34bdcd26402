"""Reads the ledger topic outside any group."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from kafka import KafkaConsumer, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord

from consumers.kafka.client.cluster import Cluster, KafkaUnavailableError

_SILENCE_MS = 30_000
_POLL_MS = 10  # While a new consumer is still connecting, each poll sleeps for all of this.


@contextmanager
def messages_in(cluster: Cluster, topic: str, spans: Mapping[int, range]) -> Iterator[Iterator[ConsumerRecord]]:
    """The messages at these offsets, each partition's in order."""
    wanted = {TopicPartition(topic, partition): span for partition, span in spans.items() if span}
    if not wanted:
        yield iter(())
        return
    # Close it here. The generator might not be finalised until exit, and would then wait for a thread that is gone.
    with closing(cluster.consumer()) as consumer, cluster.faults():
        yield _read(consumer, wanted, cluster, topic)


def _read(
    consumer: KafkaConsumer, left: dict[TopicPartition, range], cluster: Cluster, topic: str
) -> Iterator[ConsumerRecord]:
    seconds = cluster.patience_ms(_SILENCE_MS) // 1000
    consumer.assign(list(left))
    for partition, span in left.items():
        consumer.seek(partition, span.start)
    heard = time.monotonic()
    while left:
        for partition, messages in consumer.poll(_POLL_MS).items():
            yield from (each for each in messages if each.offset in left[partition])
            heard = time.monotonic()
        for partition in [each for each, span in left.items() if consumer.position(each, 200) >= span.stop]:
            consumer.pause(partition)
            del left[partition]
        if left and time.monotonic() > heard + seconds:
            raise KafkaUnavailableError(f"{cluster.name} sent nothing of {topic} for {seconds} seconds")
