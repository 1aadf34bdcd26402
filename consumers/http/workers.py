"""The two routes that the Python guard calls."""

import asyncio
from decimal import Decimal, InvalidOperation
from typing import Annotated

import msgspec
from litestar import get, post
from litestar.params import QueryParameter

from consumers import worker_turn
from consumers.http.events import MAX_BATCH_BYTES, VIA, read_body, require_json
from consumers.http.problems import ProblemError
from consumers.http.reports import Filter
from consumers.http.service import Call, service_of
from consumers.worker_turn import Reply, Turn
from ledger.rules.events.decode import UnreadableError
from projections.queries.worker import Due, due

_read_turn = msgspec.json.Decoder(Turn, float_hook=Decimal).decode


@post("/v1/work", status_code=200, scopes=("publish",), takes=(Turn,), request_max_body_size=MAX_BATCH_BYTES)
async def take_turn(request: Call) -> Reply:
    """Records all of a worker's events or none, and says what it should do next. Read each answer's `ruling`."""
    require_json(request)
    service, caller = service_of(request), request.user
    try:
        turn = _read_turn(await read_body(request, MAX_BATCH_BYTES))
        if not turn.events:
            return await asyncio.to_thread(worker_turn.take_turn, service.ledger, turn, via=VIA)
        deliveries = worker_turn.deliveries_of(turn, via=VIA, principal=caller.principal)
        for delivery in deliveries:
            caller.authorize(delivery)
        work = worker_turn.turn_writer(turn, deliveries)
    except (UnreadableError, msgspec.DecodeError, UnicodeDecodeError, RecursionError, InvalidOperation) as error:
        raise ProblemError(422, "invalid_request", str(error)) from None
    await service.let_heartbeats_go_first(deliveries)
    reply: Reply = (await service.write([(turn.action, work)]))[0]
    return reply


@get("/v1/due", scopes=("publish", "read"), sync_to_thread=True)
def list_due(
    request: Call, workflow: Filter = None, limit: Annotated[int | None, QueryParameter(ge=0, le=10**12)] = None
) -> list[Due]:
    """The actions that a worker can move on now, by priority and then oldest first."""
    ledger = service_of(request).ledger
    return due(ledger, ledger.clock(), workflow=workflow, limit=limit)
