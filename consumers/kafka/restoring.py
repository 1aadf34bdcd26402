"""Fills an empty store from the ledger topic."""

from functools import cache

from consumers.kafka import positions
from consumers.kafka.client.reading import messages_in
from consumers.kafka.client.topics import Topics
from consumers.kafka.messages import origin
from consumers.kafka.positions import Checked, Relayed
from ledger.audit.lines import read_record
from ledger.audit.restoring import Opener, Restored, restore
from ledger.errors import LedgerError
from ledger.loading import Progress
from ledger.store import records_table


def restore_topic(
    topics: Topics, open_ledger: Opener, progress: Progress, *, actor: str, up_to_gap: bool = False
) -> Restored:
    topic = topics.find(topics.cluster.ledger_topic)
    if topic is None:
        raise LedgerError(f"{topics.cluster.name} has no topic {topics.cluster.ledger_topic}; check --ledger-topic")
    opened, spans = cache(open_ledger), topics.offset_ranges(topic)
    with messages_in(topics.cluster, topic.name, spans) as messages:
        source = (read_record(message.value or b"", origin(message)) for message in messages)
        restored = restore(source, opened, progress, up_to_gap=up_to_gap, actor=actor)
    # If records were left out, the topic has some that the store lacks. The relay will see that and ask for a new one.
    if not restored.left_out:
        with opened().store.writing() as tx:
            last = Relayed(topic.id, restored.records, records_table.hash_at(tx, restored.records) or "")
            positions.mark_relayed(tx, topic.name, last)
            ends = {partition: span.stop for partition, span in spans.items()}
            positions.mark_checked(tx, topic.name, Checked(topic.id, ends))
    return restored
