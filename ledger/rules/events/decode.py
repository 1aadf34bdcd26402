"""Reads an event from bytes, or says why they are not a valid one."""

import re
from base64 import b64decode
from codecs import BOM_UTF8
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from difflib import get_close_matches
from hashlib import sha256
from typing import Annotated, Any, TypeVar

import msgspec

from ledger.rules.events import admission
from ledger.rules.events.formats import FORMAT, as_read_in
from ledger.rules.events.times import Zoned, in_utc
from ledger.rules.events.types import (
    CALLBACKS,
    MAX_DEPTH,
    MAX_EVENT_BYTES,
    MAX_NAME,
    NO_CONTROLS,
    TYPES,
    Callback,
    Data,
    Event,
    Name,
)
from ledger.rules.events.values import Fields, depth, from_json, same

T = TypeVar("T")


class UnreadableError(ValueError):
    """The bytes are not a valid event. The message names the cause."""


class Envelope(msgspec.Struct, kw_only=True):
    id: Name
    type: Name
    subject: Name
    source: Name = "unknown"
    time: Zoned | None = None
    data: Fields | None = None
    data_base64: str | None = None


_Short = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAME)]


class _UsualEnvelope(msgspec.Struct, kw_only=True, forbid_unknown_fields=True, gc=False):
    """An `Envelope` that needs no tidying. Other members are forbidden because msgspec would skip them unchecked."""

    id: _Short
    type: str
    subject: _Short
    source: _Short = "unknown"
    time: Zoned | None = None
    data: Fields = {}
    specversion: str = ""
    datacontenttype: str = ""


_decode_usual = msgspec.json.Decoder(_UsualEnvelope, float_hook=Decimal).decode
_NAMES = frozenset(
    {"id", "source", "subject", "workflow", "workflow_version", "name", "destination", "key", "step", "attempt"}
    | {"reference", "references", "after", "needs", "code", "actor", "to", "cause", "resource"}
)
_WORDS = frozenset({"result", "choice", "error", "effect", "category", "priority", "recommendation", "key_format"})
_QUANTITIES = frozenset({"minutes", "retry_after"})
# Notes and reviews are no evidence. A callback's `subject` or Kafka key is the provider's, and names no action.
_OUR_NOUNS = frozenset(name.partition(".")[0] for name in TYPES) - {"note", "review", "callback"}
_TOO_DEEP = f"the event is nested more than {MAX_DEPTH} levels deep"
_BETTER_WORDS = {
    f"Expected `str` matching regex {NO_CONTROLS!r}": "An ID or name may hold no control characters",
    f"Expected `str` of length <= {MAX_NAME}": f"An ID or name may have at most {MAX_NAME} characters",
    "Expected `str` of length >= 1": "An ID or name may not be empty",
    "Expected `bool | array | null`, got `str`": 'Give true, or a list of fields such as ["cents"]',
    "Expected `datetime` with a timezone component": "A time needs a zone, such as Z or +01:00",
    "Invalid RFC3339 encoded datetime": "A time must be RFC 3339, such as 2026-03-02T09:00:00Z",
}


def read_event(body: bytes) -> Event:
    """Reads an event that has just arrived, in the current format and with all of today's limits and checks."""
    if len(body) > MAX_EVENT_BYTES:
        raise UnreadableError(too_large(len(body)))
    event = None if _may_be_deeper(body, MAX_DEPTH) else _usual_event(body)
    event = event or _event(*_open(body, MAX_DEPTH))
    if problem := next(admission.problems(event), None):
        raise UnreadableError(problem)
    return event


def read_stored_event(body: bytes, record_format: int) -> Event:
    """A record's body, read as it was when it arrived. No limit or check that came later applies to it."""
    if record_format == FORMAT and (event := _usual_event(body)):
        return event
    envelope, kind, data = _open(body, None)
    return _event(envelope, kind, data if record_format == FORMAT else as_read_in(record_format, kind, data))


