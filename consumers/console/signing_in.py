"""Signing in with a token or, on a store that has none, giving a name."""

import re
from typing import Any
from urllib.parse import quote

from litestar import Response, get, post
from litestar.params import FromQuery
from litestar.response import Redirect

from consumers.console.rendering import Html, page
from consumers.console.visits import COOKIE, NAME_COOKIE, Browser, set_cookie
from consumers.http.service import service_of
from ledger.rules.events.decode import action_id
from ledger.store import tokens

_OWN_PAGE = re.compile(r"/[a-z-]*(\?[!-~]*)?")


@get("/sign-in", before_sign_in=True, sync_to_thread=True)
def sign_in_page(request: Browser, then: FromQuery[str] = "/") -> Html:
    return _ask(request, then)


@post("/sign-in", before_sign_in=True, sync_to_thread=True)
def sign_in(request: Browser, then: FromQuery[str] = "/") -> Response[Any]:
    visit, ledger = request.auth, service_of(request).ledger
    onward = Redirect(then if _OWN_PAGE.fullmatch(then) else "/", status_code=303)
    if not visit.needs_token:
        if not (name := action_id(visit.form.get("name", "").strip())):
            return _ask(request, then, "Give a name of up to 255 characters that does not start with $.")
        set_cookie(request, onward, NAME_COOKIE, quote(name, safe=""))
        return onward
    secret = visit.form.get("token", "").strip()
    with ledger.store.reading() as tx:
        token = tokens.by_secret(tx, [secret]).get(secret)
    if token is None:
        return _ask(request, then, "That is no token of this ledger, or it has been revoked.")
    if "read" not in token.scopes:
        return _ask(request, then, "The console needs a token with the scope read.")
    set_cookie(request, onward, COOKIE, tokens.sign_in(ledger.store, token, ledger.clock()))
    return onward


@post("/sign-out", sync_to_thread=True)
def sign_out(request: Browser) -> Redirect:
    tokens.sign_out(service_of(request).ledger.store, request.auth.secret)
    response = Redirect("/sign-in", status_code=303)
    for name in (COOKIE, NAME_COOKIE):
        response.delete_cookie(name)
    return response


def _ask(request: Browser, then: str, error: str | None = None) -> Html:
    roles = {} if request.auth.needs_token else service_of(request).ledger.contract_version().contract.roles
    members = sorted({member for role in roles.values() for member in role.members})
    return page(request, "sign_in.html", 403 if error else 200, then=then, error=error, members=members)
