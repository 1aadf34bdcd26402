"""What a blocker's page says of its cases: their errors, their payloads, their owners and their clocks."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from msgspec import Struct

from consumers.console.lists.amounts import Comparison
from consumers.console.lists.faults import plain_cause
from consumers.console.lists.paging import Paging
from consumers.console.rendering import PAGE_SIZE
from ledger.application import RecoveryLedger
from projections.case.words.records import error_words
from projections.case.words.titles import as_words
from projections.queries.held_cases import MOST_CASES, HeldCase, Signs, held_cases
from projections.queries.lists import Listed

_LONG_ID = 100  # In bytes. Each row has its ID twice, so a page of long ones has fewer rows.

Flags = dict[str, list[str]]
"""For each kind of flag that some case has, those cases. The kind that matters most is first."""


class HeldCases(Struct, frozen=True, kw_only=True):
    rows: Sequence[Listed]
    paging: Paging
    details: dict[str, HeldCase]
    """Of every case if that is quick, and otherwise of those on this page."""
    payloads: Comparison
    flags: Flags
    messages: dict[str, str]
    """What was reported in each case."""
    settles: datetime | None
    """From when a look at the destination counts for every case that was read."""
    errors: list[tuple[str, int]]
    owners: list[tuple[str | None, int]]
    oldest: Listed
    dues: list[datetime]
    begins: list[datetime]
    new_keys: int
    """The number of cases that suggest a retry under a new key."""


def look_at(
    ledger: RecoveryLedger, cases: Sequence[Listed], offset: int, now: datetime, reruns: list[str]
) -> HeldCases:
    """Flagged cases come first. `reruns` are those that were asked for again with other details."""
    size = PAGE_SIZE if all(len(case.action.encode()) <= _LONG_ID for case in cases) else PAGE_SIZE // 4
    paging = Paging.at(offset, size, len(cases))
    reads_all = len(cases) <= MOST_CASES
    details = held_cases(ledger, [case.action for case in (cases if reads_all else paging.of(cases))], now)
    payloads = Comparison(details)
    flags = flags_of({action: case.signs for action, case in details.items()}, payloads, reruns)
    places = places_by(flags if reads_all else {"asked_again": reruns})  # The order must be the same on every page.
    rows = paging.of(sorted(cases, key=lambda case: places.get(case.action, len(places))))
    if (paging.offset or not reads_all) and (missing := [case.action for case in rows if case.action not in details]):
        details |= held_cases(ledger, missing, now)
        payloads = Comparison(details)
        flags = flags_of({action: case.signs for action, case in details.items()}, payloads, reruns)
    messages = {action: message for action, case in details.items() if (message := _message(case))}
    return HeldCases(
        rows=rows,
        paging=paging,
        details=details,
        payloads=payloads,
        flags=flags,
        messages=messages,
        settles=max((case.settles for case in details.values() if case.settles), default=None),
        errors=Counter(messages.values()).most_common(),
        owners=Counter(case.owner for case in cases).most_common(),
        oldest=min(cases, key=lambda case: (case.since, case.action)),
        dues=sorted(case.due for case in cases if case.due),
        begins=sorted(case.begins for case in details.values() if case.begins),
        new_keys=sum(case.suggests_new_key for case in details.values()),
    )


def flags_of(signs: Mapping[str, Signs], payloads: Comparison, reruns: Collection[str] = ()) -> Flags:
    flags = {
        "pending": [action for action, each in signs.items() if each.pending],
        "note": [action for action, each in signs.items() if each.note],
        "far_above": sorted(payloads.far_above),
        "no_number": sorted(payloads.unread),
        "asked_again": sorted({*reruns, *(action for action, each in signs.items() if each.asked_again)}),
        "done": [action for action, each in signs.items() if each.done],
        "unread": [action for action, each in signs.items() if each.unread],
    }
    return {kind: actions for kind, actions in flags.items() if actions}


def places_by(flags: Flags) -> dict[str, int]:
    """The place of each flagged case. A rare flag comes first, since one that every case has sets none apart."""
    flagged = dict.fromkeys(action for actions in sorted(flags.values(), key=len) for action in actions)
    return {action: place for place, action in enumerate(flagged)}


def _message(case: HeldCase) -> str | None:
    if case.bare_error:
        return as_words(error_words(case.bare_error))
    return plain_cause(case.error).title if case.error and case.is_unread else case.error
