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


def lag(ledger: RecoveryLedger, cluster: Cluster) -> list[PartitionLag]:
    with closing(Topics(cluster)) as topics:
        topic = topics.get(cluster.topic)
        with ledger.store.reading() as tx:
            held = positions.offsets_in(tx, topic)
        spans = topics.spans(topic)
    return [
        PartitionLag(
            topic.name, each, held[each], span.stop, max(span.stop - held[each], 0), max(span.start - held[each], 0)
        )
        for each, span in spans.items()
    ]


def relay_backlog(ledger: RecoveryLedger, cluster: Cluster) -> int:
    """The number of records that are not known to be on the ledger topic."""
    with closing(Topics(cluster)) as topics:
        topic = topics.find(cluster.ledger_topic)
    with ledger.store.reading() as tx:
        return tx.last_seq() - (positions.relayed_to(tx, topic).seq if topic else 0)
