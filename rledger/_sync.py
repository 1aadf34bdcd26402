"""The guard for threads."""

from __future__ import annotations

import inspect
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Self, TypeVar

from rledger._base import BaseAction, BaseLedger
from rledger._block import Block
from rledger._script import Classify, Connection, Invoke, Pause, Permit, Script, Send
from rledger._values import Category, Due, Effect, Error, Failed, Payload, Pending, Sighting

T = TypeVar("T")
Call = Callable[[Payload, str], Any]
Readback = Callable[[Payload, str], Sighting]
Classifier = Callable[[Any], Failed | Pending | None]


class Action(BaseAction):
    """One run of an action, by one thread. It comes from `Ledger.action`."""

    def __enter__(self) -> Self:
        drive(self._block.connection, self._block.enter())
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        drive(self._block.connection, self._block.leave(kind is None))

    def step(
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
    ) -> Any:
        """Runs `call(payload, key)` under a permit, unless the step is done, and returns its result.

        `to` names the destination in the contract. `readback(payload, key)` lists the references of the effects that
        it finds there. The guard waits and retries for up to `wait` seconds, and then raises `Halted`.
        `classify` is given the call's exception or result. It returns a `Failed`, `Pending()`, or None to leave the
        reading to the guard.
        """
        spec = {"destination": to, "payload": payload, "effect": effect, "approval": approval}
        script = self._block.step(name, call, readback, wait, spec, classify)
        return self._run(_not_async(script, call, readback, classify))

    def compensate(
        self,
        step: str,
        call: Call,
        *,
        readback: Readback | None = None,
        wait: float = 0,
        classify: Classifier | None = None,
    ) -> Any:
        """Runs the compensation that a person has ordered for `step`, with the payload that they gave it."""
        script = self._block.compensate(step, call, readback, wait, classify)
        return self._run(_not_async(script, call, readback, classify))

    def raise_exception(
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
        """Hands the action to its owner, and raises `Halted`. Once that is resolved, it returns what was provided."""
        data = {"code": code, "message": message, "category": category, "needs": needs, "evidence": evidence}
        return self._run(self._block.raise_exception(data | {"impact": impact, "recommendation": recommendation}))

    def provide(self, fields: Mapping[str, Any]) -> None:
        """Gives information that an exception or a person has asked for."""
        self._run(self._block.provide(fields))

    def source_changed(self, sources: Mapping[str, str | int]) -> None:
        """Reports new versions of what the plan was made from. The steps that are left then wait for approval."""
        self._run(self._block.report("source.changed", {"sources": dict(sources)}))

    def model_calls(self, count: int = 1) -> None:
        """Counts calls of a model against the workflow's budget."""
        self._run(self._block.report("usage.recorded", {"model_calls": count}))

    def _run(self, script: Script[T]) -> T:
        return drive(self._block.connection, self._block.counted(script))


class Ledger(BaseLedger[Action]):
    """A way to the ledger. It is safe across threads, and many may be open on one store."""

    def due(self, *, workflow: str | None = None, limit: int | None = None) -> list[Due]:
        """The actions that a worker can move on now, by priority and then oldest first."""
        return self._due(workflow, limit)

    def close(self) -> None:
        self._connection.link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _action(self, block: Block) -> Action:
        return Action(block)


def _not_async(script: Script[T], *functions: object) -> Script[T]:
    if any(map(inspect.iscoroutinefunction, functions)):
        raise Error("an async function would never run here; use rledger.AsyncLedger")
    return (yield from script)


def drive(connection: Connection, script: Script[T], stop: threading.Event | None = None) -> T:
    """Runs a script to its end. One that has a `stop` is left unfinished once that is set."""
    resume: Callable[[], Any] = partial(script.send, None)
    try:
        while not (stop and stop.is_set()):
            try:
                wanted = resume()
            except StopIteration as end:
                return end.value  # type: ignore[no-any-return]
            try:
                resume = partial(script.send, _perform(connection, wanted, stop))
            except Exception as error:
                resume = partial(script.throw, error)
        return None  # type: ignore[return-value]
    finally:
        script.close()


def _perform(connection: Connection, wanted: Send | Pause | Invoke | Classify, stop: threading.Event | None) -> Any:
    if isinstance(wanted, Send):
        return connection.link.turn(wanted.body)
    if isinstance(wanted, Pause):
        return (stop.wait if stop else connection.sleep)(max(wanted.seconds, 0))
    if isinstance(wanted, Classify):
        return wanted.function(wanted.outcome)
    if wanted.permit is None:
        return wanted.function(wanted.payload, wanted.key)
    with beating(wanted.permit):
        wanted.permit.require_time_left()
        return wanted.function(wanted.payload, wanted.key)


@contextmanager
def beating(permit: Permit, time_to_cancel: float = 0) -> Iterator[None]:
    """Sends heartbeats from a thread of their own, which no call can hold up."""
    over = threading.Event()
    beats = (permit.connection, permit.heartbeats(time_to_cancel), over)
    try:
        threading.Thread(target=drive, args=beats, name="rledger-heartbeats", daemon=True).start()
        yield
    finally:
        over.set()
