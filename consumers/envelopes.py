"""CloudEvents in binary mode, whose attributes travel as headers, put back into the envelope that the ledger reads."""

from base64 import b64encode
from codecs import BOM_UTF8
from collections.abc import Iterable
from typing import Any

import msgspec

from ledger.rules.events.values import to_json


class _Identity(msgspec.Struct):
    id: Any = None
    type: Any = None


def in_envelope(headers: Iterable[tuple[str, str]], body: bytes, prefix: str) -> bytes:
    """The event in structured mode; one that is already structured is returned as it is. `prefix` is "ce_" or "ce-"."""
    named = {name.lower(): value for name, value in headers}
    content_type = named.get("content-type", "")
    envelope: dict[str, Any] = {name[len(prefix) :]: value for name, value in named.items() if name.startswith(prefix)}
    is_structured = content_type.lower().startswith("application/cloudevents")
    if is_structured or not envelope.keys() & {"specversion", "id", "type"}:
        return body
    envelope.pop("data", None)
    envelope.pop("data_base64", None)
    if content_type:
        envelope["datacontenttype"] = content_type
    if data := body.removeprefix(BOM_UTF8).strip():
        try:
            inner = msgspec.json.decode(data, type=_Identity | None)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            # Only valid JSON is pasted in as `data`. A body such as `1, "id": "x"` would set the event's attributes.
            return to_json(envelope | {"data_base64": b64encode(body).decode()})
        if inner and inner.id is not None and (str(inner.id), inner.type) == (envelope.get("id"), envelope.get("type")):
            return body  # A whole event, whose sender repeated its attributes as headers.
        envelope["data"] = msgspec.Raw(data)
    return to_json(envelope)
