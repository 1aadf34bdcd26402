"""An action's timeline, cut into what the metrics count. Times are microseconds, as in the tables."""

from msgspec import Struct

from ledger.rules import reasons
from ledger.rules.choices import CHOICES
from ledger.rules.events.times import TICK, micros
from ledger.rules.events.types import Decision
from ledger.rules.owners import blocker_id, duty, owners_of
from ledger.rules.timeline import Span

BLOCKER, DOUBT = "blocker", "doubt"


class Episode(Struct, array_like=True, gc=False):
    """An unbroken stay in the queue, and a row of `episodes`. Its cause is its first blocker."""

    action: str
    place: int
    n: int
    """How many records the case had when it began."""
    began: int
    cause: str
    reason: str
    category: str
    destination: str
    target: int
    """The `respond_within` that applied when it began."""
    effect: int = -1
    """The riskiest effect among the steps that it delayed, as an index into `EFFECTS`."""
    ended: int | None = None
    review: int | None = None
    """When it first needed a person."""
    escalated: int | None = None
    resolved: int | None = None
    answered_n: int | None = None
    """The record of its first resolving decision or provided information."""
    choice: str | None = None
    recommendation: str | None = None
    minutes: float | None = None
    handovers: int = 0

    def count_decision(self, decision: Decision, time: int) -> None:
        if self.review is None:
            self.review = time
        if decision.minutes is not None:
            self.minutes = (self.minutes or 0.0) + decision.minutes
        self.handovers += decision.choice in ("assign", "escalate")

    def resolve(self, choice: str, time: int, n: int) -> None:
        if self.resolved is None and CHOICES[choice].resolves:
            self.resolved, self.choice, self.answered_n = time, choice, self.answered_n or n


class Stretch(Struct, array_like=True, gc=False):
    """An action's time under one blocker, or a step's time in doubt. A row of `stretches`."""

    action: str
    place: int
    kind: str
    name: str
    began: int
    ended: int | None = None
    ending: str | None = None
    """What settled a doubt: "found", "absent" or "person"."""


class EpisodeFold(Struct, gc=False):
    """Cuts a timeline into episodes and stretches. Those that have ended go to the two lists, and never change."""

    action: str
    episode: Episode | None = None
    stay: Stretch | None = None
    doubts: dict[str, Stretch] = {}
    episodes: list[Episode] = []
    stretches: list[Stretch] = []
    places: int = 0
    """How many episodes and stretches have begun. It numbers their rows."""
    cause: str | None = None
    """The cause of the latest episode, ended or not."""
    closed: bool = False
    reopened: bool = False
    harmed: bool = False
    wrong_steps: set[str] = set()
    duplicated: int | None = None
    known_n: int = 0
    """The last record that gave a known result or closed the action."""

    def add_span(self, span: Span, workflow: str) -> None:
        verdict = span.verdict
        if verdict.closed:
            self.closed, self.known_n = True, span.n
        elif self.closed:
            self.reopened = True
        if span.queued:
            self._stay_in_queue(span, blocker_id(span, workflow), micros(span.start))
        elif self.episode:
            self._leave_queue(self.episode, micros(span.start))
        if verdict.kind.in_doubt:
            self.begin_doubt(verdict.step or "", micros(span.start))
        elif self.doubts and not reasons.may_hide_doubt(verdict.kind):
            for step in list(self.doubts):
                self.end_doubt(step, micros(span.start), span.n)

    def take_back_harm(self, step: str) -> None:
        """The step's wrong effect was a mistaken readback."""
        self.wrong_steps.discard(step)
        self.harmed = bool(self.wrong_steps or self.duplicated)

    def begin_doubt(self, step: str, time: int) -> None:
        if step not in self.doubts:
            self.doubts[step] = Stretch(self.action, self._next_place(), DOUBT, step, time)

    def end_doubt(self, step: str, time: int, n: int) -> None:
        doubt = self.doubts.pop(step)
        doubt.ended, doubt.ending, self.known_n = max(time, doubt.began), doubt.ending or "absent", n
        self.stretches.append(doubt)

    def _stay_in_queue(self, span: Span, blocker: str, time: int) -> None:
        verdict, owners = span.verdict, owners_of(span)
        period = owners.respond_within // TICK
        episode = self.episode
        if episode is None:
            cause = (blocker, verdict.reason, verdict.category, span.destination)
            episode = self.episode = Episode(self.action, self._next_place(), span.n, time, *cause, period)
            self.cause = blocker
        if self.stay is None or self.stay.name != blocker:
            self._end_stay(time)
            self.stay = Stretch(self.action, self._next_place(), BLOCKER, blocker, time)
        if episode.review is None and verdict.next in ("decide", "provide_information"):
            episode.review = time
        if episode.escalated is None or episode.escalated > time:
            # The last owner normally gets the case after two periods, but sooner by `assign` or if others are away.
            # We can detect that only if the last owner is not also the owner or the backup.
            apart = owners.escalate_to not in (owners.owner, owners.backup)
            periods = 0 if span.escalated else duty(span).owners.index(owners.escalate_to) if apart else 2
            episode.escalated = max(time, micros(span.clock) + periods * period)
        if verdict.kind.urgent:
            self.harmed = True
            if verdict.kind is reasons.DUPLICATE_EFFECT and self.duplicated is None:
                self.duplicated = time
            elif verdict.kind is reasons.WRONG_EFFECT:
                self.wrong_steps.add(verdict.step or "")

    def _leave_queue(self, episode: Episode, time: int) -> None:
        self._end_stay(time)
        episode.ended, self.episode = time, None
        if episode.escalated is not None and episode.escalated > time:
            episode.escalated = None
        self.episodes.append(episode)

    def _end_stay(self, time: int) -> None:
        if self.stay:
            self.stay.ended = time
            self.stretches.append(self.stay)
            self.stay = None

    def _next_place(self) -> int:
        self.places += 1
        return self.places
