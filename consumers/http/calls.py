"""HTTP calls that stand for events, with no envelope. A mistake gets a 400, and is not kept as a dead letter."""

import asyncio
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any, Literal
from uuid import uuid4

import msgspec
from litestar import post
from msgspec.structs import asdict, replace

from consumers.deciding import Draft, is_still_to_come
from consumers.http.bodies import as_invalid, invalid, read_fields, require_known
from consumers.http.events import VIA, record_one
from consumers.http.permits import StepRequest, Timed, record_timed
from consumers.http.problems import ProblemError
from consumers.http.service import Call, service_of
from consumers.submitting import Answer, answer, compose
from ledger.intake import Delivery
from ledger.rules.entry import GRANTED
from ledger.rules.events.decode import read_event
from ledger.rules.events.times import Zoned, parse_time
from ledger.rules.events.types import (
    ActionControls,
    Data,
    Decision,
    Failed,
    Heartbeat,
    Name,
    Prepared,
    Priority,
    Readback,
    Requested,
    StepSpec,
    Succeeded,
)
from ledger.rules.events.values import Fields
from ledger.writing.batch import Batch


class PlanDetails(msgspec.Struct, frozen=True, kw_only=True):
    """What `action.prepared` is to say, if the action has no plan yet."""

    workflow: Name = "default"
    workflow_version: Name | None = None
    intent: Any = None
    input: Any = None
    link: str | None = None
    priority: Priority = "normal"
    deadline: Zoned | None = None
    sources: dict[Name, Name] = {}
    controls: ActionControls | None = None


class PermitCall(Requested, frozen=True, kw_only=True):
    """Left out, `attempt` is made up and given in the answer.

    `step` is a step's name, or its definition. Only a definition takes `plan` and `seal`.
    """

    action: Name
    attempt: Name | None = None  # type: ignore[assignment]
    step: Name | StepSpec = "main"  # type: ignore[assignment]
    plan: PlanDetails | None = None
    seal: bool | None = None


class HeartbeatCall(Heartbeat, frozen=True, kw_only=True):
    """The attempt is still running."""

    action: Name


class SuccessCall(Succeeded, frozen=True, kw_only=True):
    """The destination answered that the effect exists."""

    action: Name
    outcome: Literal["succeeded"]


class FailureCall(Failed, frozen=True, kw_only=True):
    """The attempt ended without a success, which need not mean without an effect."""

    action: Name
    outcome: Literal["failed"]


class ReadbackCall(Readback, frozen=True, kw_only=True):
    """`asked` is the time taken just before the destination was asked."""

    action: Name
    asked: Zoned


class DecisionCall(Decision, frozen=True, kw_only=True):
    """`actor` is the token's. It is needed only on a store that has no tokens.

    `asked` is when the person looked at the destination, if that was not just now.
    """

    action: Name
    asked: Zoned | None = None
    actor: Name | None = None  # type: ignore[assignment]


class Permit(Answer, frozen=True, kw_only=True):
    attempt: str
    now: datetime
    lease: float


class Renewal(Answer, frozen=True, kw_only=True):
    now: datetime
    lease: float


_OUTCOMES: dict[str, type[SuccessCall | FailureCall]] = {"succeeded": SuccessCall, "failed": FailureCall}


@post("/v1/permits", status_code=200, scopes=("publish",), takes=(PermitCall,))
async def request_permit(request: Call) -> Permit:
    """Asks for one call. Only a 200 is a permit: send its `payload`, under its `key`, within `lease` seconds.

    Count those from before you sent this request. If `step` is a definition, what the plan lacks is recorded first.
    """
    fields = await read_fields(request)
    attempt = fields.setdefault("attempt", str(uuid4()))
    work: Callable[[Batch], Timed | str]
    if isinstance(fields.get("step"), dict):
        delivery, work = _with_step(request, fields)
    elif fields.keys() & {"plan", "seal"}:
        raise invalid("`plan` and `seal` go with a step's definition; give `step` as an object, with its `name`")
    else:
        delivery = _event(request, PermitCall, fields)
        work = partial(record_timed, delivery=delivery)
    timed = await _write(request, delivery, work)
    given = answer(timed.outcome)
    if given.ruling != GRANTED:
        raise ProblemError(409, "refused", given.why or given.ruling, more=asdict(given) | {"now": timed.now})
    return Permit(**asdict(given), attempt=str(attempt), now=timed.now, lease=timed.lease)


@post("/v1/heartbeats", status_code=200, scopes=("publish",), takes=(HeartbeatCall,))
async def report_heartbeat(request: Call) -> Renewal:
    """Reports that a call still runs. Its permit holds for `lease` seconds from before you sent this; at 0, stop."""
    delivery = _event(request, HeartbeatCall, await read_fields(request))
    timed = await _write(request, delivery, partial(record_timed, delivery=delivery))
    given = replace(answer(timed.outcome), expires=timed.expires)
    return Renewal(**asdict(given), now=timed.now, lease=timed.lease)


