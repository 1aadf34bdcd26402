"""The settings that our topics are made with, and the ways in which a topic can lose or refuse a message."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from consumers.kafka.client.cluster import MAX_MESSAGE_BYTES

# Replication is left to the cluster: hosted ones refuse a topic that states some of those settings.
SETTINGS = {
    "cleanup.policy": "delete",  # Compaction would keep only the last message of each action.
    "retention.ms": "-1",
    "retention.bytes": "-1",
    "max.message.bytes": str(MAX_MESSAGE_BYTES),
}


class Replication(NamedTuple):
    brokers: int
    replicas: int
    """This and `in_sync` are the lowest counts among the topic's partitions."""
    in_sync: int


def concerns(settings: Mapping[str, str], replication: Replication) -> list[str]:
    if not settings:
        return ["the settings cannot be read, so they were not checked; allow DescribeConfigs"]
    return [*_of_keeping(settings), *_of_replication(settings, replication)]


def _of_keeping(settings: Mapping[str, str]) -> Iterator[str]:
    for key, wanted in SETTINGS.items():
        value = settings.get(key, wanted)
        if value != wanted and not (key == "max.message.bytes" and int(value) > MAX_MESSAGE_BYTES):
            yield f"{key} is {value}, not {wanted}"


def _of_replication(settings: Mapping[str, str], replication: Replication) -> Iterator[str]:
    brokers, replicas, in_sync = replication
    needed = int(settings.get("min.insync.replicas", 1))
    if settings.get("unclean.leader.election.enable") == "true":
        yield (
            "unclean.leader.election.enable is true, so a replica that lacks confirmed messages may become the leader; "
            "set it to false"
        )
    # A lone broker is a place to try things out, and no setting could give it a second copy.
    if replicas == 1 and brokers > 1:
        yield "a partition has only 1 replica, so its messages are lost with that broker; give it 3"
    if replicas > 1 and needed < 2:
        yield "min.insync.replicas is 1, so a message may be confirmed while only one broker has it; set it to 2"
    if replicas < needed:
        yield (
            f"min.insync.replicas is {needed}, and a partition has only {replicas} in all, so messages are refused or "
            "confirmed with fewer copies; add replicas"
        )
    elif in_sync < min(replicas, max(needed, 2)):
        yield f"a partition has only {in_sync} of its {replicas} replicas in sync; bring the other brokers back"
