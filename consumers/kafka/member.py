"""One member of a consumer group. Kafka decides which partitions it reads, and the store from where."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from kafka import ConsumerRebalanceListener, OffsetAndMetadata, TopicPartition, errors
from kafka.consumer.fetcher import ConsumerRecord

from consumers.kafka.client.cluster import Cluster

_POLL_MS = 100
_COMMIT_MS = 3_000


class Member(ConsumerRebalanceListener):  # type: ignore[misc]
    """The listener's methods run on the network thread, but only while `poll` waits for them."""

    def __init__(self, cluster: Cluster, group: str) -> None:
        self.partitions: list[int] | None = None
        """None during a rebalance."""
        self.offsets: dict[int, int] | None = None
        """Where the next batch starts. While this is None, nothing is read."""
        self.out_of_range: set[int] = set()
        self._cluster = cluster
        self._consumer = cluster.consumer(group)
        self._consumer.subscribe([cluster.topic], listener=self)

    def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        self.partitions = self.offsets = None
        # kafka-python forgets a join that completes between two polls. If new partitions caused the rebalance, it
        # would then never join again by itself.
        self._consumer._coordinator.request_rejoin()

    def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        self.partitions = sorted(each.partition for each in assigned)
        self.pause()
        for each in assigned:
            self._consumer.seek(each, 0)  # Any offset will do. It keeps the client from looking up the group's.

    def pause(self) -> None:
        self.offsets = None
        self._consumer.pause(*self._consumer.assignment())

    def resume_from(self, offsets: Mapping[int, int]) -> None:
        self.offsets = {partition: offsets[partition] for partition in self.partitions or ()}
        self.out_of_range = set()
        for partition, offset in self.offsets.items():
            self._consumer.seek(self._named(partition), offset)
            self._consumer.resume(self._named(partition))

    def poll(self) -> tuple[list[ConsumerRecord], dict[int, int]]:
        """The next messages, and the new offsets of the partitions that moved."""
        with self._cluster.faults():
            try:
                fetched = self._consumer.poll(_POLL_MS)
            except errors.OffsetOutOfRangeError as error:
                return self._pause_out_of_range(error.args[0])
            except errors.LogTruncationError as error:
                return self._pause_out_of_range(error.divergent_offsets)
            reached = {each.partition: messages[-1].offset + 1 for each, messages in fetched.items()}
            for partition, offset in (self.offsets or {}).items():
                # Transaction markers and aborted messages take up offsets too.
                if partition not in reached and self._is_behind(partition, offset):
                    position = self._consumer.position(self._named(partition), _POLL_MS)
                    reached |= {partition: position} if position and position > offset else {}
        return [message for messages in fetched.values() for message in messages], reached

    def has_more(self) -> bool:
        """Whether the last fetches told of messages that are still to be read."""
        return any(self._is_behind(partition, offset) for partition, offset in (self.offsets or {}).items())

    def _is_behind(self, partition: int, offset: int) -> bool:
        return offset < (self._consumer.highwater(self._named(partition)) or 0)

    def commit(self, *, wait: bool = False) -> bool:
        """Copies the store's offsets to the group, for tools that watch its lag. We never read them back."""
        offsets = {self._named(each): OffsetAndMetadata(offset) for each, offset in (self.offsets or {}).items()}
        with suppress(errors.KafkaError):  # A rebalance or an outage, which the next poll meets as well.
            if offsets and wait:
                self._consumer.commit(offsets, self._cluster.patience_ms(_COMMIT_MS))
            elif offsets:
                self._consumer.commit_async(offsets)
            return True
        return False

    def close(self) -> None:
        self.commit(wait=True)
        with suppress(errors.KafkaError):
            self._consumer.close(autocommit=False, timeout_ms=_COMMIT_MS)

    def _pause_out_of_range(self, partitions: Iterable[TopicPartition]) -> tuple[list[ConsumerRecord], dict[int, int]]:
        self.out_of_range |= {each.partition for each in partitions}
        self.pause()
        return [], {}

    def _named(self, partition: int) -> TopicPartition:
        return TopicPartition(self._cluster.topic, partition)
