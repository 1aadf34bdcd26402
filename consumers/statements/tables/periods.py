"""The period that a table states in its titles and footers. What may be one, and cannot be read, is a flaw."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from consumers.statements.findings import Findings, quoted
from consumers.statements.tables.dates import is_date, read_dates
from ledger.rules.events.times import LONG_AGO, NEVER
from ledger.rules.statements.rows import OWN_ZONE

MAX_REMARKS = 1_000
_MAX_TEXT = 1_000
_DAY = timedelta(days=1)
_ADVICE = "if you have checked that the file covers the whole period, give --trust-file"

_RULED = re.compile(r"\W{12,}")
_NAMED = r"(?:jan|ene|f.[bv]|m.r|mrz|mrt|a[pbv]r|m[ae][iy]|ju[nli]|a[ugo][gouû]|sep|o[ck]t|nov|d.[cz])\w{0,7}\.?"
_MONTH = r"[^\W\d_]{3,10}\.?"
_DATE = re.compile(
    rf"(?<![^\W_])(?<!\d[./])(?P<day>\d{{4}}[-/.]\d\d?[-/.]\d\d?|20\d\d[01]\d[0-3]\d"
    rf"|\d\d?(?P<mark>[-/.]) ?\d\d?(?P=mark) ?(?:\d{{4}}|\d\d)"
    rf"|\d\d?(?:\.|st|nd|rd|th|er)?[ -]?(?:de |of )?{_MONTH}[ ,-]*(?:de )?(?:\d{{4}}|(?<=-)\d\d)"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}})(?!\d)"
    r"(?:(?:T|,? (?:at |um )?)(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::\d\d(?:\.\d+)?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?(?: ?(?:Z|UTC|GMT|Uhr|(?-i:[A-Z]{1,3}[SDE]T))\b)?(?:[+-]\d\d:\d\d)?)?",
    re.I,
)
_PERIOD = r"(?:\w*zeitraum|\w*p.riode|per.odo|period|date range|time ?frame)"
_FROM = r"from|von|ab|seit|since|desde|depuis|vanaf|start(?:ing)?|begin(?:n|ning)?|d.but"
_TO = r"to|until|till|through|thru|bis(?: zum| einschl\w*\.?)?|jusqu.au|hasta|tot(?: en met)?|t/m|end(?:e|ed|ing)?|fin"
_DASH = r"[-\u2010-\u2015~]+|\.{2,3}"
_AFTER = r"(?: ?(?:date|datum|on|am|at|le|el|op|the|dem))*\W*$"
_JOINT = rf"(?:{_DASH}|\b(?:{_TO}|au|al|a|and|und)\b)"
_JOINS = re.compile(rf"\W*(?:{_DASH}|[/_]|(?:date |datum |period )?(?:{_TO}|au|al|a|and|und){_AFTER})\W*$", re.I)
_MADE = r"generated|exported|created|printed|downloaded|erstellt|exportiert|gedruckt|aangemaakt|g.n.r. |generado"
_BALANCE = r"(?:\w*saldo|\w*bestand|kontostand|balance|solde)"
_ON = r"(?: (?:vom|am|per|zum|on|at|as of|as at|au|al|a|op|le))?\W*$"
_OPENING = r"anfangs|begin|(?:alter|opening|starting|beginning|previous|ancien) "
_KINDS = {
    "made": re.compile(
        rf"(?<!account )(?<!konto )\b(?:{_MADE}|(?:export|creation|print|download|erstell\w*?|druck) ?dat(?:e|um))"
        rf"(?: by \S+)?{_AFTER}",
        re.I,
    ),
    "start": re.compile(rf"\b(?:{_FROM}){_AFTER}", re.I),
    "end": re.compile(rf"\b(?:{_TO}){_AFTER}", re.I),
    "opened": re.compile(rf"\b(?:(?:{_OPENING}){_BALANCE}|{_BALANCE} (?:initial|inicial|anterior)){_ON}", re.I),
    "dated": re.compile(
        r"(?:^\W*dat(?:e|um)|\b(?:statement date|as (?:of|at)|stichtag|auszug vom))\W*$"
        rf"|\b(?:{_BALANCE}(?: final)?|stand){_ON}",
        re.I,
    ),
}
_TERMS = re.compile(
    r"zins(?:satz|sätze|en)\b|entgelt|gebühr|kontoführung|\binterest (?:rates?|period|from|for)\b"
    r"|\b(?:fees?|charges)\b",
    re.I,
)
_OF_THE_FILE = re.compile(r"statement|auszug|ums[aä]tz|buchung|transaction|export|saldo|kontostand|balance", re.I)
_ENDS = rf"(?P<joint> ?{_JOINT} ?)"
# Each finds a period that gives its year only once, and has the words for it in full.
_SHORT_PERIODS = [
    (re.compile(rf"(?<![\w./-])(?<!\d ){pattern}(?P<year>\d{{4}})(?!\d)", re.I), in_full)
    for pattern, in_full in (
        (rf"(\d\d?\.\d\d?)\.?{_ENDS}(\d\d?\.\d\d?\.)", r"\1.\g<year> - \3\g<year>"),
        (rf"({_NAMED} \d\d?){_ENDS}({_NAMED} \d\d?),? ", r"\1, \g<year> - \3, \g<year>"),
        (rf"(\d\d?\.? {_NAMED}){_ENDS}(\d\d?\.? {_NAMED}),? ", r"\1 \g<year> - \3 \g<year>"),
    )
]
_LABELLED = re.compile(rf"\W*(?:\w+ )?{_PERIOD}\b", re.I)
_LABEL_BEFORE = re.compile(rf"\b{_PERIOD}\W*$", re.I)
_ONE_MONTH = re.compile(rf"{_LABELLED.pattern}\W*(?P<month>{_MONTH} \d{{4}}|\d\d?[./-]\d{{4}}|\d{{4}}-\d\d)\W*", re.I)
_SHORT_START = re.compile(rf"(?<![\w./-])\d\d?(?:st|nd|rd|th|[./]\d\d?)?\.?(?: {_MONTH})? ?{_JOINT} ?$", re.I)
_SHORT_END = re.compile(rf"\W*(?:\b(?:{_TO})\b|(?:{_DASH}) ?(?:\d|today|heute|now))", re.I)
_NO_YEARS = re.compile(
    rf"\b\d\d?[./]\d\d?\.? ?{_JOINT} ?\d\d?[./]\d\d?\b|\b\d\d? ?{_JOINT} ?\d\d?, \d{{4}}"
    rf"|\b(?:\d\d?\.? {_NAMED}(?: \d\d)?|{_NAMED} \d\d?) ?{_JOINT} ?(?:\d\d?\.? {_NAMED}|{_NAMED} \d)"
    rf"|^\W*(?:from|von|vom)\W+(?:{_MONTH} )?\d.{{0,20}}{_JOINT}",
    re.I,
)
_ONLY_WORDS = re.compile(
    rf"(?:\W|\b(?:{_PERIOD}|{_FROM}|{_TO}|{_MADE}|statement|date|datum|vom|du|au|del|al|van|on|am)\b)*+", re.I
)


class Remark(NamedTuple):
    """A line that is no payment."""

    number: int
    text: str
    summary: str = ""
    """Its kind, if it gives a total or a balance."""


class _Bound(NamedTuple):
    kind: str
    found: re.Match[str]
    remark: Remark


def text_of(cells: Sequence[str]) -> str:
    """A ruled line becomes one dash, since the patterns are slow on long runs of punctuation."""
    text = _RULED.sub(" - ", " ".join(" ".join(cells).split()))[:_MAX_TEXT]
    for short, in_full in _SHORT_PERIODS:
        text = short.sub(in_full, text)
    return text


def may_tell_period(text: str) -> bool:
    if _TERMS.search(text) and not _OF_THE_FILE.search(text):  # Interest and fees have periods of their own.
        return False
    return bool(_DATE.search(text) or _LABELLED.match(text) or _NO_YEARS.search(text))


def is_only_period(cells: Sequence[str]) -> bool:
    """Whether a line says nothing but `Period`, `From` or the like, and dates. A payment has more."""
    if not next(filter(None, cells))[0].isalpha():
        return False
    text = text_of(cells)
    words = _DATE.sub(" ", text)
    return bool(_ONE_MONTH.fullmatch(text) or (words != text and words.strip() and _ONLY_WORDS.fullmatch(words)))


def set_period(remarks: Sequence[Remark], days: Sequence[str], order: str | None, findings: Findings) -> None:
    """`days` has the cells of the date's column, which may show the order of day and month."""
    bounds = [bound for remark in remarks for bound in _bounds(remark)]
    times: dict[str, list[datetime]] = {kind: [] for kind in _KINDS}
    stated_in: dict[tuple[str, datetime], Remark] = {}
    for bound, day in zip(bounds, _days(bounds, days, order, findings), strict=False):
        if day is None or bound.kind == "unclear":
            _unclear(bound.remark, findings)
        else:
            times[bound.kind].append(_time(bound, day))
            stated_in[bound.kind, times[bound.kind][-1]] = bound.remark
    wordy = [each for each in remarks if not each.summary and not _dates_in(each.text)]
    for remark in wordy:
        if first := _month_in(remark.text):
            times["start"].append(datetime.combine(first, time(), OWN_ZONE))
            times["end"].append((times["start"][-1] + 31 * _DAY).replace(day=1))
            stated_in |= {(kind, times[kind][-1]): remark for kind in ("start", "end")}
    for remark in wordy:
        if not (times["start"] and times["end"]) and (_LABELLED.match(remark.text) or _NO_YEARS.search(remark.text)):
            _unclear(remark, findings)
    # A balance may bear the first or last day with rows, so its date counts only where that end is not stated.
    start = max(times["start"], default=min(times["opened"], default=LONG_AGO))
    end = min(times["end"], default=max(times["dated"], default=NEVER))
    if start >= end:
        begins = stated_in.get(("start", start)) or stated_in["opened", start]
        _at_odds(begins, stated_in.get(("end", end)) or stated_in["dated", end], findings)
        start, end = LONG_AGO, NEVER
    findings.cover(start, end, min(times["made"], default=NEVER))


