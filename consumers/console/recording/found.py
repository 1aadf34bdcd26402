"""What a person found at the destination: nothing, one match or several."""

import re
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from consumers.console.recording.drafts import Decider, plain_draft
from consumers.console.recording.reading import Reading
from consumers.deciding import Draft
from ledger.rules.assessment import conditions
from ledger.rules.assessment.assess import Assessment
from ledger.rules.events.times import LONG_AGO
from ledger.rules.state.remains import remains_of
from ledger.rules.state.step import Step

MOST_MATCHES = 50
_MATCH = re.compile(r"match([0-9]{1,3})")
Answers = dict[str, str | None]


class Search(Struct, frozen=True):
    """Where to look for a step's effect, and what the ledger knows of it."""

    destination: str
    keys: list[str]
    counts_from: datetime | None
    known: list[str]
    """The references that count as effects now."""
    gone: list[str]
    """Those that were reversed or are being undone. The destination may still list them."""


def search_for(view: Assessment, step: Step) -> Search:
    summary = view.summary(step)
    keys = [key for key in dict.fromkeys([step.key, *step.keys_to_ask(view.terms(step))]) if key]
    settles = conditions.settles(view, step, summary)
    gone = [*view.extras_undone(step), *(step.reversals.gone if step.reversals else ())]
    known = list(view.standing_references(step))
    return Search(step.destination, keys, settles if settles > LONG_AGO else None, known, gone)


def read_found(reading: Reading, decider: Decider, view: Assessment, step: Step, latest: datetime) -> list[Draft]:
    """The decisions, in the order in which they must be recorded. `latest` is the latest time in the case.

    New references come before the known ones, since confirming a known one alone would close the case.
    """
    search, draft = search_for(view, step), plain_draft(reading, decider, "confirm_done")
    looked, found, inputs = reading.looked() or reading.sent.at, reading.typed.get("found"), _inputs(reading)
    if found not in ("nothing", "one", "several"):
        reading.fail("found", "Say whether you found nothing, one or several.")
    elif found == "nothing":
        for name in inputs:
            reading.fail(name, "You chose “Nothing”. Empty this field, or choose another answer.")
        return [replace(draft, data=draft.data | {"choice": "confirm_absent"}, looked=looked)]
    matches = _matches(reading, inputs, [*search.known, *step.references], search.gone)
    if reading.is_settled:
        _check_count(reading, inputs, matches, search)
    if not reading.is_settled:
        return []
    remains = remains_of(step, view.contract)
    known = [each for each in search.known if each not in remains.named]
    unlisted = _settle_unlisted(reading, matches, known, may_be_back=remains.unplaced)
    # Striking out comes first, or the metrics would count a duplicate that never was.
    parts = [("strike_reference", each) for each, answer in unlisted.items() if answer == "strike"]
    parts += [("confirm_done", each) for each in sorted(matches, key=search.known.__contains__)]
    if list(unlisted.values()).count("back") > 1:  # The rules drop several only once a standing one is repeated.
        parts.append(parts[-1])
    # The first decision becomes the case's latest news, and would make the others stale if they were dated before it.
    later = max(looked, latest) if looked >= (search.counts_from or looked) else looked
    drafts = [
        replace(draft, data=draft.data | {"choice": choice, "reference": reference}, looked=later if place else looked)
        for place, (choice, reference) in enumerate(parts)
    ]
    return drafts or [replace(draft, looked=looked)]


def _inputs(reading: Reading) -> dict[str, str]:
    numbered = sorted((int(match[1]), name) for name in reading.typed if (match := _MATCH.fullmatch(name)))
    return {name: reading.typed[name] for _, name in numbered}


def _matches(reading: Reading, inputs: dict[str, str], known: list[str], gone: list[str]) -> dict[str, str]:
    """Each reference, with the input that it came from."""
    matches: dict[str, str] = {}
    for name, text in inputs.items():
        for part in _split(reading, name, text, known):
            if len(matches) >= MOST_MATCHES:
                reading.fail(name, f"Enter at most {MOST_MATCHES} matches at a time.")
            if not reading.is_name(name, part):
                break
            reference = _as_meant(reading, name, part, [*known, *gone, *matches])
            if reference in matches:
                reading.fail(name, f"You have entered “{reference}” already. Enter each match once.")
            elif reference in gone:
                doubt = f"“{reference}” was reversed or is being undone, so it should not be counted."
                reading.ask(name, reference, doubt, {"stands": "It still stands"})
            matches.setdefault(reference, name)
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


def _bare(reference: str) -> str:
    return "".join(filter(str.isalnum, reference.casefold())) or reference


def _check_count(reading: Reading, inputs: dict[str, str], matches: dict[str, str], search: Search) -> None:
    if reading.typed["found"] == "several" and len(matches) < 2:
        blank = "match2" if "match1" in inputs else "match1"
        reading.fail(blank, "You chose “Several”. Enter each match, or choose “One”.")
    elif reading.typed["found"] == "one" and len(inputs) > 1:
        reading.fail(list(inputs)[1], "You chose “One”. Empty this field, or choose “Several”.")
    elif not matches and len(search.known) > 1:
        reading.fail("match1", "Say which one you found.")


def _settle_unlisted(reading: Reading, matches: dict[str, str], known: list[str], *, may_be_back: bool) -> Answers:
    """Asks about each known reference that is not among the matches.

    One that stands too is added to `matches`, and a match that was only mistyped is corrected there.
    """
    answers, new = Answers(), [each for each in matches if each not in known]
    unlisted = [each for each in known if each not in matches][:MOST_MATCHES] if matches else []
    beside, entered = next(reversed(matches.values()), ""), list(matches)
    for reference in unlisted:
        doubt = f"The ledger also knows {reference}, which you did not enter. It still counts as an effect."
        options = {"stands": f"{reference} is there too"}
        if len(new) == len(unlisted) == 1:
            nth = "a second" if len(known) == 1 else "another"
            doubt = f"The ledger knows {reference}, and you entered {new[0]}. That records {nth} effect."
            options = {"meant": f"I meant {reference}", "stands": f"Both are there: {reference} and {new[0]}"}
        if may_be_back:
            doubt = f"The ledger also knows {reference}, which you did not enter. A reversal may have been about it."
            options["back"] = f"{reference} came back"
        options["strike"] = f"{reference} is wrong, or another name for what I found: strike it out"
        answers[reference] = reading.ask(beside, (reference, entered), doubt, options)
        if answers[reference] in ("meant", "stands"):
            matches[reference] = matches.pop(new[0]) if answers[reference] == "meant" else beside
    return answers
