"""Lets the threads of one process share commits."""

import time
from collections import deque
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from threading import Lock, get_ident
from typing import Any

from ledger.errors import BUGS, ConnectionLostError, LedgerError, ListsNotReadyError, StoreUnavailableError
from ledger.writing.batch import Batch

_MOST_AT_ONCE = 100
# A waiting thread is woken when it has its answer or its turn. If an interrupt prevents that, it looks for itself.
_LOOKS_EVERY = 0.05


class Job:
    def __init__(self, work: Callable[[Batch], Any], actions: Collection[str], deadline: float) -> None:
        self.work, self.actions, self.deadline = work, actions, deadline
        self.ended = self.alone = False
        self.result: Any = None
        self.error: Exception | None = None
        self._bell = Lock()
        self._bell.acquire()

    def wait(self) -> None:
        self._bell.acquire(timeout=_LOOKS_EVERY)

    def wake(self) -> None:
        with suppress(RuntimeError):  # It has been woken already.
            self._bell.release()


class SharedCommits:
    """One of the callers writes all the jobs that are waiting. No job is delayed to gather more.

    A job stays in the queue until it has ended. So if the thread that writes is interrupted, another does it again.
    That is safe: events that were stored after all are then duplicates, and a duplicate is never a permit.
    """

    def __init__(self, write: Callable[[Sequence[Job]], list[Any]]) -> None:
        """`write` gives up at the deadline of the first job."""
        self._write = write
        self._queue: deque[Job] = deque()
        self._writing = Lock()
        self._last_writer: int | None = None

    def run(self, job: Job) -> Any:
        thread = get_ident()
        if self._last_writer == thread and self._writing.locked():
            # From a signal handler, which in the queue would wait for its own thread. A wrong guess only shares less.
            return self._write([job])[0]
        try:
            self._queue.append(job)
            while not job.ended:
                if self._writing.locked():
                    job.wait()
                    continue
                with self._writing:
                    self._last_writer = thread
                    if not job.ended:
                        self._write_group(self._next_group())
                if job.ended and (waiting := self._next_group()):
                    waiting[0].wake()
        finally:
            job.ended = True  # After an interrupt, only a group that has already taken it will still write it.
            with suppress(ValueError):
                self._queue.remove(job)
        if job.error:
            raise job.error
        return job.result

    def _next_group(self) -> list[Job]:
        waiting = [job for job in tuple(self._queue) if not job.ended][:_MOST_AT_ONCE]
        return waiting[:1] if any(job.alone for job in waiting) else waiting

    def _write_group(self, group: list[Job]) -> None:
        try:
            results = self._write(group)
        except (LedgerError, *BUGS) as error:
            for job in group:
                if len(group) == 1 or _fails(job, error, group[0]):
                    job.error, job.ended = error, True
                    job.wake()
                else:  # One damaged case must not fail the jobs that happened to come with it.
                    job.alone = not _is_outage(error)
        else:
            for job, result in zip(group, results, strict=True):
                job.result, job.ended = result, True
                job.wake()


def _is_outage(error: Exception) -> bool:
    return isinstance(error, StoreUnavailableError) and not isinstance(error, ListsNotReadyError)


def _fails(job: Job, error: Exception, first: Job) -> bool:
    """If it was only the first job's time that ran out, a job that has time left waits on."""
    if not _is_outage(error):
        return False
    now = time.monotonic()
    return isinstance(error, ConnectionLostError) or now < first.deadline - _LOOKS_EVERY or job.deadline < now + 1
