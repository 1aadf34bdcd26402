"""Who must act on an open action, by when, and which blocker it belongs to."""

from datetime import datetime, timedelta

from msgspec import Struct

from ledger.rules.contract.model import Owners
from ledger.rules.events.times import NEVER
from ledger.rules.events.types import PRIORITIES
from ledger.rules.timeline import Span

TOP_PRIORITY = len(PRIORITIES) - 1


def owners_of(span: Span) -> Owners:
    return span.contract_version.contract.owners_of(span.verdict.category, span.verdict.reason)


def blocker_id(span: Span, workflow: str) -> str:
    verdict = span.verdict
    return f"{verdict.cause}@{verdict.waits_for or (span.destination if verdict.kind.by_destination else workflow)}"


class Duty(Struct, frozen=True, kw_only=True, gc=False):
    """Who owns a case in its first `period` after `clock`, in its second, and from then on. The tables store it."""

    owners: tuple[str, str, str]
    clock: datetime
    period: timedelta
    review: datetime | None
    """For a case that is not in the queue: when its verdict will next change if no record comes."""

    def waited(self, now: datetime) -> int:
        return (now - self.clock) // self.period

    def owner(self, now: datetime) -> str:
        return self.owners[min(self.waited(now), 2)]

    def due(self, now: datetime) -> datetime:
        return self.review or self.clock + (self.waited(now) + 1) * self.period


def duty(span: Span, next_change: datetime = NEVER) -> Duty:
    owners, away = owners_of(span), span.contract_version.contract.operations.away
    first, second, third = span.assignee or owners.owner, owners.backup, owners.escalate_to
    # The last owner is kept even if they are away, so that an open action always has one.
    second = third if second in away or span.escalated else second
    first = second if first in away or span.escalated else first
    if span.queued:
        return Duty(owners=(first, second, third), clock=span.clock, period=owners.respond_within, review=None)
    review = None if next_change is NEVER else next_change
    return Duty(owners=(first, first, first), clock=span.clock, period=owners.respond_within, review=review)


def is_escalated(span: Span, now: datetime) -> bool:
    return span.escalated or (span.queued and duty(span).waited(now) >= 2)
