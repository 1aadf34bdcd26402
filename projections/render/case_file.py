"""A case as HTML: its packet and its timeline for the console, and both in one printable file."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from jinja2 import Environment
from markupsafe import Markup
from msgspec import Struct

from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import NOT_REFUSALS
from ledger.rules.events.times import LONG_AGO, stamp
from ledger.rules.events.types import Unreadable
from ledger.rules.events.values import changed_fields, to_json
from projections.case.packet import Packet
from projections.case.replay import Replay, Replayed, Shift
from projections.case.summaries import statement_words
from projections.case.words.titles import choice_title, reason_title, state_title
from projections.metrics.figures import duration
from projections.render.pages import templates
from projections.render.readable import payload_html, shortened, time_html, told, visible

_WEB_ADDRESS = re.compile(r"https?://[!-~]+", re.IGNORECASE)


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


def packet_html(packet: Packet, *, choices: bool = True, case_url: Callable[[str], str] | None = None) -> Markup:
    """`choices=False` leaves out the list of choices, for a page that offers them as forms.

    `case_url` gives the address of another action's case.
    """
    return Markup(_macros().packet(packet, choices, case_url))


def timeline_html(replay: Replay, until_url: Callable[[int], str] | None = None) -> Markup:
    """`until_url` gives the address of the case as it stood at a record."""
    return Markup(_macros().timeline(passages(replay.records), replay.packet.now, until_url, False))


def case_file(replay: Replay, version: Callable[[int], ContractVersion]) -> str:
    """`version` looks up a contract by its number. The file includes every contract that the case was judged under."""
    numbers = {replay.packet.contract, *(moment.contract for _, moment in _moments(replay.records))}
    page = case_templates().get_template("case_page.html")
    return page.render(replay=replay, passages=passages(replay.records), versions=list(map(version, sorted(numbers))))


def _macros() -> Any:
    return case_templates().get_template("case.html").module


@cache
def case_templates() -> Environment:
    environment = templates().overlay(finalize=visible)
    environment.filters = environment.filters | {"json": _json, "duration": duration, "tally": Counter, "stamp": stamp}
    environment.filters |= {"changed_fields": changed_fields, "statement": statement_words}
    shared = (time_html, payload_html, told, shortened, state_title, reason_title, choice_title)
    environment.filters |= {each.__name__: each for each in shared}
    tests = {"web_address": _WEB_ADDRESS.fullmatch, "record": lambda moment: isinstance(moment, Replayed)}
    environment.tests = environment.tests | tests
    return environment


def _json(value: Any) -> str:
    return to_json(value).decode()
