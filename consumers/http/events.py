"""`POST /v1/events`: CloudEvents in structured, binary or batched mode."""

import asyncio
import re
from codecs import BOM_UTF8
from urllib.parse import unquote

import msgspec
from litestar import post
from litestar.exceptions import InternalServerException
from msgspec.structs import asdict

from consumers.envelopes import in_envelope
from consumers.http.access import Caller
from consumers.http.problems import ProblemError
from consumers.http.service import Call, service_of
from consumers.submitting import Answer, answer
from ledger.intake import Delivery
from ledger.rules.entry import DEAD_LETTER, GRANTED
from ledger.rules.events.types import MAX_EVENT_BYTES, Data, Decision, Requested

VIA = "http"
STRUCTURED = "application/cloudevents+json"
BATCHED = "application/cloudevents-batch+json"
MAX_BATCH_BYTES = 8 * MAX_EVENT_BYTES
MAX_BATCH_EVENTS = 1_000
_READ_IN_PLACE = 64 * 1024


@post("/v1/events", status_code=200, scopes=("publish", "decide"), request_max_body_size=MAX_BATCH_BYTES)
async def publish_events(request: Call) -> Answer | list[Answer]:
    """Records CloudEvents, and answers each with its ruling and verdict. A decision needs the scope `decide`.

    A batch is answered with 200 and an array, whatever its rulings. Binary mode (`ce-` headers) is also taken.
    """
    media_type = request.content_type[0].lower()
    has_attributes = any(f"ce-{name}" in request.headers for name in ("specversion", "id", "type"))
    binary = has_attributes and not media_type.startswith("application/cloudevents")
    if not binary:
        require_json(request, STRUCTURED, BATCHED)
    body = await read_body(request, MAX_BATCH_BYTES if media_type == BATCHED else MAX_EVENT_BYTES)
    if binary:
        body = in_envelope(_attributes(request), body, "ce-")
    elif media_type == BATCHED or (media_type != STRUCTURED and body.removeprefix(BOM_UTF8).lstrip()[:1] == b"["):
        if len(body) > _READ_IN_PLACE:
            deliveries = await asyncio.to_thread(_batch, body, request.user)
        else:
            deliveries = _batch(body, request.user)
        return list(map(answer, await service_of(request).record(deliveries))) if deliveries else []
    return await record_one(request, Delivery(body, VIA, VIA, request.user.principal))


async def record_one(request: Call, delivery: Delivery) -> Answer:
    """Raises a problem unless the event was recorded or granted, so that a status check alone is safe."""
    data = request.user.authorize(delivery)
    (outcome,) = await service_of(request).record([delivery])
    given = answer(outcome)
    if refusal := _refusal(given, data):
        detail = given.why or f"this request came before, and its ruling was {given.first}; ask under a new `id`"
        raise ProblemError(*refusal, detail, more=asdict(given))
    return given


def _refusal(given: Answer, data: Data | None) -> tuple[int, str] | None:
    if given.ruling == DEAD_LETTER:
        return 422, DEAD_LETTER
    if given.ruling == GRANTED or not isinstance(data, Requested | Decision):
        return None
    return 403 if isinstance(data, Decision) and given.ruling == "not_authorized" else 409, "refused"


def require_json(request: Call, *or_else: str) -> None:
    taken = ("application/json", *or_else)
    if request.content_type[0].lower() not in taken:
        raise ProblemError(415, "unsupported_media_type", f"send `Content-Type: {'` or `'.join(taken)}`")


async def read_body(request: Call, limit: int = MAX_EVENT_BYTES) -> bytes:
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        raise ProblemError(415, "unsupported_media_type", "send the body without a `Content-Encoding`")
    past_limit = ProblemError(413, "too_large", f"the body is past the limit of {limit:,} bytes; nothing was recorded")
    if (request.content_length or 0) > limit:
        raise past_limit
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise past_limit
    except InternalServerException:  # Litestar's name for a client that hung up, which is no fault of ours to log.
        raise ProblemError(400, "invalid_request", "the body was cut short") from None
    return bytes(body)


def _attributes(request: Call) -> list[tuple[str, str]]:
    """The HTTP binding percent-encodes an attribute's UTF-8. A sender that leaves it unencoded means the same."""
    wanted = ((name, value) for name, value in request.scope["headers"] if name.startswith((b"ce-", b"content-type")))
    try:
        return [(name.decode(), unquote(_unquoted(value.decode()), errors="strict")) for name, value in wanted]
    except UnicodeDecodeError:
        raise ProblemError(400, "invalid_request", "a `ce-` header is not percent-encoded UTF-8") from None


def _unquoted(value: str) -> str:
    """The binding also allows a header's value to be an HTTP quoted string."""
    quoted = re.fullmatch(r'"((?:[^"\\]|\\.)*)"', value)
    return re.sub(r"\\(.)", r"\1", quoted[1]) if quoted else value


def _batch(body: bytes, caller: Caller) -> list[Delivery]:
    """Every event is authorized before any is recorded."""
    try:
        events = msgspec.json.decode(body.removeprefix(BOM_UTF8), type=list[msgspec.Raw])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ProblemError(
            400, "invalid_request", f"the batch is no JSON array, so none was recorded: {error}"
        ) from None
    if len(events) > MAX_BATCH_EVENTS:
        raise ProblemError(413, "too_large", f"a batch holds at most {MAX_BATCH_EVENTS:,} events; none was recorded")
    deliveries = [Delivery(bytes(event), VIA, VIA, caller.principal) for event in events]
    for delivery in deliveries:
        caller.authorize(delivery)
    return deliveries
