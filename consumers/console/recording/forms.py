"""The forms that a case offers, and the inputs of each."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Literal

from msgspec import Struct

from consumers.console.recording.drafts import owners_in
from consumers.console.recording.matches import Search, search_for
from consumers.console.recording.reading import field_input
from consumers.console.recording.sent import FOUND, INFORMATION, NOTE, UNDO_EXTRA
from consumers.console.recording.undoing import free_name
from ledger.rules.assessment.assess import Assessment
from ledger.rules.choices import CHOICES
from ledger.rules.contract.model import Contract
from ledger.rules.events.values import Fields, to_json
from ledger.rules.offers import Offer
from ledger.rules.state.step import Step
from projections.case.packet import Packet
from projections.case.words.titles import choice_title

_MOST_FIELDS = 50
_LONGEST_PREFILLED = 1000
_SPREADS = {"": "All at once", "5m": "5 minutes", "10m": "10 minutes", "30m": "30 minutes", "1h": "1 hour"}
_SPREADS |= {"4h": "4 hours", "12h": "12 hours", "1d": "1 day"}
_OWN_FORMS = {
    FOUND: ("What did you find?", "Look at the destination, and enter every match."),
    UNDO_EXTRA: ("Undo the extra one", "Adds a step that undoes one effect. The other stands, and the case goes on."),
    INFORMATION: ("Provide information", "Gives the case what it is waiting for."),
    NOTE: ("Add a note", "It is kept with the case, and changes nothing."),
}


class Input(Struct, frozen=True):
    name: str
    label: str
    hint: str = ""
    kind: Literal["text", "lines", "tick", "time", "select", "radio", "fixed", "heading", "found"] = "text"
    required: bool = False
    value: str = ""
    options: dict[str, str] = {}
    """For text, these are only suggestions."""


class Form(Struct, frozen=True, kw_only=True):
    choice: str
    step: str | None
    code: str | None
    title: str
    does: str
    inputs: list[Input]
    search: Search | None
    suggested: bool
    names_step: bool
    """The case has several steps, so the title must say which one the form is about."""


class Setting(Struct, frozen=True):
    """All that forms are drawn from. With `bulk` they are for a whole blocker, and `shown` is its first case."""

    shown: Packet
    view: Assessment
    contract: Contract
    actor: str
    bulk: bool = False

    def step(self, name: str | None) -> Step | None:
        return self.view.known.plan.steps.get(name or (self.bulk and self.shown.step) or "main")


def form_name(offer: Offer) -> str:
    if CHOICES[offer.choice].readback:
        return FOUND
    return UNDO_EXTRA if offer.choice == "compensate" and offer.reference else offer.choice


def title_of(choice: str) -> str:
    return _OWN_FORMS[choice][0] if choice in _OWN_FORMS else choice_title(choice)


def form_for(setting: Setting, choice: str, step: str | None, code: str | None, fields: Iterable[str] = ()) -> Form:
    """Whether or not it is on offer, so that what was typed can always be shown. `fields` are those that were typed."""
    shown, about = setting.shown, setting.step(step)
    offered = (each.does for each in shown.offers if (each.choice, each.step) == (choice, step) and not each.reference)
    does = _OWN_FORMS[choice][1] if choice in _OWN_FORMS else next(offered, CHOICES[choice].does)
    inputs = list(_inputs(setting, choice, about, list(fields)))
    if choice not in (NOTE, INFORMATION):
        inputs.append(Input("reason", "Reason", "kept with the decision", "lines", required=True))
        inputs.append(Input("minutes", "Minutes a case" if setting.bulk else "Minutes spent", "optional"))
    recommended = {each.recommendation for each in shown.exceptions}
    return Form(
        choice=choice,
        step=step,
        code=code,
        title=title_of(choice),
        does=does,
        inputs=inputs,
        search=search_for(setting.view, about) if choice == FOUND and about else None,
        suggested=choice in recommended,
        names_step=step is not None and len(shown.steps) > 1,
    )


def _inputs(setting: Setting, choice: str, step: Step | None, typed_fields: list[str]) -> Iterator[Input]:
    if choice == NOTE:
        yield Input("text", "Note", kind="lines", required=True)
    elif choice == INFORMATION:
        missing = [name for each in setting.shown.exceptions for name in each.missing]
        yield Input("fields", "What is needed", kind="heading")
        yield from (Input(field_input(name), name) for name in dict.fromkeys([*missing[:_MOST_FIELDS], *typed_fields]))
    elif choice == FOUND:
        yield Input("found", "At the destination, I found", kind="found")
    elif choice in ("compensate", UNDO_EXTRA) and step:
        yield from _compensation(setting, choice, step)
    elif choice == "amend":
        yield from _amendment(setting, step.payload if step else {}, typed_fields)
    elif choice == "retry":
        yield from _retry(setting, step)
    elif choice == "strike_reference" and step:
        options = {each: each for each in islice(step.references, _MOST_FIELDS)}
        yield Input("reference", "Which reference?", kind="radio", required=True, options=options)
    elif choice == "assign":
        names = sorted(owners_in(setting.contract))[:200]
        yield Input("to", "To", "a person or a role", required=True, options={each: each for each in names})
    elif choice == "request_information":
        yield Input("needs", "Fields needed", "with commas between", required=True)
    elif choice == "classify":
        yield Input("cause", "Cause", "a short label", required=True)
    if choice == FOUND or (choice in CHOICES and CHOICES[choice].readback):
        yield Input("looked", "When you looked", "if not just now", "time")


def _retry(setting: Setting, step: Step | None) -> Iterator[Input]:
    name = step.name if step else setting.shown.step
    suggested = any(each.new_key and name in (None, each.step) for each in setting.shown.suggestions)
    hint = "suggested: the destination may only repeat its old answer to the old key" if suggested else ""
    yield Input("new_key", "Send it under a new key", hint, "tick", value="on" if suggested else "")
    yield Input("not_before", "Not before", "if not at once", "time")
    if setting.bulk:
        yield Input("spread", "Spread over", "so that the cases begin one by one", "select", options=_SPREADS)


def _amendment(setting: Setting, payload: Fields, typed_fields: list[str]) -> Iterator[Input]:
    contract = setting.contract
    allowed = contract.amendable_by(setting.actor) if contract.roles else list(payload)
    yield Input("fields", "New values", "a field left empty stays as it is", "heading")
    for name in dict.fromkeys([*sorted(payload, key=lambda each: each not in allowed)[:_MOST_FIELDS], *typed_fields]):
        now = f"now {_as_typed(payload[name])[:200]}" if name in payload and not setting.bulk else ""
        if name in allowed or name in typed_fields:
            yield Input(field_input(name), name, now)
        else:
            yield Input(field_input(name), name, f"{now}; your role may not change it".removeprefix("; "), "fixed")
    if not contract.roles or set(allowed) - set(payload) or len(payload) > _MOST_FIELDS:
        yield from _NEW_FIELD


def _compensation(setting: Setting, choice: str, step: Step) -> Iterator[Input]:
    if choice == UNDO_EXTRA:
        standing = setting.view.standing_references(step)
        offers = (each for each in setting.shown.offers if (each.choice, each.step) == ("compensate", step.name))
        offered = [each.reference for each in offers if each.reference]
        # The one that the ledger learned of last is the least likely to be in anyone's books.
        last = max(offered, key=lambda each: (standing.get(each, 0), each), default="")
        options = {each: each for each in offered or islice(standing, _MOST_FIELDS)}  # It may be gone by hand.
        for each, undoing in setting.view.extras_undone(step).items():
            how = "sent" if setting.view.may_have_worked(undoing) else "ordered"
            options[each] = f"{each}, whose undoing has been {how} already"
        yield Input("reference", "Which one is to be undone?", kind="radio", required=True, value=last, options=options)
    who = f"otherwise the workflow “{setting.shown.workflow}” must do it: the ledger itself sends nothing"
    yield Input("by_hand", "It has already been undone by hand", who, "tick")
    yield Input("undone_as", "Reference of the undoing", "if it was done by hand")
    yield Input("with", "Name of the step that undoes it", required=True, value=free_name(setting.view, step))
    destinations = {each: each for each in islice(setting.contract.destinations, 200)}
    yield Input("destination", "Destination", required=True, value=step.destination, options=destinations)
    yield Input("fields", "Details for the worker", "copied from the step; an empty one is left out", "heading")
    for name, value in islice(step.payload.items(), _MOST_FIELDS):
        text = _as_typed(value)
        fits = len(text) <= _LONGEST_PREFILLED and text == text.strip() and "\n" not in text
        yield Input(field_input(name), name, "" if fits else "could not be copied", value=text if fits else "")
    yield from _NEW_FIELD


def _as_typed(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value).decode()


_NEW_FIELD = (Input("new_name", "A new field", "its name"), Input("new_value", "Its value"))
