"""Who is calling, and what they may do."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from msgspec import Struct

from consumers.http.problems import ProblemError
from consumers.sockets import is_loopback
from ledger.intake import Delivery
from ledger.rules.events.decode import UnreadableError, address, read_event
from ledger.rules.events.types import Data, Decision, Note, Provided, Review
from ledger.store.tokens import SCOPES, Token

_PEOPLE_ALSO_SEND = (Note, Review, Provided)


class Caller(Struct, frozen=True):
    actor: str | None
    """None on a store that has no tokens, where callers name themselves."""
    scopes: tuple[str, ...]
    principal: str

    def require_scope(self, *any_of: str) -> None:
        if not any(scope in self.scopes for scope in any_of):
            raise ProblemError(403, "missing_scope", f"this needs a token with the scope {' or '.join(any_of)}")

    def authorize(self, delivery: Delivery) -> Data | None:
        """Raises unless this caller may send the event. Returns its data, as the ledger itself will read it."""
        try:
            data = (delivery.event or read_event(delivery.body)).data
        except UnreadableError as error:
            if (address(delivery.body)[1] or "").lower().split(".")[-2:] == Decision.TYPE.split("."):
                self.require_scope("decide")
                # Refuse it here. As a dead letter it would halt the action, though no evidence has gone missing.
                raise ProblemError(400, "invalid_request", f"a decision cannot be read: {error}") from None
            self.require_scope("publish")
            return None
        if isinstance(data, Decision):
            self.require_scope("decide")
        elif isinstance(data, _PEOPLE_ALSO_SEND):
            self.require_scope("publish", "decide")
        else:
            self.require_scope("publish")
        if self.actor is not None and getattr(data, "actor", self.actor) != self.actor:
            raise ProblemError(403, "wrong_actor", f"this token acts as {self.actor!r}, and may name no other `actor`")
        return data


ANYONE = Caller(None, SCOPES, "")


def caller_of(token: Token) -> Caller:
    return Caller(token.actor, token.scopes, f"{token.actor} (token {token.id})")


def check_local(headers: Mapping[str, str]) -> None:
    """With no tokens, anyone on this machine may call. That must not include a proxy, or a page in their browser."""
    host = headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    # DNS rebinding: a web page can point its own name at 127.0.0.1, but `Host` then still has that name.
    if not is_loopback(name) or "@" in host or "forwarded" in headers or "x-forwarded-for" in headers:
        detail = "until it has tokens, this server answers only direct requests to localhost; see `rledger tokens`"
        raise ProblemError(403, "not_local", detail)
    if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
        raise ProblemError(403, "cross_origin", "another web page may not call this server")
