"""The JSON of a turn (`POST /v1/work`) and of the lists. The types mirror the server's, in projections/queries/."""

from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from typing import Any
from uuid import uuid4

import msgspec
from msgspec import Struct

from rledger._values import Changes, Due, Error, Payload, Verdict


class WorkerEvent(Struct, frozen=True, omit_defaults=True):
    """Only a readback has a `time`. The ledger dates every other event by its own clock."""

    id: str
    type: str
    data: Payload
    time: datetime | None = None


class Turn(Struct, frozen=True, omit_defaults=True):
    action: str
    step: str | None = None
    events: tuple[WorkerEvent, ...] = ()
    seen: int | None = None


class Answer(Struct, frozen=True):
    ruling: str
    why: str | None


class EarlierKey(Struct, frozen=True):
    key: str
    payload: Payload
    amended: bool


class Sent(Struct, frozen=True):
    key: str
    payload: Payload


class StepProgress(Struct, frozen=True):
    name: str
    state: str
    reason: str
    reference: str | None
    key: str
    payload: Payload
    attempts: int


class StepOrders(Struct, frozen=True):
    name: str
    verdict: Verdict
    destination: str
    key: str
    payload: Payload
    attempts: int
    permitted: str | None
    lease: float
    renewable: bool
    result: Any
    earlier: list[EarlierKey] = []
    key_used: bool = False
    silent: bool = False
    same: bool = False
    ask_first: bool = False
    unique_references: bool = False
    reference: str | None = None
    sent: Sent | None = None


class Orders(Struct, frozen=True):
    now: datetime
    seen: int
    verdict: Verdict | None
    workflow: str | None
    open: bool
    stopped: bool
    imported: bool
    steps: list[str]
    compensations: dict[str, str]
    exceptions: list[str]
    step: StepOrders | None
    input: Any
    provided: Payload
    controls: bool = False
    execution: Any = None
    submitted: bool = False
    erased: bool = False
    restored: bool = False
    progress: list[StepProgress] = []
    extra_effects: dict[str, str] = {}

    @property
    def is_closed(self) -> bool:
        return self.verdict is not None and self.verdict.next == "none"

    def undoes_all_of(self, step: str) -> bool:
        """Whether the step itself is ordered undone, and not only an extra effect of it."""
        return step in self.compensations and self.compensations[step] not in self.extra_effects


class Reply(Struct, frozen=True):
    answers: list[Answer]
    orders: Orders


class Run(Struct, frozen=True):
    action: str
    workflow: str
    priority: int
    destination: str | None
    seen: int
    situation: str
    wait: float


class Runs(Struct, frozen=True):
    runs: list[Run]
    gone: list[str] | None
    cursor: str | None


class Adoptable(Struct, frozen=True):
    action: str
    workflow: str
    state: str
    reason: str
    opened: datetime


# Stands in for the ledger's answer about an action that it does not have. Its time is never used.
ASSUMED_NEW = Orders(datetime.now(UTC), 0, None, None, False, False, False, [], {}, [], None, None, {}, controls=True)


def _read(decoder: msgspec.json.Decoder[Any], body: bytes) -> Any:
    try:
        return decoder.decode(body)
    except msgspec.DecodeError as error:
        raise Error(f"the answer is not a Recovery Ledger's ({error}); check the URL") from None


read_reply: Callable[[bytes], Reply] = partial(_read, msgspec.json.Decoder(Reply, float_hook=Decimal))
read_due: Callable[[bytes], list[Due]] = partial(_read, msgspec.json.Decoder(list[Due]))
read_runs: Callable[[bytes], Runs] = partial(_read, msgspec.json.Decoder(Runs))
read_adoptable: Callable[[bytes], list[Adoptable]] = partial(_read, msgspec.json.Decoder(list[Adoptable]))
read_changes: Callable[[bytes], Changes] = partial(_read, msgspec.json.Decoder(Changes))


def controls_of(**declared: Any) -> Payload | None:
    return {name: value for name, value in declared.items() if value is not None and value is not False} or None


def new_event(kind: str, /, *, at: datetime | None = None, **data: Any) -> WorkerEvent:
    return WorkerEvent(str(uuid4()), kind, {name: value for name, value in data.items() if value is not None}, at)
