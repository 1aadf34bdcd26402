"""Waits while the store or a broker is unavailable, and logs when that starts and ends."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from consumers.kafka.client.cluster import KafkaUnavailableError
from ledger.errors import StoreUnavailableError

UNAVAILABLE = (StoreUnavailableError, KafkaUnavailableError)
_PAUSE, _REMIND_AFTER = 0.5, 30.0

log = logging.getLogger("rledger.kafka")


class Interval:
    """It is due when first asked, and then once in each period."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._next = seconds, 0.0

    def is_due(self) -> bool:
        if time.monotonic() < self._next:
            return False
        self._next = time.monotonic() + self._seconds
        return True


class Outages:
    def __init__(self, part: str) -> None:
        self._part = part
        self._reminder: Interval | None = None

    @contextmanager
    def waited_out(self) -> Iterator[None]:
        """If the block finds the store or Kafka unavailable, this logs that and pauses instead of raising."""
        try:
            yield
        except UNAVAILABLE as error:
            self.report(error)
            time.sleep(_PAUSE)

    def report(self, error: Exception) -> None:
        if self._reminder is None:
            self._reminder = Interval(_REMIND_AFTER)
        if self._reminder.is_due():
            level = logging.WARNING if isinstance(error, UNAVAILABLE) else logging.ERROR
            log.log(level, "waiting", extra={"part": self._part, "error": str(error)})

    def end(self) -> None:
        if self._reminder is not None:
            self._reminder = None
            log.info("resumed", extra={"part": self._part})
