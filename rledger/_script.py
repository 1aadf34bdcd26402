"""The guard's logic is written once, as scripts: generators that do no I/O, and yield a command when they need some.

A driver (`drive` in _drivers/) carries the command out, and sends back its result or throws its exception.
"""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from msgspec import Struct

from rledger._json import encode
from rledger._transports import Route, Transport
from rledger._values import Failed, Payload, PermitExpired, Unavailable, UnreadableError
from rledger._wire import Reply, Turn, WorkerEvent, new_event, read_reply

T = TypeVar("T")
Function = Callable[[Payload, str], Any]
Classifier = Callable[[Any], Any]
log = logging.getLogger("rledger.guard")

_MOST_TURN_BYTES = 4 * 1024 * 1024  # A server cuts a larger upload off, which would look like an outage.
_FEWEST_TRIES = 3
_LONG_TURN = 10  # Seconds. A store waits 30 for its lock, and the fewest tries must not make that 90.
_BEATS_A_LEASE = 3
_LONGEST_PAUSE_AFTER_A_LOST_BEAT = 0.2
TIME_TO_CANCEL = 0.25
"""The seconds that we allow a responsive event loop for cancelling a call whose permit has expired."""

# Times leases. The time of day can jump, and Linux's monotonic clock stops during a suspend; CLOCK_BOOTTIME does not.
elapsed: Callable[[], float] = (
    partial(time.clock_gettime, time.CLOCK_BOOTTIME) if hasattr(time, "CLOCK_BOOTTIME") else time.monotonic
)


class Send(Struct, frozen=True):
    """Send a turn to the ledger, and give back its reply."""

    body: bytes


class Pause(Struct, frozen=True):
    seconds: float


class Invoke(Struct, frozen=True):
    """Run the caller's call, which has a permit, or their readback, which has none."""

    function: Function
    payload: Payload
    key: str
    permit: Permit | None = None


class Apply(Struct, frozen=True):
    """Run the caller's `classify` on a call's exception or result, or a workflow's function on its action."""

    function: Callable[[Any], Any]
    argument: Any


class Fetch(Struct, frozen=True):
    """Ask the ledger for a list, and give back its JSON."""

    route: Route
    query: Payload


Command = Send | Pause | Invoke | Apply | Fetch
Script = Generator[Command, Any, T]


def pause_after(tries: int) -> float:
    return min(0.02 * 1.5 ** min(tries, 20), 1.0)


@dataclass
class Connection:
    """What all the actions of one `Ledger` share."""

    transport: Transport
    patience: float
    timer: Callable[[], float] = elapsed
    sleep: Callable[[float], object] = time.sleep
    inspect_timeout: float = 5
    """The seconds allowed for reading an exception or a response, whose properties and `__str__` may block."""
    undelivered: dict[str, tuple[WorkerEvent, ...]] = field(default_factory=dict)
    """By action, the variants of a result that did not reach the ledger. The action's next run sends them."""
    _last_outage: tuple[float, str] | None = None

    def send_queued(self, body: bytes, queued: float) -> bytes:
        """For a turn that had to wait for a thread. If that was long, and in vain for another, it waits no more."""
        if (outage := self._last_outage) and outage[0] - queued >= _LONG_TURN:
            raise Unavailable(outage[1])
        try:
            return self.transport.turn(body)
        except Unavailable as error:
            self._last_outage = self.timer(), str(error)
            raise

    def turn(self, turn: Turn, until: float = 0) -> Script[Reply]:
        """Retries an unavailable ledger until `until`. A repeat is harmless, since its events keep their IDs.

        Quick failures get a few tries even after `until`.
        """
        try:
            body = encode(turn)
        except (TypeError, ValueError, RecursionError) as error:
            raise UnreadableError(f"this cannot be written as JSON: {error}") from None
        if len(body) > _MOST_TURN_BYTES:
            raise UnreadableError(f"this is {len(body):,} bytes of JSON, and an event may have 1 MiB")
        tries, began = 0, self.timer()
        while True:
            try:
                return read_reply((yield Send(body)))
            except Unavailable:
                tries, now = tries + 1, self.timer()
                if now >= until and (tries >= _FEWEST_TRIES or now - began >= _LONG_TURN):
                    raise
            yield Pause(pause_after(tries))

    def deliver(self, action: str, step: str | None, variants: tuple[WorkerEvent, ...]) -> Script[Reply]:
        """Records a result as the first of its variants that the ledger can read. They go from fullest to barest."""
        until = self.timer() + self.patience
        try:
            for variant in variants[:-1]:
                try:
                    return (yield from self.turn(Turn(action, step, (variant,)), until))
                except UnreadableError as error:
                    log.warning("Part of a result of %r cannot be recorded: %s", action, error)
            return (yield from self.turn(Turn(action, step, variants[-1:]), until))
        except BaseException:
            self.undelivered[action] = variants
            raise

    def redeliver(self, action: str) -> Script[None]:
        if variants := self.undelivered.pop(action, None):
            yield from self.deliver(action, None, variants)


def expired() -> Failed:
    return PermitExpired("not_sent", "the permit expired before the call could begin")


@dataclass
class Permit:
    connection: Connection
    action: str
    step: str
    attempt: str
    lease: float
    renewable: bool
    expires: float
    """On the connection's timer. It counts from before the request left, so it is never later than the ledger's."""

    def left(self) -> float:
        return self.expires - self.connection.timer()

    def require_time_left(self) -> None:
        if self.left() <= 0:
            raise expired()

    def ended_in_time(self, *, cancelled: bool) -> bool:
        """Judged here, as the call ends. The ledger cannot tell, since the report may reach it much later."""
        return self.left() > (-TIME_TO_CANCEL if cancelled else 0)

    def heartbeats(self, time_to_cancel: float = 0) -> Script[None]:
        """Runs beside the call, until the driver stops it.

        They go on after the permit has expired: while the ledger knows that the call still runs, it permits no retry.
        """
        interval, cut_off = self.lease / _BEATS_A_LEASE, False
        yield Pause(self.left() + (interval - self.lease if self.renewable else time_to_cancel))
        while True:
            sent = self.connection.timer()
            beat = new_event("attempt.heartbeat", step=self.step, attempt=self.attempt)
            try:
                reply = yield from self.connection.turn(Turn(self.action, self.step, (beat,)))
            except Exception as error:  # No error may end the heartbeats, or disturb the call.
                if not cut_off:
                    log.warning("A heartbeat of %r was not recorded: %s", self.action, error)
                cut_off = True
                yield Pause(min(interval / 4, _LONGEST_PAUSE_AFTER_A_LOST_BEAT))
                continue
            cut_off = False
            # The reply must say `renewable` too, because the contract may have changed since the grant.
            if self.renewable and reply.orders.step and reply.orders.step.renewable and self.left() > 0:
                self.expires = sent + self.lease
            yield Pause(sent + interval - self.connection.timer())
