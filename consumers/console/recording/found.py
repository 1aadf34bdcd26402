"""What a person found at the destination: nothing, one match or several."""

from datetime import datetime

from msgspec.structs import replace

from consumers.console.recording.drafts import Decider, plain_draft
from consumers.console.recording.matches import MOST_MATCHES, Search, match_inputs, read_matches, search_for
from consumers.console.recording.reading import Reading
from consumers.deciding import Draft
from ledger.rules.assessment.assess import Assessment
from ledger.rules.state.step import Step

Answers = dict[str, str | None]


def read_found(reading: Reading, decider: Decider, view: Assessment, step: Step, latest: datetime) -> list[Draft]:
    """The decisions, in the order in which they must be recorded. `latest` is the latest time in the case.

    New references come before the known ones, since confirming a known one alone would close the case.
    """
    search, draft = search_for(view, step), plain_draft(reading, decider, "confirm_done")
    looked, found = reading.looked() or reading.sent.at, reading.typed.get("found")
    if found not in ("nothing", "one", "several"):
        reading.fail("found", "Say whether you found nothing, one or several.")
    elif found == "nothing":
        for name in match_inputs(reading):
            reading.fail(name, "You chose “Nothing”. Empty this field, or choose another answer.")
        return [replace(draft, data=draft.data | {"choice": "confirm_absent"}, looked=looked)]
    matches, came_back = read_matches(reading, search)
    if not reading.is_settled:
        return []
    unlisted = _settle_unlisted(reading, matches, [each for each in search.known if each not in came_back], search)
    # Striking out comes first, or the metrics would count a duplicate that never was.
    parts = [("strike_reference", each) for each, answer in unlisted.items() if answer == "strike"]
    parts += [("confirm_done", each) for each in sorted(matches, key=[*search.known, *search.reported].__contains__)]
    if list(unlisted.values()).count("back") + len(set(came_back) & set(search.known)) > 1:
        parts.append(parts[-1])  # The rules drop several only once a standing one is repeated.
    # The first decision becomes the case's latest news, and would make the others stale if they were dated before it.
    later = max(looked, latest) if looked >= (search.counts_from or looked) else looked
    drafts = [
        replace(draft, data=draft.data | {"choice": choice, "reference": reference}, looked=later if place else looked)
        for place, (choice, reference) in enumerate(parts)
    ]
    return drafts or [replace(draft, looked=looked)]


def _settle_unlisted(reading: Reading, matches: dict[str, str], known: list[str], search: Search) -> Answers:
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
        if search.any_may_be_back:
            doubt = f"The ledger also knows {reference}, which you did not enter. A reversal may have been about it."
            options["back"] = f"{reference} came back"
        options["strike"] = f"{reference} is wrong, or another name for what I found: strike it out"
        answers[reference] = reading.ask(beside, (reference, entered), doubt, options)
        if answers[reference] in ("meant", "stands"):
            matches[reference] = matches.pop(new[0]) if answers[reference] == "meant" else beside
    return answers
