"""Lends a connection to a `with` block, and gets it back wherever an interrupt strikes.

An interrupt is an exception that a signal handler raises, such as Ctrl-C's. It can come out of any call.
"""

from __future__ import annotations

import os
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from types import TracebackType
from typing import Any, Generic, Protocol, TypeVar, cast

from ledger.errors import LedgerError

_MOST_IDLE = 8


class Connection(Protocol):
    def reset(self, *, interrupted: bool) -> bool:
        """Ends its transaction, and says whether it can be used again. Calling it twice does no harm."""

    def close(self) -> None: ...


C = TypeVar("C", bound=Connection)
T = TypeVar("T")


class Pool(Generic[C]):
    """The idle connections. Lent ones are not counted or limited, so one that never comes back blocks nobody."""

    def __init__(self) -> None:
        self.idle: deque[C] = deque()
        self.closed = False

    def lend(self, use: Callable[[Loan[C]], AbstractContextManager[T]]) -> AbstractContextManager[T]:
        """`use` makes a context manager that puts a connection in the loan. It returns to the pool after the block."""
        loan = Loan(self)
        return cast(AbstractContextManager[T], _Block(loan, use(loan)))

    def take(self) -> C | None:
        try:
            return self.idle.pop()
        except IndexError:
            return None

    def give_back(self, connection: C) -> None:
        if self.closed or len(self.idle) >= _MOST_IDLE:
            connection.close()
        else:
            self.idle.append(connection)

    def close_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self.idle.pop().close()

    def close(self) -> None:
        self.closed = True
        self.close_idle()


class Loan(Generic[C]):
    """The connection that a block is using. Set it before taking any lock, so that an interrupt releases the lock."""

    def __init__(self, pool: Pool[C]) -> None:
        self.connection: C | None = None
        self._pool = pool

    def end(self, *, interrupted: bool) -> None:
        if (connection := self.connection) is None:
            return
        reusable = connection.reset(interrupted=interrupted)
        self.connection = None  # First, or a second call could reset it while another thread is using it.
        if reusable:
            self._pool.give_back(connection)


class _WatchedExit:
    """An `__exit__` method that still gives the connection back if it is interrupted, or never called.

    An interrupt can strike as `__exit__` starts, before any `try` in it. But a `with` statement fetches `__exit__` once
    on entry, and drops that reference however the block ends. So we hand it a new object, and call `abandon` from a
    weak reference when that object dies. A local variable would not do, because a traceback keeps those alive.
    """

    def __get__(self, block: _Block[Any] | None, owner: type[_Block[Any]]) -> Callable[..., bool | None]:
        if block is None:
            return owner.leave  # `ExitStack` looks on the class.
        leave = partial(block.leave)
        block.fallback = weakref.ref(leave, block.abandon)
        return leave


class _Block(Generic[T]):
    __exit__ = _WatchedExit()

    def __init__(self, loan: Loan[Any], context: AbstractContextManager[T]) -> None:
        self._loan, self._context, self._process = loan, context, os.getpid()
        self.fallback: object = None

    def __enter__(self) -> T:
        try:
            return self._context.__enter__()
        except BaseException as error:
            self._end(error)
            raise

    def leave(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool | None:
        try:
            handled = self._context.__exit__(kind, error, traceback)
        except BaseException as raised:
            self._end(raised)
            raise
        self._end(error)
        return handled

    def abandon(self, _: object) -> None:
        if os.getpid() == self._process:  # A forked child must leave its parent's transaction alone.
            self._loan.end(interrupted=True)

    def _end(self, error: BaseException | None) -> None:
        # A signal handler may raise any type of exception, so only our own are known not to be interrupts.
        self._loan.end(interrupted=error is not None and not isinstance(error, LedgerError))
        self.fallback = None
