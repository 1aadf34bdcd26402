"""What has been announced, and what is still to send. Both are in the store, so every process shares them.

An alert enters the outbox in the transaction that marks it as announced, and leaves once the webhook has taken it.
"""

from datetime import datetime, timedelta
from uuid import uuid4

import msgspec
from msgspec import Struct

from consumers.alerts.news import Alert, Announced, alerts_for
from ledger.application import RecoveryLedger
from ledger.rules.events.times import instant, micros
from ledger.store import alert_tables
from ledger.store.base import Store
from projections.metrics.capacity import pause_expansion
from projections.queries.blocker_summaries import blocker_summaries
from projections.tables.reading import reading_tables

# How long a process has an alert to itself. If it dies meanwhile, another sends the alert, under the same ID.
_CLAIM_LASTS = timedelta(minutes=2)
_MOST_SKEW = timedelta(minutes=5)
_MARK = "alerts"

decode_alert = msgspec.json.Decoder(Alert).decode


class NewAlerts(Struct, frozen=True):
    alerts: list[Alert]
    before: Announced
    after: Announced
    revision: str | None
    """Identifies `before`: the time at which it was stored, then a random word."""
    now: datetime


def find_new(ledger: RecoveryLedger, now: datetime, *, capacity: bool) -> NewAlerts:
    """Takes no lock, since a long queue takes a while to read."""
    contract = ledger.contract_version().contract
    with reading_tables(ledger) as tx:
        revision = tx.marks().get(_MARK)
        before = {subject: decode_alert(alert) for subject, alert in alert_tables.announced(tx).items()}
        # A process whose clock is behind must not close what another has just opened.
        if revision and now < (last := instant(int(revision.split()[0]))) < now + _MOST_SKEW:
            now = last
        blockers = blocker_summaries(tx, now)
    pause = pause_expansion(ledger, now) if capacity else None
    alerts, after = alerts_for(before, blockers, pause, contract, now)
    return NewAlerts(alerts, before, after, revision, now)


def enqueue(store: Store, new: NewAlerts) -> None:
    if new.after == new.before:
        return
    with store.writing() as tx:
        if tx.marks().get(_MARK) != new.revision:
            return  # Another process came first. If it missed anything, the next `find_new` finds that.
        tx.mark(_MARK, f"{micros(new.now)} {uuid4().hex}")
        changed = {each: _encode(alert) for each, alert in new.after.items() if alert != new.before.get(each)}
        alert_tables.set_announced(tx, dict.fromkeys(new.before.keys() - new.after.keys()) | changed)
        alert_tables.enqueue(tx, [(alert.subject, _encode(alert)) for alert in new.alerts])


def claim(store: Store, due_by: datetime, now: datetime) -> alert_tables.Claimed | None:
    return alert_tables.claim(store, due_by, until=now + _CLAIM_LASTS)


def unsent(store: Store) -> list[Alert]:
    return list(map(decode_alert, alert_tables.unsent(store)))


def _encode(alert: Alert) -> str:
    return msgspec.json.encode(alert).decode()
