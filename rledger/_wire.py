"""The guard's side of a turn (`POST /v1/work`), and JSON that keeps every digit."""

from __future__ import annotations

import math
from datetime import datetime
from decimal import Decimal
from typing import Any
from uuid import uuid4

import msgspec
from msgspec import Struct

from rledger._values import Due, Payload, UnreadableError, Verdict


class WorkerEvent(Struct, frozen=True, omit_defaults=True):
    """An event. It states no time but a readback's, so the ledger dates it by its own clock."""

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


class Reply(Struct, frozen=True):
    answers: list[Answer]
    orders: Orders


encode = msgspec.json.Encoder(decimal_format="number").encode
encode_sorted = msgspec.json.Encoder(decimal_format="number", order="sorted").encode
read_reply = msgspec.json.Decoder(Reply, float_hook=Decimal).decode
read_due = msgspec.json.Decoder(list[Due]).decode


def say(kind: str, /, *, at: datetime | None = None, **data: Any) -> WorkerEvent:
    return WorkerEvent(str(uuid4()), kind, {name: value for name, value in data.items() if value is not None}, at)


def plain(value: Any, what: str) -> Any:
    """A copy made of JSON's types and `Decimal`."""
    try:
        copy = msgspec.to_builtins(value, builtin_types=(Decimal,), str_keys=True)
        _check_finite(copy)
        encode(copy)
    except (TypeError, ValueError, RecursionError, msgspec.EncodeError) as error:
        raise UnreadableError(f"{what} cannot be written as JSON: {error}") from None
    return copy


def _check_finite(value: Any) -> None:
    if isinstance(value, dict | list | tuple):
        for member in value.values() if isinstance(value, dict) else value:
            _check_finite(member)
    elif (isinstance(value, float) and not math.isfinite(value)) or (
        isinstance(value, Decimal) and not value.is_finite()
    ):
        raise ValueError(f"{value} is not a number that JSON has")


def revive(recorded: Any, like: Any = None) -> Any:
    """A copy of recorded JSON, with each number of the type that the caller has in its place in `like`.

    Elsewhere a fraction is a float, which `json.dumps` takes, unless a float would change its digits.
    """
    if isinstance(recorded, dict):
        fields = like if isinstance(like, dict) else {}
        return {name: revive(member, fields.get(name)) for name, member in recorded.items()}
    if isinstance(recorded, list):
        items = like if isinstance(like, list | tuple) and like else [None]
        return [revive(member, items[min(place, len(items) - 1)]) for place, member in enumerate(recorded)]
    if isinstance(like, Decimal) and type(recorded) in (int, Decimal):
        return Decimal(recorded)
    if isinstance(recorded, Decimal):
        near = Decimal(repr(float(recorded)))
        if near == recorded and (isinstance(like, float) or near.as_tuple() == recorded.as_tuple()):
            return float(recorded)
    return recorded
