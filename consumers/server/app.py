"""Puts the API and the console together as one ASGI application."""

from litestar import Litestar, Router, get
from litestar.datastructures import State
from litestar.types import Message, Scope

from consumers.console.routes import console
from consumers.http import callbacks, calls, events, following, openapi, problems, reports, workers
from consumers.http.service import Service, check_public_route, check_token
from ledger.rules.events.types import MAX_EVENT_BYTES
from ledger.rules.events.values import Fields

GUARDED = (
    events.publish_events,
    calls.request_permit,
    calls.report_heartbeat,
    calls.report_result,
    calls.report_readback,
    callbacks.report_callback,
    calls.make_decision,
    workers.take_turn,
    workers.list_due,
    *following.ROUTES,
    *reports.ROUTES,
)

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_ENCODED = [(name.lower().encode(), value.encode()) for name, value in _HEADERS.items()]


@get("/openapi.json", sync_to_thread=True)
def describe() -> Fields:
    return openapi.document((*GUARDED, reports.check_health))


async def _add_headers(message: Message, _: Scope) -> None:
    if message["type"] == "http.response.start":
        message["headers"] = [*message["headers"], *_ENCODED]


def build_app(service: Service) -> Litestar:
    guarded = Router("/", route_handlers=GUARDED, guards=[check_token])
    public = Router("/", route_handlers=[reports.check_health, describe], guards=[check_public_route])
    api = Router("/", route_handlers=[guarded, public], response_class=problems.Json)
    return Litestar(
        [api, console()],
        state=State({"service": service}),
        exception_handlers={Exception: problems.respond},
        before_send=[_add_headers],
        request_max_body_size=MAX_EVENT_BYTES,
        openapi_config=None,
        logging_config=None,
    )
