"""A decision's form: the inputs that a choice has, and the decision that a filled-in form stands for."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from urllib.parse import quote, unquote

from msgspec import Struct

from consumers.form_values import json_value, typed
from ledger.rules.case import Case
from ledger.rules.contract.model import Contract
from ledger.rules.events.decode import UnreadableError
from ledger.rules.events.times import parse_time
from ledger.rules.events.values import Fields, to_json
from ledger.rules.requests.offers import Offer
from projections.case.packet import Packet

Typed = Mapping[str, str]

TITLES = {
    "confirm_done": "Confirm that it happened",
    "confirm_absent": "Confirm that it did not happen",
    "request_information": "Ask for information",
    "classify": "Classify the cause",
}
_ALWAYS_AT_HAND = ("cancel", "reject", "hold", "assign", "escalate", "classify", "request_information")
_FIELD = "field:"


class Input(Struct, frozen=True):
    name: str
    label: str
    hint: str = ""
    required: bool = False
    lines: int = 1


_LOOKED = Input("looked", "When you looked", "if not just now, as 2026-03-02T09:00:00Z")


class Form(Struct, frozen=True):
    offer: Offer
    inputs: list[Input]
    suggested: bool
    pressing: bool
    """Whether it bears on what holds the case now."""
    typed: Typed
    """What the person had typed, if this form is being shown to them again."""


class Sent(Struct, frozen=True):
    """A form as it came back. The offer travels in its address, where any name survives unchanged."""

    choice: str
    step: str | None
    code: str | None
    typed: Typed

    def decision(self, actor: str | None, case: Case, held_at: str | None = None) -> Fields:
        """The event's data. Raises `UnreadableError`, which names the input at fault."""
        given = {name: text.strip() for name, text in self.typed.items() if text.strip()}
        if "reason" not in given:
            raise UnreadableError("give a reason; it is kept with the decision")
        step = case.known.plan.steps.get(self.step or held_at or "main")
        data: Fields = {"actor": actor, "choice": self.choice, "step": self.step, "code": self.code}
        data |= {name: given.get(name) for name in ("reason", "reference", "to", "cause")}
        try:
            data["minutes"] = typed("the time spent", given["minutes"], 0) if "minutes" in given else None
            if self.choice == "amend":
                data["fields"] = read_fields(given, step.payload if step else {})
            elif self.choice == "compensate":
                destination = given.get("destination") or (step.destination if step else None)
                payload = json_value(given.get("payload", "{}"))
                data["with"] = {"name": given.get("with"), "destination": destination, "payload": payload}
        except ValueError as error:
            raise UnreadableError(str(error)) from None
        needs = [name.strip() for name in given.get("needs", "").split(",") if name.strip()]
        return data | {"needs": needs or None, "new_key": "new_key" in given or None}

    def looked(self, now: datetime) -> datetime | None:
        """When the person looked at the destination, if they said. Raises `UnreadableError`."""
        if not (text := self.typed.get(_LOOKED.name, "").strip()):
            return None
        try:
            time = parse_time(text)
        except ValueError as error:
            raise UnreadableError(f"when you looked: {error}") from None
        if time > now:
            raise UnreadableError("the time when you looked is still to come; check its zone")
        return time


def read_fields(given: Typed, old: Fields) -> Fields:
    """An input left blank leaves its field alone, so a form cannot undo a change that it never showed."""
    texts = {
        unquote(name.removeprefix(_FIELD)): text.strip() for name, text in given.items() if name.startswith(_FIELD)
    }
    if given.get("new_name") or given.get("new_value"):
        if not (given.get("new_name") and given.get("new_value")):
            raise ValueError("a new field needs both a name and a value")
        texts[given["new_name"]] = given["new_value"]
    if not any(texts.values()):
        raise ValueError("fill in at least one field")
    return {name: typed(name, text, old.get(name)) for name, text in texts.items() if text}


def field_inputs(names: Iterable[str], old: Fields) -> list[Input]:
    return [
        Input(_FIELD + quote(name, safe=""), name, f"now {to_json(old[name]).decode()[:200]}" if name in old else "")
        for name in dict.fromkeys(names)
    ]


def forms_of(shown: Packet, contract: Contract, actor: str, sent: Sent | None, *, bulk: bool = False) -> list[Form]:
    """With `bulk`, `shown` stands for all the cases of a blocker, each at the step that it is held at."""
    suggested = {each.recommendation for each in shown.exceptions}
    payloads = {step.name: step.payload for step in shown.steps}
    forms = []
    for offer in shown.offers:
        at_hand = offer.step in (None, shown.step) and offer.code in (None, shown.reason)
        if bulk and (not at_hand or offer.choice == "compensate"):  # Each effect needs a payload of its own to undo it.
            continue
        if offer.choice == "amend":
            inputs = _amendable(payloads.get(offer.step or "", {}), contract, actor, bulk)
        else:
            inputs = [_LOOKED] if bulk and offer.choice == "confirm_done" else _INPUTS.get(offer.choice, [])
        again = sent and sent.choice == offer.choice and (bulk or (sent.step, sent.code) == (offer.step, offer.code))
        pressing = offer.choice in suggested or (at_hand and offer.choice not in _ALWAYS_AT_HAND)
        forms.append(Form(offer, inputs, offer.choice in suggested, pressing, sent.typed if sent and again else {}))
    return forms


def _amendable(payload: Fields, contract: Contract, actor: str, bulk: bool) -> list[Input]:
    old = {} if bulk else payload
    if contract.roles:
        roles = contract.roles_of(actor).values()
        return field_inputs((name for role in roles if "amend" in role.may for name in role.amend), old)
    return [*field_inputs(payload, old), Input("new_name", "A new field", "its name"), Input("new_value", "Its value")]


_INPUTS = {
    "retry": [Input("new_key", "Take a new idempotency key")],
    "request_information": [Input("needs", "Fields needed", "with commas between", required=True)],
    "confirm_done": [Input("reference", "Reference", "its ID at the destination"), _LOOKED],
    "confirm_absent": [_LOOKED],
    "compensate": [
        Input("with", "Name of the step that undoes it", required=True),
        Input("destination", "Destination", "if not the same as this step's"),
        Input("payload", "Payload", "a JSON object", lines=3),
    ],
    "assign": [Input("to", "To", "a person or a role", required=True)],
    "classify": [Input("cause", "Cause", "a short label", required=True)],
}
