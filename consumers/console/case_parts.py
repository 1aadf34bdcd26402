"""The two parts of a case's page that are read and not filled in. Each stays small, however large the case is."""

from collections.abc import Iterator
from datetime import datetime

from markupsafe import Markup
from msgspec import Struct

from consumers.console.visits import link
from ledger.application import RecoveryLedger
from ledger.errors import UnknownActionError
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.verdict import Verdict
from projections.case.excerpt import excerpt, stored
from projections.case.packet import Packet
from projections.case.reading import reading
from projections.case.replay import Replayed
from projections.render.case_file import Limits, reading_html, timeline_html

RECORDS_A_PAGE = 100
_MOST_BYTES = 150_000  # Of each part. A part that comes out larger is made again, with less in it.
_LIMITS = (
    Limits(steps=20, items=20, rows=40),
    Limits(steps=5, items=10, rows=40),
    Limits(steps=1, items=3, rows=20),
    Limits(steps=1, items=1, rows=8),
)


class Place(Struct, frozen=True):
    """What the reader is looking at, and the addresses that lead on from there."""

    action: str
    as_of: int | None = None
    """The record at which the case is shown as it then stood."""
    last_record: int | None = None
    first_step: int = 0

    def case(self, action: str) -> str:
        return link("/case", action=action)

    def dead_letter(self, name: str) -> str:
        return link("/dead-letter", id=name)

    def until(self, n: int) -> str:
        return link("/case", action=self.action, until=n)

    def steps(self, offset: int) -> str:
        return link("/case", action=self.action, until=self.as_of, steps=offset or None) + "#steps"

    def records(self, last: int | None) -> str:
        return link("/case", action=self.action, until=self.as_of, records=last) + "#timeline"


class Timeline(Struct, frozen=True):
    html: Markup
    records: list[Replayed]


def upper_half(
    ledger: RecoveryLedger, case: Case, version: ContractVersion, shown: Packet, place: Place, *, choices: bool
) -> Markup:
    read = reading(case, version, shown)
    offset = min(place.first_step, max(len(read.steps) - 1, 0))
    values = {"links": place, "offset": offset, "choices": choices}
    holder = None if place.as_of else _holder(ledger, shown)
    first = stored(ledger, case.action, 1, 1)[0].record.header if read.is_tool_call else None
    for limits in _LIMITS:
        if _fits(html := reading_html(read, limits, holder=holder, first=first, **values)):
            break
    return html


def _holder(ledger: RecoveryLedger, shown: Packet) -> Verdict | None:
    if not shown.resource_holder or shown.resource_holder == shown.action:
        return None
    try:
        return ledger.ask(shown.resource_holder, lambda case, version: case.standing(version, shown.now).span.verdict)
    except UnknownActionError:
        return None


def timeline(ledger: RecoveryLedger, case: Case, version: ContractVersion, now: datetime, place: Place) -> Timeline:
    """The newest records, or those up to the one that was asked for."""
    total = case.entries[-1].n
    last = min(place.last_record or total, total)
    records = excerpt(case, stored(ledger, case.action, max(last - RECORDS_A_PAGE, 0) + 1, last), version, now)
    for count in _halvings(len(records)):
        if _fits(html := timeline_html(case, records[-count:], now, place)):
            break
    return Timeline(html, records[-count:])


def _halvings(count: int) -> Iterator[int]:
    return (count >> shift for shift in range(count.bit_length()))


def _fits(html: str) -> bool:
    return len(html.encode()) <= _MOST_BYTES
