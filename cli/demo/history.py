"""A few weeks of invented work, so that the console's charts have something to show."""

from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from consumers.submitting import compose
from ledger.intake import Delivery

DAYS = 28
# Prefix, workflow, step, destination, effect.
_WORK = (
    ("RET", "returns", "create", "returns", "record"),
    ("BILL", "payables", "pay", "bank", "payment"),
    ("POST", "invoices", "post", "erp", "record"),
    ("MSG", "reminders", "send", "mail", "notification"),
)


class _Run:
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
        self.tell(0, "action.prepared", workflow=workflow, steps=[step])

    def tell(self, seconds: int, kind: str, /, **data: Any) -> None:
        self.now += timedelta(seconds=seconds)
        number = str(len(self.events) + 1)
        event = compose(self.action, kind, data, via=self.origin, principal="", time=self.now, event_id=number)
        self.events.append(event)

    def ask(self, seconds: int = 2) -> None:
        self.attempt += 1
        self.tell(seconds, "attempt.requested", step=self.step, attempt=self.attempt)

    def fail(self, **how: Any) -> None:
        self.ask()
        self.tell(20, "attempt.failed", step=self.step, attempt=self.attempt, **how)

    def succeed(self, seconds: int = 30) -> None:
        self.ask(seconds)
        self.tell(1, "attempt.succeeded", step=self.step, attempt=self.attempt, reference=self.reference())

    def reference(self) -> str:
        return f"X-{self.random.randrange(10**8)}"

    def decide(self, choice: str, reason: str, **fields: Any) -> None:
        waited, minutes = self.random.randrange(600, 3 * 3600), self.random.randint(3, 14)
        self.tell(waited, "decision.made", actor="ops", choice=choice, reason=reason, minutes=minutes, **fields)


def _throttled(run: _Run) -> None:
    run.fail(status=429)
    run.succeed()


def _lost_confirmation(run: _Run) -> None:
    run.fail(error="timeout")
    run.ask()  # Refused: this is the second effect that the ledger prevents.
    if run.destination == "mail":
        run.decide("confirm_done", "it is in the outbox", step=run.step)
    else:
        run.tell(60, "readback.recorded", step=run.step, result="found", reference=run.reference())


def _rejected(run: _Run) -> None:
    run.fail(status=422, message="the amount does not match the order")
    run.decide("amend", "took the order's amount", step=run.step, fields={"amount": Decimal("250.00")})
    run.succeed()


def _over_limit(run: _Run) -> None:
    run.tell(1, "exception.raised", code="over_limit", category="policy", recommendation="resolve")
    if run.random.random() < 0.25:
        run.decide("reject", "there is no budget for it")
        return
    run.decide("resolve", "the budget's owner agreed")
    run.succeed()


def _duplicated(run: _Run) -> None:
    run.fail(error="timeout")
    references = [run.reference(), run.reference()]
    run.tell(5, "attempt.succeeded", step=run.step, attempt="unasked", reference=references[1])
    run.tell(600, "readback.recorded", step=run.step, result="found", references=references)
    run.decide("accept", "the second was reversed under its own action")
    if run.destination == "mail":  # Its readbacks prove nothing, so a person vouches that there is no third.
        run.decide("confirm_done", "the outbox holds no more", step=run.step)
    follow_up = "Make the nightly script ask for permits"
    run.tell(600, "review.recorded", actor="duty", expected=False, detectable=True, contained=True, follow_up=follow_up)


_FATES: dict[Callable[[_Run], None], float] = {
    _Run.succeed: 82,
    _throttled: 6,
    _lost_confirmation: 6,
    _rejected: 3,
    _over_limit: 2.7,
    _duplicated: 0.3,
}


def history(before: date, origin: str) -> Iterator[Delivery]:
    """The days up to this one. Every action in them has been closed."""
    for day in (before - timedelta(days=back) for back in range(DAYS, 0, -1)):
        for number in range(1, Random(str(day)).randint(*((90, 130) if day.weekday() < 5 else (20, 40)))):
            run = _Run(day, number, origin)
            run.random.choices(list(_FATES), list(_FATES.values()))[0](run)
            yield from run.events
