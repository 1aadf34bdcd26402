"""A payroll run at a bank that cannot be asked, and that bank's statement."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from consumers.reconciling import recording
from consumers.reconciling.results import Reconciliation
from consumers.reconciling.survey import Survey
from consumers.statements.read import read_statement
from consumers.submitting import compose
from ledger.application import RecoveryLedger
from ledger.intake import Delivery
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.statements.tally import Claim

_BANK = "payroll_bank"
_OPTIONS = StatementOptions(key="End-to-end ID", reference="Transaction", compare={"amount": "Betrag"})
# Each payment's amount, the reference that the worker got unless it timed out, and the rows that the bank has.
_PAYMENTS = {
    "SAL-1": ("2310.00", "G-501", ["G-501;-2.310,00"]),
    "SAL-2": ("1985.40", None, ["G-502;-1.985,40"]),
    "SAL-3": ("2740.15", None, []),
    "SAL-4": ("3120.00", "G-504", ["G-504;-3.120,00", "G-519;-3.120,00"]),
    "SAL-5": ("1460.80", "G-505", ["G-505;-1.640,80"]),
    "SAL-6": ("2055.25", "G-506", []),
}


def month_end(ledger: RecoveryLedger, today: date, origin: str) -> Reconciliation:
    paid = datetime.combine(today - timedelta(days=8), time(9), UTC)
    ledger.record([event for action in _PAYMENTS for event in _events(action, paid, origin)])
    day = ledger.case("SAL-1").opened.date()  # On a second run they keep their first dates.
    lines = ["Buchungstag;End-to-end ID;Transaction;Betrag"]
    lines += [f"{day:%d.%m.%Y};{action}:pay:v1;{row}" for action, (_, _, rows) in _PAYMENTS.items() for row in rows]
    lines += [f"{day:%d.%m.%Y};;G-530;-400,00", ""]
    statement = read_statement("\n".join(lines).encode(), f"{origin}-payroll.csv", _OPTIONS)
    end = datetime.combine(day + timedelta(days=7), time(), UTC)
    claim = Claim(start=end - timedelta(days=30), end=end, complete=True)
    survey = Survey(ledger, statement, _BANK, _OPTIONS, claim, "pay")
    survey.run()
    recording.record(survey, "")
    return survey.result(dry_run=False)


def _events(action: str, paid: datetime, origin: str) -> list[Delivery]:
    amount, reference, _ = _PAYMENTS[action]
    step = {"name": "pay", "destination": _BANK, "effect": "payment", "payload": {"amount": Decimal(amount)}}
    attempt = {"step": "pay", "attempt": "1"}
    facts: list[tuple[str, dict[str, Any]]] = [
        ("action.prepared", {"workflow": "payroll", "intent": f"Pay the salary {action}", "steps": [step]}),
        ("attempt.requested", attempt),
        ("attempt.succeeded", attempt | {"reference": reference})
        if reference
        else ("attempt.failed", attempt | {"error": "timeout"}),
    ]
    return [
        compose(action, kind, data, via=origin, principal="", time=paid + timedelta(seconds=10 * n), event_id=str(n))
        for n, (kind, data) in enumerate(facts, 1)
    ]
