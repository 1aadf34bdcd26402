"""What has been told and what is still to send. Both are in the store, so every process shares them.

An alert enters the outbox in the transaction that marks it as told, and leaves once the webhook has taken it.
"""

from datetime import datetime, timedelta
from uuid import uuid4

import msgspec
from msgspec import Struct

from consumers.alerts.news import Alert, Cause, Told, news
from ledger.application import RecoveryLedger
from ledger.store.base import Store, Transaction
from projections.metrics.capacity import pause_expansion
from projections.tables.columns import instant, micros
from projections.tables.sql_views import BLOCKER_ORDER, blockers_now

# How long a process has an alert to itself. If it dies meanwhile, another sends the alert, under the same ID.
CLAIM = timedelta(minutes=2)
_MOST_SKEW = timedelta(minutes=5)
_MARK = "alerts"

_decode = msgspec.json.Decoder(Alert).decode
# The first of each subject only, so that a close never overtakes its open.
_SENDABLE = """SELECT id, alert, tries FROM alerts_unsent
    WHERE due <= ? AND place IN (SELECT MIN(place) FROM alerts_unsent GROUP BY subject) ORDER BY place LIMIT 1"""


class Unsent(Struct, frozen=True):
    id: str
    alert: Alert
    tries: int


class Findings(Struct, frozen=True):
    alerts: list[Alert]
    before: Told
    after: Told
    mark: str | None
    """The time of the last change to what has been told, and a word that no other change has."""
    now: datetime


def look(ledger: RecoveryLedger, now: datetime, *, capacity: bool) -> Findings:
    """Takes no lock, since a long queue takes a while to read."""
    contract = ledger.contract_version().contract
    with ledger.store.reading() as tx:
        mark = tx.marks().get(_MARK)
        told = {subject: _decode(alert) for subject, alert in tx.rows("SELECT * FROM alerts_told ORDER BY subject")}
        # A process whose clock is behind must not close what another has just opened.
        if mark and now < (last := instant(int(mark.split()[0]))) < now + _MOST_SKEW:
            now = last
        causes = _causes(tx, now)
    pause = pause_expansion(ledger, now) if capacity else None
    alerts, after = news(told, causes, pause, contract, now)
    return Findings(alerts, told, after, mark, now)


def note(store: Store, found: Findings) -> None:
    if found.after == found.before:
        return
    with store.writing() as tx:
        if tx.marks().get(_MARK) != found.mark:
            return  # Another process came first. What it missed, the next look finds.
        tx.mark(_MARK, f"{micros(found.now)} {uuid4().hex}")
        changed = [each for each in {*found.before, *found.after} if found.before.get(each) != found.after.get(each)]
        tx.delete("alerts_told", "subject", changed)
        tx.insert("alerts_told", [(each, _encode(found.after[each])) for each in changed if each in found.after])
        [(last,)] = tx.rows("SELECT COALESCE(MAX(place), 0) FROM alerts_unsent")
        rows = [
            (place, f"msg_{uuid4().hex}", alert.subject, _encode(alert), 0, 0)
            for place, alert in enumerate(found.alerts, last + 1)
        ]
        tx.insert("alerts_unsent", rows)


def claim(store: Store, due_by: datetime, now: datetime) -> Unsent | None:
    with store.reading() as tx:
        if not tx.rows(_SENDABLE, [micros(due_by)]):
            return None
    with store.writing() as tx:
        for name, alert, tries in tx.rows(_SENDABLE, [micros(due_by)]):
            tx.run("UPDATE alerts_unsent SET tries = tries + 1, due = ? WHERE id = ?", [micros(now + CLAIM), name])
            return Unsent(name, _decode(alert), tries + 1)
    return None


def remove(store: Store, name: str) -> None:
    with store.writing() as tx:
        tx.delete("alerts_unsent", "id", [name])


def postpone(store: Store, name: str, until: datetime) -> None:
    with store.writing() as tx:
        tx.run("UPDATE alerts_unsent SET due = ? WHERE id = ?", [micros(until), name])


def unsent(store: Store) -> list[Alert]:
    with store.reading() as tx:
        return [_decode(alert) for (alert,) in tx.rows("SELECT alert FROM alerts_unsent ORDER BY place")]


def _causes(tx: Transaction, now: datetime) -> list[Cause]:
    names = ("id", "reason", "state", "next", "destination", "owner", "count")
    rows = tx.rows(
        f"SELECT oldest, due, clock, waited, escalated, by_exception, {', '.join(names)}"
        f" FROM ({blockers_now(str(micros(now)))}) AS causes ORDER BY {BLOCKER_ORDER}"
    )
    return [
        Cause(
            **dict(zip(names, rest, strict=True)),
            oldest=instant(oldest),
            due=instant(due),
            clock=instant(clock),
            stage=2 if escalated else min(waited, 2),
            by_exception=bool(by_exception),
        )
        for oldest, due, clock, waited, escalated, by_exception, *rest in rows
    ]


def _encode(alert: Alert) -> str:
    return msgspec.json.encode(alert).decode()
