"""Turns a run into the ledger's facts.

A fact's ID comes from its action, step, attempt and kind alone. A later export of the same run therefore gives the
same IDs for what was known before, and the store skips them. So the way that IDs are made must never change.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path
from typing import Any

from msgspec import Struct

from consumers.importers.runs import RunAttempt, RunStep, WorkflowRun
from ledger.rules.events.types import MAX_STEPS
from ledger.rules.events.values import natural
from ledger.rules.state.step import default_key

REPEATED = "work_repeated"
_MAX_ACTION, _MAX_STEP = 230, 160  # Each leaves room, within a name's limit, for what is appended to it.
_NOT_IN_NAMES = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Options(Struct, frozen=True, kw_only=True):
    """What the user knows and a history does not say. Steps are named by patterns such as `get_*`."""

    read_only: tuple[str, ...] = ()
    keyed: tuple[str, ...] = ()
    destinations: Mapping[str, str] = {}
    workflow: str | None = None

    def reads(self, step: RunStep) -> bool:
        return any(_matches(step.kind, pattern) for pattern in self.read_only)

    def is_keyed(self, step: RunStep) -> bool:
        return any(_matches(step.kind, pattern) for pattern in self.keyed)

    def destination(self, step: RunStep) -> str:
        return next((name for pattern, name in self.destinations.items() if _matches(step.kind, pattern)), "default")

    def unmatched(self, runs: list[WorkflowRun]) -> list[str]:
        kinds = {step.kind for run in runs for step in run.steps}
        patterns = dict.fromkeys((*self.read_only, *self.keyed, *self.destinations))
        return [pattern for pattern in patterns if not any(_matches(kind, pattern) for kind in kinds)]


def _matches(kind: str, pattern: str) -> bool:
    return kind == pattern or fnmatchcase(kind, pattern)


class Fact(Struct, frozen=True, kw_only=True):
    """A CloudEvent."""

    specversion: str = "1.0"
    id: str
    source: str
    type: str
    subject: str
    time: datetime
    data: dict[str, Any]


class ImportedAction(Struct, frozen=True):
    """A run as an action. A run with more steps than an action may have is split into several."""

    action: str
    run: WorkflowRun
    steps: dict[str, RunStep]

    def repeats(self, options: Options) -> dict[str, str]:
        return {name: step.repeats for name, step in self.steps.items() if step.repeats and not options.reads(step)}


def actions_of(run: WorkflowRun) -> list[ImportedAction]:
    action, named = _fit(f"{run.engine}:{run.id}", _MAX_ACTION), list(_named(run.steps))
    parts = [dict(named[start : start + MAX_STEPS]) for start in range(0, len(named) or 1, MAX_STEPS)]
    return [ImportedAction(action if n == 1 else f"{action}:part{n}", run, steps) for n, steps in enumerate(parts, 1)]


def facts_of(imported: ImportedAction, options: Options) -> list[Fact]:
    """In the order of time, so that none is a late fact."""
    run, writer = imported.run, _Writer(imported)
    plan = {
        "workflow": options.workflow or _fit(run.workflow or run.engine, _MAX_ACTION),
        "execution": _fit(run.execution or Path(run.file).name, _MAX_ACTION),
        "open": True,
    }
    writer.write("action.prepared", run.started, plan)
    for name, step in imported.steps.items():
        writer.step(name, step, options)
    if run.ended:
        # The exception and the seal are dated after all else. Otherwise an attempt after the exception would be a
        # breach, and a step added after the seal would change the plan.
        last = max(run.ended, *(fact.time for fact in writer.facts))
        if repeats := imported.repeats(options):
            name, why = next(iter(repeats.items()))
            message = f"This step may have been done before: {why}."
            raised = {"code": REPEATED, "category": "business", "step": name, "message": message}
            writer.write("exception.raised", last, {**raised, "evidence": {"steps": list(repeats)}})
        if run.final:
            writer.write("action.sealed", last, {})
    return sorted(writer.facts, key=_order)


def _order(fact: Fact) -> tuple[object, ...]:
    """Steps of one instant are sorted as the ledger sorts them, so it need not reorder the plan for each one."""
    if fact.type == "step.added":
        return fact.time, 1, natural(fact.id)
    return fact.time, 0 if fact.type == "action.prepared" else 2


class _Writer:
    def __init__(self, imported: ImportedAction) -> None:
        self.facts: list[Fact] = []
        self._action, self._run = imported.action, imported.run
        self._prefix = _digest(imported.action)

    def write(self, kind: str, time: datetime, data: dict[str, Any], *about: object, inferred: bool = False) -> None:
        fact = Fact(
            # A space sorts before "#", so `charge` is listed before a `charge#2` of the same instant.
            id=" ".join(map(str, (self._prefix, *about, kind))),
            source=f"import:{self._run.engine}",
            type=kind,
            subject=self._action,
            time=time,
            data={**data, "time_inferred": True} if inferred else data,
        )
        self.facts.append(fact)

    def step(self, name: str, step: RunStep, options: Options) -> None:
        reads, time = options.reads(step), max(step.added, self._run.started)
        # `after` is empty, because a history shows what ran when, not what depended on what.
        data = {"name": name, "destination": options.destination(step), "after": []}
        self.write("step.added", time, {**data, "effect": "read" if reads else "record"}, name)
        key = default_key(self._action, name) if options.is_keyed(step) else None
        for attempt in step.attempts:
            time = self._attempt(name, attempt, time, key, reads)

    def _attempt(self, step: str, attempt: RunAttempt, earliest: datetime, key: str | None, reads: bool) -> datetime:
        """Returns when it ended. Times are kept in order: a start dated after its result would be another attempt."""
        about, time = {"step": step, "attempt": str(attempt.number)}, max(attempt.started, earliest)
        started = {**about, "key": key} if key else about
        inferred = attempt.inferred or time != attempt.started
        self.write("attempt.started", time, started, step, attempt.number, inferred=inferred)
        if ending := attempt.ending:
            time, kind, data = max(ending.time, time), "attempt.succeeded", about
            if ending.error:
                kind, data = "attempt.failed", {**about, "error": ending.error, "message": ending.message}
                if reads:
                    data["effect"] = "none"
            self.write(kind, time, data, step, attempt.number, inferred=ending.inferred or time != ending.time)
        return time


def _named(steps: list[RunStep]) -> Iterator[tuple[str, RunStep]]:
    """Gives each step a unique name: `charge`, then `charge#2` when the same activity runs again."""
    passes: Counter[str] = Counter()
    taken = set()
    for step in steps:
        name = kind = _fit(step.kind, _MAX_STEP)
        while name in taken:
            passes[kind] += 1
            name = f"{kind}#{passes[kind] + 1}"
        taken.add(name)
        yield name, step


def _fit(text: str, most: int) -> str:
    """Makes an engine's name valid in the ledger. If it must change, it ends in a digest, and so stays distinct."""
    if 0 < len(text) <= most and not _NOT_IN_NAMES.search(text):
        return text
    return f"{_NOT_IN_NAMES.sub('?', text)[: most - 17]}~{_digest(text)}"


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]
