"""Works out an attempt's start, end and result from the records that bear its name."""

from __future__ import annotations

from bisect import insort
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from ledger.rules.contract.model import Destination
from ledger.rules.entry import Entry
from ledger.rules.events.times import LONG_AGO, NEVER, in_utc, later
from ledger.rules.events.types import Failed, Heartbeat, Requested, Started, Succeeded
from ledger.rules.events.values import Fields, natural

WITHOUT_EFFECT = frozenset({"not_sent", "rate_limited", "invalid", "permission", "policy"})
_BY_STATUS = {
    401: "permission",
    403: "permission",
    408: "timeout",
    409: "conflict",
    429: "rate_limited",
    504: "timeout",
}
_BY_STATUS_CLASS = {4: "invalid", 5: "server_error"}
_LONGEST_WAIT = timedelta(days=36_500).total_seconds()


def error_of(failure: Failed) -> str:
    status = failure.status or 0
    return failure.error or _BY_STATUS.get(status) or _BY_STATUS_CLASS.get(status // 100, "unknown")


def had_no_effect(failure: Failed, destination: Destination | None = None) -> bool:
    """Without a `destination`, every status is taken to mean what it usually does."""
    if failure.effect:
        return failure.effect == "none"
    if destination and failure.status in destination.inconclusive_statuses:
        return False
    return error_of(failure) in WITHOUT_EFFECT


def retry_at(failure: Entry[Failed]) -> datetime:
    """When the destination said to come back. A value that is neither seconds nor a date asks for no wait."""
    stated = failure.data.retry_after
    if stated is None:
        return LONG_AGO
    with suppress(ValueError, OverflowError):
        return failure.time + timedelta(seconds=max(min(float(stated), _LONGEST_WAIT), 0))
    from email.utils import parsedate_to_datetime  # Seldom needed, and it would slow every command's start.

    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(str(stated))
        return in_utc(date if date.tzinfo else date.replace(tzinfo=UTC))
    return LONG_AGO


class Attempt(Struct, kw_only=True, gc=False):
    """One try. Further tries under a used name cannot be told apart, so they are one `Attempt` with a `count`."""

    name: str
    n: int
    count: int = 1
    start: datetime
    end: datetime
    settles: datetime
    key: str | None
    payload: Fields | None = None
    stated_n: int = 0
    """The number of the `attempt.started` that stated its key and payload, or 0."""
    success: Entry[Succeeded] | None = None
    failure: Entry[Failed] | None = None
    clean: bool = False
    """It failed, and had no effect."""
    last_clean_failure: datetime = LONG_AGO


class AttemptFacts(Struct, eq=False, gc=False):
    """The facts under one `attempt` name, whatever order they came in."""

    name: str
    n: int
    begun: datetime
    permit: Entry[Requested] | None = None
    key: str | None = None
    payload: Fields | None = None
    starts: list[Entry[Started]] = []
    last_start_n: int = 0
    stated_keys: tuple[str | None, ...] = ()
    beats: list[Entry[Heartbeat]] = []
    last_beat: datetime = LONG_AGO
    ending: Entry[Succeeded | Failed] | None = None  # The first result.
    last_result: datetime = LONG_AGO
    success: Entry[Succeeded] | None = None
    first_success_n: int = 0
    last_success_n: int = 0
    unclear: Entry[Failed] | None = None  # The latest failure that may have had an effect.
    # The latest failure without effect, for each status and stated effect. They are kept apart because a contract
    # may say that one of the statuses proves nothing.
    clean: dict[tuple[int | None, str | None], Entry[Failed]] = {}

    def __lt__(self, other: AttemptFacts) -> bool:
        if self.begun != other.begun:
            return self.begun < other.begun
        return (not self.permit, natural(self.name)) < (not other.permit, natural(other.name))

    @property
    def first_result(self) -> datetime:
        return self.ending.time if self.ending else NEVER

    def permit_expiry(self, destination: str) -> datetime | None:
        """None without a permit. A heartbeat renews it only while it holds, and where the contract allows no resend."""
        if self.permit is None or (lease := self.permit.covers.lease) is None:
            return None
        expires = self.permit.time + lease
        for beat in sorted(self.beats):
            renewable = not beat.contract_version.contract.destination(destination).resend_unknown
            if renewable and beat.time <= min(expires, self.first_result):
                expires = max(expires, beat.time + lease)
        return expires

    def grant(self, permit: Entry[Requested], key: str, payload: Fields) -> None:
        self.permit, self.begun, self.key, self.payload = permit, permit.time, key, payload

    def start(self, start: Entry[Started]) -> None:
        insort(self.starts, start)
        self.last_start_n = max(self.last_start_n, start.n)
        if start.data.key not in self.stated_keys:
            self.stated_keys = (*self.stated_keys[:1], start.data.key)  # Two are enough to know that they differ.

    def beat(self, beat: Entry[Heartbeat]) -> None:
        self.beats.append(beat)
        if beat.time > self.last_beat:
            self.last_beat = beat.time

    def keys_used(self) -> tuple[str | None, ...]:
        """None stands for a key that was not stated."""
        return (self.key, *filter(None, self.stated_keys)) if self.key else self.stated_keys or (None,)

    def succeed(self, success: Entry[Succeeded], *, is_news: bool = True) -> None:
        """One that is no news does not bring back a success that a person has voided."""
        self._result(success)
        if self.success is None:
            self.success, self.first_success_n = success, success.n
        else:
            self.success = max(self.success, success)
            self.first_success_n = min(self.first_success_n, success.n)
        if is_news and success.n > self.last_success_n:
            self.last_success_n = success.n

    def fail(self, failure: Entry[Failed]) -> None:
        self._result(failure)
        if had_no_effect(failure.data):
            kind = failure.data.status, failure.data.effect
            self.clean[kind] = max(self.clean.get(kind, failure), failure)
        else:
            self.unclear = max(self.unclear, failure) if self.unclear else failure

    def _result(self, result: Entry[Succeeded | Failed]) -> None:
        if self.ending is None or result < self.ending:
            self.ending = result
        if result.time > self.last_result:
            self.last_result = result.time

    def _failures(self, destination: Destination) -> tuple[Entry[Failed] | None, Entry[Failed] | None]:
        """The latest failure that may have had an effect, and the latest that had none."""
        unclear, clean = self.unclear, None
        for failure in self.clean.values():
            if had_no_effect(failure.data, destination):
                clean = max(clean or failure, failure)
            else:
                unclear = max(unclear or failure, failure)
        return unclear, clean

    def own_start(self) -> Entry[Started] | None:
        """The `attempt.started` that reports this attempt. Every other one is a further attempt."""
        for start in self.starts:
            if start.time > self.first_result:
                break
            if self.permit is None or start.source == self.permit.source:
                return start
        return None

    def further_starts(self) -> list[Entry[Started]]:
        own = self.own_start()
        return [start for start in self.starts if start is not own]

    def attempts(self, destination: Destination) -> list[Attempt]:
        if not self.starts:
            return [self._first(None, destination, alone=True)]
        own = self.own_start()
        further = len(self.starts) - (own is not None)
        first = self._first(own, destination, alone=not further)
        if not further:
            return [first]
        last = self.starts[-2] if self.starts[-1] is own else self.starts[-1]
        end = max(last.time, self.last_beat) + destination.lease
        key = self.stated_keys[0] if len(self.stated_keys) == 1 else None
        settles = max(end, self.last_result) + destination.settle
        n = self.last_start_n
        return [first, Attempt(name=self.name, n=n, count=further, start=last.time, end=end, settles=settles, key=key)]

    def _first(self, own: Entry[Started] | None, destination: Destination, *, alone: bool) -> Attempt:
        lease = (self.permit and self.permit.covers.lease) or destination.lease
        lease_end = later(self.begun, self.last_beat) + lease
        key, payload = self.key, self.payload
        if own is not None:
            key, payload = own.data.key or key, payload if own.data.payload is None else own.data.payload
            if self.permit is None or own.time >= lease_end:  # It began late, but it runs, so it gets a full lease.
                lease_end = max(lease_end, own.time + lease)
        unclear, last_clean = self._failures(destination) if self.clean else (self.unclear, None)
        # With several tries under one name, nobody knows which one failed, so a failure rules none of them out.
        failure = (unclear or last_clean) if alone and not self.success else None
        result = self.success or failure
        end = later(result.time, self.begun) if result else lease_end
        clean = failure is not None and failure is last_clean
        quiet = end if self.success or clean else later(lease_end, self.last_result)
        return Attempt(
            name=self.name,
            n=self.n,
            start=self.begun,
            end=end,
            settles=quiet + destination.settle,
            key=key,
            payload=payload,
            stated_n=own.n if own else 0,
            success=self.success,
            failure=failure,
            clean=clean,
            last_clean_failure=last_clean.time if last_clean else LONG_AGO,
        )
