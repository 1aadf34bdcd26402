"""The runner's loop: it asks the ledger what has become due, and starts runs while there is room."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Protocol

from rledger._running.backlog import Backlog, suspects
from rledger._running.workflows import RunEnd, Workflows
from rledger._script import Script, elapsed
from rledger._values import Error, Unavailable
from rledger._wire import Run, read_runs

log = logging.getLogger("rledger.runner")
Launch = Callable[[Script[RunEnd], bool], Future[RunEnd]]
"""Starts a script: on the event loop if the flag is true, and otherwise in a thread."""

_SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_BETWEEN_IDLE_LOOKS = 0.4
_SECONDS_BETWEEN_WHOLE_LISTS = 60
_SECONDS_AFTER_AN_OUTAGE = 1.0
_MOST_CONCURRENCY = 1_000


class Flag(Protocol):
    def is_set(self) -> bool: ...


class SetAside(BaseException):
    """Ends a run before its next call. It is no `Exception`, so that the function does not take it for a failure."""


class Runner:
    def __init__(self, workflows: Workflows, concurrency: int, until_idle: bool, stop: Flag | None) -> None:
        if type(concurrency) is not int or not 0 < concurrency <= _MOST_CONCURRENCY:
            raise Error(f"concurrency= is a whole number from 1 to {_MOST_CONCURRENCY:,}, not {concurrency!r}")
        workflows.names()
        self.workflows, self._until_idle, self._stop = workflows, until_idle, stop
        self._backlog, self._lock = Backlog(concurrency, workflows.tried), threading.Lock()
        self._ended: SimpleQueue[tuple[Run, Future[RunEnd]] | None] = SimpleQueue()
        self._set_aside: dict[str, str] = {}  # The destination that had no room, by action.
        self._suspects: set[str] = set()  # Their first run is recorded, so that one that kills every runner is found.
        self._is_stopping = False
        self._cursor: str | None = None
        self._next_look = self._next_whole_list = 0.0
        self._out_of_reach_since: float | None = None

    def stop(self) -> None:
        """Safe in a signal handler, and from any thread."""
        self._is_stopping = True
        self._ended.put(None)

    def _must_stop(self) -> bool:
        return self._is_stopping or (self._stop is not None and self._stop.is_set())

    def work(self, launch: Launch) -> None:
        try:
            while not self._must_stop():
                # With nothing in hand, only a new list can tell whether the last runs have left anything due.
                may_be_idle = self._until_idle and self._backlog.is_idle and self._out_of_reach_since is None
                has_looked = (may_be_idle or elapsed() >= self._next_look) and self._look()
                if has_looked and self._until_idle and self._backlog.is_idle:
                    return
                self._start_runs(launch)
                self._collect(launch, max(self._next_look - elapsed(), 0))
        finally:
            self._is_stopping = True
            while self._backlog.running:
                self._collect(launch, _SECONDS_BETWEEN_IDLE_LOOKS)

    def _look(self) -> bool:
        """Returns whether the ledger answered."""
        connection, began = self.workflows.connection, elapsed()
        query = {"workflow": self.workflows.names(), "after": self._cursor if began < self._next_whole_list else None}
        try:
            listed = read_runs(connection.transport.fetch("runs", query))
        except Unavailable as error:
            if self._note_outage(error) >= connection.patience and self._until_idle:
                raise
            return False
        if not self.workflows.has_worked:
            self._suspects, self.workflows.has_worked = suspects(listed, self._backlog.concurrency), True
        now, self._cursor, self._out_of_reach_since = elapsed(), listed.cursor, None
        with self._lock:
            self._backlog.update(listed, now)
        if listed.gone is None:
            self._next_whole_list = now + _SECONDS_BETWEEN_WHOLE_LISTS
        pause = _SECONDS_BETWEEN_IDLE_LOOKS if self._backlog.is_idle else _SECONDS_BETWEEN_LOOKS
        # Without a cursor the next list is whole again. No run begins during a look, so looks must leave time.
        self._next_look = now + (pause if listed.cursor else max(pause, 3 * (now - began)))
        return True

    def _note_outage(self, error: Unavailable) -> float:
        """No run begins until the ledger has answered again. Returns for how long it has not."""
        if self._out_of_reach_since is None:
            log.warning("The runner waits for the ledger: %s", error)
            self._out_of_reach_since = elapsed()
        self._next_look = elapsed() + _SECONDS_AFTER_AN_OUTAGE
        return elapsed() - self._out_of_reach_since

    def _start_runs(self, launch: Launch) -> None:
        while not self._must_stop() and self._out_of_reach_since is None:
            with self._lock:
                run = self._backlog.take(elapsed())
            if run is None:
                return
            announced = run.action in self._suspects
            self._suspects.discard(run.action)
            script = self.workflows.resume(run, partial(self._before_contact, run.action), announced=announced)
            try:
                future = launch(script, self.workflows.by_name[run.workflow].is_async)
            except BaseException:
                with self._lock:
                    self._backlog.drop(run.action, elapsed())
                raise
            future.add_done_callback(partial(self._note_end, run))

    def _note_end(self, run: Run, future: Future[RunEnd]) -> None:
        self._ended.put((run, future))

    def _before_contact(self, action: str, destination: str) -> None:
        """Once a run is set aside, it makes no call at all: it must not go round the step that it has left out."""
        with self._lock:
            if self._must_stop() or action in self._set_aside or not self._backlog.admit(action, destination):
                self._set_aside.setdefault(action, destination)
                raise SetAside

    def _collect(self, launch: Launch, seconds: float) -> None:
        with suppress(Empty):
            ended = self._ended.get(timeout=seconds)
            while True:
                if ended:
                    with self._lock:
                        self._close(launch, *ended)
                ended = self._ended.get_nowait()

    def _close(self, launch: Launch, run: Run, future: Future[RunEnd]) -> None:
        action, now = run.action, elapsed()
        error = Error("the run was cancelled") if future.cancelled() else future.exception()
        if destination := self._set_aside.pop(action, None):
            self._backlog.put_back(action, now, destination=destination)
        elif isinstance(error, Unavailable):
            self._note_outage(error)
            self._backlog.put_back(action, now)
        elif error and not (running := self._backlog.running[action]).is_reporting:
            running.is_reporting = True
            launch(self.workflows.report_failure(action, error), False).add_done_callback(partial(self._note_end, run))
        elif error:
            log.error("The failure of a run of %r could not be recorded", action, exc_info=error)
            self._backlog.finish(action, None, now)
        else:
            self._close_ended(action, future.result(), now)

    def _close_ended(self, action: str, end: RunEnd, now: float) -> None:
        if end.was_stale:
            self._backlog.is_shared = True
            self._backlog.drop(action, now)
        elif end.failure:
            log.error("The function failed on %r", action, exc_info=end.failure)
            self._backlog.finish(action, None, now)
        elif end.halted and end.halted.verdict.reason == "restored":  # Releasing the hold changes no case.
            self._backlog.put_back(action, now, wait=_SECONDS_AFTER_AN_OUTAGE)
        else:
            log.debug("A run of %r has ended%s", action, f": {end.halted}" if end.halted else "")
            self._backlog.is_shared |= bool(end.halted and end.halted.verdict.state == "in_flight")
            self._backlog.finish(action, end.seen, now)
