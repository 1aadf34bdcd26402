"""One run of a workflow, in the terms that every engine's reader produces."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct, ValidationError, convert, field


class BadHistory(ValueError):
    """The message says what is wrong with a history; the caller adds which file."""


class Ending(Struct, frozen=True):
    """How an attempt ended. Only `not_sent` says that it had no effect."""

    time: datetime
    error: Literal["not_sent", "timeout", "unknown"] | None = None  # None: it succeeded
    message: str = ""  # in our own words: an engine's messages may hold customer data
    inferred: bool = False


class Attempt(Struct):
    number: int
    started: datetime
    inferred: bool = False
    ending: Ending | None = None


class Step(Struct):
    """One pass through an activity or a task state."""

    kind: str  # the activity's type or the state's name
    added: datetime
    attempts: list[Attempt] = []
    repeats: str = ""  # why this pass may redo an earlier one's work


class WorkflowRun(Struct, kw_only=True):
    engine: str
    id: str
    execution: str | None = None  # what the engine calls it, if the history says
    workflow: str | None = None
    started: datetime
    status: str = "running"  # else the engine's word for how it ended
    ended: datetime | None = None
    final: bool = False  # it cannot go on
    # In the order in which the history reveals them, so a later export only appends.
    steps: list[Step] = []
    unseen: set[str] = field(default_factory=set)  # work that this history refers to and does not hold
    trail: tuple[int, ...] = ()  # a mark for each event: an earlier export's trail is a prefix of a later one's
    file: str = ""

    def abandon_open_attempts(self, time: datetime) -> None:
        """The run has stopped listening. That says nothing of what its workers went on to do."""
        for step in self.steps:
            if (last := step.attempts[-1]).ending is None:
                last.ending = Ending(time, "unknown", "The run ended with no result for this attempt", inferred=True)


class ProtobufTime(Struct):
    seconds: int
    nanos: int = 0


Timestamp = str | float | ProtobufTime
_MOST_SECONDS = 1e11  # the year 5138; as milliseconds, 1973


def instant(value: Timestamp, event: int) -> datetime:
    """A time as one of the engines' clients writes it."""
    try:
        if isinstance(value, str):
            return convert(value, Annotated[datetime, Meta(tz=True)]).astimezone(UTC)  # type: ignore[no-any-return]
        if isinstance(value, ProtobufTime):
            return datetime.fromtimestamp(value.seconds + value.nanos / 1e9, UTC)
        return datetime.fromtimestamp(value / 1000 if value > _MOST_SECONDS else value, UTC)
    except (ValidationError, ValueError, OverflowError, OSError):
        raise BadHistory(
            f"event {event} has the time {str(value)[:40]!r}; expected RFC 3339 with a zone, or seconds since 1970"
        ) from None
