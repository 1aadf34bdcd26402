"""What a blocker's page says of its cases: their errors, their payloads, their owners and their clocks."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from consumers.console.lists.amounts import Comparison
from consumers.console.lists.paging import Paging
from consumers.console.rendering import PAGE_SIZE
from ledger.application import RecoveryLedger
from projections.queries.held_cases import MOST_CASES, HeldCase, common_errors, held_cases
from projections.queries.lists import Listed

_LONG_ID = 100  # In bytes. Each row has its ID twice, so a page of long ones has fewer rows.


class HeldCases(Struct, frozen=True, kw_only=True):
    rows: Sequence[Listed]
    paging: Paging
    details: dict[str, HeldCase]
    """Of every case if that is quick, and otherwise of those on this page."""
    payloads: Comparison
    errors: list[tuple[str, int]]
    owners: list[tuple[str | None, int]]
    oldest: Listed
    dues: list[datetime]
    begins: list[datetime]
    new_keys: int
    """The number of cases that suggest a retry under a new key."""


def look_at(ledger: RecoveryLedger, cases: Sequence[Listed], offset: int, now: datetime) -> HeldCases:
    size = PAGE_SIZE if all(len(case.action.encode()) <= _LONG_ID for case in cases) else PAGE_SIZE // 4
    paging = Paging.at(offset, size, len(cases))
    rows = paging.of(cases)
    wanted = dict.fromkeys(case.action for case in (*rows, *(cases if len(cases) <= MOST_CASES else ())))
    details = held_cases(ledger, list(wanted), now)
    return HeldCases(
        rows=rows,
        paging=paging,
        details=details,
        payloads=Comparison(details),
        errors=common_errors(details.values()),
        owners=Counter(case.owner for case in cases).most_common(),
        oldest=min(cases, key=lambda case: (case.since, case.action)),
        dues=sorted(case.due for case in cases if case.due),
        begins=sorted(case.begins for case in details.values() if case.begins),
        new_keys=sum(case.suggests_new_key for case in details.values()),
    )