@post("/v1/results", status_code=200, scopes=("publish",), takes=(SuccessCall, FailureCall))
async def report_result(request: Call) -> Answer:
    """Reports how an attempt ended. Sending it again does no harm."""
    fields = await read_fields(request)
    shape = _OUTCOMES.get(str(fields.pop("outcome", "")).lower())
    if shape is None:
        raise invalid("`outcome` must be succeeded or failed; a timeout is failed, with the `error` timeout")
    return await record_one(request, _event(request, shape, fields))


@post("/v1/readbacks", status_code=200, scopes=("publish",), takes=(ReadbackCall,))
async def report_readback(request: Call) -> Answer:
    """Reports what the destination said when asked whether the effect exists."""
    fields = await read_fields(request)
    if "asked" not in fields:
        raise invalid("a readback needs `asked`, the RFC 3339 time taken just before the destination was asked")
    asked = _time_asked(fields.pop("asked"))
    return await record_one(request, _event(request, ReadbackCall, fields, asked))


@post("/v1/decisions", status_code=200, scopes=("decide",), takes=(DecisionCall,))
async def make_decision(request: Call) -> Answer:
    """Makes a decision as the token's actor. With the case's `seen`, it is refused if the case has changed since."""
    fields = {"actor": request.user.actor} | await read_fields(request)
    asked = _time_asked(fields.pop("asked")) if "asked" in fields else None
    ledger = service_of(request).ledger
    if is_still_to_come(asked, ledger.clock(), other_clock=True):
        raise invalid("`asked` is still to come; check its zone, and the clock")
    # A program states every field, as it would on Kafka, so nothing is filled in from the case.
    delivery = _checked_event(DecisionCall, fields, Draft(fields, VIA, request.user.principal, asked).event)
    # A mistyped ID must not open a case of its own.
    await asyncio.to_thread(ledger.ask, read_event(delivery.body).subject, lambda *_: None)
    return await record_one(request, delivery)


def _with_step(request: Call, fields: Fields) -> tuple[Delivery, Callable[[Batch], Timed | str]]:
    """Every event is checked here, whether or not it proves to be needed, so a mistake shows on any run."""
    step, plan, seal = fields.pop("step"), fields.pop("plan", {}), fields.pop("seal", True)
    if misplaced := sorted(fields.keys() & {"key", "payload"}):
        raise invalid(f"with a step's definition, `{misplaced[0]}` goes inside `step`")
    if not isinstance(plan, dict):
        raise invalid("`plan` must be an object, such as one with the action's `workflow`")
    if not isinstance(seal, bool):
        raise invalid("`seal` must be true or false")
    require_known(StepSpec, step, "`step`")
    require_known(PlanDetails, plan, "`plan`")
    if step.get("name") is None:
        raise invalid("a step's definition needs its `name`")
    delivery = _event(request, PermitCall, fields | {"step": step["name"]})
    part = partial(compose, fields["action"], via=VIA, principal=request.user.principal)
    with as_invalid("plan"):
        prepared = part(Prepared.TYPE, plan | {"open": True})
    with as_invalid("step"):
        return delivery, StepRequest(delivery, prepared, part(StepSpec.TYPE, step), step, seal=seal).record


async def _write(request: Call, delivery: Delivery, work: Callable[[Batch], Timed | str]) -> Timed:
    """`work` records `delivery`, and perhaps facts of the plan, which need the same scope."""
    assert delivery.event
    service = service_of(request)
    request.user.authorize(delivery)
    await service.let_heartbeats_go_first([delivery])
    result: Timed | str = (await service.write([(delivery.event.subject, work)]))[0]
    if isinstance(result, str):
        raise invalid(result)
    return result


def _time_asked(stated: object) -> datetime:
    try:
        return parse_time(str(stated))
    except ValueError as error:
        raise invalid(f"`asked`: {error}") from None


def _event(request: Call, shape: type[Data], fields: Fields, time: datetime | None = None) -> Delivery:
    build = partial(compose, kind=shape.TYPE, data=fields, via=VIA, principal=request.user.principal, time=time)
    return _checked_event(shape, fields, build)


def _checked_event(shape: type[Data], fields: Fields, build: Callable[[str], Delivery]) -> Delivery:
    """Takes the action's ID out of `fields`, for `build`. Errors use the call's names: `action`, and not `subject`."""
    require_known(shape, fields, "this call")
    if "action" not in fields:
        raise invalid("`action`, the action's ID, is missing")
    with as_invalid():
        return build(fields.pop("action"))
