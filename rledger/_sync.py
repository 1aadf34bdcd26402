"""The guard for threads."""

import inspect
import threading
from _thread import LockType
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

from rledger._base import BaseAction, BaseLedger
from rledger._script import Classify, Command, Connection, Pause, Permit, Script, Send, T
from rledger._threads.standby import stand_by
from rledger._values import Category, Due, Effect, Error, Failed, KeyFormat, Payload, Pending, ReadbackResult
from rledger._wire import controls_of

Call = Callable[[Payload, str], Any]
Readback = Callable[[Payload, str], ReadbackResult]
Classifier = Callable[[Any], Failed | Pending | None]


class Action(BaseAction):
    """One run of an action, by one thread. It comes from `Ledger.action`."""

    def __enter__(self) -> Self:
        drive(self._connection, self._block.enter())
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        drive(self._connection, self._block.leave(kind is None))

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
        same: bool | Sequence[str] = False,
        key_format: KeyFormat | None = None,
    ) -> Any:
        """Runs `call(payload, key)` under a permit, unless the step is done, and returns its result.

        `to` names the destination in the contract. `readback(payload, key)` lists the references of the effects that
        it finds there. The guard waits and retries for up to `wait` seconds, and then raises `Halted`.
        `classify` is given the call's exception or result. It returns a `Failed`, `Pending()`, or None to leave the
        reading to the guard. `same` is True, or the payload's fields that make the intent: a rerun that differs in
        them halts. `key_format` makes the key a UUID, or 32 hexadecimal digits.
        """
        spec = {"destination": to, "payload": payload, "effect": effect, "approval": approval}
        spec["controls"] = controls_of(same=same, key_format=key_format)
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
        return drive(self._connection, self._block.counted(script))


class Ledger(BaseLedger[Action]):
    """A connection to the ledger. It is safe across threads, and many may be open on one store."""

    _action_type = Action

    def due(self, *, workflow: str | None = None, limit: int | None = None) -> list[Due]:
        """The actions that a worker can move on now, by priority and then oldest first."""
        return self._due(workflow, limit)

    def close(self) -> None:
        self._connection.transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _not_async(script: Script[T], *functions: object) -> Script[T]:
    """The check is part of the script, so that the block counts this failure too, and does not seal."""
    if any(inspect.iscoroutinefunction(each) for each in functions if each is not None):
        raise Error("an async function would never run here; use rledger.AsyncLedger")
    return (yield from script)


def drive(connection: Connection, script: Script[T], running: LockType | None = None) -> T:
    """Runs a script to its end, or until the lock `running` is released."""
    resume: Callable[[Any], Command] = script.send
    answer: Any = None
    try:
        while running is None or running.locked():
            try:
                command = resume(answer)
            except StopIteration as end:
                return end.value  # type: ignore[no-any-return]
            try:
                resume, answer = script.send, _perform(connection, command, running)
            except Exception as error:
                resume, answer = script.throw, error
        return None  # type: ignore[return-value]
    finally:
        script.close()


def _perform(connection: Connection, command: Command, running: LockType | None) -> Any:
    if isinstance(command, Send):
        return connection.transport.turn(command.body)
    if isinstance(command, Pause):
        seconds = max(command.seconds, 0)
        return _wait_for_release(running, seconds) if running else connection.sleep(seconds)
    if isinstance(command, Classify):
        return command.function(command.outcome)
    if command.permit is None:
        return command.function(command.payload, command.key)
    with sending_heartbeats(command.permit):
        command.permit.require_time_left()
        return command.function(command.payload, command.key)


def _wait_for_release(lock: LockType, seconds: float) -> None:
    if lock.acquire(timeout=seconds):
        lock.release()


@contextmanager
def sending_heartbeats(permit: Permit, time_to_cancel: float = 0) -> Iterator[None]:
    """Sends heartbeats from a thread of their own, so that a call that blocks cannot delay them."""
    beats, running = permit.heartbeats(time_to_cancel), threading.Lock()
    first = next(beats)
    assert isinstance(first, Pause)
    with running:  # Not an `Event`, because Ctrl-C could interrupt its `set`, and the heartbeats would never end.
        standby = stand_by(partial(drive, permit.connection, beats, running), first.seconds)
        try:
            yield
        finally:
            standby.dismiss()
