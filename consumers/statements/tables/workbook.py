"""Workbooks. They are unpacked in a process of their own, since calamine aborts on some that are damaged or vast."""

import io
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import msgspec

from consumers.statements.cells import Day, Number, folded
from consumers.statements.findings import listed, quoted
from consumers.statements.limits import SPLIT_IT
from consumers.statements.tables.records import Grid, Record
from ledger.rules.statements.rows import StatementError

MAX_UNPACKED_BYTES = 400 * 2**20
MAX_SECONDS = 120

_UNPACKER = Path(__file__).with_name("unpacking.py")
_DAMAGED = "the workbook is damaged or cut short; export it again"
_TOO_LARGE = "the workbook is damaged or too large, perhaps by a cell far away from its table; save the table as CSV"
_FAULTS = {"password": "the workbook has a password; save it without one", "damaged": _DAMAGED}


@contextmanager
def sheet_grids(data: bytes, sheet: str | None) -> Iterator[list[Grid]]:
    if data.startswith(b"PK"):
        _check_archive(data)
    with TemporaryFile() as unpacked:
        starts = _unpack(data, unpacked)
        chosen = [name for name in starts if name == sheet]
        chosen = chosen or [name for name in starts if sheet is None or folded(name) == folded(sheet)]
        if sheet is not None and not chosen:
            raise StatementError(f"--sheet: there is no sheet {quoted(sheet)}; there are {listed(list(starts))}")
        yield [Grid(name, partial(_records, unpacked, starts[name])) for name in chosen]


def _check_archive(data: bytes) -> None:
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OverflowError):
        raise StatementError(_DAMAGED) from None
    if not any(each.filename.lower().startswith(("xl/", "xl\\", "content.xml")) for each in members):
        raise StatementError("it is a ZIP archive and no workbook; unpack it, and give the statement that it holds")
    if sum(each.file_size for each in members) > MAX_UNPACKED_BYTES:
        raise StatementError(f"a workbook may unpack to at most {MAX_UNPACKED_BYTES // 2**20} MiB; {SPLIT_IT}")


def _unpack(data: bytes, unpacked: IO[bytes]) -> dict[str, int]:
    """Where each sheet starts in `unpacked`."""
    command = [sys.executable, "-P", str(_UNPACKER), str(MAX_UNPACKED_BYTES)]
    try:
        done = subprocess.run(command, input=data, stdout=unpacked, stderr=subprocess.PIPE, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise StatementError(_TOO_LARGE) from None
    said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    if done.returncode:
        raise StatementError(_FAULTS.get(said, _TOO_LARGE))
    starts = {}
    unpacked.seek(0)
    for line in unpacked:
        if line.startswith(b'"'):
            starts[msgspec.json.decode(line)] = unpacked.tell()
    return starts


def _records(unpacked: IO[bytes], start: int) -> Iterator[Record]:
    unpacked.seek(start)
    for line in unpacked:
        if line.startswith(b'"'):
            return
        number, values = msgspec.json.decode(line)
        cells = [each.strip() if isinstance(each, str) else _typed(*each) for each in values]
        if any(cells):
            yield Record(number, cells)


def _typed(kind: str, text: str) -> str:
    return Number(text) if kind == "number" else Day(text)
