"""Whether an exception speaks for the whole call, or only for the last of several requests.

A refusal shows that one request had no effect. It shows that of the call only if no request came before it.
"""

import socket
import sys
from collections.abc import Iterable, Iterator
from itertools import pairwise
from traceback import walk_tb
from types import FrameType

from rledger._failures.authorship import Module, is_own
from rledger._failures.trace import LOOK_UPS, CallTrace
from rledger._introspection import attribute, class_names, package_of

_MOST_LINKS = 100
_CLIENT_PACKAGES = {"httpx", "httpcore", "anyio", "asyncio", "requests", "urllib3", "urllib", "http", "socket", "ssl"}
_NO_HIDDEN_RETRIES = {"rledger", *_CLIENT_PACKAGES, *sys.stdlib_module_names}
_NEVER_CONNECTED = {"httpx.ConnectError", "httpx.ConnectTimeout", "httpx.PoolTimeout", "requests.ConnectTimeout"}


def never_connected(error: BaseException) -> bool:
    names = class_names(error)
    if "requests.ConnectionError" in names and error.args:
        names |= class_names(attribute(error.args[0], "reason"))
    if "urllib.URLError" in names:
        return isinstance(attribute(error, "reason"), ConnectionRefusedError | socket.gaierror)
    return bool(names & _NEVER_CONNECTED) or {"requests.ConnectionError", "urllib3.NewConnectionError"} <= names


def answers_the_only_request(error: BaseException, trace: CallTrace) -> bool:
    """Whether it is httpx's, requests' or urllib's error for a status, with no sign of an earlier request."""
    if "urllib.HTTPError" in class_names(error):
        return no_earlier_request(error, trace)
    if not class_names(error) & {"httpx.HTTPStatusError", "requests.HTTPError"}:
        return False
    response = attribute(error, "response")
    repeated = attribute(response, "history") or attribute(response, "raw", "retries", "history")
    return response is not None and not repeated and not _is_look_up(response) and no_earlier_request(error, trace)


def no_earlier_request(error: BaseException, trace: CallTrace) -> bool:
    """Whether nothing shows that another request, which may have had an effect, came before the one that failed."""
    if error is trace.handling or _other_packages_in(error, trace) or _other_requests_seen(error, trace):
        return False
    # Raising a kept exception again replaces its context with the one being handled, which may hide an earlier failure.
    if trace.handling is not None and error.__context__ is trace.handling and not _raised_once(error):
        return False
    for place, link in enumerate(_chain(error, trace)):
        frames = _frames(link)
        if place >= _MOST_LINKS or _is_look_up(link) or _followed_another(frames):
            return False
        # Any other exception in the chain is an earlier failure, unless `error` only wraps it. Then the HTTP client
        # caught it (a traceback begins where its exception was caught), or it was never raised and is in `error.args`.
        inner = bool(frames) and package_of(frames[0]) in _CLIENT_PACKAGES
        unraised = not frames and any(link is argument for argument in error.args)
        if link is not error and not (inner or unraised):
            return False
    return True


def passed_through_another_package(error: BaseException, trace: CallTrace) -> bool:
    """Whether a package other than the worker and the one that raised it, such as a retry decorator, handed it on."""
    raiser = Module.running_in(_frames(error)[-1])
    return not all(is_own(module, raiser) for module in _other_packages_in(error, trace))


def _other_packages_in(error: BaseException, trace: CallTrace) -> list[Module]:
    return _other_packages(map(Module.running_in, _frames(error)), trace)


def _other_requests_seen(error: BaseException, trace: CallTrace) -> bool:
    own_writes = 0 if never_connected(error) or "httpx.HTTPError" in class_names(error) else 1
    others = trace.writes > own_writes or any(each is not attribute(error, "request") for each in trace.connected_for)
    return others or trace.tried_again or bool(_other_packages(trace.callers, trace))


def _other_packages(modules: Iterable[Module], trace: CallTrace) -> list[Module]:
    return [each for each in modules if each.package not in _NO_HIDDEN_RETRIES and not is_own(each, trace.worker)]


def _raised_once(error: BaseException) -> bool:
    """False if it was kept and raised again. Then a frame of its traceback is not the caller of the next one."""
    frames = [frame for frame in _frames(error) if package_of(frame) != "rledger"]
    return all(inner.f_back is outer for outer, inner in pairwise(frames))


def _followed_another(frames: list[FrameType]) -> bool:
    """Whether the client redirected or retried first. A failed connection has no history, so only its frames tell."""
    tries = 0
    for frame in frames:
        package, function = package_of(frame), frame.f_code.co_name
        if package == "httpx" and frame.f_locals.get("history"):
            return True
        if package == "requests" and function in ("resolve_redirects", "handle_401"):
            return True
        if package == "urllib" and hasattr(request := frame.f_locals.get("req"), "get_method"):
            redirected = hasattr(request, "redirect_dict")
            if redirected or request.get_method() in LOOK_UPS:  # type: ignore[union-attr]
                return True
        tries += package == "urllib3" and function == "urlopen"
    return tries > 1


def _chain(error: BaseException, trace: CallTrace) -> Iterator[BaseException]:
    """The error and those behind it. Contexts count too, since `raise … from None` only hides an earlier failure.

    What the worker was already handling is left out. It is older than the permit, so it is no part of this attempt.
    """
    waiting, seen = [error], {id(error), id(trace.handling)}
    while waiting:
        link = waiting.pop()
        yield link
        for earlier in (link.__cause__, link.__context__):
            if earlier is not None and id(earlier) not in seen:
                seen.add(id(earlier))
                waiting.append(earlier)


def _is_look_up(holder: object) -> bool:
    return str(attribute(holder, "request", "method")).upper() in LOOK_UPS


def _frames(error: BaseException) -> list[FrameType]:
    return [frame for frame, _ in walk_tb(error.__traceback__)]
