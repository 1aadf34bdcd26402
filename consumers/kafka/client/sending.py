"""Messages to a topic, each one checked for its acknowledgement."""

from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from kafka import TopicPartition, errors
from kafka.partitioner import murmur2

from consumers.kafka.client.batches import Batch, Headers, Keyed, batches_of, enqueue
from consumers.kafka.client.cluster import Cluster
from consumers.kafka.client.topics import Topic

Message = tuple[str | None, bytes, Headers]
"""An action, a value and its headers."""


class Sender:
    def __init__(self, cluster: Cluster, topic: Topic) -> None:
        self._cluster, self._topic = cluster, topic
        self._producer = cluster.producer()
        self._unconfirmed: deque[Batch] = deque()

    def send(self, messages: Iterable[Message]) -> None:
        """The producer's buffer has no bound, so confirm these before sending more."""
        with self._cluster.faults():
            self._producer.partitions_for(self._topic.name)  # Has the producer look for the topic's leaders.
            for partition, its_messages in self._by_partition(messages).items():
                for batch in batches_of(self._producer, TopicPartition(self._topic.name, partition), its_messages):
                    enqueue(self._producer, batch)
                    self._unconfirmed.append(batch)

    def confirm(self, seconds: float | None = None, landed: Callable[[int, range], None] = lambda *_: None) -> bool:
        """Whether every replica in sync has all that was sent. Raises if a message failed.

        `landed` is told the partition and the offsets of each run of messages.
        """
        while self._unconfirmed:
            batch = self._unconfirmed[0]
            try:
                runs = batch.offsets(seconds)
            except Exception as error:  # The producer passes on whatever its connection raised.
                raise self._cluster.fault(error) from error
            if runs is None:
                return False
            for offsets in runs:
                landed(batch.topic_partition.partition, offsets)
            self._unconfirmed.popleft()
        return True

    def close(self) -> None:
        """Gives up what is not confirmed."""
        # The producer's `close` flushes first. If that timed out, its thread would be left running and sending.
        self._producer._sender.force_close()
        with suppress(errors.KafkaError):
            self._producer.close(timeout=1)

    def _by_partition(self, messages: Iterable[Message]) -> dict[int, list[Keyed]]:
        partitions = self._topic.partitions
        queues: dict[int, list[Keyed]] = {partition: [] for partition in partitions}
        routes: dict[str | None, tuple[bytes | None, list[Keyed]]] = {None: (None, queues[partitions[0]])}
        for action, value, headers in messages:
            if action not in routes:
                # The same partition as the producer (and Java) would choose. Cached, since hashing is slow.
                encoded = (action or "").encode()
                routes[action] = encoded, queues[partitions[(murmur2(encoded) & 0x7FFFFFFF) % len(partitions)]]
            key, queue = routes[action]
            queue.append((key, value, headers))
        return queues
