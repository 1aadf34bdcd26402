"""The routes that only read."""

from collections.abc import Callable, Sequence
from typing import Annotated, Generic, TypeVar

from litestar import Response, get
from litestar.params import QueryParameter
from msgspec import Struct

from consumers.http.problems import ProblemError
from consumers.http.service import Call, service_of
from ledger.rules.events.times import parse_bound
from ledger.rules.events.types import MAX_NAME, NO_CONTROLS
from ledger.store import schema
from projections.case.packet import Packet, packet
from projections.case.replay import Replayed, replay
from projections.queries import lists
from projections.queries.lists import Blocker, DeadLetterRow, Listed, Period
from projections.queries.payloads import FieldFilter
from projections.render import prometheus

T = TypeVar("T")

ActionId = Annotated[str, QueryParameter(description="The action's ID.", min_length=1, max_length=MAX_NAME)]
Filter = Annotated[str | None, QueryParameter(min_length=1, max_length=3 * MAX_NAME, pattern=NO_CONTROLS)]
State = Annotated[str | None, QueryParameter(name="state", min_length=1, max_length=MAX_NAME, pattern=NO_CONTROLS)]
Limit = Annotated[int, QueryParameter(ge=1, le=1_000)]
Offset = Annotated[int, QueryParameter(ge=0, le=10**12)]
_BOUND = "A date, which means its midnight in UTC, or an RFC 3339 time with a zone."
Bound = Annotated[str | None, QueryParameter(description=_BOUND, max_length=MAX_NAME)]
From = Annotated[str | None, QueryParameter(name="from", description=_BOUND, max_length=MAX_NAME)]
PayloadFields = Annotated[
    list[str] | None, QueryParameter(description="NAME=VALUE, in a step's payload.", max_items=20)
]
_READ = ("read",)


class Page(Struct, Generic[T]):
    items: list[T]
    next_offset: int | None


def _page(found: Sequence[T], limit: int, offset: int) -> Page[T]:
    """The caller asks for one row more than `limit`. If that row is there, so is a next page."""
    return Page(list(found[:limit]), offset + limit if len(found) > limit else None)


def _parameter(name: str, read: Callable[[str], T], text: str) -> T:
    try:
        return read(text)
    except ValueError as error:
        raise ProblemError(400, "invalid_request", f"`{name}`: {error}") from None


def _period(prefix: str, start: str | None, end: str | None) -> Period:
    first = None if start is None else _parameter(f"{prefix}from", parse_bound, start)
    last = None if end is None else _parameter(f"{prefix}to", parse_bound, end)
    if first and last and first >= last:
        raise ProblemError(400, "invalid_request", f"`{prefix}from` must be before `{prefix}to`")
    return first, last


@get("/v1/case", scopes=_READ, sync_to_thread=True)
def show_case(request: Call, action: ActionId) -> Packet:
    """The decision packet, with the choices that the token's actor may make now."""
    ledger = service_of(request).ledger
    return packet(ledger.case(action), ledger.contract_version(), ledger.clock(), request.user.actor)


@get("/v1/history", scopes=_READ, sync_to_thread=True)
def show_history(request: Call, action: ActionId) -> list[Replayed]:
    """Every record of the action, with its ruling and the verdict after it."""
    ledger = service_of(request).ledger
    return replay(ledger, action, ledger.clock()).records


@get("/v1/actions", scopes=_READ, sync_to_thread=True)
def list_actions(
    request: Call,
    in_state: State = None,
    workflow: Filter = None,
    destination: Filter = None,
    field: PayloadFields = None,
    start: From = None,
    to: Bound = None,
    opened_from: Bound = None,
    opened_to: Bound = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> Page[Listed]:
    """Every action, by ID. The filters mean what the options of `rledger list` do."""
    ledger = service_of(request).ledger
    found = lists.list_actions(
        ledger,
        ledger.clock(),
        limit=limit + 1,
        offset=offset,
        period=_period("", start, to),
        opened=_period("opened_", opened_from, opened_to),
        fields=[_parameter("field", FieldFilter, each) for each in field or ()],
        state=in_state,
        workflow=workflow,
        destination=destination,
    )
    return _page(found, limit, offset)


@get("/v1/queue", scopes=_READ, sync_to_thread=True)
def list_queue(
    request: Call,
    owner: Filter = None,
    blocker: Filter = None,
    next: Filter = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> Page[Listed]:
    """The actions that someone must act on, most pressing first."""
    ledger = service_of(request).ledger
    found = lists.queue(ledger, ledger.clock(), limit=limit + 1, offset=offset, owner=owner, blocker=blocker, next=next)
    return _page(found, limit, offset)


@get("/v1/blockers", scopes=_READ, sync_to_thread=True)
def list_blockers(request: Call, owner: Filter = None, limit: Limit = 100, offset: Offset = 0) -> Page[Blocker]:
    """The queue grouped by cause, most pressing first."""
    ledger = service_of(request).ledger
    found = lists.blockers(ledger, ledger.clock(), limit=offset + limit + 1, owner=owner)
    return _page(found[offset:], limit, offset)


@get("/v1/dead-letters", scopes=_READ, sync_to_thread=True)
def list_dead_letters(request: Call, limit: Limit = 100, offset: Offset = 0) -> Page[DeadLetterRow]:
    """What could not be read, oldest first."""
    return _page(lists.dead_letters(service_of(request).ledger, limit=limit + 1, offset=offset), limit, offset)


@get("/metrics", scopes=_READ, sync_to_thread=True, media_type="text/plain")
def show_metrics(request: Call) -> Response[str]:
    """Prometheus metrics."""
    service = service_of(request)
    text = prometheus.exposition(service.ledger, service.ledger.clock(), *service.kafka()).decode()
    return Response(text, media_type=prometheus.CONTENT_TYPE.partition("; charset")[0])


class Health(Struct):
    status: str


@get("/health", sync_to_thread=True)
def check_health(request: Call) -> Health:
    """200 while the store can be read, else 503. It needs no token."""
    store = service_of(request).ledger.store
    with store.reading() as tx:
        schema.require_current(tx.marks(), store.name)
    return Health("ok")


ROUTES = (show_case, show_history, list_actions, list_queue, list_blockers, list_dead_letters, show_metrics)
