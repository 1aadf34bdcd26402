"""How much bulk work goes into one turn at the write lock."""

import time
from datetime import datetime, timedelta

from ledger.intake import KAFKA
from ledger.records import Header

FEW = 50
"""A turn of this many items is short enough to be judged under the lock."""
_FIRST, _MOST = 500, 10_000
_SHORT_SECONDS, _LONG_SECONDS = 0.02, 0.2
_BULK_CHANNELS = ("file", "import", KAFKA)
_LATELY = timedelta(minutes=10)


class Pace:
    """Sizes turns by how long they keep the lock, so that it suits any machine and any events.

    Short turns cost more, because each writes the rows of every open action that it touches. So with `may_be_long`,
    they are short only while someone who waits for an answer is seen to use the store.
    """

    def __init__(self, most: int = _MOST, first: int = _FIRST, *, may_be_long: bool = False) -> None:
        self.size, self._most = min(first, most), most
        self._fewest = self.size // 2  # If every commit is slow, as with a distant standby, tiny turns help nobody.
        self._short_until = 0.0 if may_be_long else float("inf")

    def saw(self, newest: Header, now: datetime) -> None:
        """Is told the store's newest record before each turn."""
        if newest.via not in _BULK_CHANNELS and now - newest.received < _LATELY:
            self._short_until = max(self._short_until, time.monotonic() + _LATELY.total_seconds())

    def done(self, count: int, lock_seconds: float) -> None:
        seconds = _SHORT_SECONDS if time.monotonic() < self._short_until else _LONG_SECONDS
        fitting = int(count * seconds / max(lock_seconds, 1e-6))
        if lock_seconds < seconds:  # Most of a small turn's time is its commit, which says nothing against a full one.
            fitting = max(fitting, self.size)
        self.size = min(max(fitting, self._fewest, 1), 4 * self.size, self._most)

    def conflicted(self, count: int) -> None:
        self.size = max(count // 8, FEW)
