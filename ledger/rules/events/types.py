"""What each type of event carries in its `data`, once read.

Stored records are read with these types too, so a field's type may widen and never narrow. A new field is listed in
`formats.py`, and a new check goes into `admission.py`.
"""

from datetime import date
from typing import Annotated, Any, ClassVar, Literal, get_args

from msgspec import Meta, Struct, field

from ledger.rules.choices import CHOICES, ChoiceName
from ledger.rules.events.times import Zoned
from ledger.rules.events.values import Fields

MAX_EVENT_BYTES = 1024 * 1024
MAX_DEPTH = 64
MAX_NAME = 255
MAX_STEPS = 1_000
MAX_RECORDS = 50_000
MAX_OPEN_EXCEPTIONS = 1_000  # Of different kinds. Raising the same exception again does not count.
MAX_FAILED_RUNS = 5

CALLBACKS = "$callbacks/"  # Each callback has a chain of its own, whose ID starts with this.

NO_CONTROLS = r"^[^\x00-\x1f\x7f-\x9f]*(?![\s\S])"

Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME, pattern=NO_CONTROLS)]
# Longer than a name: a default key is ACTION:STEP:v1, and each colon in the step's name becomes %3A.
Key = Annotated[str, Meta(min_length=1, max_length=5 * MAX_NAME, pattern=NO_CONTROLS)]

Priority = Literal["low", "normal", "high", "critical"]
Effect = Literal["none", "read", "reversible", "record", "notification", "payment"]
Result = Literal["found", "absent", "pending", "mismatch", "inconclusive", "reversed", "missing"]
Direction = Literal["debit", "credit"]
Category = Literal["invalid", "business", "policy"]
KeyFormat = Literal["uuid", "hex"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)
EFFECTS: tuple[Effect, ...] = get_args(Effect)


class Data(Struct, frozen=True, kw_only=True, gc=False):
    TYPE: ClassVar[str]


Same = bool | Annotated[tuple[str, ...], Meta(min_length=1)]


