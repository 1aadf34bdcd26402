"""Measures of how exceptions are handled. They judge the process and not people, so none groups or ranks by actor."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct, field

from ledger.application import RecoveryLedger
from ledger.rules.events.times import instant
from projections.metrics.capacity import Backlog, Load, load_of, pause_of
from projections.metrics.figures import Ratio, Spread
from projections.metrics.history import DAY, SECOND, History, Life, Window, read_history
from projections.metrics.patterns import IncidentReviews, Pattern, counted, incident_reviews, patterns
from projections.tables.collect import REFUSAL
from projections.tables.episodes import Episode, Stretch

RECURRENCE_DAYS = 30


class UnknownOutcomes(Struct, frozen=True, kw_only=True):
    count: int
    found: int
    absent: int
    person: int
    open: int
    seconds: Spread


class Measures(Struct, frozen=True, kw_only=True):
    actions: int
    by_state: dict[str, int]
    exceptions_per_day: float
    reviews_per_day: float
    review_rate: Ratio
    handling_minutes: float | None
    staff_hours_per_day: float | None
    backlog: int
    oldest_open_seconds: float | None
    by_priority: dict[str, Backlog]
    pause_expansion: bool
    pause_reasons: list[str]
    time_to_decision: Spread
    undecided: int
    target_met: Ratio
    successful_return_rate: Ratio
    recurrence_rate: Ratio
    escalation_rate: Ratio
    complete_trail_rate: Ratio
    rerouted_rate: Ratio
    unowned: int
    acceptance_rate: Ratio
    retry_amplification: Ratio
    unknown_outcomes: UnknownOutcomes
    duplicate_effects: int
    breaches: dict[str, int]
    permits_refused: dict[str, int]
    reopened_rate: Ratio
    compensated_rate: Ratio
    patterns: list[Pattern]
    incident_reviews: IncidentReviews


class Metrics(Measures, frozen=True, kw_only=True):
    start: datetime = field(name="from")
    end: datetime = field(name="to")
    days: float
    now: datetime
    by: str | None
    groups: dict[str, Measures]


def measure(
    ledger: RecoveryLedger,
    now: datetime,
    *,
    start: datetime | None = None,
    end: datetime | None = None,
    by: str | None = None,
) -> Metrics:
    window = Window.between(start, end)
    return metrics_of(read_history(ledger, now), window, by)


def metrics_of(history: History, window: Window, by: str | None = None) -> Metrics:
    life = life_of(history)
    days = window.days(life)
    end = max(life.now, window.start or 0) if window.end is None else window.end
    groups = history.split(by) if by else {}
    return Metrics(
        **_measures(history, window, days),
        start=instant(min(life.first, end) if window.start is None else window.start),
        end=instant(end),
        days=days,
        now=instant(history.now),
        by=by,
        groups={name: Measures(**_measures(group, window, days)) for name, group in groups.items()},
    )


def life_of(history: History) -> Life:
    opened = [each.opened for each in history.actions.values()] or [history.now]
    last = max(max(opened), max((each.began for each in history.episodes), default=0))
    latest = max((each.latest for each in history.actions.values()), default=0)
    return Life(min(opened), last, max(history.now, latest))


def reviews_in(history: History, window: Window) -> list[Episode]:
    return [each for each in history.episodes if each.review is not None and each.began in window]


def load_in(history: History, reviews: Sequence[Episode], days: float) -> Load:
    still_open = (each for each in history.episodes if each.ended is None)
    waiting = ((history.actions[each.action].priority, history.waited(each)) for each in still_open)
    minutes = [each.minutes for each in reviews if each.minutes is not None]
    return load_of(waiting, len(reviews) / days, sum(minutes), len(minutes))


def _measures(history: History, window: Window, days: float) -> dict[str, Any]:
    episodes, reviews = [each for each in history.episodes if each.began in window], reviews_in(history, window)
    load = load_in(history, reviews, days)
    pause = pause_of(load, history.contract.operations)
    refusals = (each for each in history.remarks if each.kind == REFUSAL and each.time in window)
    return {
        "exceptions_per_day": len(episodes) / days,
        "reviews_per_day": load.reviews_per_day,
        "handling_minutes": load.handling_minutes,
        "staff_hours_per_day": load.staff_hours_per_day,
        "backlog": load.queue.backlog,
        "oldest_open_seconds": load.queue.oldest_open_seconds,
        "by_priority": load.by_priority,
        "pause_expansion": pause.value,
        "pause_reasons": pause.reasons,
        "recurrence_rate": Ratio.true_in(_recurs(history, each) for each in episodes),
        "unowned": sum(_is_unowned(history, each) for each in history.episodes),
        "patterns": patterns(history, episodes),
        "incident_reviews": incident_reviews(history, window, reviews),
        "unknown_outcomes": _unknown_outcomes(history, [each for each in history.doubts if each.began in window]),
        "duplicate_effects": len(duplicated(history, window)),
        "breaches": counted(each.name for found in history.breaches.values() for each in found if each.time in window),
        "permits_refused": counted(each.value for each in refusals),
        **_of_cohort(history, window),
        **_of_reviews(history, reviews),
    }


def _of_cohort(history: History, window: Window) -> dict[str, Any]:
    cohort = [each for each in history.actions.values() if each.opened in window]
    troubled = {each.action for each in history.episodes}
    reviewed = {each.action for each in history.episodes if each.review is not None}
    returned = (each for each in cohort if each.open_case is None and each.action in troubled)
    ever_closed = [each for each in cohort if each.open_case is None or each.reopened]
    attempts, attempted = sum(each.attempts for each in cohort), sum(each.attempted for each in cohort)
    return {
        "actions": len(cohort),
        "by_state": counted(each.state for each in cohort),
        "review_rate": Ratio.true_in(each.action in reviewed for each in cohort),
        "successful_return_rate": Ratio.true_in(each.state == "completed" and not each.harmed for each in returned),
        "retry_amplification": Ratio.between(attempts, attempted),
        "reopened_rate": Ratio.true_in(each.reopened for each in ever_closed),
        "compensated_rate": Ratio.true_in(each.state == "compensated" for each in ever_closed),
    }


def _of_reviews(history: History, reviews: Sequence[Episode]) -> dict[str, Any]:
    ended = [each for each in reviews if each.ended is not None]
    waits = decision_seconds(reviews)
    met = (_met_target(history, each) for each in reviews)
    advised = (each for each in reviews if each.choice and each.recommendation)
    return {
        "time_to_decision": Spread.over(waits),
        "undecided": len(reviews) - len(waits),
        "target_met": Ratio.true_in(each for each in met if each is not None),
        "escalation_rate": Ratio.true_in(each.escalated is not None for each in reviews),
        "complete_trail_rate": Ratio.true_in(_has_trail(history, each) for each in ended),
        "rerouted_rate": Ratio.true_in(each.handovers >= 2 for each in ended),
        "acceptance_rate": Ratio.true_in(each.choice == each.recommendation for each in advised),
    }


def decision_seconds(reviews: Sequence[Episode]) -> list[float]:
    return [(each.resolved - each.began) / SECOND for each in reviews if each.resolved is not None]


def duplicated(history: History, window: Window) -> list[str]:
    return [name for name, each in history.actions.items() if each.duplicated is not None and each.duplicated in window]


def _met_target(history: History, review: Episode) -> bool | None:
    """Whether it was answered within `respond_within`. None if it is unanswered and there is still time."""
    answered = review.ended if review.resolved is None else review.resolved
    if answered is None:
        return None if history.moment(review.action) <= review.began + review.target else False
    return answered <= review.began + review.target


def _has_trail(history: History, review: Episode) -> bool:
    action = history.actions[review.action]
    return review.answered_n is not None and (action.open_case is None or action.known_n >= review.answered_n)


def _recurs(history: History, episode: Episode) -> bool:
    closings = history.closings[episode.cause]
    earlier = bisect_left(closings, episode.began)
    return earlier > 0 and closings[earlier - 1] >= episode.began - RECURRENCE_DAYS * DAY


def _is_unowned(history: History, episode: Episode) -> bool:
    if episode.ended is not None or episode.review is None or not (case := history.actions[episode.action].open_case):
        return False
    return case.waited >= 3 or not case.owner_can_act(history.contract)  # 3: all three owners have let their time pass.


def _unknown_outcomes(history: History, doubts: list[Stretch]) -> UnknownOutcomes:
    """A step that was in doubt twice counts once. Its two durations are added, and the later outcome is taken."""
    steps: dict[tuple[str, str], tuple[int, str | None]] = {}
    for each in sorted(doubts, key=lambda each: each.place):
        end, ending = (history.moment(each.action), "open") if each.ended is None else (each.ended, each.ending)
        before, _ = steps.get((each.action, each.name), (0, None))
        steps[each.action, each.name] = (before + end - each.began, ending)
    endings = Counter(ending for _, ending in steps.values())
    return UnknownOutcomes(
        count=len(steps),
        **{ending: endings[ending] for ending in ("found", "absent", "person", "open")},
        seconds=Spread.over(lasted / SECOND for lasted, _ in steps.values()),
    )
