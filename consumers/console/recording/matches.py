"""Where to look for a step's effect, and the references that a person typed after looking."""

import re
from datetime import datetime

from msgspec import Struct

from consumers.console.recording.reading import Reading
from ledger.rules.assessment import conditions
from ledger.rules.assessment.assess import Assessment
from ledger.rules.events.times import LONG_AGO
from ledger.rules.state.remains import remains_of
from ledger.rules.state.step import Step

MOST_MATCHES = 50
_MATCH = re.compile(r"match([0-9]{1,3})")
_NO_REFERENCE = ("none", "na", "no", "nil", "unknown", "yes", "ok", "found", "paid")
_STILL_LISTED = "A destination goes on listing what has come back."


class Search(Struct, frozen=True, kw_only=True):
    """Where to look for a step's effect, and what the ledger knows of it."""

    destination: str
    keys: list[str]
    counts_from: datetime | None
    known: list[str]
    """The references that are taken to be there. That includes one whose undoing is ordered, and not yet sent."""
    reported: list[str]
    """Those that a reversal names, which no person has answered yet."""
    gone: list[str]
    """Those that came back or were undone."""
    any_may_be_back: bool
    """An open reversal does not say which effect it is about."""
    had_reversal: bool
    """One came back at some time, perhaps under another name than the person now sees."""


def search_for(view: Assessment, step: Step) -> Search:
    settles, remains = conditions.settles(view, step, view.summary(step)), remains_of(step, view.contract)
    undone = [reference for reference, each in view.extras_undone(step).items() if view.may_have_worked(each)]
    return Search(
        destination=step.destination,
        keys=[key for key in dict.fromkeys([step.key, *step.keys_to_ask(view.terms(step))]) if key],
        counts_from=settles if settles > LONG_AGO else None,
        known=[each for each in view.references(step) if each not in (*undone, *remains.named)],
        reported=remains.named,
        gone=[*undone, *(step.reversals.gone if step.reversals else ())],
        any_may_be_back=remains.unplaced,
        had_reversal=step.reversals is not None,
    )


def match_inputs(reading: Reading) -> dict[str, str]:
    numbered = sorted((int(match[1]), name) for name in reading.typed if (match := _MATCH.fullmatch(name)))
    return {name: reading.typed[name] for _, name in numbered}


def read_matches(reading: Reading, search: Search) -> tuple[dict[str, str], list[str]]:
    """Each reference that stands, with the input that it came from. Then those that the person says came back."""
    matches = _typed_matches(reading, search)
    if reading.is_settled:
        _check_count(reading, matches, search)
    if not reading.is_settled:
        return {}, []
    came_back = [each for each, name in matches.items() if _came_back(reading, name, each, search)]
    if not matches and (search.reported or search.any_may_be_back):
        doubt = f"This was reported as reversed. {_STILL_LISTED} If it did come back, choose “Nothing”."
        reading.ask("found", None, doubt, {"stands": "I have checked that it did not come back"})
    elif matches and len(came_back) == len(matches):
        reading.fail("found", "Enter each match that stands, too. Only if none does, choose “Nothing”.")
    return {each: name for each, name in matches.items() if each not in came_back}, came_back


def _typed_matches(reading: Reading, search: Search) -> dict[str, str]:
    known, matches = [*search.known, *search.reported, *search.gone], dict[str, str]()
    for name, text in match_inputs(reading).items():
        for part in _split(reading, name, text, known):
            if len(matches) >= MOST_MATCHES:
                reading.fail(name, f"Enter at most {MOST_MATCHES} matches at a time.")
            if not reading.is_name(name, part):
                break
            reference = _as_meant(reading, name, part, [*known, *matches])
            if reference in matches:
                reading.fail(name, f"You have entered “{reference}” already. Enter each match once.")
            elif reference in known or _is_reference(reading, name, reference, search):
                matches[reference] = name
    return matches


def _split(reading: Reading, name: str, text: str, known: list[str]) -> list[str]:
    parts = [part.strip() for part in re.split(r"[,;]|\s(?:and|&|\+)\s", text) if part.strip()]
    parts = parts if len(parts) > 1 else text.split()
    if len(parts) < 2 or _bare(text) in map(_bare, known):
        return [text]
    options = {"split": f"They are {len(parts)} matches: {' and '.join(parts)}", "whole": "It is one reference"}
    answer = reading.ask(name, text, f"“{text}” looks like more than one reference.", options)
    return [] if answer is None else parts if answer == "split" else [text]


def _as_meant(reading: Reading, name: str, text: str, others: list[str]) -> str:
    alike = [] if text in others else [each for each in others if _bare(each) == _bare(text)]
    if not alike:
        return text
    options = {alike[0]: f"Yes, I meant {alike[0]}", text: f"No, {text} is another one"}
    return reading.ask(name, text, f"Did you mean {alike[0]}? “{text}” would count as another effect.", options) or text


def _is_reference(reading: Reading, name: str, text: str, search: Search) -> bool:
    """Anything else would count as a second effect once the destination's own reference arrives."""
    if _bare(text) in map(_bare, [*search.keys, reading.sent.address["action"]]):
        doubt = f"“{text}” is our own name for it, and not the number that the destination gave it."
    elif _bare(text) in _NO_REFERENCE or not any(map(str.isalnum, text)):
        doubt = f"“{text}” does not look like a reference."
    else:
        return True
    options = {"none": "I saw no other reference: record it without one", "is": "That is the destination's reference"}
    return reading.ask(name, text, doubt, options) != "none"


def _came_back(reading: Reading, name: str, reference: str, search: Search) -> bool:
    if reference in search.gone:
        doubt = f"{reference} has come back, or was undone."
    elif reference in search.reported:
        doubt = f"The destination has reported that {reference} came back."
    elif search.any_may_be_back:
        doubt = f"The destination has reported a reversal, which may be about {reference}."
    elif search.had_reversal and reference not in search.known:
        doubt = f"A reversal has been reported for this step before. It may have been about {reference}."
    else:
        return False
    options = {"back": f"{reference} came back: do not count it", "stands": f"I have checked that {reference} stands"}
    return reading.ask(name, ("back", reference), f"{doubt} {_STILL_LISTED}", options) == "back"


def _bare(reference: str) -> str:
    return "".join(filter(str.isalnum, reference.casefold())) or reference


def _check_count(reading: Reading, matches: dict[str, str], search: Search) -> None:
    inputs = match_inputs(reading)
    if reading.typed["found"] == "several" and len(matches) < 2:
        blank = "match2" if "match1" in inputs else "match1"
        reading.fail(blank, "You chose “Several”. Enter each match, or choose “One”.")
    elif reading.typed["found"] == "one" and len(inputs) > 1:
        reading.fail(list(inputs)[1], "You chose “One”. Empty this field, or choose “Several”.")
    elif not matches and len(search.known) + len(search.reported) > 1:
        reading.fail("match1", "Say which one you found.")
