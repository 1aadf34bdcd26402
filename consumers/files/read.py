"""Events from a file, as a stream of deliveries."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from select import select
from typing import BinaryIO

from consumers.files.splitting import Splitter
from ledger.errors import LedgerError
from ledger.intake import Delivery

BATCH_EVENTS = 10_000
BATCH_BYTES = 8 * 1024 * 1024
_CHUNK = 256 * 1024

# How some unreadable files begin. They are refused whole, since each of their lines would be a dead letter.
_NOT_UTF8 = {
    rb"\xff\xfe.\0|\xfe\xff\0|[^\0]\0[^\0]\0|\0[^\0]\0[^\0]": "is UTF-16 or UTF-32; save it as UTF-8",
    rb"\x1f\x8b\x08|PK\x03\x04|\x28\xb5\x2f\xfd": "is compressed; unpack it first",
}


class Deliveries:
    """A file's events, each given as soon as its last line has come. What is no event becomes a dead letter."""

    def __init__(self, file: BinaryIO, name: str, principal: str = "") -> None:
        self._file, self._name, self._principal = file, name, principal
        self.bytes_read = 0

    def __iter__(self) -> Iterator[Delivery]:
        return chain.from_iterable(self.by_chunk())

    def by_chunk(self) -> Iterator[list[Delivery]]:
        splitter = Splitter(self._name, self._principal)
        for chunk in self._chunks():
            self.bytes_read += len(chunk)
            yield splitter.feed(chunk)
        yield splitter.end()

    def would_wait(self) -> bool:
        return not self._file.seekable() and not select([self._file], [], [], 0)[0]

    def _chunks(self) -> Iterator[bytes]:
        chunk = self._file.read(4)
        for start, problem in _NOT_UTF8.items():
            if re.match(start, chunk, re.DOTALL):
                raise LedgerError(f"{self._name} {problem}")
        # `read` would wait for a whole chunk. An unbuffered file has no `read1`, and its `read` does not wait.
        read = getattr(self._file, "read1", self._file.read)
        chunk += read(_CHUNK)
        while chunk:
            yield chunk
            chunk = read(_CHUNK)


def batches(stream: Iterable[Delivery]) -> Iterator[list[Delivery]]:
    """A batch ends when it is full, or when a pipe has nothing more for now."""
    file = stream if isinstance(stream, Deliveries) else None
    batch: list[Delivery] = []
    size = 0
    for group in file.by_chunk() if file else [stream]:
        for delivery in group:
            batch.append(delivery)
            size += len(delivery.body)
            if len(batch) >= BATCH_EVENTS or size >= BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch and file and file.would_wait():
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