def _at_odds(begins: Remark, ends: Remark, findings: Findings) -> None:
    if begins == ends:
        _unclear(begins, findings)
        return
    lines = " and ".join(f"{findings.place(each.number)}: {quoted(each.text)}" for each in sorted((begins, ends)))
    findings.flaw("period", f"{lines} state periods that do not overlap; {_ADVICE}")


def _dates_in(text: str) -> list[re.Match[str]]:
    """With figures only, a day that does not exist counts too, so that it is not passed over."""
    return [each for each in _DATE.finditer(text) if is_date(each["day"]) or not re.search(r"[^\W\d]", each["day"])]


def _bounds(remark: Remark) -> list[_Bound]:
    """The words before a date say what it is. Two dates that are joined, or stand side by side, are a period."""
    text, dates = remark.text, _dates_in(remark.text)
    leads = [text[dates[place - 1].end() if place else 0 : each.start()] for place, each in enumerate(dates)]
    kinds = [_kind(lead, remark) for lead in leads]
    for place in range(1, len(dates)):
        is_joined = _JOINS.match(leads[place]) or not (leads[place].strip() or remark.summary)
        if is_joined and kinds[place - 1] not in ("made", "paired"):
            kinds[place - 1 : place + 1] = "start", "paired"
        elif kinds[place - 1] in ("", "start") and not (kinds[place] or remark.summary):
            kinds[place] = "unclear" if all(is_date(each["day"]) for each in dates[place - 1 : place + 1]) else ""
    if dates and not remark.summary:
        if kinds[-1] != "paired" and (_SHORT_START.search(leads[-1]) or _SHORT_END.match(text, dates[-1].end())):
            kinds[-1] = "unclear"
        elif _LABELLED.match(text) and not {"start", "end"}.intersection(kinds):
            kinds[0] = "unclear"
    pairs = zip(kinds, dates, strict=True)
    return [_Bound("end" if kind == "paired" else kind, found, remark) for kind, found in pairs if kind]


