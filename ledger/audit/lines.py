"""A record as one line of JSON: the form of an export, and of the relay to Kafka. docs/audit.md describes it."""

import json
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import BinaryIO

import msgspec
from msgspec import Struct

from ledger import records
from ledger.errors import DamageError, LedgerError
from ledger.records import Record, decode_header
from ledger.rules.events.formats import FORMAT

LONGEST_LINE = 32 * 1024 * 1024

# A body with any of these control characters goes as base64. JSON would escape each as six characters, and this way
# no body grows to more than twice its size.
_NOT_TEXT = bytes(code for code in range(0x20) if code not in b"\t\n\r")
_COPIED = ("format", "seq", "action", "n", "source", "id", "type", "time", "ruling")


class ExportLine(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """`header` and `body` are strings, so that a tool which rewrites JSON leaves the hashed bytes as they are."""

    format: int
    extract: bool = False
    """Set in an export of chosen actions or of a period, whose `seq` may have gaps."""
    seq: int
    action: str
    n: int
    source: str
    id: str
    type: str
    time: datetime
    ruling: str
    body: str | None = None
    body_base64: bytes | None = None
    header: str
    salt: str | None = None
    digest: str
    hash: str


class _Format(Struct):
    format: int = FORMAT


encode_line = msgspec.json.Encoder().encode
_decode_line = msgspec.json.Decoder(ExportLine).decode


def line_of(record: Record, *, extract: bool = False) -> ExportLine:
    header, text = record.header, as_text(record.body)
    return ExportLine(
        format=header.format,
        extract=extract,
        seq=header.seq,
        action=header.action,
        n=header.n,
        source=header.source,
        id=header.id,
        type=header.type,
        time=header.time,
        ruling=header.ruling,
        body=text,
        body_base64=record.body if text is None else None,
        header=record.header_bytes.decode(),
        salt=None if record.salt is None else record.salt.hex(),
        digest=record.digest.hex(),
        hash=record.hash.hex(),
    )


def as_text(body: bytes | None) -> str | None:
    """A line's `body`. None if the record has none, or if it must go as `body_base64`."""
    if body is None or len(body.translate(None, _NOT_TEXT)) < len(body):
        return None
    try:
        return body.decode()
    except UnicodeDecodeError:
        return None


def read_record(text: bytes, where: str) -> Record:
    """The record in one line. Members that a sender added are ignored. No hash is checked here."""
    line = _read_line(text, where)
    if line.extract:  # Someone has sent an extract to the ledger topic. Its records may happen to have no gap.
        raise DamageError("it is from an extract, and a store needs all records", where=where)
    return _record_of(line, where)


def _read_line(text: bytes, where: str) -> ExportLine:
    try:
        line = _decode_line(text)
    except (ValueError, RecursionError) as error:
        with suppress(ValueError, RecursionError):
            _check_format(msgspec.json.decode(text, type=_Format).format, where)
        raise DamageError(f"it is not a record of an export, which has one a line ({error})", where=where) from None
    _check_format(line.format, where)
    return line


def _check_format(stated: int, where: str) -> None:
    if not 1 <= stated <= FORMAT:
        problem = f"{where} has format {stated}, and this version reads up to {FORMAT}"
        raise LedgerError(f"{problem}; upgrade recovery-ledger")


def _record_of(line: ExportLine, where: str) -> Record:
    damage = partial(DamageError, action=line.action, n=line.n, seq=line.seq, where=where)
    if line.body is not None and line.body_base64 is not None:
        raise damage("it has both `body` and `body_base64`")
    try:
        header_bytes = line.header.encode()
        header = decode_header(header_bytes)
        salt = None if line.salt is None else bytes.fromhex(line.salt)
        digest, own_hash = bytes.fromhex(line.digest), bytes.fromhex(line.hash)
    except (ValueError, RecursionError) as error:
        raise damage(f"its header, salt, digest or hash cannot be read ({error})") from None
    for name in _COPIED:
        if getattr(line, name) != getattr(header, name):
            raise records.damage(header, f"its `{name}` differs from its header's", where)
    body = line.body_base64 if line.body is None else line.body.encode()
    return Record(header, header_bytes, salt, body, digest, own_hash)


class Export:
    """The records of an export, read as a stream. A line with a member that its hash does not cover is damage."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self.file, self.name = file, name
        self.where = name
        """The line that was read last."""
        self.extract: bool | None = None

    def __iter__(self) -> Iterator[Record]:
        for number, raw in enumerate(iter(partial(self.file.readline, LONGEST_LINE + 1), b""), 1):
            self.where = f"{self.name}:{number}"
            if number == 1 and raw.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
                raise LedgerError(f"{self.name} is UTF-16, and an export is UTF-8; convert it, or export again")
            if len(raw) > LONGEST_LINE:
                raise DamageError(f"the line has more than {LONGEST_LINE:,} bytes", where=self.where)
            if text := raw.removeprefix(BOM_UTF8).strip():
                yield self._read(text)

    def _read(self, text: bytes) -> Record:
        line = _read_line(text, self.where)
        record = _record_of(line, self.where)
        problem = None if encode_line(line) == text else _stray_member(text)
        if self.extract not in (None, line.extract):
            problem = "some lines say `extract` and some do not"
        if problem:
            raise DamageError(problem, action=line.action, n=line.n, seq=line.seq, where=self.where)
        self.extract = line.extract
        return record


def _stray_member(text: bytes) -> str | None:
    """The decoder ignores unknown and repeated members, but a person or another tool might believe a forged one."""
    try:
        names = [name for name, _ in json.loads(text, object_pairs_hook=list)]
    except (ValueError, RecursionError):
        return "it has a member that is no part of a record"
    if unknown := set(names).difference(ExportLine.__struct_fields__):
        return f"it has a member {min(unknown)[:100]!r}, which no hash covers"
    return "it has a member twice" if len(set(names)) < len(names) else None
