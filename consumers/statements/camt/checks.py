"""Whether the statements of a camt file are whole, each in itself and one after another."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from consumers.statements.camt.entries import Entry
from consumers.statements.camt.parts import Part
from consumers.statements.camt.values import direction_of, first, is_true, signed, size_of, time_of
from consumers.statements.findings import Findings, quoted
from ledger.rules.statements.rows import StatementError

Period = tuple[datetime, datetime]

_SUMMARIES = {"TtlNtries": ("debit", "credit"), "TtlDbtNtries": ("debit",), "TtlCdtNtries": ("credit",)}


class Balance(NamedTuple):
    code: str
    amount: Decimal
    currency: str
    time: str


def balance_of(part: Part) -> Balance:
    amount = signed(size_of(part.get("Amt", "")), direction_of(part))
    return Balance(
        first(part, "Tp/CdOrPrtry/Cd", "Tp/Cd"), amount, part.get("Amt@", ""), first(part, "Dt/Dt", "Dt/DtTm")
    )


@dataclass
class Page:
    """A statement, or one of its pages."""

    part: Part = field(default_factory=dict)
    header: Part = field(default_factory=dict)
    balances: list[Balance] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"statement {quoted(self.part.get('Id', ''))}"

    @property
    def account(self) -> tuple[str, str]:
        return first(self.part, "Acct/Id/IBAN", "Acct/Id/Othr/Id"), self.part.get("Acct/Ccy", "")

    @property
    def sequence(self) -> int | None:
        text = self.part.get("ElctrncSeqNb", "")
        return int(size_of(text)) if text.isascii() and text.isdigit() else None

    @property
    def paging(self) -> tuple[int, bool]:
        """Its number, and whether it is the last."""
        for part, name in (*((self.part, each) for each in ("Stmt", "Rpt", "Ntfctn")), (self.header, "Msg")):
            if number := part.get(f"{name}Pgntn/PgNb"):
                return int(size_of(number)), is_true(part.get(f"{name}Pgntn/LastPgInd", ""))
        return 1, True

    @property
    def ends(self) -> tuple[Balance, Balance] | None:
        """The opening balance and the closing one. A report or a page may have interim ones in their place."""
        interim = [each for each in self.balances if each.code == "ITBD"]
        openings = [each for each in self.balances if each.code in ("OPBD", "PRCD")] + interim
        closings = interim + [each for each in self.balances if each.code == "CLBD"]
        return (openings[0], closings[-1]) if openings and closings and openings[0] is not closings[-1] else None

    @property
    def stated_times(self) -> list[str]:
        return [self.part.get(f"FrToDt/{each}", "") for each in ("FrDtTm", "ToDtTm")]

    @property
    def period(self) -> Period | None:
        start, end = map(time_of, self.stated_times)
        if start is None or end is None or end < start:
            return None
        if end.second == 59 or (end.hour, end.minute) == (23, 59):
            end = end.replace(second=0, microsecond=0) + timedelta(minutes=1)
        elif end == start and (end.hour, end.minute) == (0, 0):
            end += timedelta(days=1)
        return (start, end) if start < end else None


def check_message(kind: str, pages: list[Page], findings: Findings) -> None:
    if kind == "camt.054":
        findings.flaw(kind, "a camt.054 gives notice of some entries, and need not have all; use the camt.053")
    for page in pages:
        if kind == "camt.052" and page.ends is None:
            said = "a camt.052 without an opening and a closing balance need not have all entries"
            findings.flaw(kind, f"{said}; use the camt.053")
        _check_balances(page, findings)


def _check_balances(page: Page, findings: Findings) -> None:
    if (ends := page.ends) is None:
        return
    opening, closing = ends
    booked = [each for each in page.entries if each.booked]
    reached = sum((signed(each.size, each.direction) for each in booked), opening.amount)
    if len({opening.currency, closing.currency, *(each.currency for each in booked)} - {""}) > 1:
        findings.flaw("currencies", f"{page.name}: its balances and entries are not in one currency")
    elif reached != closing.amount:
        said = f"the opening balance of {opening.amount} and the booked entries make {reached}"
        findings.flaw("balances", f"{page.name}: {said}, but the closing balance is {closing.amount}")


def check_file(pages: list[Page], findings: Findings) -> list[list[Page]]:
    """Returns the pages of each account."""
    accounts: dict[tuple[str, str], list[Page]] = defaultdict(list)
    for page in pages:
        accounts[page.account].append(page)
    for ordered in map(_in_order, accounts.values()):
        _refuse_repeats(ordered)
        for statement in _statements(ordered):
            _check_pages(statement, findings)
            _check_summary(statement, findings)
        for before, after in pairwise(ordered):
            if gap := _gap(before, after):
                findings.flaw("gap", f"a statement may be missing between {before.name} and {after.name}: {gap}")
    return list(accounts.values())


def _in_order(pages: list[Page]) -> list[Page]:
    if all(page.period for page in pages):
        return sorted(pages, key=lambda page: (page.period, page.sequence or 0, page.paging))
    if all(page.ends for page in pages):
        return sorted(pages, key=lambda page: page.ends[1].time[:10] if page.ends else "")
    return pages


def _refuse_repeats(pages: list[Page]) -> None:
    """Each of its payments would seem to have been made twice."""
    seen = set()
    for page in pages:
        mark = (page.name, page.sequence, page.paging, page.period, *page.balances, *page.entries)
        if page.entries and mark in seen:
            raise StatementError(f"it has {page.name} twice; export it again")
        seen.add(mark)


def _statements(pages: list[Page]) -> list[list[Page]]:
    statements: list[list[Page]] = []
    for page in pages:
        if statements and not statements[-1][-1].paging[1] and page.paging[0] == statements[-1][-1].paging[0] + 1:
            statements[-1].append(page)
        else:
            statements.append([page])
    return statements


def _check_pages(pages: list[Page], findings: Findings) -> None:
    if (number := pages[0].paging[0]) > 1:
        findings.flaw("pages", f"{pages[0].name} begins with page {number}, so earlier pages are missing")
    elif not pages[-1].paging[1]:
        findings.flaw("pages", f"{pages[0].name} ends with page {pages[-1].paging[0]}, which is not its last")


def _check_summary(pages: list[Page], findings: Findings) -> None:
    """A summary may be of its page or of all pages, and with or without the pending entries."""
    whole = _tallies([entry for page in pages for entry in page.entries])
    for page in pages:
        own = _tallies(page.entries) if len(pages) > 1 else whole
        for path, possible in whole.items():
            if (text := page.part.get(path)) and size_of(text) not in possible | own[path]:
                what = "a sum" if path.endswith("Sum") else "a count"
                findings.flaw(
                    "summary", f"{page.name}: its summary has {what} of {text}, which the entries do not reach"
                )


def _tallies(entries: list[Entry]) -> dict[str, set[Decimal | int]]:
    tallies: dict[str, set[Decimal | int]] = {}
    for name, directions in _SUMMARIES.items():
        sided = [each for each in entries if each.direction in directions]
        ways = (sided, [each for each in sided if each.booked])
        tallies[f"TxsSummry/{name}/NbOfNtries"] = {len(way) for way in ways}
        tallies[f"TxsSummry/{name}/Sum"] = {sum(each.size for each in way) for way in ways}
    return tallies


def _gap(before: Page, after: Page) -> str | None:
    """Banks send no statement for a day without entries, so numbers that follow on excuse a gap in time."""
    if before.ends and after.ends and before.ends[1].amount != after.ends[0].amount:
        return f"one closes with {before.ends[1].amount}, and the next opens with {after.ends[0].amount}"
    if before.sequence is not None and after.sequence is not None:
        if after.sequence == before.sequence + 1:
            return None
        new_year = after.sequence == 1 and _year(before) != _year(after)
        if after.sequence != before.sequence and not new_year:
            return f"their numbers are {before.sequence} and {after.sequence}"
    if before.period and after.period and after.period[0] > before.period[1]:
        return f"nothing covers {before.period[1]:%Y-%m-%d %H:%M} to {after.period[0]:%Y-%m-%d %H:%M}"
    return None


def _year(page: Page) -> str:
    return page.ends[1].time[:4] if page.ends else page.part.get("FrToDt/ToDtTm", "")[:4]
