"""Why a call failed, as its exception or its response tells. A cause says nothing of whether there was an effect."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from rledger._introspection import attribute, class_names, error_status, item

_MOST_WRAPPERS = 10
_MOST_HEADERS = 1000
_TIMEOUT_ENDINGS = ("Timeout", "TimeoutError", "TimeoutException")

# AWS answers most of these with 400, which would read as invalid input.
_AWS_THROTTLED = {
    "BandwidthLimitExceeded",
    "LimitExceededException",
    "PriorRequestNotComplete",
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "SlowDown",
    "TooManyRequestsException",
    "TransactionInProgressException",
}
_AWS_DENIED = (
    "AccessDenied",
    "AuthFailure",
    "ExpiredToken",
    "IncompleteSignature",
    "InvalidClientTokenId",
    "InvalidSignature",
    "InvalidToken",
    "MissingAuthenticationToken",
    "NotAuthorized",
    "UnrecognizedClient",
)
# Slack answers these with 200.
_SLACK_DENIED = (
    "account_inactive",
    "invalid_auth",
    "missing_scope",
    "no_permission",
    "not_authed",
    "token_expired",
    "token_revoked",
)
_SMTP_DENIED = (530, 534, 535, 538)


@dataclass(frozen=True)
class Cause:
    error: str | None = None
    """Left out where it follows from the status."""
    status: int | None = None
    retry_after: str | None = None


def cause_of(error: BaseException) -> Cause:
    """Also looks behind `raise … from`, which is how tenacity and many SDKs wrap a client's exception."""
    link: BaseException | None = error
    for _ in range(_MOST_WRAPPERS):
        if link is None:
            break
        if cause := _smtp(link) or _aws(link) or _slack(link) or _http(link) or _network(link):
            return cause
        link = link.__cause__
    return Cause("unknown")


def cause_in_response(response: object) -> Cause | None:
    status = error_status(response)
    return Cause(None, status, _retry_after(attribute(response, "headers"))) if status else None


def _http(error: BaseException) -> Cause | None:
    """Libraries differ in whether the status and the headers are on the exception or on its response."""
    response = attribute(error, "response")
    status = error_status(error) or error_status(response)
    if status is None:
        return None
    retry_after = _retry_after(attribute(error, "headers")) or _retry_after(attribute(response, "headers"))
    return Cause(None, status, retry_after)


def _aws(error: BaseException) -> Cause | None:
    response = attribute(error, "response")
    status, code = item(response, "ResponseMetadata", "HTTPStatusCode"), str(item(response, "Error", "Code"))
    if not isinstance(status, int):
        return None
    name = None
    if "Throttl" in code or code in _AWS_THROTTLED:
        name = "rate_limited"
    elif code.startswith(_AWS_DENIED):
        name = "permission"
    elif code.startswith("RequestTimeout"):
        name = "timeout"
    return Cause(name, status, _retry_after(item(response, "ResponseMetadata", "HTTPHeaders")))


def _slack(error: BaseException) -> Cause | None:
    if "slack_sdk.SlackApiError" not in class_names(error):
        return None
    return Cause("permission") if item(attribute(error, "response", "data"), "error") in _SLACK_DENIED else None


def _smtp(error: BaseException) -> Cause | None:
    """SMTP's codes are not recorded as a status, as they are the reverse of HTTP's: 4xx is temporary, 5xx final."""
    codes = [attribute(error, "smtp_code")]
    if "smtplib.SMTPRecipientsRefused" in class_names(error):
        codes = [code for code, _ in attribute(error, "recipients").values()]
    codes = [code for code in codes if isinstance(code, int) and 400 <= code <= 599]
    if not codes:
        return None
    if any(code in _SMTP_DENIED for code in codes):
        return Cause("permission")
    return Cause("invalid" if max(codes) >= 500 else "server_error")


def _network(error: BaseException) -> Cause | None:
    names = class_names(error) | class_names(attribute(error, "reason"))
    if "urllib3.NewConnectionError" in names:  # Checked first, because urllib3 makes it a subclass of a timeout.
        return Cause("connection")
    return Cause("timeout") if any(name.endswith(_TIMEOUT_ENDINGS) for name in names) else None


def _retry_after(headers: Any) -> str | None:
    """Some SDKs keep the headers in a plain dict, in whatever case they came."""
    with suppress(Exception):
        for name, value in islice(headers.items(), _MOST_HEADERS):
            if name.lower() == "retry-after":
                return str(value)
    return None
