"""What the guard and its caller hand each other."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

Payload = dict[str, Any]
Reference = str | int | UUID
Effect = Literal["none", "read", "reversible", "record", "notification", "payment"]
Priority = Literal["low", "normal", "high", "critical"]
KeyFormat = Literal["uuid", "hex"]
Category = Literal["invalid", "business", "policy"]


def is_reference(value: object) -> bool:
    return isinstance(value, Reference) and not isinstance(value, bool)


@dataclass(frozen=True, kw_only=True)
class Decision:
    """A person's choice, and the reason that they gave."""

    choice: str
    actor: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Where a step or an action stands, and what may happen next."""

    state: str
    reason: str
    next: str
    step: str | None
    not_before: datetime | None
    why: str
    decision: Decision | None = None


@dataclass(frozen=True, kw_only=True)
class Step:
    """Where a step stands. `key` and `payload` are what its last attempt sent or, until there is one, what it will."""

    state: str
    reason: str
    reference: str | None
    key: str
    payload: Payload
    attempts: int


@dataclass(frozen=True, kw_only=True)
class Change:
    """An action's new verdict, or a granted decision and the verdict after it."""

    action: str
    workflow: str
    n: int
    time: datetime
    state: str
    reason: str
    next: str
    step: str | None
    closed: bool
    decision: Decision | None


@dataclass(frozen=True, kw_only=True)
class Changes:
    """One page of changes, which can be iterated. Give its `cursor` as `after` to get the next."""

    changes: list[Change]
    cursor: str
    more: bool

    def __iter__(self) -> Iterator[Change]:
        return iter(self.changes)

    def __len__(self) -> int:
        return len(self.changes)


@dataclass(frozen=True, kw_only=True)
class Due:
    """An action that a worker can move on now."""

    action: str
    workflow: str
    state: str
    reason: str
    next: str
    step: str | None
    since: datetime


@dataclass(frozen=True)
class Found:
    """A readback's answer: every match, and the fields seen at the destination, to be compared with the payload."""

    references: Iterable[Reference] | None = None
    _: KW_ONLY
    observed: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Pending:
    """The destination has the work, and has not finished it. A readback, a call or `classify` may return it."""


ReadbackResult = Iterable[Reference] | Found | Pending


class Error(Exception):
    """The guard cannot go on. Raised as it is for a mistake that trying again will not mend."""


class Unavailable(Error):
    """The ledger is out of reach. Running the same code again later is safe."""


class UnreadableError(Error):
    """The ledger could not read what it was sent, and recorded none of it."""


class Halted(Error):
    """The action cannot go on now. Running the same code again resumes it.

    `not_before` is on the ledger's clock. `retry_in` is how many seconds from now a rerun is worth it, or None if
    someone else must act first. `decision` is the person's, if one has caused the halt.
    """

    def __init__(self, action: str, verdict: Verdict, retry_in: float | None = None) -> None:
        super().__init__(action, verdict, retry_in)  # All of them, so that a task queue can pickle it.
        self.action, self.verdict, self.retry_in = action, verdict, retry_in
        self.not_before, self.decision = verdict.not_before, verdict.decision

    def __str__(self) -> str:
        said = f" ({self.decision.choice} by {self.decision.actor}: {self.decision.reason})" if self.decision else ""
        return f"{self.action} is {self.verdict.state} ({self.verdict.reason}): {self.verdict.why}{said}"


class Failed(Exception):
    """Raise it from a call, or return it from `classify`, to say how the call failed. The ledger takes your word.

    `error` is `not_sent`, `rate_limited`, `invalid`, `permission` or `policy`, which had no effect; or `conflict`,
    `timeout`, `server_error` or anything else, which may have had one. Left out, it follows from the HTTP `status`.
    `effect` overrides both.
    """

    def __init__(
        self,
        error: str | None = None,
        message: str | None = None,
        *,
        status: int | None = None,
        effect: Literal["none", "unknown"] | None = None,
        retry_after: float | str | None = None,
    ) -> None:
        super().__init__(error, message)
        self.error, self.message = error, message
        self.status, self.effect, self.retry_after = status, effect, retry_after

    def __str__(self) -> str:
        return ": ".join(str(part) for part in (self.error, self.status, self.message) if part)


class PermitExpired(Failed):
    """The guard itself prevented or cancelled the call, so there is nothing for `classify` to judge."""


def checked_seconds(name: str, value: float) -> float:
    if not (isinstance(value, int | float) and value >= 0):
        raise Error(f"{name}= is a number of seconds, not {value!r}")
    return value