class Controls(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A safeguard must not be lost to a typo, so here an unknown key is an error."""


class ActionControls(Controls, frozen=True, kw_only=True):
    """The safeguards that an action declares."""

    resource: Name | None = None
    not_before: Zoned | None = None


class RerunControls(Controls, frozen=True, kw_only=True):
    """The safeguards that a rerun declares."""

    same: Same | None = None


class StepControls(RerunControls, frozen=True, kw_only=True):
    """The safeguards that a step declares."""

    key_format: KeyFormat | None = None


class RetryControls(Controls, frozen=True, kw_only=True):
    """The safeguards that a `retry` declares."""

    not_before: Zoned | None = None


class FromStatement(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """The statement that a record rests on."""

    file: str
    sha256: str
    rows: tuple[int, ...] = ()
    """For `missing`, an unexplained row that may be the step's after all."""
    reference: str | None = None
    """This and the next two are those of the first row, as the statement gives them."""
    booked: date | None = None
    direction: Direction | None = None
    covers_from: Zoned | None = None
    """For what is not there. The statement is complete from then until the record's own time."""


class FromCallback(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """The callback that a readback stands for."""

    source: str
    id: str
    earlier_key: str | None = None
    """The key that it gave, if the step had got another by then."""
    already_reversed: bool = False
    """That key's effect had been confirmed as reversed, so this readback changes nothing."""


class StepSpec(Data, frozen=True, kw_only=True):
    """One outside effect of an action."""

    TYPE = "step.added"
    name: Name
    destination: Name = "default"
    payload: Fields = {}
    key: Name | None = None
    approval: bool = False
    after: tuple[Name, ...] | None = None
    effect: Effect = "record"
    controls: StepControls | None = None


class Rerun(Data, frozen=True, kw_only=True):
    """A worker ran a recorded step again with another payload. The recorded payload stands."""

    TYPE = "step.rerun"
    step: Name = "main"
    payload: Fields
    controls: RerunControls | None = None


class Prepared(Data, frozen=True, kw_only=True):
    """The intent and its plan."""

    TYPE = "action.prepared"
    workflow: Name = "default"
    workflow_version: Name | None = None
    intent: Any = None
    input: Any = None
    execution: Any = None
    link: str | None = None
    priority: Priority = "normal"
    deadline: Zoned | None = None
    sources: dict[Name, Name] = {}
    open: bool = False
    steps: tuple[StepSpec, ...] | None = None
    controls: ActionControls | None = None
    statement: FromStatement | None = None
    """The action stands for this row, which no step explains. It has no steps."""

    @property
    def plan(self) -> tuple[StepSpec, ...]:
        if self.steps is None:
            return () if self.open else _ONLY_MAIN
        return self.steps


_ONLY_MAIN = (StepSpec(name="main"),)


class Sealed(Data, frozen=True, kw_only=True):
    """An open plan has all its steps."""

    TYPE = "action.sealed"


class Submitted(Data, frozen=True, kw_only=True):
    """Any runner of the action's workflow may carry it on."""

    TYPE = "action.submitted"
    running: bool = False
    """The sender is about to run it itself."""


class RunStarted(Data, frozen=True, kw_only=True):
    """A runner that has just started is about to run the function. The last one may have died of it."""

    TYPE = "run.started"


class RunFailed(Data, frozen=True, kw_only=True):
    """The workflow's function raised an exception, or left an ordered compensation undone."""

    TYPE = "run.failed"
    message: str


class SourceChanged(Data, frozen=True, kw_only=True):
    """Something that the plan was made from has a new version."""

    TYPE = "source.changed"
    sources: dict[Name, Name]


class AboutAttempt(Data, frozen=True, kw_only=True):
    step: Name = "main"
    attempt: Name


class Started(AboutAttempt, frozen=True, kw_only=True):
    """An attempt began."""

    TYPE = "attempt.started"
    key: Key | None = None
    payload: Fields | None = None


class Requested(Started, frozen=True, kw_only=True):
    """Asks for a permit. Granted, it is the attempt's start."""

    TYPE = "attempt.requested"


class Heartbeat(AboutAttempt, frozen=True, kw_only=True):
    """The attempt is still running."""

    TYPE = "attempt.heartbeat"


class Ended(AboutAttempt, frozen=True, kw_only=True):
    within_permit: bool | None = None
    """The worker's word that the call ended before its permit expired, however late this report arrives."""


class Succeeded(Ended, frozen=True, kw_only=True):
    """The destination answered that the effect exists."""

    TYPE = "attempt.succeeded"
    reference: Name | None = None
    response: Any = None


class Failed(Ended, frozen=True, kw_only=True):
    """The attempt ended without a success, which need not mean without an effect."""

    TYPE = "attempt.failed"
    error: str | None = None
    status: int | None = None
    effect: Literal["none", "unknown"] | None = None
    retry_after: float | str | None = None
    message: str | None = None


class Readback(Data, frozen=True, kw_only=True):
    """What the destination said when asked. The event's time is when it was asked."""

    TYPE = "readback.recorded"
    step: Name = "main"
    result: Result
    reference: Name | None = None
    references: tuple[Name, ...] | None = None
    observed: Fields | None = None
    statement: FromStatement | None = None
    callback: FromCallback | None = None

    @property
    def matches(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*(self.references or ()), *filter(None, [self.reference])]))


class Callback(Data, frozen=True, kw_only=True):
    """What a provider said of its own accord. It has no `subject`: its key or its reference finds the step."""

    TYPE = "callback.received"
    destination: Name
    key: Key | None = None
    reference: Name | None = None
    result: Literal["found", "pending", "mismatch", "reversed"]
    observed: Fields | None = None


class Raised(Data, frozen=True, kw_only=True):
    """Something that a person must look at before the action goes on."""

    TYPE = "exception.raised"
    code: Name
    category: Category
    message: str | None = None
    step: Name | None = None
    evidence: Any = None
    impact: Any = None
    needs: tuple[Name, ...] = ()
    recommendation: ChoiceName | None = None


class Provided(Data, frozen=True, kw_only=True):
    """Information that was asked for."""

    TYPE = "information.provided"
    fields: Fields


class Usage(Data, frozen=True, kw_only=True):
    """Model calls made since the last report."""

    TYPE = "usage.recorded"
    model_calls: Annotated[int, Meta(ge=0, le=10**12)]


class Note(Data, frozen=True, kw_only=True):
    """A remark on the case."""

    TYPE = "note.added"
    actor: Name
    text: str


class Timed(Data, frozen=True, kw_only=True):
    actor: Name
    minutes: Annotated[float, Meta(ge=0, le=10**6)] | None = None


