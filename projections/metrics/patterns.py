"""Episodes grouped by their cause, and what the incident reviews found."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from ledger.rules.events.times import instant
from ledger.rules.events.types import EFFECTS
from projections.metrics.figures import Ratio
from projections.metrics.history import SECOND, History, Window
from projections.tables.collect import AMENDED, LABEL, REVIEW, REVIEW_QUESTIONS, Remark
from projections.tables.episodes import Episode


class FollowUp(Struct, frozen=True):
    action: str
    time: datetime
    cause: str | None
    text: str


class Pattern(Struct, frozen=True, kw_only=True):
    cause: str
    episodes: int
    reviews: int
    open: int
    seconds: float
    """The episodes' total time in the queue."""
    minutes: float
    """The total work that people reported with their decisions."""
    effect: str | None
    labels: dict[str, int]
    amended: dict[str, int]
    follow_ups: list[str]


class IncidentReviews(Struct, frozen=True, kw_only=True):
    count: int
    answers: dict[str, Ratio]
    unreviewed: int
    follow_ups: list[FollowUp]


def counted(names: Iterable[str]) -> dict[str, int]:
    """Most frequent first."""
    return dict(sorted(Counter(names).items(), key=lambda each: (-each[1], each[0])))


def patterns(history: History, episodes: Sequence[Episode]) -> list[Pattern]:
    by_cause: dict[str, list[Episode]] = defaultdict(list)
    for episode in episodes:
        by_cause[episode.cause].append(episode)
    remarks: dict[str | None, list[Remark]] = defaultdict(list)
    for remark in history.remarks:
        remarks[remark.cause].append(remark)
    found = (_pattern(history, cause, group, remarks[cause]) for cause, group in by_cause.items())
    return sorted(found, key=lambda each: (-each.episodes, each.cause))


def _pattern(history: History, cause: str, episodes: list[Episode], remarks: list[Remark]) -> Pattern:
    actions = {each.action for each in episodes}
    remarks = [each for each in remarks if each.action in actions]
    risk = max(each.effect for each in episodes)
    labels = {each.action: each.value for each in remarks if each.kind == LABEL}  # A later label corrects an earlier.
    follow_ups = (_answers(each)["follow_up"] for each in remarks if each.kind == REVIEW)
    return Pattern(
        cause=cause,
        episodes=len(episodes),
        reviews=sum(each.review is not None for each in episodes),
        open=sum(each.ended is None for each in episodes),
        seconds=sum(map(history.waited, episodes)) / SECOND,
        minutes=round(sum(each.minutes or 0.0 for each in episodes), 9),
        effect=EFFECTS[risk] if risk >= 0 else None,
        labels=counted(labels.values()),
        amended=counted(each.value for each in remarks if each.kind == AMENDED),
        follow_ups=list(dict.fromkeys(filter(None, follow_ups))),
    )


def incident_reviews(history: History, window: Window, reviews: Sequence[Episode]) -> IncidentReviews:
    recorded = [(each, _answers(each)) for each in history.remarks if each.kind == REVIEW]
    last_n: dict[str, int] = defaultdict(int)
    for remark, _ in recorded:
        last_n[remark.action] = max(last_n[remark.action], remark.n)
    recorded = [each for each in recorded if each[0].time in window]
    return IncidentReviews(
        count=len(recorded),
        answers={
            question: Ratio.true_in(answers[question] for _, answers in recorded if answers[question] is not None)
            for question in REVIEW_QUESTIONS
        },
        unreviewed=sum(each.ended is not None and last_n.get(each.action, 0) <= each.n for each in reviews),
        follow_ups=[
            FollowUp(remark.action, instant(remark.time), remark.cause, answers["follow_up"])
            for remark, answers in reversed(recorded)
            if answers["follow_up"]
        ],
    )


def _answers(review: Remark) -> dict[str, Any]:
    return msgspec.json.decode(review.value, type=dict[str, Any])
