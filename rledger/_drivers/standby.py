"""Threads that stand by while a call runs, and begin its heartbeats if it lasts until the first is due.

Most calls end long before that, and starting or even waking a thread would be much of their cost. So a thread that was
not needed serves the next call, and finds out about it at its next look.

A call has a thread to itself before it begins. So no other call can delay its heartbeats, and it never depends on a
thread that might fail to start later, as when the process is at its limit or is exiting.

Ctrl-C may interrupt the caller between any two lines. So the caller uses only locks and queues that are written in C,
which that cannot leave half changed, and a thread that it loses track of ends by itself.
"""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from rledger._script import elapsed

_BETWEEN_LOOKS = 0.5
_LONGEST_IDLE = 1.0

Work = Callable[[], object]


class Standby:
    """One thread. When its deadline comes, it does the work that it has, if any, and ends."""

    def __init__(self, work: Work, seconds: float) -> None:
        self._work: Work | None = work
        self._deadline, self._retired = elapsed() + seconds, False
        self._process, self._lock = os.getpid(), threading.Lock()
        self._bell: SimpleQueue[None] = SimpleQueue()
        threading.Thread(target=self._run, name="rledger-heartbeats", daemon=True).start()

    def take(self, work: Work, seconds: float) -> bool:
        """Returns False if the thread is no longer there to do it."""
        if self._process != os.getpid() or sys.is_finalizing():
            return False
        with self._lock:
            if self._retired:
                return False
            self._work, self._deadline = work, elapsed() + seconds
        if seconds < _BETWEEN_LOOKS:
            self._bell.put(None)
        return True

    def dismiss(self) -> None:
        """Drops the work, unless it has begun, and offers the thread to the next call."""
        self._work, self._deadline = None, elapsed() + _LONGEST_IDLE
        _idle.append(self)

    def _run(self) -> None:
        while not self._retired:
            with self._lock:
                left = self._deadline - elapsed()
                self._retired = left <= 0
            if left > 0:
                with suppress(Empty):
                    self._bell.get(timeout=min(left, _BETWEEN_LOOKS))
        if work := self._work:
            work()


_idle: list[Standby] = []


def stand_by(work: Work, seconds: float) -> Standby:
    """Has a thread do `work` after `seconds`, unless it is dismissed first. Raises if no thread can be had."""
    while True:
        try:
            standby = _idle.pop()
        except IndexError:
            return Standby(work, seconds)
        if standby.take(work, seconds):
            return standby
