"""The outbox's tables. `alerts_told` has the last alert about each open subject, and `alerts_unsent` is the queue.

An alert is JSON text here. consumers/alerts/outbox.py reads and writes it.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple
from uuid import uuid4

from ledger.rules.events.times import micros
from ledger.store.base import Store, Transaction

# Only the first alert about each subject may be sent, so that "closed" never arrives before "opened".
_NEXT_DUE = """SELECT id, alert, tries FROM alerts_unsent
    WHERE due <= ? AND place IN (SELECT MIN(place) FROM alerts_unsent GROUP BY subject) ORDER BY place LIMIT 1"""


class Claimed(NamedTuple):
    id: str
    alert: str
    tries: int


def announced(tx: Transaction) -> dict[str, str]:
    return dict(tx.rows("SELECT subject, told FROM alerts_told ORDER BY subject"))


def set_announced(tx: Transaction, changes: Mapping[str, str | None]) -> None:
    """None removes a subject."""
    tx.delete("alerts_told", "subject", list(changes))
    tx.insert("alerts_told", [(subject, alert) for subject, alert in changes.items() if alert is not None])


def enqueue(tx: Transaction, alerts: Iterable[tuple[str, str]]) -> None:
    """Takes pairs of subject and alert. Each starts with no tries, and is due at once."""
    [(last,)] = tx.rows("SELECT COALESCE(MAX(place), 0) FROM alerts_unsent")
    rows = [
        (place, f"msg_{uuid4().hex}", subject, alert, 0, 0) for place, (subject, alert) in enumerate(alerts, last + 1)
    ]
    tx.insert("alerts_unsent", rows)


def claim(store: Store, due_by: datetime, until: datetime) -> Claimed | None:
    """Counts one more try of the next alert that is due, and hides it from other processes for a while."""
    with store.reading() as tx:  # Mostly nothing is due, and finding that out needs no write lock.
        if not tx.rows(_NEXT_DUE, [micros(due_by)]):
            return None
    with store.writing() as tx:
        for alert_id, alert, tries in tx.rows(_NEXT_DUE, [micros(due_by)]):
            tx.run("UPDATE alerts_unsent SET tries = tries + 1, due = ? WHERE id = ?", [micros(until), alert_id])
            return Claimed(alert_id, alert, tries + 1)
    return None


def postpone(store: Store, alert_id: str, until: datetime) -> None:
    with store.writing() as tx:
        tx.run("UPDATE alerts_unsent SET due = ? WHERE id = ?", [micros(until), alert_id])


def remove(store: Store, alert_id: str) -> None:
    with store.writing() as tx:
        tx.delete("alerts_unsent", "id", [alert_id])


def unsent(store: Store) -> list[str]:
    with store.reading() as tx:
        return [alert for (alert,) in tx.rows("SELECT alert FROM alerts_unsent ORDER BY place")]
