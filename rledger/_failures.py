"""What an exception proves about the call that raised it. Whatever it does not prove stays unknown.

The clients are known by their modules' and classes' names, so none of them is imported.
"""

from __future__ import annotations

import re
import socket
from collections.abc import Iterator
from traceback import walk_tb
from types import FrameType
from typing import Any

from rledger._values import Failed

_MOST_CHARACTERS = 500
_MOST_LINKS = 100
# A look-up may follow the write that the call exists for, so its failure says nothing of that write.
_LOOK_UPS = ("GET", "HEAD", "OPTIONS", "TRACE")
_CLIENT_INSIDES = {"httpx", "httpcore", "anyio", "asyncio", "requests", "urllib3", "urllib", "http", "socket", "ssl"}
_NEVER_CONNECTED = {"httpx.ConnectError", "httpx.ConnectTimeout", "httpx.PoolTimeout", "requests.ConnectTimeout"}
_TIMEOUTS = {"builtins.TimeoutError", "httpx.TimeoutException", "requests.Timeout"}
_URL_SECRETS = re.compile(r"(?<=://)[^/\s]*@|\?[^\s'\")]+")


def classify(error: BaseException) -> Failed:
    if isinstance(error, Failed):
        return error
    message, kinds = describe(error), _kinds(error)
    if "urllib.HTTPError" in kinds:
        return _answered(error, error, message, alone=_stands_alone(error))
    if kinds & {"httpx.HTTPStatusError", "requests.HTTPError"} and getattr(error, "response", None) is not None:
        return _answered(error.response, error, message, alone=_stands_alone(error))  # type: ignore[attr-defined]
    if _never_connected(error):
        return Failed("not_sent" if _stands_alone(error) else "connection", message)
    timed_out = kinds & _TIMEOUTS or isinstance(getattr(error, "reason", None), TimeoutError)
    return Failed("timeout" if timed_out else "unknown", message)


def failure_in(result: Any) -> Failed | None:
    """A call that hands back an exception or an error response, having forgotten to raise it, did not succeed."""
    if isinstance(result, BaseException):
        return classify(result)
    if _kinds(result) & {"httpx.Response", "requests.Response"} and result.status_code >= 300:
        return _answered(result, result, f"the call returned a response with status {result.status_code}", alone=True)
    return None


def describe(error: BaseException) -> str:
    """For the record, which is kept for ever: without a URL's query or password."""
    text = _URL_SECRETS.sub("", f"{type(error).__name__}: {error}"[: 4 * _MOST_CHARACTERS])
    return text[:_MOST_CHARACTERS].encode(errors="replace").decode()


def _answered(response: Any, holder: Any, message: str, *, alone: bool) -> Failed:
    retries = getattr(getattr(response, "raw", None), "retries", None)
    repeated = getattr(response, "history", None) or getattr(retries, "history", None)
    proven = alone and not repeated and _method(holder) not in _LOOK_UPS and _method(response) not in _LOOK_UPS
    return Failed(
        message=message,
        status=getattr(response, "status_code", None) or getattr(response, "code", None),
        effect=None if proven else "unknown",
        retry_after=response.headers.get("Retry-After") if response.headers else None,
    )


def _never_connected(error: BaseException) -> bool:
    kinds = _kinds(error)
    if "requests.ConnectionError" in kinds and error.args:
        kinds |= _kinds(getattr(error.args[0], "reason", None))
    if "urllib.URLError" in kinds:
        return isinstance(getattr(error, "reason", None), ConnectionRefusedError | socket.gaierror)
    return bool(kinds & _NEVER_CONNECTED) or {"requests.ConnectionError", "urllib3.NewConnectionError"} <= kinds


def _stands_alone(error: BaseException) -> bool:
    """Whether nothing shows that another request, which may have had an effect, came before the one that failed."""
    for place, link in enumerate(_chain(error)):
        frames = [frame for frame, _ in walk_tb(link.__traceback__)]
        if place >= _MOST_LINKS or _method(link) in _LOOK_UPS or _followed_another(frames):
            return False
        # A traceback begins where its exception was caught. The clients catch their own and raise them as others.
        inner = bool(frames) and _package(frames[0]) in _CLIENT_INSIDES
        unraised = not frames and link in getattr(error, "args", ())
        if link is not error and not (inner or unraised or _never_connected(link)):
            return False
    return True


def _followed_another(frames: list[FrameType]) -> bool:
    """A failed connection carries no history. Only the client's frames show a redirect or a retry before it."""
    tries = 0
    for frame in frames:
        package, function = _package(frame), frame.f_code.co_name
        if package == "httpx" and frame.f_locals.get("history"):
            return True
        if package == "requests" and function in ("resolve_redirects", "handle_401"):
            return True
        if package == "urllib" and hasattr(request := frame.f_locals.get("req"), "get_method"):
            redirected = hasattr(request, "redirect_dict")
            if redirected or request.get_method() in _LOOK_UPS:  # type: ignore[union-attr]
                return True
        tries += package == "urllib3" and function == "urlopen"
    return tries > 1


def _chain(error: BaseException) -> Iterator[BaseException]:
    """Causes and contexts alike: `raise … from None` hides an earlier failure, and does not undo it."""
    waiting, seen = [error], {id(error)}
    while waiting:
        link = waiting.pop()
        yield link
        for earlier in (link.__cause__, link.__context__):
            if earlier is not None and id(earlier) not in seen:
                seen.add(id(earlier))
                waiting.append(earlier)


def _method(holder: Any) -> str:
    try:
        return str(holder.request.method).upper()
    except (AttributeError, RuntimeError):  # httpx raises the latter if it has no request.
        return ""


def _kinds(value: object) -> set[str]:
    return {f"{str(kind.__module__).partition('.')[0]}.{kind.__name__}" for kind in type(value).__mro__}


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
