"""A few weeks of invented work, so that the console's charts have something to show."""

from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from consumers.submitting import compose
from ledger.intake import Delivery

_DAYS = 28
# Prefix, workflow, step, destination, effect.
_WORK = (
    ("RET", "returns", "create", "returns", "record"),
    ("BILL", "payables", "pay", "bank", "payment"),
    ("POST", "invoices", "post", "erp", "record"),
    ("MSG", "reminders", "send", "mail", "notification"),
)


class _SampleAction:
    """One action's events, on a clock of its own."""

    def __init__(self, day: date, number: int, origin: str) -> None:
        # Seeded by its name, so that a second run of the demo tells the same story and records nothing twice.
        self.random = Random(f"{day}/{number}")
        prefix, workflow, self.step, self.destination, effect = self.random.choice(_WORK)
        self.action, self.origin = f"{prefix}-{day:%y%m%d}-{number}", origin
        self.now = datetime.combine(day, time(7), UTC) + timedelta(minutes=self.random.randrange(9 * 60))
        self.events: list[Delivery] = []
        self.attempt = 0
        payload = {"amount": Decimal(self.random.randrange(1_000, 500_000)).scaleb(-2)}
        step = {"name": self.step, "destination": self.destination, "effect": effect, "payload": payload}
        self.emit(0, "action.prepared", workflow=workflow, steps=[step])

    def emit(self, seconds: int, kind: str, /, **data: Any) -> None:
        self.now += timedelta(seconds=seconds)
        number = str(len(self.events) + 1)
        event = compose(self.action, kind, data, via=self.origin, principal="", time=self.now, event_id=number)
        self.events.append(event)

    def request_permit(self, seconds: int = 2) -> None:
        self.attempt += 1
        self.emit(seconds, "attempt.requested", step=self.step, attempt=self.attempt)

    def fail(self, **how: Any) -> None:
        self.request_permit()
        self.emit(20, "attempt.failed", step=self.step, attempt=self.attempt, **how)

    def succeed(self, seconds: int = 30) -> None:
        self.request_permit(seconds)
        self.emit(1, "attempt.succeeded", step=self.step, attempt=self.attempt, reference=self.reference())

    def reference(self) -> str:
        return f"X-{self.random.randrange(10**8)}"

    def decide(self, choice: str, reason: str, **fields: Any) -> None:
        waited, minutes = self.random.randrange(600, 3 * 3600), self.random.randint(3, 14)
        self.emit(waited, "decision.made", actor="ops", choice=choice, reason=reason, minutes=minutes, **fields)


def _throttled(sample: _SampleAction) -> None:
    sample.fail(status=429)
    sample.succeed()


def _lost_confirmation(sample: _SampleAction) -> None:
    sample.fail(error="timeout")
    sample.request_permit()  # Refused: this is the second effect that the ledger prevents.
    if sample.destination == "mail":
        sample.decide("confirm_done", "it is in the outbox", step=sample.step)
    else:
        sample.emit(60, "readback.recorded", step=sample.step, result="found", reference=sample.reference())


def _rejected(sample: _SampleAction) -> None:
    sample.fail(status=422, message="the amount does not match the order")
    sample.decide("amend", "took the order's amount", step=sample.step, fields={"amount": Decimal("250.00")})
    sample.succeed()


def _over_limit(sample: _SampleAction) -> None:
    sample.emit(1, "exception.raised", code="over_limit", category="policy", recommendation="resolve")
    if sample.random.random() < 0.25:
        sample.decide("reject", "there is no budget for it")
        return
    sample.decide("resolve", "the budget's owner agreed")
    sample.succeed()


def _duplicated(sample: _SampleAction) -> None:
    sample.fail(error="timeout")
    references = [sample.reference(), sample.reference()]
    sample.emit(5, "attempt.succeeded", step=sample.step, attempt="unasked", reference=references[1])
    sample.emit(600, "readback.recorded", step=sample.step, result="found", references=references)
    sample.decide("accept", "the second was reversed under its own action")
    if sample.destination == "mail":  # Its readbacks prove nothing, so a person must rule out a third.
        sample.decide("confirm_done", "the outbox holds no more", step=sample.step)
    follow_up = "Make the nightly script ask for permits"
    sample.emit(
        600, "review.recorded", actor="duty", expected=False, detectable=True, contained=True, follow_up=follow_up
    )


_SCENARIO_WEIGHTS: dict[Callable[[_SampleAction], None], float] = {
    _SampleAction.succeed: 82,
    _throttled: 6,
    _lost_confirmation: 6,
    _rejected: 3,
    _over_limit: 2.7,
    _duplicated: 0.3,
}


def history(before: date, origin: str) -> Iterator[Delivery]:
    """The events of the days before `before`. Every action in them ends closed."""
    for day in (before - timedelta(days=back) for back in range(_DAYS, 0, -1)):
        for number in range(1, Random(str(day)).randint(*((90, 130) if day.weekday() < 5 else (20, 40)))):
            sample = _SampleAction(day, number, origin)
            sample.random.choices(list(_SCENARIO_WEIGHTS), list(_SCENARIO_WEIGHTS.values()))[0](sample)
            yield from sample.events
