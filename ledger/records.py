"""A record as stored: a header, a body that can be erased, and a hash that chains it to its case."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from hashlib import sha256

import msgspec
from msgspec import Struct

from ledger.errors import DamageError
from ledger.rules.entry import NOTHING, Covers
from ledger.rules.events.types import Erased, Unreadable

NO_HASH = bytes(32)
OWN_SOURCE = "$ledger"
CONTRACT = "$contract"
HOLD = "$hold"
DEAD_LETTERS = "$dead-letters/"
SALT_BYTES = 16


class Header(Struct, kw_only=True, omit_defaults=True, gc=False):
    """It survives an erasure, so it has only names and times, and no personal data."""

    format: int = 1
    """How its body is read, and which rules apply to it. Records of format 1 were stored without this field."""
    seq: int
    """0 until the record is sealed."""
    action: str
    n: int
    source: str
    id: str
    type: str
    time: datetime
    """The event's own time, or failing that its Kafka message's. Never later than `received`."""
    judged: datetime | None = None
    """Set on a request that was judged later than its own time."""
    received: datetime
    via: str
    origin: str
    principal: str
    contract: int
    ruling: str
    covers: Covers = NOTHING


class Record(Struct, gc=False):
    """A new record gets its `seq`, and with it `header_bytes` and `hash`, from `seal`. After that it never changes."""

    header: Header
    header_bytes: bytes
    """What is hashed and stored. Encoding the header again might give other bytes, and break the hash."""
    salt: bytes | None
    body: bytes | None
    digest: bytes
    hash: bytes


_encode_header = msgspec.json.Encoder().encode
decode_header = msgspec.json.Decoder(Header).decode
_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(tuple[bytes, bytes | None, bytes | None, bytes, bytes]).decode


def body_digest(salt: bytes, body: bytes) -> bytes:
    return sha256(salt + body).digest()


def chain_hash(previous: bytes, header_bytes: bytes, digest: bytes) -> bytes:
    return sha256(previous + header_bytes + digest).digest()


def unsealed(header: Header, body: bytes) -> Record:
    salt = os.urandom(SALT_BYTES)  # It keeps an erased body from being guessed back from its digest.
    return Record(header, b"", salt, body, body_digest(salt, body), b"")


def seal(record: Record, seq: int, previous: bytes) -> None:
    """Numbers a new record and chains it to the hash before it. The hash covers `seq`, so this needs the write lock."""
    record.header.seq = seq
    record.header_bytes = _encode_header(record.header)
    record.hash = chain_hash(previous, record.header_bytes, record.digest)


def stripped(record: Record) -> Record:
    """The record as an erasure leaves it. Its digest and hash stay, so the chain still verifies."""
    return msgspec.structs.replace(record, salt=None, body=None)


def is_erasure(header: Header) -> bool:
    return header.type == Erased.TYPE


def pack(record: Record) -> bytes:
    return _pack((record.header_bytes, record.salt, record.body, record.digest, record.hash))


def unpack(state: bytes) -> Record:
    parts = _unpack(state)
    return Record(decode_header(parts[0]), *parts)


def damage(header: Header, problem: str, where: str = "") -> DamageError:
    return DamageError(problem, action=header.action, n=header.n, seq=header.seq, where=where)


@contextmanager
def reading_body(header: Header) -> Iterator[None]:
    """A body was readable when it was recorded, so one that is not has been changed."""
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise damage(header, f"its body cannot be read ({error})") from None


def dead_letter_body(letter: Unreadable, kept: bytes) -> bytes:
    """One line of JSON that says what was wrong, then the bytes as they came."""
    return msgspec.json.encode(letter) + b"\n" + kept


def read_dead_letter(body: bytes) -> tuple[Unreadable, bytes]:
    line, _, kept = body.partition(b"\n")
    return msgspec.json.decode(line, type=Unreadable), kept


class _Applied(Struct):
    actor: str
    contract: str


def contract_body(actor: str, text: str) -> bytes:
    return msgspec.json.encode(_Applied(actor, text))


def read_contract_body(body: bytes) -> tuple[str, str]:
    applied = msgspec.json.decode(body, type=_Applied)
    return applied.actor, applied.contract
