"""How far the store has read and relayed. The store keeps these itself, so a backup has the matching positions."""

import msgspec
from msgspec import Struct

from consumers.kafka.client.topics import Topic
from ledger.store.base import Transaction


class Consumed(Struct):
    topic_id: str = ""
    offsets: dict[int, int] = {}
    """The next offset to read, by partition."""


class Relayed(Struct, frozen=True):
    topic_id: str = ""
    seq: int = 0
    hash: str = ""


class Checked(Struct, frozen=True):
    """How far the ledger topic is known to contain only this store's records."""

    topic_id: str = ""
    offsets: dict[int, int] = {}
    """The next offset to check, by partition."""
    claimed: bool = False


def consumed(tx: Transaction, topic: str) -> Consumed:
    return msgspec.json.decode(tx.marks().get(f"consumed/{topic}", "{}"), type=Consumed)


def offsets_in(tx: Transaction, topic: Topic) -> dict[int, int]:
    """Every partition's next offset. Here and below, a position in an earlier topic of the same name is ignored."""
    stored = consumed(tx, topic.name)
    return dict.fromkeys(topic.partitions, 0) | (stored.offsets if stored.topic_id == topic.id else {})


def relayed_to(tx: Transaction, topic: Topic) -> Relayed:
    stored = msgspec.json.decode(tx.marks().get(f"relayed/{topic.name}", "{}"), type=Relayed)
    return stored if stored.topic_id == topic.id else Relayed(topic.id)


def checked_in(tx: Transaction, topic: Topic) -> Checked:
    stored = msgspec.json.decode(tx.marks().get(f"checked/{topic.name}", "{}"), type=Checked)
    return stored if stored.topic_id == topic.id else Checked(topic.id)


def mark_consumed(tx: Transaction, topic: Topic, offsets: dict[int, int]) -> None:
    tx.mark(f"consumed/{topic.name}", msgspec.json.encode(Consumed(topic.id, offsets)).decode())


def mark_relayed(tx: Transaction, topic: str, position: Relayed | None) -> None:
    tx.mark(f"relayed/{topic}", msgspec.json.encode(position).decode() if position else None)


def mark_checked(tx: Transaction, topic: str, checked: Checked) -> None:
    tx.mark(f"checked/{topic}", msgspec.json.encode(checked).decode())