def _kind(lead: str, remark: Remark) -> str:
    if remark.summary in ("opening", "closing", "balance"):
        return "opened" if remark.summary == "opening" else "dated"
    if _LABEL_BEFORE.search(lead):
        return "unclear"
    return next((kind for kind, words in _KINDS.items() if words.search(lead)), "")


def _days(bounds: list[_Bound], column: Sequence[str], order: str | None, findings: Findings) -> list[date | None]:
    """None at all if the order of day and month is not settled."""
    cells = [each.found["day"] for each in bounds]
    for known in (cells, [*cells, *set(column)]):
        if (days := read_dates(known, [0] * len(known), order, Findings())) is not None:
            return days
    read_dates(cells, [each.remark.number for each in bounds], order, findings)
    return []


def _time(bound: _Bound, day: date) -> datetime:
    """A last day is included. Of the day on which a file was made, nothing is certain."""
    found, midnight = bound.found, datetime.combine(day, time(), OWN_ZONE)
    if found["hour"] is None:
        return midnight + _DAY if bound.kind in ("end", "dated") else midnight
    hour, minute = int(found["hour"]), int(found["minute"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].lower() == "p")
    return midnight + timedelta(hours=hour, minutes=minute + (minute == 59 and bound.kind in ("end", "dated")))


def _month_in(text: str) -> date | None:
    if (found := _ONE_MONTH.fullmatch(text)) is None:
        return None
    month = found["month"]
    first = f"{month}-01" if month[:4].isdigit() else "1 " + re.sub(r"[./-]", " ", month)
    return (read_dates([first], [0], "dmy", Findings()) or [None])[0]


def _unclear(remark: Remark, findings: Findings) -> None:
    said = f"{quoted(remark.text)} seems to state a period, which cannot be read for certain"
    findings.flaw("period", f"{findings.place(remark.number)}: {said}; {_ADVICE}")
