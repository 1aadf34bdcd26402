"""The time that a camt file covers: what it states, or else what its balances show, and none after it was made."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from consumers.statements.camt.checks import Balance, Page
from consumers.statements.camt.values import day_of, time_of
from consumers.statements.findings import Findings, quoted
from ledger.rules.events.times import LONG_AGO, NEVER
from ledger.rules.statements.rows import OWN_ZONE

_DAY = timedelta(days=1)


def set_period(accounts: Iterable[list[Page]], booked: set[date | None], findings: Findings) -> None:
    """It is the time for which every account is covered. `booked` has the days of the booked rows."""
    start, end, made = LONG_AGO, NEVER, NEVER
    for pages in accounts:
        spans = [page.period or _between_balances(page, booked, findings) for page in pages]
        start = max(start, min((each for each, _ in spans if each), default=LONG_AGO))
        end = min(end, max((each for _, each in spans if each), default=NEVER))
        made = min(made, max(filter(None, (_made(page, findings) for page in pages)), default=NEVER))
    if start >= end:
        findings.flaw("accounts", "its accounts' statements are for different periods, or one ends before it begins")
    else:
        findings.cover(start, end, made)


def _made(page: Page, findings: Findings) -> datetime | None:
    times = []
    for text in filter(None, (page.part.get("CreDtTm"), page.header.get("CreDtTm"))):
        if found := time_of(text, OWN_ZONE):
            times.append(found)
        else:
            _unreadable(page, "CreDtTm", text, findings)
    return min(times, default=None)


def _between_balances(
    page: Page, booked: set[date | None], findings: Findings
) -> tuple[datetime | None, datetime | None]:
    interim = [each for each in page.balances if each.code == "ITBD"]
    openings = _with_code(page, "OPBD", "PRCD") or (interim[:1] if page.ends else []) or _with_code(page, "OPAV")
    closings = _with_code(page, "CLBD") or interim[-1:] or _with_code(page, "CLAV")
    for each in (*openings, *closings):
        if each.time and not _written(each):
            _unreadable(page, f"the date of {each.code}", each.time, findings)
    start = min((_start(each.code, at, booked) for each in openings if (at := _written(each))), default=None)
    end = min((_end(each.code, at, booked) for each in closings if (at := _written(each))), default=None)
    if not (start and end) and any(page.stated_times):
        _unreadable(page, "FrToDt", " to ".join(page.stated_times), findings)
    return start, end


def _with_code(page: Page, *codes: str) -> list[Balance]:
    return [each for each in page.balances if each.code in codes]


def _written(balance: Balance) -> date | None:
    """A day, or a time where the balance has one."""
    if "T" in balance.time:
        return time_of(balance.time, OWN_ZONE)
    return day if (day := day_of(balance.time)) and 1900 < day.year < 2200 else None


def _start(code: str, at: date, booked: set[date | None]) -> datetime:
    """`PRCD` closes the day before the first, unless rows of its day show that the bank gives it the first's date."""
    if isinstance(at, datetime) and (code == "ITBD" or at.time() != time()):
        return _rounded(at)
    day = at.date() if isinstance(at, datetime) else at
    is_over = code == "ITBD" or (code == "PRCD" and day not in booked)
    return _midnight(day + _DAY if is_over else day)


def _end(code: str, at: date, booked: set[date | None]) -> datetime:
    """A day's interim balance leaves that day open. A time of 00:00 stands for its day only if that day has rows."""
    if not isinstance(at, datetime):
        return _midnight(at if code == "ITBD" else at + _DAY)
    if at.time() == time() and code != "ITBD" and at.date() in booked:
        return _midnight(at.date() + _DAY)
    return _rounded(at)


def _rounded(at: datetime) -> datetime:
    return at.replace(second=0, microsecond=0) + timedelta(minutes=1) if at.minute == 59 else at


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), OWN_ZONE)


def _unreadable(page: Page, what: str, text: str, findings: Findings) -> None:
    findings.flaw("period", f"{page.name}: {what}, {quoted(text)}, is no time, so its period is not known")
