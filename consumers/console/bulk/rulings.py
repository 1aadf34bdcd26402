"""Which of a blocker's cases a decision leaves alone, and what its preview says of each."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from consumers.console.bulk.choices import one_by_one
from consumers.console.lists.amounts import Comparison
from consumers.console.lists.held import Flags, flags_of, places_by
from consumers.console.lists.paging import Paging
from consumers.console.recording import news
from consumers.console.recording.reading import Reading
from consumers.console.recording.sent import recorded_under
from consumers.submitting import Answer
from ledger.aggregate import Action
from ledger.intake import Outcome
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import DUPLICATE, GRANTED
from ledger.rules.events.types import Decision, Event
from projections.case.words.records import line
from projections.queries.held_cases import HeldCase, Signs, held_case, signs_in

CHANGED, RECORDED, ONE_BY_ONE = "changed", "recorded", "one_by_one"
_ROWS_A_PAGE = 100
_GOES_ON = ("attempt", "wait")

CaseCheck = Callable[[ContractVersion, Action, Event], Outcome | None]


class Row(Struct, frozen=True):
    answer: Answer
    outcome: str
    """`RECORDED`, `GRANTED` if it would be, `CHANGED`, `ONE_BY_ONE`, `left_blocker` or a refusal."""

    @property
    def action(self) -> str:
        return self.answer.action or ""

    @property
    def lets_go(self) -> bool:
        """Whether a worker could then send something, with no further decision."""
        verdict = self.answer.verdict
        return bool(self.outcome == GRANTED and verdict and (verdict.next in _GOES_ON or verdict.state == "ready"))


class Preview(Struct, frozen=True, kw_only=True):
    rows: Sequence[Row]
    paging: Paging
    signs: dict[str, Signs]
    flags: Flags
    """Of the cases for which it would be recorded."""
    cases: dict[str, HeldCase]
    """Those same cases, as they would then be."""
    payloads: Comparison
    let_go: int
    amounts: Comparison
    """Of the cases that would be let go."""


def check_case(reading: Reading, count: int, version: ContractVersion, action: Action, event: Event) -> Outcome | None:
    """Leaves a case alone if this form has reached it before, if it has changed, or if it needs its own page."""
    case, sent, now = action.case, reading.sent, reading.now
    assert isinstance(event.data, Decision) and event.data.seen is not None
    verdict = case.standing(version, now).span.verdict
    if earlier := recorded_under(case, sent.answers_id):
        later = news.since(case, earlier[0].n)
        why = next(
            (f"since then, {line(each.data).text}" for each in reversed(later) if type(each.data) is Decision), ""
        )
        return Outcome(DUPLICATE, case.action, earlier[0].n, verdict, why, first=earlier[0].ruling)
    if not case.erased and (n := news.last_news(case, version, now, event.data.seen, sent.by)):
        return Outcome(CHANGED, case.action, 0, verdict, line(case.entries[n - 1].data).text)
    if why_not := one_by_one(sent.choice, case.standing(version, now), count):
        return Outcome(ONE_BY_ONE, case.action, 0, verdict, why_not)
    return None


def outcome_of(answer: Answer) -> str:
    if answer.ruling != DUPLICATE:
        return answer.ruling
    return RECORDED if answer.first == GRANTED else answer.first or answer.ruling


class Watch:
    """Looks at each case as a rehearsal reaches it, so that none is read twice and none is left out for its size."""

    def __init__(self, reading: Reading, count: int) -> None:
        self._reading, self._count = reading, count
        self._signs: dict[str, Signs] = {}
        self._tried: dict[str, tuple[Action, ContractVersion]] = {}
        self._late: set[str] = set()

    def check(self, version: ContractVersion, action: Action, event: Event) -> Outcome | None:
        standing = action.case.standing(version, self._reading.now)
        self._signs[action.id] = signs_in(action.case, standing.view, standing.span.verdict)
        self._tried[action.id] = action, version
        looked = event.time if "looked" in self._reading.typed else None
        if looked and all(record.header.received > looked for record in action.records_by_id.values()):
            self._late.add(action.id)
        return check_case(self._reading, self._count, version, action, event)

    def preview(self, rows: Sequence[Row], offset: int) -> Preview:
        """Only cases with a rehearsed decision are read again. The others are back in the cache, and not ours."""
        cases = {row.action: self._afterwards(row.action) for row in rows if row.outcome == GRANTED}
        let_go = {row.action: cases[row.action] for row in rows if row.lets_go}
        payloads = Comparison(cases)
        flags = flags_of({action: self._signs[action] for action in cases}, payloads)
        if late := sorted(self._late & cases.keys()):
            flags["late"] = late
        places = places_by(flags)
        ordered = sorted(rows, key=lambda row: row.outcome in (GRANTED, RECORDED))
        ordered.sort(key=lambda row: places.get(row.action, len(places)))
        paging = Paging.at(offset, _ROWS_A_PAGE, len(rows))
        return Preview(
            rows=paging.of(ordered),
            paging=paging,
            signs=self._signs,
            flags=flags,
            cases=cases,
            payloads=payloads,
            let_go=len(let_go),
            amounts=payloads if len(let_go) == len(cases) else Comparison(let_go),
        )

    def _afterwards(self, name: str) -> HeldCase:
        action, version = self._tried[name]
        return held_case(action.case, version, self._reading.now, every_step=True)
