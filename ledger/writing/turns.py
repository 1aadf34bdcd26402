"""How much bulk work goes into one turn at the write lock."""

_LOCK_SECONDS = 0.04
_FIRST, _MOST = 500, 10_000
FEW = 50
"""A turn of this many items is short enough to be judged under the lock."""


class Pace:
    """Sizes turns so that each keeps the lock for about `_LOCK_SECONDS`, on any machine and with any events.

    Shorter turns would cost more: each one writes the rows of every open action that it touches.
    """

    def __init__(self, most: int = _MOST, first: int = _FIRST) -> None:
        self.size, self._most = min(first, most), most

    def done(self, count: int, lock_seconds: float) -> None:
        """Much of a short turn's time is its commit. So it can make turns grow, but never shrink."""
        fitting = int(count * _LOCK_SECONDS / max(lock_seconds, 1e-6))
        if count < self.size // 2:
            fitting = max(fitting, self.size)
        # One slow commit may be chance, so it shrinks by half at most. If all commits are slow, shrinking cannot help.
        fewest = max(self.size // 2, min(2 * self.size, 4 * FEW))
        self.size = min(max(fitting, fewest), 4 * self.size, self._most)

    def conflicted(self, count: int) -> None:
        self.size = max(count // 8, FEW)
