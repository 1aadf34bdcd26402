"""Reads what the metrics are made from, as it stands at one instant. Times are microseconds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import partial
from sys import intern
from typing import Any

import msgspec
from msgspec import Struct

from ledger.application import RecoveryLedger
from ledger.errors import LedgerError
from ledger.rules import reasons
from ledger.rules.choices import CHOICES
from ledger.rules.contract.model import Contract
from ledger.rules.events.times import micros
from projections.queries.search import breaches
from projections.tables.collect import Remark
from projections.tables.episodes import BLOCKER, Episode, Stretch
from projections.tables.metric_rows import StoredBreach
from projections.tables.overlay import Queries
from projections.tables.reading import reading_metrics
from projections.tables.sql_views import open_now

SECOND = 1_000_000
DAY = 86_400 * SECOND
GROUPINGS = ("workflow", "destination", "reason", "category")
_RESOLVING = tuple(name for name, choice in CHOICES.items() if choice.resolves)

_decode_ahead = msgspec.json.Decoder(tuple[list[Episode], list[Stretch]]).decode


class Life(Struct, frozen=True):
    """The time that the ledger knows about."""

    first: int
    last: int
    """When the last action or episode began."""
    now: int
    """The clock, or the last record's time if that is later."""


class Window(Struct, frozen=True):
    """It includes `start` and excludes `end`. Either may be left open."""

    start: int | None = None
    end: int | None = None

    @classmethod
    def between(cls, start: datetime | None, end: datetime | None) -> Window:
        if start and end and start >= end:
            raise LedgerError("the window is empty: `from` must be before `to`")
        return cls(micros(start) if start else None, micros(end) if end else None)

    def __contains__(self, time: int) -> bool:
        return (self.start is None or self.start <= time) and (self.end is None or time < self.end)

    def counted(self, life: Life) -> tuple[int, int]:
        """The part of the window that daily rates are about. Nothing is known of a day outside the ledger's life."""
        start = life.first if self.start is None else max(self.start, life.first)
        end = life.now if self.end is None else min(self.end, life.now)
        if self.start is None and self.end is None:  # A history that ended long ago is not thinned by the days since.
            end = min(end, start + ((life.last - start) // DAY + 1) * DAY)
        return start, max(start, end)

    def days(self, life: Life) -> float:
        """The days that daily rates are divided by.

        It is at least one, so that ten busy minutes are not scaled up to a whole day, unless less was asked for.
        """
        start, end = self.counted(life)
        least = DAY if self.start is None or self.end is None else min(self.end - self.start, DAY)
        return max(end - start, least) / DAY


class ActionSummary(Struct, gc=False):
    """What the metrics need from a row of `summaries`. Here `state` is filled in for an open action too."""

    action: str
    workflow: str
    priority: int
    opened: int
    latest: int
    state: str
    planned: int
    attempts: int
    attempted: int
    known_n: int
    reopened: int
    harmed: int
    duplicated: int | None
    destinations: str
    without_same: str | None
    open_case: OpenCase | None = None
    """None once it is closed."""


class OpenCase(Struct, gc=False):
    """Who owns an open action, and why it is open."""

    state: str
    reason: str
    next: str
    owner: str
    waited: int  # How many times `respond_within` has run out.
    due: int | None
    by_exception: int

    def owner_can_act(self, contract: Contract) -> bool:
        """Whether its owner has anyone who may make a decision that moves it on."""
        if self.owner in contract.operations.away:
            return False
        role = contract.roles.get(self.owner)
        members = role.members if role else (self.owner,)
        if self.next == "provide_information":  # Anyone may provide information, whatever their role.
            return bool(members)
        choices = _RESOLVING
        if self.next == "decide":
            choices = reasons.of_queued_case(self.reason, self.state, by_exception=bool(self.by_exception)).lifted_by
        return any(contract.allows(member, choice) for member in members for choice in choices)


class History(Struct):
    now: int
    contract: Contract
    closings: dict[str, list[int]] = {}
    """For each blocker, the times at which its last case left it."""
    actions: dict[str, ActionSummary] = {}
    episodes: list[Episode] = []
    doubts: list[Stretch] = []
    remarks: list[Remark] = []
    breaches: dict[str, list[StoredBreach]] = {}

    def moment(self, action: str) -> int:
        """The time that counts as now for this action: `now`, or its last record's time if that is later."""
        return max(self.now, self.actions[action].latest)

    def waited(self, episode: Episode) -> int:
        return (self.moment(episode.action) if episode.ended is None else episode.ended) - episode.began

    def split(self, by: str) -> dict[str, History]:
        """A history for each group. An action can be in several: by its episodes, workflow or destinations."""
        groups: dict[str, History] = defaultdict(partial(History, self.now, self.contract, self.closings))
        names: dict[str, tuple[str, ...]] = {}
        for action, summary in self.actions.items():
            stated = {"workflow": summary.workflow, "destination": summary.destinations}.get(by)
            names[action] = tuple(map(intern, stated.split("\n"))) if stated else ()
        for episode in self.episodes:
            own = names[episode.action]
            name = own[0] if by == "workflow" else getattr(episode, by)
            if by == "destination" and own and name not in own:
                name = own[0]  # The episode was about the whole action, so it has no destination of its own.
            groups[name].episodes.append(episode)
            if name not in names[episode.action]:
                names[episode.action] += (name,)
        for action, summary in self.actions.items():
            for name in names[action]:
                groups[name].actions[action] = summary
                if action in self.breaches:
                    groups[name].breaches[action] = self.breaches[action]
        for doubt in self.doubts:
            for name in names[doubt.action]:
                groups[name].doubts.append(doubt)
        for remark in self.remarks:
            for name in names[remark.action]:
                groups[name].remarks.append(remark)
        return dict(sorted(groups.items()))


def read_history(ledger: RecoveryLedger, now: datetime) -> History:
    history = History(micros(now), ledger.contract_version().contract)
    stays: dict[str, list[tuple[int, int | None]]] = defaultdict(list)

    def add_stretches(stretches: Iterable[Stretch]) -> None:
        for each in stretches:
            if each.kind == BLOCKER:
                stays[each.name].append((each.began, each.ended))
            else:
                history.doubts.append(each)

    with reading_metrics(ledger) as tx:
        history.actions = _summaries(tx, history.now)
        history.episodes = [Episode(*row) for row in _interned_rows(tx, "SELECT * FROM episodes")]
        remarks = _interned_rows(tx, "SELECT * FROM remarks ORDER BY time, action, n, place")
        history.remarks = [Remark(*row) for row in remarks]
        add_stretches(Stretch(*row) for row in _interned_rows(tx, "SELECT * FROM stretches"))
        for _, _, episodes, stretches in unfinished_episodes(tx, history.now):
            history.episodes += episodes
            add_stretches(stretches)
        history.breaches = breaches(tx)
    history.closings = {blocker: _closings(periods) for blocker, periods in stays.items()}
    return history


def unfinished_episodes(tx: Queries, now: int) -> Iterator[tuple[int, int, list[Episode], list[Stretch]]]:
    """For each action: its priority, its `moment`, and the episodes and stretches in its `ahead` column.

    That column is a forecast, so whatever it has for a time after the moment is left out here.
    """
    statement = "SELECT priority, latest, ahead FROM summaries WHERE ahead_from <= ? OR ahead_from <= latest"
    for priority, latest, ahead in tx.stream(statement, [now]):
        moment = max(now, latest)
        episodes, stretches = _decode_ahead(ahead)
        for episode in episodes:
            episode.ended, episode.review = _if_reached(episode.ended, moment), _if_reached(episode.review, moment)
            episode.escalated = _if_reached(episode.escalated, moment)
        for stretch in stretches:
            stretch.ended = _if_reached(stretch.ended, moment)
        begun = [each for each in episodes if each.began <= moment]
        yield priority, moment, begun, [each for each in stretches if each.began <= moment]


def released_by(ledger: RecoveryLedger, blocker: str, seq: int, then: datetime, now: datetime) -> list[str]:
    """The actions that may have left this blocker since `then`, when the store had `seq` records.

    They are those with a record after `seq`, whatever its date, and those that the clock or a contract has freed.
    """
    with reading_metrics(ledger) as tx:
        rows = tx.rows(
            "SELECT action FROM stretches WHERE kind = ? AND name = ?"
            " AND action IN (SELECT originator_id FROM stored_events WHERE notification_id > ?)",
            [BLOCKER, blocker, seq],
        )
        stretches = (each for *_, own in unfinished_episodes(tx, micros(now)) for each in own)
        stays = (each for each in stretches if each.kind == BLOCKER and each.name == blocker)
        ended = {each.action for each in stays if (each.ended or 0) >= micros(then)}
    return sorted(ended.union(action for (action,) in rows))


def _if_reached(time: int | None, moment: int) -> int | None:
    return None if time is None or time > moment else time


def _summaries(tx: Queries, now: int) -> dict[str, ActionSummary]:
    columns = ", ".join(ActionSummary.__struct_fields__[:-1])
    summaries = {row[0]: ActionSummary(*row) for row in _interned_rows(tx, f"SELECT {columns} FROM summaries")}
    columns = ", ".join(OpenCase.__struct_fields__)
    for action, *row in _interned_rows(tx, f"SELECT action, {columns} FROM ({open_now(str(now))}) AS open"):
        case = summaries[action].open_case = OpenCase(*row)
        summaries[action].state = case.state
    return summaries


def _interned_rows(tx: Queries, statement: str) -> Iterator[list[Any]]:
    """Rows that share one copy of each text, which halves the memory that a long history takes."""
    return ([intern(value) if value.__class__ is str else value for value in row] for row in tx.stream(statement))


def _closings(stays: list[tuple[int, int | None]]) -> list[int]:
    """Merges a blocker's overlapping stays, and returns when each merged period ended."""
    closings: list[int] = []
    for began, ended in sorted(stays, key=lambda stay: stay[0]):
        until = closings.pop() if closings and began <= closings[-1] else began
        if ended is None:
            break
        closings.append(max(until, ended))
    return closings
