"""The guard for asyncio."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from typing import Any, Self, Unpack

from rledger._base import BaseAction, BaseLedger
from rledger._client import Details
from rledger._drivers.tasks import drive, in_thread
from rledger._failures.authorship import Module
from rledger._running import hearing
from rledger._running.launching import work_in_tasks
from rledger._running.runner import Runner
from rledger._running.workflows import checked_name, named_after
from rledger._script import Script, T
from rledger._values import (
    Category,
    Changes,
    Due,
    Effect,
    Failed,
    KeyFormat,
    Payload,
    Pending,
    ReadbackResult,
    Reference,
    Verdict,
)
from rledger._wire import controls_of

Call = Callable[[Payload, str], Awaitable[Any]]
Readback = Callable[[Payload, str], Awaitable[ReadbackResult]]
Classifier = Callable[[Any], Failed | Pending | Awaitable[Failed | Pending | None] | None]


class AsyncAction(BaseAction):
    """`Action`, with its methods awaited. It comes from `AsyncLedger.action`."""

    async def __aenter__(self) -> Self:
        await drive(self._connection, self._block.enter())
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        await drive(self._connection, self._block.leave(kind is None))

    async def step(
        self,
        name: str,
        call: Call,
        payload: Mapping[str, Any] | None = None,
        *,
        to: str | None = None,
        readback: Readback | None = None,
        wait: float = 0,
        effect: Effect = "record",
        approval: bool = False,
        classify: Classifier | None = None,
        same: bool | Sequence[str] = False,
        key_format: KeyFormat | None = None,
    ) -> Any:
        """As `Action.step`. A call that outlives its permit is cancelled, and its outcome is unknown."""
        spec = {"destination": to, "payload": payload, "effect": effect, "approval": approval}
        spec["controls"] = controls_of(same=same, key_format=key_format)
        return await self._run(self._block.step(name, call, readback, wait, spec, classify))

    async def compensate(
        self,
        step: str,
        call: Call,
        *,
        readback: Readback | None = None,
        wait: float = 0,
        classify: Classifier | None = None,
    ) -> Any:
        """As `Action.compensate`."""
        return await self._run(self._block.compensate(step, call, readback, wait, classify))

    async def raise_exception(
        self,
        code: str,
        message: str | None = None,
        *,
        category: Category = "business",
        needs: Sequence[str] = (),
        evidence: Any = None,
        impact: Any = None,
        recommendation: str | None = None,
    ) -> Payload:
        """As `Action.raise_exception`."""
        data = {"code": code, "message": message, "category": category, "needs": needs, "evidence": evidence}
        return await self._run(self._block.raise_exception(data | {"impact": impact, "recommendation": recommendation}))

    async def provide(self, fields: Mapping[str, Any]) -> None:
        """As `Action.provide`."""
        await self._run(self._block.provide(fields))

    async def source_changed(self, sources: Mapping[str, str | int]) -> None:
        """As `Action.source_changed`."""
        await self._run(self._block.report("source.changed", {"sources": dict(sources)}))

    async def model_calls(self, count: int = 1) -> None:
        """As `Action.model_calls`."""
        await self._run(self._block.report("usage.recorded", {"model_calls": count}))

    async def _run(self, script: Script[T]) -> T:
        return await drive(self._connection, self._block.counted(script))


class AsyncLedger(BaseLedger[AsyncAction]):
    """`Ledger` for asyncio. Only the constructor blocks."""

    _action_type = AsyncAction

    async def due(self, *, workflow: str | None = None, limit: int | None = None) -> list[Due]:
        """As `Ledger.due`."""
        return await in_thread(self._due, workflow, limit)

    def workflow(
        self, name: str
    ) -> Callable[[Callable[[AsyncAction], Awaitable[T]]], Callable[..., Coroutine[Any, Any, T]]]:
        """As `Ledger.workflow`, for an async function."""
        name, worker = checked_name(name), Module.running_in(sys._getframe(1))

        def register(function: Callable[[AsyncAction], Awaitable[T]]) -> Callable[..., Coroutine[Any, Any, T]]:
            workflow = self._workflow(name, function, is_async=True, worker=worker)

            async def run_now(id: Reference, input: Any = None, **details: Unpack[Details]) -> Any:
                return await drive(self._connection, self._workflows.run_now(workflow, id, input, details))

            return named_after(function, run_now)

        return register

    async def submit(self, id: Reference, *, workflow: str, input: Any = None, **details: Unpack[Details]) -> Verdict:
        """As `Ledger.submit`."""
        return await drive(self._connection, self._workflows.submit(id, workflow, input, details))

    async def work(self, *, concurrency: int = 8, until_idle: bool = False, stop: asyncio.Event | None = None) -> None:
        """As `Ledger.work`. When it is cancelled, it lets calls finish too."""
        await work_in_tasks(Runner(self._workflows, concurrency, until_idle, stop))

    async def changes(self, after: str | int | None = None, *, wait: float = 0) -> Changes:
        """As `Ledger.changes`."""
        return await drive(self._connection, hearing.changes(self._connection, after, wait))

    async def wait(self, id: Reference, timeout: float) -> Verdict:
        """As `Ledger.wait`."""
        return await drive(self._connection, hearing.wait(self._connection, id, timeout))

    async def close(self) -> None:
        await in_thread(self._connection.transport.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
