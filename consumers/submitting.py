"""Builds events for senders that give no envelope, such as a person at a form, and the answer that any sender gets."""

from datetime import datetime
from uuid import uuid4

from msgspec import Struct

from ledger.application import RecoveryLedger
from ledger.intake import Delivery, Outcome
from ledger.rules.events.decode import read_event
from ledger.rules.events.values import Fields, to_json
from ledger.rules.verdict import PublicVerdict


class Answer(Struct, frozen=True, kw_only=True):
    """The JSON form of an outcome, the same from the command line, over HTTP and on Kafka."""

    ruling: str
    action: str | None
    n: int
    why: str | None
    first: str | None
    verdict: PublicVerdict | None
    key: str | None = None
    payload: Fields | None = None
    expires: datetime | None = None


def answer(outcome: Outcome) -> Answer:
    permit, verdict, public = outcome.permit, outcome.verdict, None
    if verdict:
        public = PublicVerdict(verdict.state, verdict.reason, verdict.next, verdict.step, verdict.not_before)
    return Answer(
        ruling=outcome.ruling,
        action=outcome.action,
        n=outcome.n,
        why=outcome.why or None,
        first=outcome.first,
        verdict=public,
        key=permit.key if permit else None,
        payload=permit.payload if permit else None,
        expires=permit.expires if permit else None,
    )


def compose(
    action: str,
    kind: str,
    data: Fields,
    *,
    via: str,
    principal: str,
    time: datetime | None = None,
    event_id: str | None = None,
    source: str | None = None,
) -> Delivery:
    """Raises `UnreadableError` for bad data. The sender can be told, so no dead letter needs to halt the action."""
    stated = {name: value for name, value in data.items() if value is not None}
    envelope = {"id": event_id or str(uuid4()), "source": source or f"rledger/{via}"}
    event = envelope | {"type": kind, "subject": action, **({"time": time} if time else {}), "data": stated}
    return enveloped(event, via=via, principal=principal)


def enveloped(event: Fields, *, via: str, principal: str) -> Delivery:
    """As `compose`, for an event whose attributes the caller has put together."""
    body = to_json({"specversion": "1.0"} | event)
    return Delivery(body, via, via, principal, event=read_event(body))


def submit(ledger: RecoveryLedger, delivery: Delivery) -> Answer:
    return answer(ledger.record([delivery])[0])
