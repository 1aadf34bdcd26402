"""How far the store is behind the events topic, and the ledger topic behind the store."""

from contextlib import closing

from msgspec import Struct

from consumers.kafka import positions
from consumers.kafka.client.cluster import Cluster
from consumers.kafka.client.topics import Topics
from ledger.application import RecoveryLedger


class PartitionLag(Struct, frozen=True):
    topic: str
    partition: int
    offset: int
    """The next that the store needs."""
    end: int
    lag: int
    lost: int
    """Offsets that were deleted before the store read them."""


def lag_and_backlog(ledger: RecoveryLedger, cluster: Cluster) -> tuple[list[PartitionLag], int]:
    """The backlog is the number of records that are not known to be on the ledger topic."""
    with closing(Topics(cluster)) as topics:
        topic, ledger_topic = topics.get(cluster.topic), topics.find(cluster.ledger_topic)
        with ledger.store.reading() as tx:
            offsets = positions.offsets_in(tx, topic)
            backlog = tx.last_seq() - (positions.relayed_to(tx, ledger_topic).seq if ledger_topic else 0)
        lags = []
        for partition, span in topics.offset_ranges(topic).items():
            offset = offsets[partition]
            lag, lost = max(span.stop - offset, 0), max(span.start - offset, 0)
            lags.append(PartitionLag(topic.name, partition, offset, span.stop, lag, lost))
    return lags, backlog
