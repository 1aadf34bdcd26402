"""Who is at the browser, and whether a form is really theirs."""

import asyncio
import hmac
import secrets
from typing import Any
from urllib.parse import unquote, urlencode

from litestar import Request, Response
from litestar.response import Redirect
from msgspec import Struct

from consumers.http.access import Caller, caller_of, check_local
from consumers.http.problems import ProblemError
from consumers.http.service import Service, service_of
from ledger.rules.events.decode import action_id
from ledger.store import tokens

COOKIE = "rledger"
NAME_COOKIE = "rledger_name"
VIA = "console"


class Visit(Struct, frozen=True):
    caller: Caller | None
    """None until signed in. On a store with no tokens anyone may look, and decides under the name that they gave."""
    needs_token: bool
    secret: str
    """The cookie's value, from which the CSRF token is made. Before signing in it is just a random value."""
    form: dict[str, str]

    @property
    def csrf(self) -> str:
        return hmac.new(self.secret.encode(errors="replace"), b"form", "sha256").hexdigest()

    @property
    def actor(self) -> str | None:
        return self.caller.actor if self.caller else None

    @property
    def may_decide(self) -> bool:
        return bool(self.caller and self.caller.actor and "decide" in self.caller.scopes)

    def decider(self) -> Caller:
        if not (self.caller and self.actor):
            raise ProblemError(403, "unauthenticated", "say who you are before you record anything")
        self.caller.require_scope("decide")
        return self.caller


Browser = Request[Any, Visit, Any]


async def admit(request: Browser) -> Response[Any] | None:
    """Runs before every page. What it returns is sent instead of the page."""
    secret = request.cookies.get(COOKIE) or secrets.token_hex(32)
    name = action_id(unquote(request.cookies.get(NAME_COOKIE, "")))
    caller, needs_token = await asyncio.to_thread(_identify, service_of(request), secret, name)
    if not needs_token:
        check_local(request.headers)
    visit = request.scope["auth"] = Visit(caller, needs_token, secret, {})
    if caller is None and not request.route_handler.opt.get("before_sign_in"):
        if request.method == "GET":
            return Redirect(link("/sign-in", then=address_of(request)), status_code=303)
        raise ProblemError(403, "unauthenticated", "you are not signed in, and nothing was recorded")
    if request.method == "POST":
        visit.form.update(await _form(request, visit))
    return None


def _identify(service: Service, secret: str, name: str | None) -> tuple[Caller | None, bool]:
    with service.ledger.store.reading() as tx:
        if not service.needs_token(tx):
            return Caller(name, tokens.SCOPES, ""), False
        token = tokens.signed_in(tx, secret, service.ledger.clock())
    return caller_of(token) if token else None, True


async def _form(request: Browser, visit: Visit) -> dict[str, str]:
    sent = await request.form() if request.content_type[0] == "application/x-www-form-urlencoded" else {}
    form = {name: str(value).replace("\r\n", "\n") for name, value in sent.items()}
    # The CSRF token is not enough: a page on another port of this host can set our cookie. It cannot fake this header.
    own_page = request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
    if not (own_page and hmac.compare_digest(form.pop("csrf", "").encode(errors="replace"), visit.csrf.encode())):
        detail = "this form is from another site or an earlier sign-in, and nothing was recorded; load the page again"
        raise ProblemError(403, "forged_form", detail)
    return form


def set_cookie(request: Browser, response: Response[Any], name: str, value: str) -> None:
    # Lax, not Strict: the link in an alert must arrive signed in. No GET changes anything.
    response.set_cookie(name, value, httponly=True, samesite="lax", secure=request.scope["scheme"] == "https")


def link(path: str, /, **parameters: object) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value not in (None, "")})
    return f"{path}?{query}" if query else path


def address_of(request: Browser) -> str:
    return link(request.scope["path"], **dict(request.query_params))
