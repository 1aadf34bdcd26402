"""A decision's form: the inputs that a choice has, and the decision that a filled-in form stands for."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from urllib.parse import quote, unquote

from msgspec import Struct

from consumers.console.visits import VIA
from consumers.deciding import Draft, is_still_to_come, names_in
from consumers.form_values import json_value, typed
from consumers.http.access import Caller
from ledger.rules.choices import CHOICES
from ledger.rules.contract.model import Contract
from ledger.rules.contract.parse import parse_duration
from ledger.rules.events.decode import UnreadableError
from ledger.rules.events.times import parse_time
from ledger.rules.events.values import Fields, to_json
from ledger.rules.offers import Offer
from projections.case.packet import Packet

FormValues = Mapping[str, str]

_FIELD = "field:"


class Input(Struct, frozen=True):
    name: str
    label: str
    hint: str = ""
    required: bool = False
    lines: int = 1
    value: str = ""


_LOOKED = Input("looked", "When you looked", "if not just now, as 2026-03-02T09:00:00Z")


class Form(Struct, frozen=True):
    offer: Offer
    inputs: list[Input]
    suggested: bool
    pressing: bool
    """Whether it bears on what blocks the case now."""
    typed: FormValues
    """What the person had typed, if this form is being shown to them again."""


class SentForm(Struct, frozen=True):
    """A submitted form. The choice, step and code come from its URL, where any name arrives unchanged."""

    choice: str
    step: str | None
    code: str | None
    typed: FormValues

    def draft(self, caller: Caller, now: datetime) -> Draft:
        """Raises `UnreadableError`, which names the input at fault."""
        given = {name: text.strip() for name, text in self.typed.items() if text.strip()}
        looked = _looked(given[_LOOKED.name], now) if _LOOKED.name in given else None
        if "reason" not in given:
            raise UnreadableError("give a reason; it is kept with the decision")
        data: Fields = {"actor": caller.actor, "choice": self.choice, "step": self.step, "code": self.code}
        data |= {name: given.get(name) for name in ("reason", "reference", "to", "cause")}
        data |= {"needs": names_in(given.get("needs", "")) or None, "new_key": "new_key" in given or None}
        if self.choice in CHOICES and "with" in CHOICES[self.choice].fields:
            data["with"] = {"name": given.get("with"), "destination": given.get("destination")}
        with _as_unreadable():
            data["minutes"] = typed("the time spent", given["minutes"], 0) if "minutes" in given else None

        with _as_unreadable("not before: "):
            start = parse_time(given["not_before"]) if "not_before" in given else None
        with _as_unreadable("spread over: "):
            spread = parse_duration(given["spread"]) if "spread" in given else None

        @_as_unreadable()
        def read_payload(old: Fields) -> Fields:
            return json_value(given.get("payload", "{}")) if "with" in data else read_fields(given, old)

        return Draft(data, VIA, caller.principal, looked, read_payload, not_before=start, spread=spread)


@contextmanager
def _as_unreadable(prefix: str = "") -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise UnreadableError(f"{prefix}{error}") from None


def _looked(text: str, now: datetime) -> datetime:
    with _as_unreadable("when you looked: "):
        time = parse_time(text)
    if is_still_to_come(time, now):
        raise UnreadableError("the time when you looked is still to come; check its zone")
    return time


def read_fields(given: FormValues, old: Fields) -> Fields:
    """A blank input leaves its field alone. So an old form cannot undo a change that someone else has made since."""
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


def forms_of(shown: Packet, contract: Contract, actor: str, sent: SentForm | None, *, bulk: bool = False) -> list[Form]:
    """A form for each offer. With `bulk` they are for a whole blocker, and `shown` is its first case."""
    suggested = {each.recommendation for each in shown.exceptions}
    payloads = {step.name: step.payload for step in shown.steps}
    forms = []
    for offer in shown.offers:
        choice, at_hand = CHOICES[offer.choice], offer.step in (None, shown.step) and offer.code in (None, shown.reason)
        if bulk and (not at_hand or "with" in choice.fields):  # Each effect needs a payload of its own to undo it.
            continue
        if bulk and choice.requires == "reference":  # It names one effect, so it cannot go with many cases.
            continue
        inputs = _reference(offer) if "reference" in choice.fields and not bulk else []
        inputs += [each for name in choice.fields for each in _INPUTS.get(name, ())]
        if "fields" in choice.fields:
            inputs += _amendable(payloads.get(offer.step or "", {}), contract, actor, bulk)
        if bulk and "controls" in choice.fields:
            inputs.append(Input("spread", "Spread over", "so that the cases begin one by one, as 10m"))
        if choice.readback:
            inputs.append(_LOOKED)
        again = sent and sent.choice == offer.choice and (bulk or (sent.step, sent.code) == (offer.step, offer.code))
        if sent and "with" in choice.fields:
            again = again and sent.typed.get("reference", "") == (offer.reference or "")
        pressing = offer.choice in suggested or (at_hand and not choice.routine)
        forms.append(Form(offer, inputs, offer.choice in suggested, pressing, sent.typed if sent and again else {}))
    return forms


def _reference(offer: Offer) -> list[Input]:
    if offer.choice == "compensate":
        return (
            [Input("reference", "The effect to undo", required=True, value=offer.reference)] if offer.reference else []
        )
    return [Input("reference", "Reference", "its ID at the destination", required=offer.needs == "reference")]


def _amendable(payload: Fields, contract: Contract, actor: str, bulk: bool) -> list[Input]:
    old = {} if bulk else payload
    if contract.roles:
        return field_inputs(contract.amendable_by(actor), old)
    return [*field_inputs(payload, old), Input("new_name", "A new field", "its name"), Input("new_value", "Its value")]


# The inputs for each field of a decision. Its step and code come with the offer.
_INPUTS = {
    "new_key": [Input("new_key", "Take a new idempotency key")],
    "controls": [Input("not_before", "Not before", "if not at once, as 2026-03-02T09:00:00Z")],
    "needs": [Input("needs", "Fields needed", "with commas between", required=True)],
    "with": [
        Input("with", "Name of the step that undoes it", required=True),
        Input("destination", "Destination", "if not the same as this step's"),
        Input("payload", "Payload", "a JSON object", lines=3),
    ],
    "to": [Input("to", "To", "a person or a role", required=True)],
    "cause": [Input("cause", "Cause", "a short label", required=True)],
}
