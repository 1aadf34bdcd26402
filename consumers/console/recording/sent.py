"""A form as it was sent, and the event IDs by which it records only once."""

import secrets
from datetime import datetime
from hashlib import sha256
from typing import Any

from msgspec import Struct

from consumers.console.lists.narrowing import FILTERS
from consumers.console.visits import VIA, Browser
from consumers.http.service import service_of
from ledger.rules.case import Case
from ledger.rules.entry import Entry
from ledger.rules.events.times import parse_time
from ledger.rules.events.values import to_json

# The forms that are no choice of the rules.
FOUND, UNDO_EXTRA, INFORMATION, NOTE = "found", "undo_extra", "information", "note"

_SOURCE = f"rledger/{VIA}"
_ADDRESS = ("action", "id", "seen", "choice", "step", "code", *FILTERS)


class Sent(Struct, frozen=True, kw_only=True):
    path: str
    address: dict[str, str]
    """What the form is about. It travels in the URL, where any name arrives unchanged."""
    typed: dict[str, str]
    nonce: str
    """Random, and new each time that a page draws the form."""
    by: str
    at: datetime
    """When it was first sent. Time spent on a confirmation must not make a look at the destination seem later."""
    agreed: str = ""
    """The digest of all that the person was told would follow."""

    @property
    def choice(self) -> str:
        return {"/note": NOTE, "/information": INFORMATION}.get(self.path) or self.address.get("choice", "")

    @property
    def step(self) -> str | None:
        return self.address.get("step") or None

    @property
    def code(self) -> str | None:
        return self.address.get("code") or None

    @property
    def form_id(self) -> str:
        return digest(self.nonce, self.by, self.choice, self.step, self.code)

    @property
    def answers_id(self) -> str:
        """Other answers get another ID, so they cannot become a dead letter.

        An ID survives an erasure. The nonce is never stored, so the answers cannot be guessed from it.
        """
        return f"{self.form_id}.{digest(self.nonce, sorted(self.typed.items()))}"

    def event_id(self, place: int = 0) -> str:
        return f"{self.answers_id}.{place}"


def sent_in(request: Browser, form: dict[str, str]) -> Sent:
    typed = {name: text.strip() for name, text in form.items() if text.strip()}
    nonce, by, agreed = typed.pop("nonce", "") or new_nonce(), typed.pop("by", ""), typed.pop("agreed", "")
    at = service_of(request).ledger.clock()
    if first := typed.pop("first_sent", None):
        at = min(at, _time_or(first, at))
    address = {name: request.query_params[name] for name in _ADDRESS if name in request.query_params}
    by = by or request.auth.actor or ""
    return Sent(path=request.scope["path"], address=address, typed=typed, nonce=nonce, by=by, at=at, agreed=agreed)


def _time_or(text: str, otherwise: datetime) -> datetime:
    try:
        return parse_time(text)
    except ValueError:
        return otherwise


def new_nonce() -> str:
    return secrets.token_hex(16)


def digest(*values: Any) -> str:
    return sha256(to_json(values)).hexdigest()[:20]


def recorded_under(case: Case, prefix: str) -> list[Entry[Any]]:
    """The records of a form, given its `form_id` or its `answers_id`."""
    return [entry for entry in case.entries if entry.source == _SOURCE and entry.id.startswith(f"{prefix}.")]
