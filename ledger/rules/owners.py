"""Who must act on an open action, by when, and with which others it shares a cause."""

from datetime import datetime, timedelta

from msgspec import Struct

from ledger.rules.assessment.view import Verdict
from ledger.rules.contract.model import Owners
from ledger.rules.events.times import NEVER
from ledger.rules.events.types import PRIORITIES
from ledger.rules.timeline import Span

_CATEGORIES = {
    **dict.fromkeys((1, 2, 3, 5, 6, 7, 8, 9), "unknown_outcome"),
    **dict.fromkeys((4, 16), "policy"),
    **dict.fromkeys((10, 11, 17), "invalid"),
    18: "transient",
}
TOP_PRIORITY = len(PRIORITIES) - 1


def category(verdict: Verdict) -> str:
    return verdict.raised_as or _CATEGORIES.get(verdict.row, "business")


def owners_of(span: Span) -> Owners:
    return span.contract_version.contract.owners_of(category(span.verdict), span.verdict.reason)


def blocker_id(span: Span, workflow: str) -> str:
    return f"{span.verdict.cause}@{span.destination if holds_one_step(span.verdict) else workflow}"


def holds_one_step(verdict: Verdict) -> bool:
    """Whether its cause lies with a step and that step's destination, rather than with the action."""
    return verdict.row <= 9 or 16 <= verdict.row <= 18


def is_urgent(verdict: Verdict) -> bool:
    """Harm has been done, so it goes before every priority."""
    return verdict.row in (1, 2)


class Duty(Struct, frozen=True, kw_only=True, gc=False):
    """Who holds a case in its first period, in its second, and from then on. The projection stores just this."""

    holders: tuple[str, str, str]
    clock: datetime
    period: timedelta
    review: datetime | None
    """For a case that is not in the queue: when the clock will next change it."""

    def waited(self, now: datetime) -> int:
        return (now - self.clock) // self.period

    def owner(self, now: datetime) -> str:
        return self.holders[min(self.waited(now), 2)]

    def due(self, now: datetime) -> datetime:
        return self.review or self.clock + (self.waited(now) + 1) * self.period


def duty(span: Span, next_change: datetime = NEVER) -> Duty:
    owners, away = owners_of(span), span.contract_version.contract.operations.away
    first, second, third = span.assignee or owners.owner, owners.backup, owners.escalate_to
    # Whoever is last stays, away or not: an open action always has an owner.
    second = third if second in away or span.escalated else second
    first = second if first in away or span.escalated else first
    if span.queued:
        return Duty(holders=(first, second, third), clock=span.clock, period=owners.respond_within, review=None)
    review = None if next_change is NEVER else next_change
    return Duty(holders=(first, first, first), clock=span.clock, period=owners.respond_within, review=review)


def is_escalated(span: Span, now: datetime) -> bool:
    return span.escalated or (span.queued and duty(span).waited(now) >= 2)
