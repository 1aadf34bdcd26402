"""Workbooks. They are unpacked in a process of their own, since calamine aborts on some that are damaged or vast."""

import io
import subprocess
import sys
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import msgspec

from consumers.statements.cells import Day, Number, folded
from consumers.statements.findings import Findings, listed, quoted
from consumers.statements.limits import SPLIT_IT
from consumers.statements.tables.dates import is_date
from consumers.statements.tables.header import MAX_TITLE_ROWS, Header
from consumers.statements.tables.numbers import written
from consumers.statements.tables.records import Grid, Record
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.statements.rows import StatementError

MAX_UNPACKED_BYTES = 400 * 2**20
MAX_SECONDS = 120

_UNPACKER = Path(__file__).with_name("unpacking.py")
_DAMAGED = "the workbook is damaged or cut short; export it again"
_TOO_LARGE = "the workbook is damaged or too large, perhaps by a cell far away from its table; save the table as CSV"
_FAULTS = {"password": "the workbook has a password; save it without one", "damaged": _DAMAGED}


@contextmanager
def sheet_grids(data: bytes) -> Iterator[list[Grid]]:
    if data.startswith(b"PK"):
        _check_archive(data)
    with TemporaryFile() as unpacked:
        starts = _unpack(data, unpacked)
        yield [Grid(name, partial(_records, unpacked, start)) for name, start in starts.items()]


def chosen_sheets(grids: list[Grid], sheet: str | None) -> list[Grid]:
    chosen = [each for each in grids if each.name == sheet]
    chosen = chosen or [each for each in grids if sheet is None or folded(each.name) == folded(sheet)]
    if sheet is not None and not chosen:
        names = listed([each.name for each in grids])
        raise StatementError(f"--sheet: there is no sheet {quoted(sheet)}; there are {names}")
    return chosen


def check_other_sheets(header: Header, grids: Sequence[Grid], options: StatementOptions, findings: Findings) -> None:
    """The table may go on in other sheets. Only one is read, since sheets may also overlap."""
    names = {folded(name) for name in header.names if name}
    identifying = {folded(name) for name in (options.key, options.reference) if name}
    shapes = {_shape(each) for each in _first_records(header.grid) if each.number > header.number}
    telling = {shape for shape in shapes if len(shape) > 2 and {"date", "number"} <= set(shape)}
    others = (grid for grid in grids if grid.name != header.grid.name)
    if like := [grid.name for grid in others if _has_like_rows(grid, names, identifying, telling)]:
        said = f"only the sheet {quoted(header.grid.name)} is read, and there are like rows in {listed(like)}"
        findings.flaw("sheets", f"{said}; save all of the period's payments as one sheet, in a file of its own")


def _has_like_rows(grid: Grid, names: set[str], identifying: set[str], shapes: set[tuple[str, ...]]) -> bool:
    """Rows below a like header, or with no header and their dates and numbers in the same places."""
    below_header = False
    for record in _first_records(grid):
        if below_header or _shape(record) in shapes:
            return True
        cells = {folded(cell) for cell in record.cells if cell}
        below_header = bool(cells & identifying) or 2 * len(cells & names) > len(names)
    return False


def _first_records(grid: Grid) -> list[Record]:
    return list(islice(grid.records(), MAX_TITLE_ROWS + 1))


def _shape(record: Record) -> tuple[str, ...]:
    return tuple(map(_kind, record.cells))


def _kind(cell: str) -> str:
    if isinstance(cell, Number) or not cell:
        return "number" if cell else "text"
    return "date" if is_date(cell) else "number" if written(cell) else "text"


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
