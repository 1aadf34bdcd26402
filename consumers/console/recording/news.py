"""What has happened to a case since a page showed it."""

from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import replace

from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import Entry
from ledger.rules.events.types import Data, Decision, Heartbeat, Note, Usage

_RECENT = timedelta(hours=1)


def last_news(case: Case, version: ContractVersion, now: datetime, seen: int, actor: str) -> int:
    """The number of the last record that the person must see before they record anything, or 0.

    It is what the rules call news, and also every decision and a colleague's note.
    """
    later = since(case, seen)
    if not later:
        return 0
    by_rules = case.decision_context(Decision(actor=actor, choice="hold", reason="-"), version, now).news_n
    by_people = (each.n for each in later if type(each.data) is Decision or _is_colleagues_note(each.data, actor))
    return max([by_rules if by_rules > seen else 0, *by_people])


def since(case: Case, seen: int) -> list[Entry[Any]]:
    return [each for each in case.entries[seen:] if not each.refused and type(each.data) not in (Heartbeat, Usage)]


def recent_twin(case: Case, data: Data, now: datetime) -> Entry[Any] | None:
    """The same record, made a little earlier. Back may load a fresh form, which the browser then fills as before."""
    recent = (each for each in reversed(case.entries) if type(each.data) is type(data) and now - each.time < _RECENT)
    return next((each for each in recent if not each.refused and _unseen(each.data) == _unseen(data)), None)


def _unseen(data: Data) -> Data:
    return replace(data, seen=None) if isinstance(data, Decision) else data


def _is_colleagues_note(data: Data, actor: str) -> bool:
    return isinstance(data, Note) and data.actor != actor
