"""Signing in with a token or, on a store that has none, giving a name."""

import re
from typing import Any
from urllib.parse import quote

from litestar import get, post
from litestar.params import FromQuery
from litestar.response import Redirect

from consumers.console.recording import kept
from consumers.console.rendering import Html, page
from consumers.console.visits import COOKIE, NAME_COOKIE, Browser, LapsedFormError, link, set_cookie
from consumers.http.service import service_of
from ledger.rules.events.decode import action_id
from ledger.store import tokens

_OWN_PAGE = re.compile(r"/[a-z-]*(\?[!-~]*)?")
_ERRORS = {
    "name": "Give a name of up to 255 characters that does not start with $.",
    "token": "That is no token of this ledger, or it has been revoked.",
    "scope": "The console needs a token with the scope read.",
}


def _go_on(request: Browser, _: LapsedFormError) -> Redirect:
    """After a double click, or from an old page. The next page asks for a sign-in if one is needed."""
    return _to_own_page(request.query_params.get("then", "/"))


_IF_LAPSED: Any = {LapsedFormError: _go_on}


@get("/sign-in", before_sign_in=True, sync_to_thread=True)
def sign_in_page(request: Browser, then: FromQuery[str] = "/", error: FromQuery[str] = "") -> Html:
    roles = {} if request.auth.needs_token else service_of(request).ledger.contract_version().contract.roles
    members = sorted({member for role in roles.values() for member in role.members})
    has_form = kept.has_form(request, then)
    return page(request, "sign_in.html", then=then, error=_ERRORS.get(error), members=members, has_form=has_form)


@post("/sign-in", before_sign_in=True, sync_to_thread=True, exception_handlers=_IF_LAPSED)
def sign_in(request: Browser, then: FromQuery[str] = "/") -> Redirect:
    visit, ledger = request.auth, service_of(request).ledger
    if not visit.needs_token:
        if not (name := action_id(visit.form.get("name", "").strip())):
            return _ask_again(then, "name")
        set_cookie(request, onward := _to_own_page(then), NAME_COOKIE, quote(name, safe=""))
        return onward
    secret = visit.form.get("token", "").strip()
    with ledger.store.reading() as tx:
        token = tokens.by_secret(tx, [secret]).get(secret)
    if token is None or "read" not in token.scopes:
        return _ask_again(then, "scope" if token else "token")
    cookie = tokens.sign_in(ledger.store, token, ledger.clock())
    set_cookie(request, onward := _to_own_page(kept.carried_over(request, then, cookie)), COOKIE, cookie)
    return onward


@post("/sign-out", sync_to_thread=True, exception_handlers=_IF_LAPSED)
def sign_out(request: Browser) -> Redirect:
    tokens.sign_out(service_of(request).ledger.store, request.auth.secret)
    response = Redirect("/sign-in", status_code=303)
    for name in (COOKIE, NAME_COOKIE, kept.FORM_COOKIE):
        response.delete_cookie(name)
    return response


def _to_own_page(address: str) -> Redirect:
    return Redirect(address if _OWN_PAGE.fullmatch(address) else "/", status_code=303)


def _ask_again(then: str, error: str) -> Redirect:
    return Redirect(link("/sign-in", then=then, error=error), status_code=303)
