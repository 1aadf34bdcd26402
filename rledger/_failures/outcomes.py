"""Reads what a call raised or returned as a failure, with a cause and an effect. What is not proven stays unknown."""

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from rledger._failures import proof
from rledger._failures.causes import Cause, cause_in_response, cause_of
from rledger._failures.trace import CallTrace
from rledger._introspection import attribute, class_names, declares, is_plain, is_response, item
from rledger._values import Failed, Found, Payload, Pending

T = TypeVar("T")

_MOST_CHARACTERS = 500
_URL_SECRETS = re.compile(r"(?<=://)[^/\s]*@|\?[^\s'\")]+")
_FIELDS = ("error", "message", "status", "effect", "retry_after")
# The ledger reads other 4xx as refusals. 424 says that a later part of the work failed, and 499 that it was cut off.
_STATUSES_THAT_PROVE_NOTHING = (424, 499)
_TOOL_ERROR_FLAGS = ("isError", "is_error")
_UNFINISHED_TOOL_CALLS = {
    f"{package}.{name}" for package in ("mcp", "mcp_types") for name in ("CreateTaskResult", "InputRequiredResult")
}


def of_raised(error: BaseException, trace: CallTrace, seconds: float) -> Failed:
    return _within(seconds, lambda: _read_raised(error, trace), _unreadable(error))


def of_returned(result: Any, seconds: float) -> Failed | None:
    """None for a success. A result has no traceback to rule out earlier requests, so only a `Failed` is proof."""
    if is_plain(result):
        return _tool_error() if type(result) is dict and _has_error_key(result) else None
    if isinstance(result, Failed):
        return result
    if is_pending(result) or class_names(result) & _UNFINISHED_TOOL_CALLS:
        return pending()
    if isinstance(result, Found) or result is Found:
        return unknown("the call returned Found, which only a readback may return")
    if isinstance(result, type) and issubclass(result, BaseException):
        return unknown(f"the call returned the class {result.__name__}")
    if isinstance(result, list | tuple):  # As from `asyncio.gather(…, return_exceptions=True)`.
        parts = (each for each in result if isinstance(each, BaseException) or is_response(each))
        failure = next(filter(None, (of_returned(each, seconds) for each in parts)), None)
        return failure and _with_unknown_effect(failure)  # Its other parts may have worked.
    if _has_error_key(result):
        return _tool_error()
    if isinstance(result, BaseException) or is_response(result) or any(declares(result, f) for f in _TOOL_ERROR_FLAGS):
        unread: Failed | None = _unreadable(result)
        return _within(seconds, lambda: _read_returned(result), unread)
    return None


def is_pending(answer: object) -> bool:
    return isinstance(answer, Pending) or answer is Pending


def pending() -> Failed:
    return Failed("pending", "the destination has the work, and has not finished it", effect="unknown")


def unknown(message: str) -> Failed:
    return Failed("unknown", message, effect="unknown")


def fields_of(failure: Failed) -> Payload:
    """The data of its `attempt.failed`."""
    fields = {name: attribute(failure, name) for name in _FIELDS}
    if fields["status"] in _STATUSES_THAT_PROVE_NOTHING and not (fields["error"] or fields["effect"]):
        fields["effect"] = "unknown"
    return fields


def describe(error: BaseException, seconds: float) -> str:
    return _within(seconds, lambda: _message_of(error), type(error).__name__)


def _read_raised(error: BaseException, trace: CallTrace) -> Failed:
    if isinstance(error, Failed):
        # Under a retry decorator, it describes only the last try. An earlier one may have had the effect.
        hidden = proof.passed_through_another_package(error, trace)
        return _with_unknown_effect(error) if hidden else Failed(**fields_of(error))
    message = _message_of(error)
    if proof.never_connected(error):
        return Failed("not_sent" if proof.no_earlier_request(error, trace) else "connection", message)
    cause = cause_of(error)
    if cause.status and proof.answers_the_only_request(error, trace):
        return Failed(message=message, status=cause.status, retry_after=cause.retry_after)
    return _in_doubt(cause, message)


def _read_returned(result: object) -> Failed | None:
    if isinstance(result, BaseException):
        return _in_doubt(cause_of(result), _message_of(result))
    if is_response(result) and (cause := cause_in_response(result)):
        return _in_doubt(cause, f"the call returned a response with status {cause.status}")
    flagged = any(declares(result, flag) and attribute(result, flag) is True for flag in _TOOL_ERROR_FLAGS)
    return _tool_error() if flagged else None


def _has_error_key(result: object) -> bool:
    return any(item(result, flag) is True for flag in _TOOL_ERROR_FLAGS)


def _in_doubt(cause: Cause, message: str) -> Failed:
    return Failed(cause.error, message, status=cause.status, effect="unknown", retry_after=cause.retry_after)


def _with_unknown_effect(failure: Failed) -> Failed:
    fields: Payload = fields_of(failure) | {"effect": "unknown"}
    return Failed(**fields)


def _tool_error() -> Failed:
    return unknown("the call returned a tool result that is marked as an error")


def _unreadable(outcome: object) -> Failed:
    return unknown(f"the call ended with a {type(outcome).__name__} that could not be read")


def _message_of(error: BaseException) -> str:
    """The message is recorded for ever, so any URL in it loses its query and its password."""
    text = type(error).__name__
    with suppress(Exception):
        text = f"{text}: {error}"
    return _URL_SECRETS.sub("", text[: 4 * _MOST_CHARACTERS])[:_MOST_CHARACTERS].encode(errors="replace").decode()


def _within(seconds: float, read: Callable[[], T], otherwise: T) -> T:
    """Gives `otherwise` if an object's properties or `__str__` raise or block, so the failure is still recorded."""
    answers = [otherwise]

    def keep_answer() -> None:
        with suppress(BaseException):
            answers.append(read())

    reader = threading.Thread(target=keep_answer, name="rledger-reading", daemon=True)
    with suppress(RuntimeError):  # No thread can be started.
        reader.start()
        reader.join(seconds)
    return answers[-1]
