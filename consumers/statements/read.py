"""Reads a statement, whatever kind of file it is. Its content tells the kind, and its name does not."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import PurePath

from consumers.statements.camt.reading import read_camt
from consumers.statements.findings import Findings, listed
from consumers.statements.limits import MAX_ROWS, MAX_STATEMENT_BYTES, require_size
from consumers.statements.tables.header import Header, find_header, stated_names
from consumers.statements.tables.records import Grid
from consumers.statements.tables.table import read_table
from consumers.statements.tables.text import text_grids
from consumers.statements.tables.workbook import check_other_sheets, chosen_sheets, sheet_grids
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.statements.rows import Statement, StatementError

__all__ = ["MAX_ROWS", "MAX_STATEMENT_BYTES", "columns_of", "read_statement", "require_size"]

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_XML = re.compile(rb"<(\?xml|!--|!DOCTYPE|[\w:.-]+(\s+[\w:.-]+\s*=|\s*>\s*<))")
_OTHER_KINDS = {
    rb"%PDF-": "a PDF",
    rb"\x1f\x8b|BZh\d1AY|7zXZ|7z\xbc\xaf": "compressed",
    rb"(?i)<(!doctype html|html|table|meta)\b": "a web page",
    rb"OFXHEADER": "OFX",
    rb"\{1:F|:20:|:940:": "MT940",
    rb'(\[\s*)?\{\s*"': "JSON",
}


def read_statement(data: bytes, name: str, options: StatementOptions) -> Statement:
    """Raises `StatementError`, whatever is wrong with the bytes. Its message does not name the file."""
    findings = Findings()
    if _is_xml(data):
        rows = read_camt(data, options, findings)
    else:
        with _header(data, options, findings) as header:
            rows = read_table(header, options, findings)
    return Statement(
        file=PurePath(name).name,
        sha256=sha256(data).hexdigest(),
        rows=rows,
        has_keys=findings.has_keys,
        compared=tuple(options.compare),
        not_numbers=findings.not_numbers,
        flaws=findings.flaws(),
        period_flaw=findings.told("period"),
        period=findings.period,
        made=findings.made,
        encoding_doubt=findings.encoding_doubt,
        read_as=findings.read_as,
    )


def columns_of(data: bytes, name: str, options: StatementOptions) -> list[str]:
    """The names in a table's header, for a person to choose from. camt needs none."""
    if _is_xml(data):
        return []
    with _header(data, options, Findings()) as header:
        return [each for each in header.names if each]


def _is_xml(data: bytes) -> bool:
    """Also refuses what is too large, or is known to be no statement."""
    require_size(len(data))
    start = data[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    for pattern, kind in _OTHER_KINDS.items():
        if re.match(pattern, start):
            raise StatementError(f"it is {kind}; give the statement as CSV, as an Excel workbook or as camt XML")
    return bool(_XML.match(start))


@contextmanager
def _header(data: bytes, options: StatementOptions, findings: Findings) -> Iterator[Header]:
    if not data.startswith(_WORKBOOKS):
        header = _headers(text_grids(data, options, findings), options)[0]
        if header.grid.name != "," and options.separator is None:
            findings.read_as["separator"] = header.grid.name.replace("\t", "tab")
        yield header
        return
    findings.unit = "row"
    with sheet_grids(data) as sheets:
        grids = chosen_sheets(sheets, options.sheet)
        headers = _headers(grids, options)
        fitting = [each.grid.name for each in headers if 0 < each.fit[0] == len(stated_names(options))]
        if len(fitting) > 1:
            raise StatementError(f"the sheets {listed(fitting)} all have these columns; name one with --sheet")
        if len(grids) > 1:
            findings.read_as["sheet"] = headers[0].grid.name
        if len(sheets) > 1:
            check_other_sheets(headers[0], sheets, options, findings)
        yield headers[0]


def _headers(grids: list[Grid], options: StatementOptions) -> list[Header]:
    """The best comes first."""
    headers = [header for grid in grids if (header := find_header(grid, options))]
    if not headers:
        raise StatementError("it is empty, or has no line that can be read")
    return sorted(headers, key=lambda header: header.fit, reverse=True)
