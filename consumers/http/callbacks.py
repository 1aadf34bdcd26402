"""`POST /v1/callbacks`: what a provider says of an effect that it knows only by its key or its reference."""

from litestar import post

from consumers.http.bodies import as_invalid, invalid, read_fields, require_known
from consumers.http.events import VIA, record_one
from consumers.http.service import Call
from consumers.submitting import Answer, enveloped
from ledger.rules.events.times import Zoned
from ledger.rules.events.types import Callback, Name


class CallbackCall(Callback, frozen=True, kw_only=True):
    """`id` is the provider's own ID for the callback, by which a repeat is recognised. `time` is when it happened.

    Left out, `source` is the destination.
    """

    id: Name
    source: Name | None = None
    time: Zoned | None = None


@post("/v1/callbacks", status_code=200, scopes=("publish",), takes=(CallbackCall,))
async def report_callback(request: Call) -> Answer:
    """Passes on a provider's callback. The answer's `action` is null if it matched no one step, and is kept."""
    fields = await read_fields(request)
    require_known(CallbackCall, fields, "this call")
    for name in ("id", "destination"):
        if fields.get(name, "") == "":
            raise invalid(f"`{name}` is missing")
    envelope = {"source": fields["destination"]} | {
        name: fields.pop(name) for name in ("id", "source", "time") if name in fields
    }
    with as_invalid():
        delivery = enveloped(
            envelope | {"type": Callback.TYPE, "data": fields}, via=VIA, principal=request.user.principal
        )
    return await record_one(request, delivery)
