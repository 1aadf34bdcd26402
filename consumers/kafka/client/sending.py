"""Messages to a topic, each one checked for its acknowledgement."""

from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from kafka import errors
from kafka.partitioner import murmur2

from consumers.kafka.client.cluster import Cluster
from consumers.kafka.client.topics import Topic

Headers = list[tuple[str, bytes]]
Message = tuple[str | None, bytes, Headers]
"""An action, a value and its headers."""


class Sender:
    def __init__(self, cluster: Cluster, topic: Topic) -> None:
        self._cluster, self._topic = cluster, topic
        self._producer = cluster.producer()
        self._unconfirmed: deque[Any] = deque()

    def send(self, messages: Iterable[Message]) -> None:
        """The producer's buffer has no bound, so confirm one batch before sending the next."""
        name, partitions = self._topic.name, self._topic.partitions
        routes: dict[str | None, tuple[bytes | None, int]] = {None: (None, partitions[0])}
        with self._cluster.faults():
            for action, value, headers in messages:
                if action not in routes:
                    # The same partition as the producer (and Java) would choose. Cached, since hashing is half a send.
                    encoded = (action or "").encode()
                    routes[action] = encoded, partitions[(murmur2(encoded) & 0x7FFFFFFF) % len(partitions)]
                key, partition = routes[action]
                self._unconfirmed.append(self._producer.send(name, value, key, headers, partition))

    def confirm(self, seconds: float | None = None, landed: Callable[[int, int], None] = lambda *_: None) -> bool:
        """Whether every replica in sync has all that was sent. Raises if a message failed.

        `landed` is told each message's partition and offset.
        """
        while self._unconfirmed:
            sent = self._unconfirmed[0]
            if not sent.is_done:
                with suppress(errors.KafkaError):
                    sent.get(seconds)
                if not sent.is_done:
                    return False
            if sent.failed():
                raise self._cluster.fault(sent.exception)
            landed(sent.value.partition, sent.value.offset)
            self._unconfirmed.popleft()
        return True

    def close(self) -> None:
        """Gives up what is not confirmed."""
        # The producer's `close` flushes first. If that timed out, its thread would be left running and sending.
        self._producer._sender.force_close()
        with suppress(errors.KafkaError):
            self._producer.close(timeout=1)
