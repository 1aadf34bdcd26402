"""A case as HTML: its packet and its timeline for the console, and both in one printable file."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cache
from hashlib import sha256
from typing import Any, Protocol

from jinja2 import Environment
from markupsafe import Markup
from msgspec import Struct

from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import NOT_REFUSALS
from ledger.rules.events.times import LONG_AGO, stamp
from ledger.rules.events.types import MAX_RECORDS, Unreadable
from ledger.rules.events.values import changed_fields, to_json
from projections.case.reading import Reading, reading
from projections.case.replay import Replay, Replayed, Shift
from projections.case.summaries import statement_words
from projections.case.words.records import EFFECTS, OUTCOMES, Line, error_words, finding, line, statement_place
from projections.case.words.titles import as_words, choice_title, reason_title, state_title
from projections.metrics.figures import duration
from projections.render.pages import templates
from projections.render.readable import difference_html, payload_html, shortened, time_html, told, visible

_WEB_ADDRESS = re.compile(r"https?://[!-~]+", re.IGNORECASE)
_FILTERS = (
    *(time_html, payload_html, difference_html, told, shortened, duration, stamp, changed_fields),
    *(state_title, reason_title, choice_title, as_words, error_words, finding, statement_place),
)


class Limits(Struct, frozen=True):
    """How much of a large case is shown at once."""

    steps: int
    items: int  # Of any list, such as a step's attempts.
    rows: int  # Of a payload.


_WHOLE = Limits(steps=MAX_RECORDS, items=MAX_RECORDS, rows=1_000)


class Links(Protocol):
    """The addresses that a case's page leads to."""

    def case(self, action: str) -> str: ...
    def dead_letter(self, name: str) -> str: ...
    def until(self, n: int) -> str: ...
    def steps(self, offset: int) -> str: ...


class Passage(Struct):
    """A section of the timeline: either a window of doubt, up to and including what ended it, or what lies between."""

    doubt: bool
    start: datetime
    moments: list[Replayed | Shift]
    end: datetime | None = None


def passages(records: Sequence[Replayed]) -> list[Passage]:
    found: list[Passage] = []
    for time, moment in _moments(records):
        doubt = moment.state == "outcome_unknown"
        if not found or found[-1].end or (doubt and not found[-1].doubt):
            found.append(Passage(doubt, time, []))
        found[-1].moments.append(moment)
        # A new attempt makes the state `in_flight`, but the earlier attempt is still in doubt.
        if found[-1].doubt and not doubt and moment.state != "in_flight":
            found[-1].end = time
    return found


def _moments(records: Sequence[Replayed]) -> Iterator[tuple[datetime, Replayed | Shift]]:
    """Each record and shift, with its time on the timeline. A late fact gets the latest time seen before it."""
    latest = LONG_AGO
    for record in records:
        if record.ruling in NOT_REFUSALS and record.type != Unreadable.TYPE:
            latest = max(latest, record.time)
        yield max(latest, record.time), record
        yield from ((shift.time, shift) for shift in record.then)


def reading_html(reading: Reading, limits: Limits = _WHOLE, **values: Any) -> Markup:
    """The upper half of a case. `values` may give its template the `links`, and more that only the console knows."""
    defaults = {"links": None, "offset": 0, "first": None, "holder": None, "choices": True}
    template = case_templates().get_template("case_reading.html")
    return Markup(template.render(defaults | values, reading=reading, limits=limits))


def timeline_html(case: Case, records: Sequence[Replayed], now: datetime, links: Links) -> Markup:
    macros: Any = case_templates().get_template("case_timeline.html").module
    return Markup(macros.timeline(passages(records), _lines(case, records), now, case.entries[-1].n, links))


def _lines(case: Case, records: Sequence[Replayed]) -> dict[int, Line]:
    entries = {each.n: each for each in case.entries}
    return {each.n: line(entries[each.n].data) if each.n in entries else Line("Erased") for each in records}


def case_file(replay: Replay, version: Callable[[int], ContractVersion]) -> str:
    """`version` looks up a contract by its number. The file includes every contract that the case was judged under."""
    numbers = {replay.packet.contract, *(moment.contract for _, moment in _moments(replay.records))}
    count = len(replay.records)
    values = {
        "title": f"Case {replay.action}" + (f", up to record {count}" if count < replay.total else ""),
        "reading": reading_html(reading(replay.case, replay.version, replay.packet), first=replay.records[0]),
        "passages": passages(replay.records),
        "lines": _lines(replay.case, replay.records),
        "versions": list(map(version, sorted(numbers))),
    }
    return case_templates().get_template("case_page.html").render(values, replay=replay)


def file_name(action: str, until: int | None) -> str:
    """Safe in a header and on any disk. If the ID had to be changed for that, a digest keeps two IDs apart."""
    safe = re.sub("[^A-Za-z0-9_-]+", "-", action)[:80]
    name = safe if safe == action else f"{safe.strip('-')}-{sha256(action.encode()).hexdigest()[:8]}".lstrip("-")
    return f"case-{name}{f'.record-{until}' if until else ''}.html"


@cache
def case_templates() -> Environment:
    environment = templates().overlay(finalize=visible)
    environment.filters = environment.filters | {"json": _json, "tally": Counter, "statement": statement_words}
    environment.filters |= {each.__name__: each for each in _FILTERS} | {"css_text": _css_text}
    environment.globals = environment.globals | {"OUTCOMES": OUTCOMES, "EFFECTS": EFFECTS}
    tests = {"web_address": _WEB_ADDRESS.fullmatch, "record": lambda moment: isinstance(moment, Replayed)}
    environment.tests = environment.tests | tests
    return environment


def _json(value: Any) -> str:
    return to_json(value).decode()


def _css_text(text: str) -> str:
    """For a string in a stylesheet, which HTML's escapes do not protect."""
    return re.sub("[^A-Za-z0-9]", lambda match: f"\\{ord(match[0]):06x}", visible(text))
