"""The operator's webhook. Its URL is as secret as its key, so no message, log line or exception contains either."""

import base64
import hmac
import logging
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal

import httpx
from msgspec import Struct

from consumers.alerts.messages import as_json, as_slack
from consumers.alerts.news import Alert
from ledger.errors import LedgerError
from ledger.rules.events.values import to_json

Format = Literal["json", "slack"]

TIMEOUT_SECONDS = 15
_LEAST_KEY_BYTES = 24


class SendFailure(Struct, frozen=True):
    why: str
    retry_after: timedelta = timedelta(0)


class Webhook:
    def __init__(
        self, url: str, *, style: Format = "json", secret: str | None = None, console: str | None = None
    ) -> None:
        self._url = _web_address(url, "the webhook")
        self._render = as_slack if style == "slack" else as_json
        self._key = None if style == "slack" else _key(secret)
        self.console = _console_address(console) if console else None

    def send(self, name: str, alert: Alert, now: datetime) -> SendFailure | None:
        """One try. A redirect is not followed: it would take a signed message to a place that nobody chose."""
        body, timestamp = to_json(self._render(alert, self.console)), str(int(now.timestamp()))
        headers = {"content-type": "application/json", "webhook-id": name, "webhook-timestamp": timestamp}
        if self._key:
            signature = hmac.digest(self._key, f"{name}.{timestamp}.".encode() + body, "sha256")
            headers["webhook-signature"] = f"v1,{base64.b64encode(signature).decode()}"
        logging.getLogger("httpx").addFilter(self._keeps_secret)
        logging.getLogger("httpcore").setLevel(logging.INFO)  # Its traces give the host, and where a redirect points.
        try:
            # Streamed, so that the answer's body is never read.
            with httpx.stream("POST", self._url, content=body, headers=headers, timeout=TIMEOUT_SECONDS) as answer:
                if answer.is_success:
                    return None
                wait = answer.headers.get("retry-after", "")
                seconds = int(wait) if wait.isdecimal() and len(wait) < 10 else 0
                return SendFailure(f"the webhook answered {answer.status_code}", timedelta(seconds=seconds))
        except httpx.TimeoutException:
            return SendFailure(f"the webhook did not answer within {TIMEOUT_SECONDS} seconds")
        except (httpx.HTTPError, UnicodeError) as error:
            fault = "its certificate is not trusted" if "CERTIFICATE" in str(error) else type(error).__name__
            return SendFailure(f"the webhook could not be reached ({fault})")

    def _keeps_secret(self, line: logging.LogRecord) -> bool:
        """httpx logs each request's URL."""
        return str(self._url) not in line.getMessage()


def _console_address(url: str) -> str:
    address = _web_address(url, "the console's address")
    if address.userinfo or address.query or address.fragment:
        raise LedgerError("the console's address must have no user, query or fragment")
    return str(address).rstrip("/")


def _web_address(url: str, what: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, UnicodeError):  # Its message may quote the URL.
        address = httpx.URL(url.strip())
        if address.scheme in ("http", "https") and address.host and 0 < (address.port or 80) < 2**16:
            return address
    raise LedgerError(f"{what} must be an http:// or https:// URL")


def _key(secret: str | None) -> bytes:
    key, encoded = b"", (secret or "").strip().removeprefix("whsec_")
    with suppress(ValueError):
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    if len(key) < _LEAST_KEY_BYTES:
        raise LedgerError(
            f"JSON alerts are signed, so RLEDGER_WEBHOOK_SECRET must hold at least {_LEAST_KEY_BYTES} bytes in base64;"
            " make one with: echo whsec_$(openssl rand -base64 32)"
        )
    return key