def same_content(one: bytes, other: bytes) -> bool:
    """Whether two readable events have the same type and data, fields that the ledger does not know included."""
    if one == other:
        return True
    (_, kind, data), (_, other_kind, other_data) = _open(one, None), _open(other, None)
    return kind is other_kind and same(data, other_data)


def too_large(size: int) -> str:
    return f"the event has {size:,} bytes, and the limit is {MAX_EVENT_BYTES:,}"


def _usual_event(body: bytes) -> Event | None:
    """A short cut for a valid event in the usual envelope. It gives what `_open` and `_event` would, or else None."""
    try:
        envelope = _decode_usual(body)
        kind, data = TYPES[envelope.type], envelope.data
        try:
            # What needs tidying does not fit its type. The exception is `error`, the only word that may be any text.
            content = msgspec.convert(_tidy(data) if "error" in data else data, kind)
        except msgspec.ValidationError:
            content = msgspec.convert(_tidy(data), kind)
    except (msgspec.DecodeError, UnicodeDecodeError, InvalidOperation, RecursionError, KeyError):
        return None
    # `isprintable` is much quicker than `NO_CONTROLS`.
    if kind is Callback or not (envelope.id + envelope.source + envelope.subject).isprintable():
        return None
    time = envelope.time and in_utc(envelope.time)
    return Event(id=envelope.id, source=envelope.source, subject=envelope.subject, time=time, data=content)


def _may_be_deeper(body: bytes, levels: int) -> bool:
    return body.count(b"{") + body.count(b"[") > levels


def _open(body: bytes, levels: int | None) -> tuple[Envelope, type[Data], Fields]:
    """`levels` is the limit on nesting, if there is one."""
    members = _tidy(_object(body, "the event", levels))
    if isinstance(name := members.get("type"), str) and _without_prefix(name) == Callback.TYPE:
        members["subject"] = CALLBACKS  # It needs none, and one that it has is ignored.
    envelope = _convert(members, Envelope, "event")
    return envelope, _kind(envelope.type), _tidy(_data(envelope, levels))


def _event(envelope: Envelope, kind: type[Data], data: Fields) -> Event:
    time = envelope.time and in_utc(envelope.time)
    subject = envelope.subject
    if kind is Callback:
        if (result := data.get("result")) in ("absent", "missing"):
            raise UnreadableError(
                f"a callback cannot say `{result}`, since it rules nothing out; for an effect that failed later or "
                "was returned, say `reversed` (at `data.result`)"
            )
        if isinstance(result, str) and result not in ("found", "pending", "mismatch", "reversed"):
            raise UnreadableError(
                f"a callback's result is found, pending, mismatch or reversed, not {result[:60]!r} (at `data.result`)"
            )
        subject = CALLBACKS + sha256(f"{envelope.source}\0{envelope.id}".encode()).hexdigest()[:32]
    return Event(id=envelope.id, source=envelope.source, subject=subject, time=time, data=_convert(data, kind, "data"))


def _without_prefix(type_name: str) -> str:
    return ".".join(type_name.lower().split(".")[-2:])


def _object(body: bytes, what: str, levels: int | None) -> Fields:
    try:
        value = from_json(body.removeprefix(BOM_UTF8))
    except RecursionError:
        raise UnreadableError(_TOO_DEEP) from None
    except InvalidOperation:
        raise UnreadableError(f"{what} holds a number with too large an exponent") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UnreadableError(_why_not_json(body, what, error)) from None
    if not isinstance(value, dict):
        raise UnreadableError(f"{what} is not a JSON object")
    if levels and _may_be_deeper(body, levels) and depth(value) > levels:
        raise UnreadableError(_TOO_DEEP)
    return value


def _why_not_json(body: bytes, what: str, error: Exception) -> str:
    try:
        body.decode()
    except UnicodeDecodeError as bad:
        return f"{what} is not UTF-8 (byte {bad.start})"
    if "truncated" in str(error):
        return f"{what} is cut short: its JSON does not end"
    return f"{what} is not JSON: {str(error).removeprefix('JSON is malformed: ')}"


