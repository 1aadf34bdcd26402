"""Lets requests that arrive together share one trip to the store."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from ledger.errors import ListsNotReadyError, StoreUnavailableError

Question = TypeVar("Question")
Reply = TypeVar("Reply")

_MOST_AT_ONCE = 2_000


class _Request(NamedTuple, Generic[Question, Reply]):
    questions: Sequence[Question]
    replies: asyncio.Future[list[Reply]]
    asked: float


class SharedCall(Generic[Question, Reply]):
    """Runs `work` in a thread, one call at a time. Whatever arrives meanwhile goes into the next call together.

    No call is delayed to gather more. Each starts after all its questions were asked, so no reply is out of date.
    `work` is also told when the first of them was asked, so that its deadline can count the wait here.
    """

    def __init__(self, work: Callable[[Sequence[Question], float], list[Reply]]) -> None:
        self._work = work
        self._waiting: list[_Request[Question, Reply]] = []
        self._running: asyncio.Task[None] | None = None

    async def __call__(self, questions: Sequence[Question]) -> list[Reply]:
        replies: asyncio.Future[list[Reply]] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Request(questions, replies, time.monotonic()))
        if self._running is None or self._running.done():
            self._running = asyncio.create_task(self._drain())
        return await asyncio.shield(replies)

    async def _drain(self) -> None:
        while self._waiting:
            group, size = [], 0
            while self._waiting and size < _MOST_AT_ONCE:
                group.append(self._waiting.pop(0))
                size += len(group[-1].questions)
            await self._run(group)

    async def _run(self, group: list[_Request[Question, Reply]]) -> None:
        questions = [each for request in group for each in request.questions]
        try:
            replies = iter(await asyncio.to_thread(self._work, questions, group[0].asked))
        except Exception as error:
            is_outage = isinstance(error, StoreUnavailableError) and not isinstance(error, ListsNotReadyError)
            for request in group:
                if len(group) == 1 or is_outage:
                    request.replies.set_exception(error)
                else:  # One damaged case must not fail the requests that happened to come with it.
                    await self._run([request])
        else:
            for request in group:
                request.replies.set_result([next(replies) for _ in request.questions])
