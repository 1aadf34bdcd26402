"""Looks at the blockers, and sends what is due, again and again."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import Event, Thread

from msgspec import Struct

from consumers.alerts import outbox
from consumers.alerts.news import Alert
from consumers.alerts.webhook import Webhook
from ledger.application import RecoveryLedger
from ledger.errors import LedgerError
from ledger.rules.events.times import LONG_AGO
from ledger.store import alert_tables

log = logging.getLogger("rledger.alerts")
log.addHandler(logging.NullHandler())

INTERVAL_SECONDS = 10
FIRST_BACKOFF = timedelta(seconds=5)
MOST_BACKOFF = timedelta(minutes=15)
_CAPACITY_INTERVAL = timedelta(minutes=1)


class SendResult(Struct, frozen=True):
    alert: Alert
    error: str | None


def backoff(tries: int, asked: timedelta) -> timedelta:
    return min(max(FIRST_BACKOFF * (1 << min(tries - 1, 20)), asked), MOST_BACKOFF)


class Alerter:
    def __init__(self, ledger: RecoveryLedger, webhook: Webhook) -> None:
        self._ledger, self._webhook = ledger, webhook
        self._capacity_seen = LONG_AGO
        self._delivered: str | None = None
        self.stop = Event()

    def run(self) -> None:
        """Until `stop` is set. No fault ends it, for alerts that have silently stopped are worse than late ones."""
        while not self.stop.is_set():
            try:
                self.once()
            except LedgerError as error:
                log.warning("alerts_delayed", extra={"error": str(error)})
            except Exception:
                log.exception("alerts_failed")
            self.stop.wait(INTERVAL_SECONDS)

    def once(self) -> list[SendResult]:
        """Queues new alerts, and makes one try at sending each alert that is due."""
        ledger, now = self._ledger, self._ledger.clock()
        self._remove_delivered()
        if capacity := abs(now - self._capacity_seen) >= _CAPACITY_INTERVAL:
            self._capacity_seen = now
        outbox.enqueue(ledger.store, outbox.find_new(ledger, now, capacity=capacity))
        tried = []
        while not self.stop.is_set() and (unsent := outbox.claim(ledger.store, now, ledger.clock())):
            tried.append(self._send(unsent))
        return tried

    def _send(self, unsent: alert_tables.Claimed) -> SendResult:
        clock, alert = self._ledger.clock, outbox.decode_alert(unsent.alert)
        about = {"webhook_id": unsent.id, "type": alert.kind, "subject": alert.subject, "tries": unsent.tries}
        if failed := self._webhook.send(unsent.id, alert, clock()):
            again = clock() + backoff(unsent.tries, failed.retry_after)
            log.warning("alert_not_delivered", extra=about | {"error": failed.why, "next_try": again})
            alert_tables.postpone(self._ledger.store, unsent.id, again)
            return SendResult(alert, failed.why)
        log.info("alert_delivered", extra=about)
        self._delivered = unsent.id
        self._remove_delivered()
        return SendResult(alert, None)

    def _remove_delivered(self) -> None:
        """If the store is down just after a delivery, the next round calls this first, and so sends nothing twice."""
        if self._delivered:
            alert_tables.remove(self._ledger.store, self._delivered)
            self._delivered = None


@contextmanager
def alerting(ledger: RecoveryLedger, webhook: Webhook) -> Iterator[None]:
    """Sends alerts from a thread until the block ends, and then lets a delivery that is under way finish."""
    alerter = Alerter(ledger, webhook)
    thread = Thread(target=alerter.run, name="alerts", daemon=True)
    thread.start()
    try:
        yield
    finally:
        alerter.stop.set()
        thread.join()
