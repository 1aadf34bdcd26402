"""The decisions that a filled-in form stands for."""

from collections.abc import Callable
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from consumers.console.recording.reading import Reading
from consumers.console.visits import VIA, Browser
from consumers.deciding import Draft, names_in
from consumers.http.access import Caller
from consumers.http.service import service_of
from ledger.application import RecoveryLedger
from ledger.rules.choices import CHOICES
from ledger.rules.contract.model import Contract, Owners
from ledger.rules.contract.parse import parse_duration
from ledger.rules.events.decode import UnreadableError
from ledger.rules.events.values import Fields
from ledger.rules.state.step import Step
from ledger.store import tokens
from projections.queries import lists

_IF_BLANK = {"to": "Say who is to have the case.", "cause": "Give a label.", "reference": "Choose a reference."}


class Decider(Struct, frozen=True):
    """Who decides, and what the names that they type are checked against."""

    caller: Caller
    ledger: RecoveryLedger
    contract: Contract


def decider_of(request: Browser) -> Decider:
    ledger = service_of(request).ledger
    return Decider(request.auth.decider(), ledger, ledger.contract_version().contract)


def plain_draft(reading: Reading, decider: Decider, choice: str) -> Draft:
    """With what every decision has."""
    reason = reading.text("reason", "Give a reason. It is kept with the decision.")
    data: Fields = {"actor": decider.caller.actor, "choice": choice, "reason": reason, "minutes": reading.minutes()}
    return Draft(data | {"step": reading.sent.step, "code": reading.sent.code}, VIA, decider.caller.principal)


def read_draft(reading: Reading, decider: Decider, payload: Fields | None) -> Draft:
    """For any choice but a compensation. `payload` is the step's, or for a blocker that of its first case."""
    choice = CHOICES[reading.sent.choice]
    draft = plain_draft(reading, decider, choice.name)
    data = draft.data
    for name in _IF_BLANK.keys() & choice.fields:
        data[name] = reading.name(name, _IF_BLANK[name] if name == choice.requires else None)
    if data.get("to"):
        data["to"] = _owner(reading, decider, data["to"])
    if "needs" in choice.fields:
        data["needs"] = [name for name in names_in(reading.typed.get("needs", "")) if reading.is_name("needs", name)]
        if not data["needs"]:
            reading.fail("needs", "Name at least one field.")
    if "controls" in choice.fields:
        data["new_key"] = "new_key" in reading.typed or None
        draft = replace(draft, not_before=_not_before(reading), spread=_spread(reading))
    if "fields" in choice.fields:
        draft = replace(draft, read_payload=_amendment(reading, decider, payload))
    return replace(draft, looked=reading.looked()) if choice.readback else draft


def _not_before(reading: Reading) -> datetime | None:
    time = reading.time("not_before")
    if time and time + timedelta(minutes=1) <= reading.sent.at:  # The input has no seconds.
        doubt = "That time has passed, so nothing would wait. Check the date and the time zone."
        reading.ask("not_before", reading.typed["not_before"], doubt, {"now": "Send at once"})
    return time


def _spread(reading: Reading) -> timedelta | None:
    try:
        return parse_duration(reading.typed["spread"]) if "spread" in reading.typed else None
    except ValueError:
        reading.fail("spread", "Choose one of the periods in the list.")
        return None


def _amendment(reading: Reading, decider: Decider, payload: Fields | None) -> Callable[[Fields], Fields]:
    texts = reading.field_texts(payload or {})
    if not texts and not reading.errors.keys() & {"new_name", "new_value"}:
        reading.fail("fields", "Fill in at least one field.")
    allowed = decider.contract.amendable_by(decider.caller.actor or "")
    for field, (name, _) in texts.items():
        if decider.contract.roles and field not in allowed and all(each.answer for each in reading.questions):
            error = f"You may not change “{field}”. You may change {', '.join(allowed) or 'no field'}."
            reading.fail("new_name" if name == "new_value" else name, error)
    reading.ask_about_numbers(texts, reading.field_values(texts, payload or {}), payload or {}, undoing=False)

    def read_payload(old: Fields) -> Fields:
        values = reading.field_values(texts, old)
        if reading.errors:
            raise UnreadableError("a value does not suit one of the cases")
        return values

    return read_payload


def owners_in(contract: Contract) -> set[str]:
    tables = contract.owners.values()
    named = (str(table[each]) for table in tables for each in ("owner", "backup", "escalate_to") if each in table)
    members = (member for role in contract.roles.values() for member in role.members)
    return {Owners().owner, *named, *contract.roles, *members}


def _owner(reading: Reading, decider: Decider, name: str) -> str:
    ledger = decider.ledger
    known = owners_in(decider.contract) | {each.actor for each in tokens.listed(ledger.store) if not each.revoked}
    if name == decider.caller.actor or (name not in known and lists.queue(ledger, reading.now, limit=1, owner=name)):
        return name
    return reading.known_name("to", name, known, f"No person or role is called “{name}”, so nobody may see the case.")


def read_destination(reading: Reading, decider: Decider, name: str, step: Step) -> str:
    known = {step.destination, *decider.contract.destinations}
    if name not in known and lists.list_actions(decider.ledger, reading.now, limit=1, destination=name):
        return name
    doubt = f"Nothing has been sent to “{name}”, and the contract does not name it."
    return reading.known_name("destination", name, known, doubt)
