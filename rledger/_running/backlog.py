"""Which of the due actions a runner takes next. It does no I/O, and is told the time."""

import random
from collections import Counter, OrderedDict
from dataclasses import dataclass
from itertools import count, islice

from msgspec.structs import replace

from rledger._wire import Run, Runs

Lane = tuple[str, str]
"""Actions that would wait for the same thing: a destination or, while none is known, a workflow's own code."""

Tried = dict[str, tuple[str, int | None]]
"""By action: its situation at its last run, and how many records that run left it with."""

SLOW_AFTER = 1.0
_CHOICE_WHEN_SHARED = 256


@dataclass
class Running:
    run: Run
    lane: Lane
    began: float
    listed_again: Run | None = None
    is_reporting: bool = False
    """The function has ended with something like `SystemExit`, which is being recorded."""


class Backlog:
    """At most `concurrency` runs share a lane. So do all lanes together, but a slow run no longer counts for that."""

    def __init__(self, concurrency: int, tried: Tried) -> None:
        self.concurrency = concurrency
        self.running: dict[str, Running] = {}
        self.is_shared = False
        """Whether another runner has been noticed. Two that both took the oldest action would meet every time."""
        self._lines: dict[tuple[int, Lane], OrderedDict[str, Run]] = {}  # By priority and lane. None is empty.
        self._waiting: dict[str, Run] = {}  # All that is in those lines.
        self._held: dict[str, tuple[float, Run]] = {}  # Each with the time from which it may be taken.
        self._tried = tried
        self._turns, self._last_turn = count(1), Counter[Lane]()

    @property
    def is_idle(self) -> bool:
        return not (self.running or self._waiting or self._held)

    def update(self, listed: Runs, now: float) -> None:
        gone = listed.gone
        if gone is None:
            gone = list({*self._waiting, *self._held, *self._tried} - {run.action for run in listed.runs})
        for action in gone:
            self.is_shared |= action in self._waiting
            self._remove(action)
            self._tried.pop(action, None)
            if running := self.running.get(action):
                running.listed_again = None
        for run in listed.runs:
            if running := self.running.get(run.action):
                running.listed_again = run
            else:
                self._add(run, now)
        for action in [action for action, (free, _) in self._held.items() if free <= now]:
            self._join_line(self._held.pop(action)[1])

    def take(self, now: float) -> Run | None:
        """The next action to run, if there is room. Within a priority, the lanes take turns."""
        if sum(now - each.began < SLOW_AFTER for each in self.running.values()) >= self.concurrency:
            return None
        in_lane = Counter(each.lane for each in self.running.values())
        with_room = [(priority, lane) for priority, lane in self._lines if in_lane[lane] < self.concurrency]
        if not with_room:
            return None
        priority, lane = max(with_room, key=lambda line: (line[0], -self._last_turn[line[1]]))
        line = self._lines[priority, lane]
        place = random.randrange(min(len(line), _CHOICE_WHEN_SHARED)) if self.is_shared else 0
        run = next(islice(line.values(), place, None))
        self._remove(run.action)
        self.running[run.action], self._last_turn[lane] = Running(run, lane, now), next(self._turns)
        return run

    def admit(self, action: str, destination: str) -> bool:
        """Moves a run to the lane of the destination that it is about to call, if there is room."""
        running, lane = self.running[action], ("destination", destination)
        if running.lane != lane and sum(each.lane == lane for each in self.running.values()) >= self.concurrency:
            return False
        running.lane = lane
        return True

    def finish(self, action: str, seen: int | None, now: float) -> None:
        """The action is not run again until its situation changes. `seen` is None if the run failed."""
        self._tried[action] = self.running[action].run.situation, seen
        self.drop(action, now)

    def put_back(self, action: str, now: float, *, destination: str | None = None, wait: float = 0) -> None:
        """For a run that was cut short."""
        running = self.running.pop(action)
        run = running.listed_again or running.run
        self._tried.pop(action, None)
        self._add(replace(run, destination=destination or run.destination, wait=wait), now)

    def drop(self, action: str, now: float) -> None:
        """Forgets the run. The action comes back only if the ledger lists it again, or has done so meanwhile."""
        running = self.running.pop(action)
        if running.listed_again:
            self._add(running.listed_again, now)

    def _add(self, run: Run, now: float) -> None:
        situation, left_with = self._tried.get(run.action, (None, None))
        waiting = self._waiting.get(run.action)
        if waiting and (waiting.seen, waiting.situation) == (run.seen, run.situation):
            return
        self._remove(run.action)
        if run.situation == situation:
            return
        if run.wait and run.seen != left_with:  # Otherwise the run that seems to be under way was ours.
            self._held[run.action] = now + run.wait, run
        else:
            self._join_line(run)

    def _join_line(self, run: Run) -> None:
        self._waiting[run.action] = self._lines.setdefault(_line_of(run), OrderedDict())[run.action] = run

    def _remove(self, action: str) -> None:
        self._held.pop(action, None)
        if run := self._waiting.pop(action, None):
            line = self._lines[_line_of(run)]
            del line[action]
            if not line:
                del self._lines[_line_of(run)]


def suspects(listed: Runs, most: int) -> set[str]:
    """If the last runner died of an action before it came to a step, that is among the oldest that have none due."""
    by_line: dict[tuple[int, Lane], list[str]] = {}
    for run in listed.runs:
        if run.destination is None:
            by_line.setdefault(_line_of(run), []).append(run.action)
    return {action for line in by_line.values() for action in line[:most]}


def _line_of(run: Run) -> tuple[int, Lane]:
    return run.priority, ("destination", run.destination) if run.destination else ("workflow", run.workflow)