class Review(Timed, frozen=True, kw_only=True):
    """An incident review."""

    TYPE = "review.recorded"
    expected: bool | None = None
    detectable: bool | None = None
    contained: bool | None = None
    classified_correctly: bool | None = None
    work_preserved: bool | None = None
    evidence_visible: bool | None = None
    target_met: bool | None = None
    follow_up: str | None = None


class Decision(Timed, frozen=True, kw_only=True):
    """A person's choice, with that choice's own fields."""

    TYPE = "decision.made"
    choice: ChoiceName
    reason: str
    seen: Annotated[int, Meta(ge=0)] | None = None
    step: Name | None = None
    code: Name | None = None
    fields: Fields | None = None
    new_key: bool = False
    needs: tuple[Name, ...] = ()
    reference: Name | None = None
    with_: StepSpec | None = field(default=None, name="with")
    to: Name | None = None
    cause: Name | None = None
    controls: RetryControls | None = None
    statement: FromStatement | None = None

    @property
    def step_name(self) -> str:
        return self.step or "main"

    @property
    def readback(self) -> Readback | None:
        """What the person saw at the destination, for the choices that say so."""
        if (result := CHOICES[self.choice].readback) is None:
            return None
        reference = self.reference if result == "found" else None
        return Readback(step=self.step_name, result=result, reference=reference, statement=self.statement)


class Unreadable(Data, frozen=True, kw_only=True):
    """A dead letter. It is the ledger's own record: no outside event has this type."""

    TYPE = "$dead-letter"
    error: str
    subject: str | None = None
    size: int
    sha256: str
    headers: tuple[tuple[str, str], ...] = ()


class Own(Data, frozen=True, kw_only=True):
    """What the ledger itself records in an action's history. Its body is this data, with no envelope."""


class ResourceHolder(Own, frozen=True, kw_only=True):
    """Which other action has this one's resource now. With none it is free, and this action no longer has it either."""

    TYPE = "$resource.holder"
    holder: str | None


class OverLimit(Own, frozen=True, kw_only=True):
    """The action is beyond its workflow's `resource_limit`."""

    TYPE = "$resource.over_limit"
    limit: int
    period: str
    others: tuple[str, ...]


class SharedReference(Own, frozen=True, kw_only=True):
    """A step of this action has the same reference as a step of `action`."""

    TYPE = "$reference.shared"
    step: str
    reference: str
    action: str
    its_step: str | None
    """None if that action has been erased."""
    had_it_first: bool = False
    undone: bool = False
    """The other step had been compensated, or may have been, before the two were known to share an effect."""
    struck: bool = False
    """A person has struck it out of the other step, so this takes back the earlier record that says the same."""

    @property
    def bars_undoing(self) -> bool:
        return self.undone or not self.had_it_first


class Restored(Own, frozen=True, kw_only=True):
    """The record `after` is an answer from before a restore. The store may lack the attempts that followed it."""

    TYPE = "$store.restored"
    after: int


class Erased(Own, frozen=True, kw_only=True, omit_defaults=True):
    """The last record of an erased action, and all that the rules still know of it."""

    TYPE = "$action.erased"
    actor: str
    why: str
    state: str
    reason: str
    workflow: str
    priority: Priority
    opened: Zoned
    closed: Zoned
    breaches: tuple[str, ...]
    duplicated: Zoned | None = None
    """When it was first seen to have had an effect twice."""
    resource: str | None = None
    """This and the next two are keyed digests."""
    references: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()


_OF_THE_PLAN = (Prepared, StepSpec, Rerun, Sealed, SourceChanged)
_OF_A_STEP = (Started, Heartbeat, Succeeded, Failed, Readback, Callback)
_OF_THE_CASE = (Raised, Provided, Usage, Note, Review, Submitted, RunStarted, RunFailed)
REQUESTS = (Requested, Decision)
_OF_THE_LEDGER = (ResourceHolder, OverLimit, SharedReference, Restored, Erased)
OWN_TYPES: dict[str, type[Own]] = {kind.TYPE: kind for kind in _OF_THE_LEDGER}
TYPES: dict[str, type[Data]] = {kind.TYPE: kind for kind in (*_OF_THE_PLAN, *_OF_A_STEP, *_OF_THE_CASE, *REQUESTS)}


class Event(Struct, frozen=True, kw_only=True, gc=False):
    """A CloudEvent that the ledger has read."""

    id: str
    source: str
    subject: str
    time: Zoned | None
    data: Data
