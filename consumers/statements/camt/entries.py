"""Turns a camt entry into one row for each of its payments."""

import re
from collections import Counter
from decimal import Decimal
from sys import intern
from typing import NamedTuple

from consumers.statements.camt.columns import COLUMNS, Chosen
from consumers.statements.camt.parts import Part
from consumers.statements.camt.values import day_of, direction_of, first, is_true, signed, size_of, sum_of
from consumers.statements.cells import identifier, unwrapped
from consumers.statements.findings import Findings
from consumers.statements.limits import require_rows
from consumers.statements.statuses import Statuses, unknown_status
from ledger.rules.contract.statement import RowStatus, StatementOptions
from ledger.rules.events.types import Direction
from ledger.rules.statements.rows import Row, StatementError

# The sub-families of bank transaction codes for returns and reversals.
_RETURNS = {"RRTN", "RPCR", "ARET", "AREV", "UPDD", "PRDD", "RCDD", "UPCQ", "CQRV", "XRTN"}
_ISSUED = {"ICDT", "IRCT", "IDDT"}
_AMOUNTS = ("Amt", "AmtDtls/TxAmt/Amt", "AmtDtls/InstdAmt/Amt", "AmtDtls/CntrValAmt/Amt")
_NUMBER = re.compile(r"[0-9]{1,20}(\.[0-9]{1,18})?")


class Entry(NamedTuple):
    size: Decimal
    currency: str
    direction: Direction
    booked: bool


class _Payment(NamedTuple):
    """What is kept of a payment until its entry ends. One entry may have all of a file's payments."""

    amounts: tuple[tuple[Decimal, str], ...] = ()
    """Its own amount comes first, and then the same in other currencies."""
    direction: Direction | None = None
    charges: Decimal | int = 0
    returned: bool = False
    cells: tuple[str, ...] = ()
    """Its key, its reference, and the compared columns."""


class Entries:
    def __init__(self, options: StatementOptions, findings: Findings) -> None:
        self.rows: list[Row] = []
        self._findings = findings
        self._chosen = Chosen(options, findings)
        self._wanted = [self._chosen.key, self._chosen.reference, *self._chosen.compared]
        self._statuses = Statuses(options.status_means)
        self._payments: list[_Payment] = []

    def add_payment(self, part: Part) -> None:
        require_rows(len(self.rows) + len(self._payments) + 1)
        amounts: dict[str, Decimal] = {}
        for path in _AMOUNTS:
            if (text := part.get(path)) and (size := size_of(text)):
                amounts.setdefault(intern(part.get(f"{path}@", "")), size)
        own = tuple([(size, currency) for currency, size in amounts.items()])
        cells = tuple([_cell(part, column) for column in self._wanted])
        returned = "RtrInf" in part or _has_return_code(part)
        self._payments.append(_Payment(own, direction_of(part), _charges(part), returned, cells))

    def add_entry(self, part: Part) -> Entry:
        payments, self._payments = self._payments, []
        require_rows(len(self.rows) + max(1, len(payments)))
        place = self._findings.place(len(self.rows) + 1)
        if (direction := direction_of(part)) is None or not part.get("Amt"):
            raise StatementError(f"{place}: its entry has no amount, or is neither debit nor credit; export it again")
        word = first(part, "Sts/Cd", "Sts/Prtry", "Sts")
        if (status := self._statuses.of(word)) is None:
            raise unknown_status(word, place)
        entry = Entry(size_of(part["Amt"]), intern(part.get("Amt@", "")), direction, status != "pending")
        if status == "booked" and (is_true(part.get("RvslInd", "")) or _has_return_code(part)):
            status = "reversed"
        if fault := _not_itemised(part, entry, payments):
            self._findings.flaw("batch", f"{place}: {fault}")
        self._add_rows(part, entry, status, payments, alone=len(payments) <= 1 and not _is_batch(part, entry, payments))
        return entry

    def _add_rows(self, part: Part, entry: Entry, status: RowStatus, payments: list[_Payment], *, alone: bool) -> None:
        own_directions = len(payments) > 1 and _adds_up(part, entry, payments, own_directions=True)
        shared = Counter(each.cells[1] for each in payments) if len(payments) > 1 else {}
        for payment in payments or [_Payment(cells=("",) * len(self._wanted))]:
            whole = (entry.size, entry.currency) if alone or not payments else (None, "")
            size, currency = payment.amounts[0] if payment.amounts else whole
            given = _given_by_entry(part, size, currency, alone=alone)
            key, reference, *texts = (
                cell or given.get(name, "") for name, cell in zip(self._wanted, payment.cells, strict=True)
            )
            if not alone and (shared.get(reference, 1) > 1 or reference == part.get("AcctSvcrRef")):
                reference = ""  # It is the batch's.
            number = len(self.rows) + 1
            row = Row(
                number=number,
                key=identifier(key, "key", number, self._findings),
                reference=identifier(reference, "reference", number, self._findings),
                status="reversed" if payment.returned and status == "booked" else status,
                booked=day_of(given[self._chosen.date] or given["value_date"]),
                amount=size,
                currency=currency or None,
                direction=(own_directions and payment.direction) or entry.direction,
                texts=tuple(texts),
                numbers=tuple([Decimal(text) if _NUMBER.fullmatch(text) else None for text in texts]),
            )
            if row.booked is None and row.status == "booked":
                self._findings.flaw("date", f"{self._findings.place(number)} has no date that can be read")
            self.rows.append(row)


