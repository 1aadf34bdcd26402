"""Lets requests that arrive together share one trip to the store."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from ledger.errors import StoreUnavailableError

Question = TypeVar("Question")
Reply = TypeVar("Reply")

_MOST_AT_ONCE = 2_000


class SharedCall(Generic[Question, Reply]):
    """Runs `work` in a thread, one call at a time. Whatever arrives meanwhile goes into the next call together.

    No call is delayed to gather more. Each starts after all its questions were asked, so no reply is out of date.
    """

    def __init__(self, work: Callable[[Sequence[Question]], list[Reply]]) -> None:
        self._work = work
        self._waiting: list[tuple[Sequence[Question], asyncio.Future[list[Reply]]]] = []
        self._running: asyncio.Task[None] | None = None

    async def __call__(self, questions: Sequence[Question]) -> list[Reply]:
        replies: asyncio.Future[list[Reply]] = asyncio.get_running_loop().create_future()
        self._waiting.append((questions, replies))
        if self._running is None or self._running.done():
            self._running = asyncio.create_task(self._drain())
        return await asyncio.shield(replies)

    async def _drain(self) -> None:
        while self._waiting:
            group, size = [], 0
            while self._waiting and size < _MOST_AT_ONCE:
                group.append(self._waiting.pop(0))
                size += len(group[-1][0])
            await self._run(group)

    async def _run(self, group: list[tuple[Sequence[Question], asyncio.Future[list[Reply]]]]) -> None:
        try:
            replies = iter(await asyncio.to_thread(self._work, [each for questions, _ in group for each in questions]))
        except Exception as error:
            for questions, future in group:
                if len(group) == 1 or isinstance(error, StoreUnavailableError):
                    future.set_exception(error)
                else:  # One damaged case must not fail the requests that happened to come with it.
                    await self._run([(questions, future)])
        else:
            for questions, future in group:
                future.set_result([next(replies) for _ in questions])
