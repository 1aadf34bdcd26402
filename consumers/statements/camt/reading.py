"""Reads a camt file."""

from consumers.statements.findings import Findings
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.statements.rows import Row, StatementError


def read_camt(data: bytes, options: StatementOptions, findings: Findings) -> list[Row]:
    raise StatementError("it is XML; give the statement as CSV or as an Excel workbook")
