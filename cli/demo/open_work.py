"""Cases that are still under way: an agent's call, a changed payload, a shared resource and scheduled work."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from consumers.submitting import compose
from ledger.intake import Delivery

Facts = list[tuple[str, dict[str, Any]]]


def open_work(day: date, origin: str) -> list[Delivery]:
    start = datetime.combine(day, time(10, 30), UTC)
    cases = {
        "shop/refund/4471": _agents_call(),
        "INV-6200": _changed_payload(),
        "PAYOUT-31": [*_payout("310.00"), ("attempt.failed", {"step": "pay", "attempt": "1", "error": "timeout"})],
        "PAYOUT-32": _payout("95.50"),
        "RENT-12": _scheduled(start + timedelta(days=14)),
    }
    numbered = [(action, n, fact) for action, facts in cases.items() for n, fact in enumerate(facts, 1)]
    return [
        compose(action, kind, data, via=origin, principal="", time=start + timedelta(seconds=place), event_id=str(n))
        for place, (action, n, (kind, data)) in enumerate(numbered)
    ]


def _payment(name: str, amount: str, **payload: str) -> dict[str, Any]:
    details = {**payload, "amount": Decimal(amount), "currency": "EUR"}
    return {"name": name, "destination": "bank", "effect": "payment", "payload": details}


def _agents_call() -> Facts:
    call = _payment("call", "840.00", order="A-4471") | {"approval": True}
    plan = {"workflow": "shop/refund", "input": call["payload"], "steps": [call]}
    return [("action.prepared", plan), ("attempt.requested", {"step": "call", "attempt": "1"})]


def _changed_payload() -> Facts:
    first, second = _payment("pay", "1200.00", to="Acme"), _payment("pay", "12000.00", to="Acme")
    plan = {"workflow": "payables", "intent": "Pay invoice 6200", "steps": [first | {"controls": {"same": True}}]}
    return [("action.prepared", plan), ("step.rerun", {"step": "pay", "payload": second["payload"]})]


def _payout(amount: str) -> Facts:
    plan = {"workflow": "payouts", "steps": [_payment("pay", amount)], "controls": {"resource": "wallet/42"}}
    return [("action.prepared", plan), ("attempt.requested", {"step": "pay", "attempt": "1"})]


def _scheduled(due: datetime) -> Facts:
    step = _payment("pay", "1850.00", to="Landlord")
    return [("action.prepared", {"workflow": "payables", "steps": [step], "controls": {"not_before": due}})]
