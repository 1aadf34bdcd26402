"""Events from a file, as a stream of deliveries."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from ledger.intake import Delivery

BATCH_EVENTS = 2_000
BATCH_BYTES = 8 * 1024 * 1024


def deliveries(file: BinaryIO, name: str, principal: str = "") -> Iterator[Delivery]:
    for number, line in enumerate(file, 1):
        if body := line.strip():
            yield Delivery(body, f"{name}:{number}", "file", principal)


def batches(stream: Iterable[Delivery]) -> Iterator[list[Delivery]]:
    batch: list[Delivery] = []
    size = 0
    for delivery in stream:
        batch.append(delivery)
        size += len(delivery.body)
        if len(batch) >= BATCH_EVENTS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
