"""Keeps a sent form across a redirect, so that every page comes from a GET and no URL holds what was typed.

The server remembers recent forms. The latest is also in a cookie, for when another process serves the next request.
"""

import hmac
import re
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from threading import Lock
from typing import Any

import msgspec
from litestar import Response
from litestar.response import Redirect

from consumers.console.recording.sent import Sent, sent_in
from consumers.console.visits import COOKIE, Browser, LapsedFormError, link, set_cookie

FORM_COOKIE = "rledger_form"
_MOST_IN_A_COOKIE = 3800
_MOST_REMEMBERED = 8 * 1024 * 1024
_KEPT_IN = re.compile(r"[?&]form=([0-9a-f]{32})$")


class _Remembered:
    def __init__(self) -> None:
        self.forms: dict[str, str] = {}
        self._size, self._lock = 0, Lock()

    def add(self, name: str, packed: str) -> None:
        with self._lock:
            self._size += len(packed) - len(self.forms.pop(name, ""))
            self.forms[name] = packed
            while self._size > _MOST_REMEMBERED:
                self._size -= len(self.forms.pop(next(iter(self.forms))))


def show_again(request: Browser, sent: Sent, *, sign_in_first: bool = False) -> Response[Any]:
    """Redirects to the page that shows the form, with what is wrong with it or what follows from it."""
    packed = urlsafe_b64encode(zlib.compress(msgspec.json.encode(sent))).decode().rstrip("=")
    name = _remember(request, request.auth.secret, packed)
    if sent.path == "/blocker":
        address = link("/blocker-decision", id=sent.address.get("id"), form=name)
    else:
        address = link("/case", action=sent.address.get("action"), form=name)
    response = Redirect(link("/sign-in", then=address) if sign_in_first else address, status_code=303)
    if len(packed) <= _MOST_IN_A_COOKIE:
        set_cookie(request, response, FORM_COOKIE, packed)
    return response


def keep_for_later(request: Browser, error: LapsedFormError) -> Response[Any]:
    """Nothing is recorded. The person gets the form back, and must send it again under their new sign-in."""
    response = show_again(request, sent_in(request, error.form), sign_in_first=not request.auth.actor)
    if request.cookies.get(COOKIE) != request.auth.secret:
        set_cookie(request, response, COOKIE, request.auth.secret)
    return response


def recall(request: Browser) -> Sent | None:
    """The form that the page's address names, if this person sent it from this browser."""
    if not (packed := _packed(request, request.query_params.get("form", ""))):
        return None
    sent = msgspec.json.decode(zlib.decompress(urlsafe_b64decode(packed + "==")), type=Sent)
    return sent if sent.by == request.auth.actor else None


def has_form(request: Browser, address: str) -> bool:
    return bool((named := _KEPT_IN.search(address)) and _packed(request, named[1]))


def carried_over(request: Browser, address: str, new_secret: str) -> str:
    """The address under which a new sign-in finds the form that `address` names."""
    if (named := _KEPT_IN.search(address)) and (packed := _packed(request, named[1])):
        return address[: named.start(1)] + _remember(request, new_secret, packed)
    return address


def _remember(request: Browser, secret: str, packed: str) -> str:
    _remembered(request).add(name := _name(secret, packed), packed)
    return name


def _packed(request: Browser, name: str) -> str | None:
    packed = _remembered(request).forms.get(name) or request.cookies.get(FORM_COOKIE, "")
    is_own = hmac.compare_digest(_name(request.auth.secret, packed).encode(), name.encode(errors="replace"))
    return packed if is_own else None


def _name(secret: str, packed: str) -> str:
    """It is also a signature, so nobody else can read a kept form or plant one."""
    return hmac.new(secret.encode(errors="replace"), f"kept {packed}".encode(errors="replace"), "sha256").hexdigest()[
        :32
    ]


def _remembered(request: Browser) -> _Remembered:
    remembered: _Remembered = request.app.state.setdefault("kept_forms", _Remembered())
    return remembered
