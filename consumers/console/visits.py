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

    def has_csrf(self, token: str) -> bool:
        return hmac.compare_digest(token.encode(errors="replace"), self.csrf.encode())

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


class LapsedFormError(ProblemError):
    """One of our own pages sent the form, under a sign-in that has ended. It may be shown again, but not recorded."""

    def __init__(self, form: dict[str, str]) -> None:
        super().__init__(
            403, "unauthenticated", "your sign-in has ended, and nothing was recorded; load the page again"
        )
        self.form = form


Browser = Request[Any, Visit, Any]


async def admit(request: Browser) -> Response[Any] | None:
    """Runs before every page. What it returns is sent instead of the page."""
    secret = request.cookies.get(COOKIE) or secrets.token_hex(32)
    name = action_id(unquote(request.cookies.get(NAME_COOKIE, "")))
    caller, needs_token = await asyncio.to_thread(_identify, service_of(request), secret, name)
    if not needs_token:
        check_local(request.headers)
    visit = request.scope["auth"] = Visit(caller, needs_token, secret, {})
    if request.method == "POST" and _is_from_own_page(request) and not request.route_handler.opt.get("takes_file"):
        await _refuse_if_lapsed(request, visit)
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


def _is_from_own_page(request: Browser) -> bool:
    """Only if the browser itself says so. Over plain HTTP it sends no `Sec-Fetch-Site`, except to this machine."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    return request.headers.get("origin") == f"{request.scope['scheme']}://{request.headers.get('host')}"


async def _refuse_if_lapsed(request: Browser, visit: Visit) -> None:
    form = await _fields(request)
    has_right_token = visit.has_csrf(form.pop("csrf", ""))
    # Only a form that records says whose it is. The planner's needs no name.
    lacks_sign_in = visit.caller is None or ("by" in form and form["by"] != visit.actor)
    if not has_right_token or (lacks_sign_in and not request.route_handler.opt.get("before_sign_in")):
        raise LapsedFormError(form)


async def _fields(request: Browser) -> dict[str, str]:
    kind = "multipart/form-data" if request.route_handler.opt.get("takes_file") else "application/x-www-form-urlencoded"
    sent = await request.form() if request.content_type[0] == kind else {}
    return {name: str(value).replace("\r\n", "\n") for name, value in sent.items()}


async def _form(request: Browser, visit: Visit) -> dict[str, str]:
    form = await _fields(request)
    # The CSRF token is not enough: a page on another port of this host can set our cookie. It cannot fake this header.
    own_page = request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
    if not (own_page and visit.has_csrf(form.pop("csrf", ""))):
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
