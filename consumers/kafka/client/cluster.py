"""Opens kafka-python's clients, and turns its faults into one line that names the cause."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, errors
from kafka.net.compat import KafkaNetClient

from consumers.files.read import BATCH_BYTES, BATCH_EVENTS
from consumers.kafka.client import unpacking
from ledger.errors import LedgerError

# A relayed record contains an event of up to 1 MiB, which may double as a JSON string, and a permit's payload.
MAX_MESSAGE_BYTES = 8 * 1024 * 1024

_REQUEST_TIMEOUT_MS = 10_000


class KafkaUnavailableError(LedgerError):
    """Waiting may help."""


@dataclass(frozen=True)
class Cluster:
    options: Mapping[str, Any] = field(repr=False)
    topic: str
    ledger_topic: str
    session_timeout_ms: int

    @property
    def name(self) -> str:
        return f"Kafka at {','.join(self.options['bootstrap_servers'])}"

    @property
    def request_timeout_ms(self) -> int:
        return int(self.options.get("request_timeout_ms", _REQUEST_TIMEOUT_MS))

    def patience_ms(self, usual: int) -> int:
        """Scales a timeout that covers several requests, so that it never cuts a longer `request.timeout.ms` short."""
        return max(usual, usual * self.request_timeout_ms // _REQUEST_TIMEOUT_MS)

    def admin(self) -> KafkaAdminClient:
        return self._connect(KafkaAdminClient)

    def producer(self) -> KafkaProducer:
        return self._connect(
            KafkaProducer,
            enable_idempotence=True,
            acks="all",
            allow_auto_create_topics=False,
            max_request_size=MAX_MESSAGE_BYTES,
            batch_size=256 * 1024,
            linger_ms=10,
            max_block_ms=self.patience_ms(10_000),
            delivery_timeout_ms=self.patience_ms(30_000),
            metrics_enabled=False,
        )

    def consumer(self, group: str | None = None) -> KafkaConsumer:
        """It never commits or resets an offset by itself. An offset that is gone raises, and is never skipped."""
        unpacking.install()
        return self._connect(
            KafkaConsumer,
            group_id=group,
            enable_auto_commit=False,
            auto_offset_reset="none",
            isolation_level="read_committed",
            allow_auto_create_topics=False,
            max_poll_records=BATCH_EVENTS,
            fetch_max_bytes=BATCH_BYTES,
            fetch_max_wait_ms=min(250, self.request_timeout_ms // 2),
            session_timeout_ms=self.session_timeout_ms,
            heartbeat_interval_ms=min(1_000, self.session_timeout_ms // 4),
            metrics_enabled=False,
        )

    @contextmanager
    def faults(self) -> Iterator[None]:
        try:
            yield
        except errors.KafkaError as error:
            raise self.fault(error) from error

    def fault(self, error: BaseException) -> LedgerError:
        if isinstance(error, errors.SaslAuthenticationFailedError | errors.UnsupportedSaslMechanismError):
            return LedgerError(f"{self.name} refused the sign-in; check the SASL mechanism, user and password: {error}")
        if isinstance(error, errors.AuthorizationError):
            return LedgerError(f"{self.name} denied access; check its ACLs against docs/kafka.md: {error}")
        if isinstance(error, errors.MessageSizeTooLargeError):
            return LedgerError(f"{self.name} refused a large message; set max.message.bytes to {MAX_MESSAGE_BYTES}")
        if isinstance(error, errors.NotEnoughReplicasError | errors.NotEnoughReplicasAfterAppendError):
            return KafkaUnavailableError(
                f"{self.name} has fewer replicas in sync than min.insync.replicas; bring its brokers back: {error}"
            )
        if isinstance(error, errors.RetriableError):
            return KafkaUnavailableError(f"{self.name} is not answering: {error}")
        return LedgerError(f"{self.name} failed: {error}")

    def _connect(self, kind: Callable[..., Any], **options: Any) -> Any:
        opened: list[KafkaNetClient] = []

        def network(**settings: Any) -> KafkaNetClient:
            opened.append(KafkaNetClient(**settings))
            return opened[-1]

        shared = {
            # Short unless the user set a timeout, so that a command soon says that the broker is down.
            "bootstrap_timeout_ms": max(4_000, self.options.get("request_timeout_ms", 0)),
            "request_timeout_ms": self.request_timeout_ms,
            "connections_max_idle_ms": max(540_000, 2 * self.request_timeout_ms),
            "reconnect_backoff_max_ms": 1_000,
            "metadata_max_age_ms": 10_000,
        }
        with _logged_errors() as causes:
            try:
                return kind(**{**shared, **self.options, **options}, kafka_client=network)
            except errors.KafkaError as error:
                for each in opened:  # A constructor that fails leaves its thread and sockets behind.
                    each.close()
                raise self._unreachable(causes or [error]) from error

    def _unreachable(self, causes: list[BaseException]) -> LedgerError:
        for cause in causes:
            if isinstance(cause, errors.SaslAuthenticationFailedError | errors.UnsupportedSaslMechanismError):
                return self.fault(cause)
        protocol = self.options["security_protocol"]
        check = f"the address, and that it speaks {protocol}"
        if "SASL" in protocol and "disconnected" in str(causes[0]):
            # A broker hangs up right after it refuses a sign-in, and kafka-python may then drop the refusal unread.
            check = f"the SASL user and password, then {check}"
        return KafkaUnavailableError(f"cannot reach {self.name} ({causes[0]}); check {check}")


@contextmanager
def _logged_errors() -> Iterator[list[BaseException]]:
    """kafka-python raises a timeout for any failure to connect. This collects the real causes from its log."""
    causes: list[BaseException] = []

    def collect(record: logging.LogRecord) -> bool:
        causes.extend(each for each in record.args or () if isinstance(each, BaseException))
        return True

    logger = logging.getLogger("kafka.net.manager")
    logger.addFilter(collect)
    try:
        yield causes
    finally:
        logger.removeFilter(collect)