def _cell(part: Part, column: str) -> str:
    for path in COLUMNS[column]:
        if (text := part.get(path)) and text.upper() not in ("NOTPROVIDED", "NONREF"):
            return text if text.isascii() else unwrapped(text)
    return ""


def _given_by_entry(part: Part, size: Decimal | None, currency: str, *, alone: bool) -> dict[str, str]:
    amount = "" if size is None else f"{size:f}"
    reference = part.get("AcctSvcrRef", "") if alone else ""
    return {
        "amount": amount,
        "currency": currency,
        "instructed_amount": amount,
        "instructed_currency": currency,
        "booking_date": first(part, "BookgDt/Dt", "BookgDt/DtTm")[:10],
        "value_date": first(part, "ValDt/Dt", "ValDt/DtTm")[:10],
        "own_reference": reference,
        "bank_reference": reference,
    }


def _has_return_code(part: Part) -> bool:
    return part.get("BkTxCd/Domn/Fmly/SubFmlyCd") in _RETURNS


def _charges(part: Part) -> Decimal | int:
    text = first(part, "Chrgs/TtlChrgsAndTaxAmt", "Chrgs/Amt", "Chrgs/Rcrd/Amt")
    return sum_of(text) if text else 0


def _stated_count(part: Part) -> Decimal | None:
    text = part.get("NtryDtls/Btch/NbOfTxs")
    return sum_of(text) if text else None


def _is_batch(part: Part, entry: Entry, payments: list[_Payment]) -> bool:
    """Whether an entry that shows one payment or none may stand for more."""
    if (stated := _stated_count(part)) is not None:
        return stated > 1
    if not payments:
        return "NtryDtls/Btch" in part or "AddtlInfInd/MsgNmId" in part
    if "NtryDtls/Btch" in part and not payments[0].cells[0]:
        return True
    return _adds_up(part, entry, payments, own_directions=False) is False


def _not_itemised(part: Part, entry: Entry, payments: list[_Payment]) -> str | None:
    stated = _stated_count(part)
    if stated is not None and stated != len(payments) and (payments or stated > 1):
        return f"its entry is a batch of {stated} payments, and itemises {len(payments)}"
    if len(payments) > 1:
        checks = {_adds_up(part, entry, payments, own_directions=own) for own in (True, False)}
        if not all(each.amounts for each in payments):
            return "its entry is a batch, and does not give each payment's amount"
        if True in checks or (checks == {None} and stated is not None):
            return None
    elif not payments and part.get("BkTxCd/Domn/Fmly/Cd") in _ISSUED:
        return "its entry is for payments that were issued, and does not say which; ask the bank for the details"
    elif not _is_batch(part, entry, payments):
        return None
    return f"its entry is of {entry.size} {entry.currency}, which the payments that it itemises do not add up to"


def _adds_up(part: Part, entry: Entry, payments: list[_Payment], *, own_directions: bool) -> bool | None:
    """None if a payment has no amount in the entry's currency. The entry may include the charges."""
    total = Decimal(0)
    for each in payments:
        size = next((size for size, currency in each.amounts if currency == entry.currency), None)
        if size is None:
            return None
        total += signed(size, (own_directions and each.direction) or entry.direction)
    difference = abs(total - signed(entry.size, entry.direction))
    return not difference or difference in (_charges(part), sum(each.charges for each in payments))
