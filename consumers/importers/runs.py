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
    inferred: bool = False  # the history does not give this time, so we estimated it


class RunAttempt(Struct):
    number: int
    started: datetime
    inferred: bool = False
    ending: Ending | None = None


class RunStep(Struct):
    """One execution of an activity or a task state. A loop gives a step for each time round."""

    kind: str  # the activity's type or the state's name
    added: datetime
    attempts: list[RunAttempt] = []
    repeats: str = ""  # if set, why this step may redo an earlier one's work


class WorkflowRun(Struct, kw_only=True):
    engine: str
    id: str
    execution: str | None = None  # what the engine calls it, if the history says
    workflow: str | None = None
    started: datetime
    status: str = "running"  # else the engine's word for how it ended
    ended: datetime | None = None
    final: bool = False  # it can never go on, unlike a failed run that may be redriven
    # In the order in which the history reveals them, so a later export only appends.
    steps: list[RunStep] = []
    unseen: set[str] = field(default_factory=set)  # work that the history refers to but does not contain
    event_hashes: tuple[int, ...] = ()  # those of an earlier export are a prefix of a later export's
    file: str = ""

    def abandon_open_attempts(self, time: datetime) -> None:
        """The run has ended, but its workers may have carried on. So each open attempt's outcome is unknown."""
        for step in self.steps:
            if (last := step.attempts[-1]).ending is None:
                last.ending = Ending(time, "unknown", "The run ended with no result for this attempt", inferred=True)


class ProtobufTime(Struct):
    seconds: int
    nanos: int = 0


Timestamp = str | float | ProtobufTime
_MOST_SECONDS = 1e11  # A larger number is milliseconds: as seconds it would be after the year 5138.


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
