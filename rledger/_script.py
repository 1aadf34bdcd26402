"""The guard's logic is written once, as generators that do no I/O. These are the things that they ask a driver for.

A driver sends back what came of each, or throws in the `Exception` that it raised.
"""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import msgspec

from rledger._links import Link
from rledger._values import Error, Failed, Payload, PermitExpired, Unavailable, UnreadableError
from rledger._wire import Reply, Turn, WorkerEvent, encode, read_reply, say

T = TypeVar("T")
log = logging.getLogger("rledger.guard")

_MOST_TURN_BYTES = 4 * 1024 * 1024  # A server cuts a larger upload off, which would look like an outage.
_FEWEST_TRIES = 3
_BEATS_A_LEASE = 3
_LONGEST_PAUSE_AFTER_A_LOST_BEAT = 0.2
_LONGEST_WAIT_FOR_A_BEAT = 1.0
TIME_TO_CANCEL = 0.25
"""How long after its permit has expired an event loop that is not blocked has cancelled a call."""

# Leases are timed by what has elapsed here, never by the time of day. Linux's monotonic clock stops during a suspend.
elapsed: Callable[[], float] = (
    partial(time.clock_gettime, time.CLOCK_BOOTTIME) if hasattr(time, "CLOCK_BOOTTIME") else time.monotonic
)


@dataclass(frozen=True)
class Send:
    """Gives the ledger's reply."""

    body: bytes


@dataclass(frozen=True)
class Pause:
    seconds: float


@dataclass(frozen=True)
class Invoke:
    """Gives what the caller's function returns. A call has a permit, and a readback has none."""

    function: Callable[[Payload, str], Any]
    payload: Payload
    key: str
    permit: Permit | None = None


@dataclass(frozen=True)
class Classify:
    """Gives what the caller's `classify` says of a call's exception or result."""

    function: Callable[[Any], Any]
    outcome: Any


Script = Generator[Send | Pause | Invoke | Classify, Any, T]


def pause_after(tries: int) -> float:
    return min(0.02 * 1.5 ** min(tries, 20), 1.0)


def time_for_a_heartbeat(lease: float) -> float:
    """Long enough for a worker that was cut off to notice that the ledger is back, and to be heard."""
    return min(lease / 2, _LONGEST_WAIT_FOR_A_BEAT)


@dataclass
class Connection:
    """What all the actions of one `Ledger` share."""

    link: Link
    patience: float
    timer: Callable[[], float] = elapsed
    sleep: Callable[[float], object] = time.sleep
    reading_time: float = 5
    """For how many seconds an exception's or a response's own code may hold up the record of a failure."""
    owed: dict[str, tuple[WorkerEvent, ...]] = field(default_factory=dict)
    """For an action, a result that the ledger could not be given: its forms, from the fullest to the barest."""

    def turn(self, turn: Turn, until: float = 0) -> Script[Reply]:
        """Tries until `until`. A repeat is harmless, since its events keep their IDs."""
        try:
            body = encode(turn)
        except (TypeError, ValueError, RecursionError) as error:
            raise UnreadableError(f"this cannot be written as JSON: {error}") from None
        if len(body) > _MOST_TURN_BYTES:
            raise UnreadableError(f"this is {len(body):,} bytes of JSON, and an event may have 1 MiB")
        tries = 0
        while True:
            try:
                return understood(read_reply, (yield Send(body)))
            except Unavailable:
                tries += 1
                if tries >= _FEWEST_TRIES and self.timer() >= until:
                    raise
            yield Pause(pause_after(tries))

    def deliver(self, action: str, step: str | None, forms: tuple[WorkerEvent, ...]) -> Script[Reply]:
        """Records a result in the fullest form that the ledger can read, or keeps it for the action's next run."""
        until = self.timer() + self.patience
        try:
            for form in forms[:-1]:
                try:
                    return (yield from self.turn(Turn(action, step, (form,)), until))
                except UnreadableError as error:
                    log.warning("Part of a result of %r cannot be recorded: %s", action, error)
            return (yield from self.turn(Turn(action, step, forms[-1:]), until))
        except BaseException:
            self.owed[action] = forms
            raise

    def pay_debt(self, action: str) -> Script[None]:
        if forms := self.owed.pop(action, None):
            yield from self.deliver(action, None, forms)


def expired() -> Failed:
    return PermitExpired("not_sent", "the permit expired before the call could begin")


def understood(read: Callable[[bytes], T], body: bytes) -> T:
    try:
        return read(body)
    except msgspec.DecodeError as error:
        raise Error(f"the answer is not a Recovery Ledger's ({error}); check the URL") from None


@dataclass
class Permit:
    connection: Connection
    action: str
    step: str
    attempt: str
    lease: float
    renewable: bool
    expires: float
    """On the line's timer, counted from before the request left. So it is never later than the ledger's lease."""

    def left(self) -> float:
        return self.expires - self.connection.timer()

    def require_time_left(self) -> None:
        if self.left() <= 0:
            raise expired()

    def covers_the_end(self, *, cancelled: bool) -> bool:
        """Whether a call that has just ended kept to it. The report may reach the ledger much later."""
        return self.left() > (-TIME_TO_CANCEL if cancelled else 0)

    def heartbeats(self, time_to_cancel: float = 0) -> Script[None]:
        """Runs beside the call, until the driver stops it.

        A call that has outlived its permit and cannot be stopped goes on saying so, which holds a retry back.
        """
        interval, cut_off = self.lease / _BEATS_A_LEASE, False
        yield Pause(self.left() + (interval - self.lease if self.renewable else time_to_cancel))
        while True:
            sent = self.connection.timer()
            beat = say("attempt.heartbeat", step=self.step, attempt=self.attempt)
            try:
                reply = yield from self.connection.turn(Turn(self.action, self.step, (beat,)))
            except Exception as error:  # Nothing may end the beats, or disturb the call.
                if not cut_off:
                    log.warning("A heartbeat of %r was not recorded: %s", self.action, error)
                cut_off = True
                yield Pause(min(interval / 4, _LONGEST_PAUSE_AFTER_A_LOST_BEAT))
                continue
            cut_off = False
            # The contract may have changed since the grant.
            if self.renewable and reply.orders.step and reply.orders.step.renewable and self.left() > 0:
                self.expires = sent + self.lease
            yield Pause(sent + interval - self.connection.timer())