def _data(envelope: Envelope, levels: int | None) -> Fields:
    if envelope.data_base64 is None:
        return envelope.data or {}
    if envelope.data is not None:
        raise UnreadableError("the event has both `data` and `data_base64`")
    try:
        decoded = b64decode(envelope.data_base64, validate=True)
    except ValueError:
        raise UnreadableError("`data_base64` is not base64") from None
    return _object(decoded, "`data_base64`", levels and levels - 1)


def _kind(name: str) -> type[Data]:
    if kind := TYPES.get(name):
        return kind
    tail = _without_prefix(name)
    if kind := TYPES.get(tail):
        return kind
    hint = "".join(f"; did you mean {match!r}?" for match in get_close_matches(tail, TYPES, 1, 0.7))
    raise UnreadableError(f"unknown type {name!r}{hint}")


def _tidy(fields: Fields) -> Fields:
    """Drops nulls, turns integer IDs into text, and puts words such as `result` in lower case. Payloads stay."""
    tidy = {}
    for name, value in fields.items():
        kind = type(value)
        if kind is str:
            tidy[name] = value.lower() if name in _WORDS else value
        elif value is not None:
            tidy[name] = _tidy_member(name, value)
    return tidy


def _tidy_member(name: str, value: Any) -> Any:
    if name in _NAMES:
        return list(map(_as_name, value)) if isinstance(value, list) else _as_name(value)
    if name in _QUANTITIES and isinstance(value, Decimal):
        return float(value)
    if name == "sources" and isinstance(value, dict):
        return {source: _as_name(version) for source, version in value.items() if version is not None}
    if name in ("with", "controls") and isinstance(value, dict):
        return _tidy(value)
    if name == "steps" and isinstance(value, list):
        return [_tidy(step) if isinstance(step, dict) else step for step in value]
    return value


def _as_name(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _convert(fields: Fields, kind: type[T], root: str) -> T:
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `")
        cause = 'A key format is "uuid" or "hex"' if place.endswith("key_format`") else cause
        cause = _BETTER_WORDS.get(cause, cause)[:400].replace("Object missing required field", "Missing")
        raise UnreadableError(f"{cause} (at `{place.replace('$', root, 1) or root + '`'})") from None


class _Address(msgspec.Struct):
    subject: Any = None
    type: Any = None


_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[][{}:,]|-?[0-9]++', re.DOTALL)
_MOST_TOKENS = 500_000


def address(body: bytes) -> tuple[str | None, str | None]:
    """The `subject` and `type` of an unreadable event, if they can be found. They say which action it must halt."""
    try:
        found = msgspec.json.decode(body, type=_Address)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        found = _salvage(body)
    return action_id(_as_name(found.subject)), found.type if isinstance(found.type, str) else None


def _salvage(body: bytes) -> _Address:
    """Finds `subject` and `type` in broken JSON. Only the top level counts, since a payload may have those too."""
    found, level, before = _Address(), 0, [b"", b""]
    for _, match in zip(range(_MOST_TOKENS), _TOKEN.finditer(body), strict=False):
        token = match[0]
        if token in (b"{", b"[", b"}", b"]"):
            level += 1 if token in b"{[" else -1
        elif level == 1 and before[1] == b":" and before[0] in (b'"subject"', b'"type"') and match.end() < len(body):
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                setattr(found, before[0][1:-1].decode(), from_json(token))
        before = [before[1], token]
    return found


def action_id(value: object) -> str | None:
    """The value, if it can be an action's ID."""
    with suppress(msgspec.ValidationError, UnicodeEncodeError):
        name: str = msgspec.convert(value, Name)
        name.encode()
        return None if name.startswith("$") else name
    return None


def is_foreign(type_name: str | None) -> bool:
    """Whether the type is clearly another system's, like `order.shipped`. Such a dead letter halts no action."""
    return bool(type_name) and _OUR_NOUNS.isdisjoint((type_name or "").lower().split(".")[:-1])
