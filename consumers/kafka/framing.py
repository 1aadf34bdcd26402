"""Recognises a message that a serializer has wrapped, so that its dead letter names the cause and halts its action.

Nothing is unwrapped into an event: only the registry knows what the bytes mean.
"""

import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from ledger.rules.events.decode import action_id
from ledger.rules.events.types import MAX_EVENT_BYTES

_ADVICE = "the ledger reads plain JSON, so send the event with a string or byte serializer"
_GLUE_WITH_ZLIB = b"\x03\x05"
# Each starts with a byte that no JSON can start with.
_FRAMES = (
    (re.compile(rb"\x00{5}.{4}", re.DOTALL), "a Schema Registry frame (a zero byte and an 8-byte schema ID)"),
    (re.compile(rb"\x00\x00.{3}", re.DOTALL), "a Schema Registry frame (a zero byte and a 4-byte schema ID)"),
    (re.compile(rb"\x01.{16}", re.DOTALL), "a Schema Registry frame (the byte 1 and a schema GUID)"),
    (re.compile(rb"\x03[\x00\x05].{16}", re.DOTALL), "an AWS Glue Schema Registry frame"),
)
_ABOVE_FRAMES = b"\x04"
_CONNECT_START = b'{"schema":'
# How a lone string is encoded: the bytes before its length, and the factor on that length (Avro doubles it).
# In Avro those bytes are none, or a union's branch. In Protobuf they end with the first field's tag.
_STRING_STARTS = ((b"", 2), (b"\x02", 2), (b"\x00\x0a", 1), (b"\x0a", 1))


class Wrapped(NamedTuple):
    problem: str
    content: bytes


class _ConnectEnvelope(msgspec.Struct, forbid_unknown_fields=True):
    schema: Any
    payload: msgspec.Raw


def is_bare(value: bytes) -> bool:
    """A quick look, which is enough for most messages: it is not empty, and `unwrap` would find nothing."""
    return value >= _ABOVE_FRAMES and not value.startswith(_CONNECT_START)


def unwrap(value: bytes) -> Wrapped | None:
    if value < _ABOVE_FRAMES:
        for frame, name in _FRAMES:
            if match := frame.match(value):
                return Wrapped(f"the message starts with {name}; {_ADVICE}", _inflated(value, match.end()))
    if value.startswith(_CONNECT_START):
        with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            payload = bytes(msgspec.json.decode(value, type=_ConnectEnvelope).payload)
            return Wrapped(
                "the message is in Kafka Connect's envelope; set the converter's schemas.enable=false", payload
            )
    return None


def unwrap_by_header(value: bytes, headers: Collection[str]) -> Wrapped | None:
    """With the schema's ID in a header there is no frame, and a JSON value is an event like any other."""
    if "__value_schema_id" in headers and value and not value.removeprefix(BOM_UTF8).lstrip().startswith(b"{"):
        return Wrapped(f"the message is encoded under a Schema Registry schema (see its headers); {_ADVICE}", value)
    return None


def action_in_key(key: bytes, headers: Collection[str]) -> str | None:
    """The ID in a key that a serializer has wrapped, if all that it contains is one string."""
    if wrapped := unwrap(key):
        key = wrapped.content
    elif "__key_schema_id" not in headers:
        return None
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        return action_id(str(msgspec.json.decode(key, type=str | int)))
    for start, factor in _STRING_STARTS:
        for size in (1, 2):
            text = key[len(start) + size :]
            if key == start + _varint(len(text) * factor) + text:
                with suppress(UnicodeDecodeError):
                    return action_id(text.decode())
    return None


def _varint(number: int) -> bytes:
    """Two bytes are enough for the length of any ID."""
    return bytes([number] if number < 0x80 else [number & 0x7F | 0x80, number >> 7 & 0x7F])


def _inflated(value: bytes, start: int) -> bytes:
    if value.startswith(_GLUE_WITH_ZLIB):
        with suppress(zlib.error):
            return zlib.decompressobj().decompress(value[start:], MAX_EVENT_BYTES)
    return value[start:]
