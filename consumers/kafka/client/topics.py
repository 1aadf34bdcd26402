"""What the brokers know of a topic, and how ours are made."""

import re
import time
from contextlib import suppress
from typing import Any, NamedTuple

from kafka import TopicPartition, errors
from kafka.admin import ConfigResource
from kafka.protocol.consumer import IsolationLevel, OffsetSpec
from kafka.protocol.metadata import MetadataRequest

from consumers.kafka.client.cluster import Cluster, KafkaUnavailableError
from consumers.kafka.client.durability import SETTINGS, Replication, concerns
from ledger.errors import LedgerError

PARTITIONS = 6
_NEWS_SPREADS_WITHIN_MS = 10_000


class Topic(NamedTuple):
    name: str
    id: str
    """It tells a topic from an earlier one of the same name. Brokers before 2.8 give none."""
    partitions: tuple[int, ...]


class Topics:
    def __init__(self, cluster: Cluster) -> None:
        for name in (cluster.topic, cluster.ledger_topic):
            if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name):
                raise LedgerError(f"{name!r} cannot be a topic's name: use up to 249 letters, digits, '.', '_' and '-'")
        if cluster.topic == cluster.ledger_topic:
            raise LedgerError(
                f"--topic and --ledger-topic are both {cluster.topic}; the ledger would read its own words"
            )
        self.cluster = cluster
        self._admin = cluster.admin()

    def close(self) -> None:
        self._admin.close()

    def find(self, name: str) -> Topic | None:
        with self.cluster.faults():
            (found,) = self._admin.describe_topics([name])
            if found["error_code"] == errors.UnknownTopicOrPartitionError.errno:
                return None
            if found["error_code"]:
                raise errors.for_code(found["error_code"])(name)
        partitions = sorted(each["partition_index"] for each in found["partitions"])
        return Topic(name, str(found.get("topic_id") or ""), tuple(partitions))

    def get(self, name: str) -> Topic:
        if topic := self.find(name):
            return topic
        raise KafkaUnavailableError(
            f"{self.cluster.name} has no topic {name}; check the name, or run `rledger topics create`"
        )

    def create(self, name: str, partitions: int = PARTITIONS, replicas: int | None = None) -> bool:
        """Returns whether it is new. One that exists is left as it is."""
        if self.find(name):
            return False
        request = {"num_partitions": partitions, "replication_factor": replicas or -1, "configs": SETTINGS}
        created = False
        with self.cluster.faults():
            with suppress(errors.TopicAlreadyExistsError):  # Another process was quicker.
                self._admin.create_topics({name: request})
                created = True
            self._admin.wait_for_topics([name])
        self._wait_for_every_broker(name)
        return created

    def concerns(self, name: str) -> list[str]:
        """The settings under which this topic can lose or refuse a message."""
        with self.cluster.faults():
            found = self._admin.describe_configs([ConfigResource("topic", name)], config_filter="all")["topic"][name]
            partitions = self._admin.describe_topics([name])[0]["partitions"]
            brokers = len(self._admin.describe_cluster()["brokers"])
        replicas, in_sync = (
            min((len(each[nodes]) for each in partitions), default=0) for nodes in ("replica_nodes", "isr_nodes")
        )
        settings = {key: each["value"] for key, each in found.items() if each["value"] is not None}
        return concerns(settings, Replication(brokers, replicas, in_sync))

    def offset_ranges(self, topic: Topic) -> dict[int, range]:
        """The offsets that each partition contains, up to the first transaction that is still open."""
        first, ends = self._offsets(topic, OffsetSpec.EARLIEST), self.ends(topic)
        return {partition: range(first[partition], ends[partition]) for partition in topic.partitions}

    def ends(self, topic: Topic) -> dict[int, int]:
        """Where each of `offset_ranges` stops."""
        return self._offsets(topic, OffsetSpec.LATEST)

    def ask_leader(self, partition: TopicPartition, request: Any) -> Any:
        """Sends a request that kafka-python has no method for. Its errors come out as they are."""

        async def ask() -> Any:
            (leader,) = await self._admin._async_get_leader_for_partitions({partition})
            return await self._admin._manager.send(request, node_id=leader)

        return self._admin._manager.run(ask)

    def _wait_for_every_broker(self, name: str) -> None:
        """Brokers hear of a new topic one after another, and our next question may go to any of them.

        kafka-python waits for only one, and has no public way to choose the broker that is asked.
        """
        manager = self._admin._manager
        request = MetadataRequest(
            topics=[MetadataRequest.MetadataRequestTopic(name=name)], allow_auto_topic_creation=False
        )
        patience_ms = self.cluster.patience_ms(_NEWS_SPREADS_WITHIN_MS)
        deadline = time.monotonic() + patience_ms / 1000

        async def knows(broker: int) -> bool:
            answer = await manager.send(request, node_id=broker, request_timeout_ms=patience_ms)
            return not answer.topics[0].error_code

        for broker in manager.cluster.brokers():
            with suppress(errors.KafkaError):  # A broker that cannot be reached gives no wrong answer either.
                while time.monotonic() < deadline and not manager.run(knows, broker.node_id):
                    time.sleep(0.05)

    def _offsets(self, topic: Topic, which: OffsetSpec) -> dict[int, int]:
        asked = {TopicPartition(topic.name, partition): which for partition in topic.partitions}
        with self.cluster.faults():
            found = self._admin.list_partition_offsets(asked, IsolationLevel.READ_COMMITTED)
        return {each.partition: answer.offset for each, answer in found.items()}
