"""Reads a camt file: its parts become rows, and its statements are checked."""

from consumers.statements.camt.checks import Page, balance_of, check_file, check_message
from consumers.statements.camt.entries import Entries
from consumers.statements.camt.parts import Part, read_parts
from consumers.statements.camt.periods import set_period
from consumers.statements.findings import Findings
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.statements.rows import Row, StatementError

MAX_STATEMENTS = 10_000
MAX_BALANCES = 100


class _Document:
    def __init__(self, options: StatementOptions, findings: Findings) -> None:
        self.entries = Entries(options, findings)
        self.pages: list[Page] = []
        self.kind: str | None = None
        self._findings = findings
        self._page = Page()
        self._header: Part = {}
        self._checked = 0

    def take(self, kind: str, part: Part) -> None:
        if kind == "payment":
            self.entries.add_payment(part)
        elif kind == "entry":
            self._page.entries.append(self.entries.add_entry(part))
        elif kind == "balance":
            self._page.balances.append(balance_of(part))
        elif kind == "header":
            self._header = part
        elif kind == "statement":
            self._page.part, self._page.header = part, self._header
            self.pages.append(self._page)
            self._page = Page()
        else:
            check_message(kind, self.pages[self._checked :], self._findings)
            self.kind, self._checked, self._header = kind, len(self.pages), {}
        if len(self.pages) > MAX_STATEMENTS or len(self._page.balances) > MAX_BALANCES:
            raise StatementError(f"a file may have {MAX_STATEMENTS:,} statements, each with {MAX_BALANCES} balances")


def read_camt(data: bytes, options: StatementOptions, findings: Findings) -> list[Row]:
    findings.unit = "payment"
    document = _Document(options, findings)
    read_parts(data, document.take)
    if document.kind is None:
        raise StatementError("it is XML, but no camt.052, camt.053 or camt.054; give one of those, CSV or a workbook")
    if not document.pages:
        raise StatementError(f"it is a {document.kind} message with no statement in it")
    booked = {row.booked for row in document.entries.rows if row.status != "pending"}
    set_period(check_file(document.pages, findings), booked, findings)
    findings.has_keys = any(row.key for row in document.entries.rows)
    return document.entries.rows
