"""A Kafka message as a delivery to the ledger."""

from datetime import datetime, timedelta

from kafka.consumer.fetcher import ConsumerRecord

from consumers.envelopes import in_envelope
from consumers.kafka import framing
from ledger.intake import KAFKA, Delivery
from ledger.rules.events.decode import address
from ledger.rules.events.times import EPOCH

# A header that `publish` puts on text that it could not read, so that the dead letter still names the file and line.
PROBLEM = "rledger-problem"
_TOMBSTONE = "the message has no value: the ledger takes no tombstones"
_MOST_HEADERS, _LONGEST_HEADER = 64, 1_000
_MILLISECOND, _LAST_MILLISECOND = timedelta(milliseconds=1), 200_000_000_000_000


def origin(message: ConsumerRecord) -> str:
    return f"{message.topic}[{message.partition}]@{message.offset}"


def delivery_of(message: ConsumerRecord) -> Delivery:
    body, problem = message.value or b"", None
    if not message.headers and framing.is_bare(body) and message.key and framing.is_bare(message.key):
        return Delivery(body, origin(message), KAFKA, key=_text(message.key), time=_time(message.timestamp))
    kept: tuple[tuple[str, str], ...] = ()
    if message.headers:
        headers = [(name, _text(value)) for name, value in message.headers if value is not None]
        body = in_envelope(headers, body, "ce_")
        kept = tuple((name[:_LONGEST_HEADER], value[:_LONGEST_HEADER]) for name, value in headers[:_MOST_HEADERS])
        problem = dict(kept).get(PROBLEM)
    if message.value is None and not body:
        problem = _TOMBSTONE
    names, value = [name for name, _ in kept], message.value or b""
    key = None if message.key is None else framing.action_in_key(message.key, names) or _text(message.key)
    if wrapped := framing.unwrap(value) or framing.unwrap_by_header(value, names):
        # The intake cannot see a subject inside the wrapping, and falls back on the key. So pass it as the key.
        problem, key = problem or wrapped.problem, address(wrapped.content)[0] or key
    return Delivery(body, origin(message), KAFKA, key=key, time=_time(message.timestamp), headers=kept, problem=problem)


def _text(value: bytes) -> str:
    return value.decode(errors="backslashreplace")


def _time(milliseconds: int | None) -> datetime | None:
    if milliseconds is None or not 0 < milliseconds < _LAST_MILLISECOND:
        return None
    return EPOCH + _MILLISECOND * milliseconds
