"""A checkpoint: how many records there were, and a digest of their hashes, as text to keep outside the store."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from typing import BinaryIO

import msgspec
from msgspec import Struct

from ledger.errors import LedgerError

FORMAT = 1
LONGEST_FILE = 8 * 1024 * 1024

_TEXT = re.compile(rb"rledger-checkpoint\s+([0-9]{1,9})\s+count\s+([0-9]{1,18})\s+digest\s+([0-9a-f]{64})\s*")


class Checkpoint(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    count: int
    digest: str

    def __str__(self) -> str:
        return f"rledger-checkpoint {self.format}\ncount {self.count}\ndigest {self.digest}"


def read_checkpoints(file: BinaryIO, name: str) -> list[Checkpoint]:
    """One checkpoint or several in a row, as `checkpoint` prints them with or without --json."""
    content = file.read(LONGEST_FILE + 1)
    if len(content) > LONGEST_FILE:
        raise LedgerError(f"{name} has more than {LONGEST_FILE:,} bytes, so it is no checkpoint")
    if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise LedgerError(f"{name} is UTF-16; save it as UTF-8")
    text = content.removeprefix(BOM_UTF8).strip().lower()
    found = _from_json(text) if text.startswith(b"{") else _from_text(text)
    if not found:
        raise LedgerError(f"{name} is no checkpoint: it must hold just what `rledger checkpoint` printed")
    for each in found:
        if each.format != FORMAT:
            raise LedgerError(f"{name} has format {each.format}, and this version reads {FORMAT}; upgrade it")
    return found


def _from_json(text: bytes) -> list[Checkpoint]:
    try:
        found = msgspec.json.Decoder(Checkpoint).decode_lines(text)
    except (ValueError, RecursionError):
        return []
    # Refuse a malformed digest here. Later, a slip in copying it would look like records that were rewritten.
    return found if all(_TEXT.fullmatch(str(each).encode()) and each.digest.isalnum() for each in found) else []


def _from_text(text: bytes) -> list[Checkpoint]:
    if _TEXT.sub(b"", text):
        return []
    return [
        Checkpoint(format=int(form), count=int(count), digest=digest.decode())
        for form, count, digest in _TEXT.findall(text)
    ]
