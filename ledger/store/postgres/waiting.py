"""A connection that does not wait for ever. TCP cannot tell that a server is hung while its machine still answers."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.pq import TransactionStatus
from psycopg.rows import DictRow

T = TypeVar("T")


class NoReplyError(psycopg.OperationalError):
    """The connection has been closed, because its server was silent for too long."""


class Connection(psycopg.Connection[DictRow]):
    """A statement may take any time, as long as the server says that it is running it. `limited` sets a fixed limit."""

    backend = 0
    """The ID of the server process that runs the current transaction."""
    expires = math.inf
    """On the monotonic clock, when it is to be replaced."""
    last_sign_of_life = 0.0
    """On the monotonic clock, when the server last sent something or was seen at work."""
    _limit: float | None = None

    def watch(self, server_timeout: float, is_at_work: Callable[[Connection], bool]) -> None:
        """Call it before the first statement. `is_at_work` is asked after each `server_timeout` seconds of silence."""
        self._server_timeout, self._is_at_work = server_timeout, is_at_work
        self.warnings = warnings = list[str]()
        self.add_notice_handler(lambda notice: warnings.append(notice.message_primary or "a warning"))

    @contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        self._limit = seconds
        yield
        self._limit = None  # After an exception, the next transaction's own limit replaces it.

    def reset(self, *, interrupted: bool) -> bool:
        if interrupted:  # psycopg may be anywhere in the protocol. The server rolls back when the connection ends.
            self.close()
        elif not self.closed and self.pgconn.transaction_status != TransactionStatus.IDLE:
            with suppress(psycopg.Error), self.limited(self._server_timeout):
                self.rollback()
        if self.pgconn.transaction_status != TransactionStatus.IDLE:
            self.close()
        self.warnings.clear()
        return not self.closed

    def wait(self, gen: PQGen[T], *args: Any, **kwargs: Any) -> T:
        """psycopg does all its waiting here."""
        try:
            return super().wait(self._timed(gen), *args, **kwargs)
        except NoReplyError:
            self.close()
            raise

    def _timed(self, steps: PQGen[T]) -> PQGen[T]:
        """Adds a timeout to psycopg's generator, which is resumed several times a second: with 0 if nothing came."""
        seconds = self._limit or self._server_timeout
        self.last_sign_of_life = quiet_since = time.monotonic()
        given_up = False
        try:
            awaited = next(steps)
            while True:
                ready = yield awaited
                if ready:
                    self.last_sign_of_life = quiet_since = time.monotonic()
                    given_up = False
                elif given_up:  # One turn later, since the reply may have come while `_is_at_work` was asking.
                    raise NoReplyError(f"no reply for {seconds:.0f} seconds")
                elif time.monotonic() > quiet_since + seconds:
                    given_up = self._limit is not None or not self._is_at_work(self)
                    quiet_since = time.monotonic()
                awaited = steps.send(ready)
        except StopIteration as done:
            result: T = done.value
            return result
