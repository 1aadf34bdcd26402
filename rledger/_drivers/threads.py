"""Runs a script in the calling thread."""

import threading
from _thread import LockType
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from rledger._drivers.standby import stand_by
from rledger._script import Apply, Command, Connection, Fetch, Pause, Permit, Script, Send, T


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
    if isinstance(command, Apply):
        return command.function(command.argument)
    if isinstance(command, Fetch):
        return connection.transport.fetch(command.route, command.query)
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
