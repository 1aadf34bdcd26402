"""Each measure in words, for the terminal and the report alike."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from projections.metrics.figures import NONE, Ratio, Spread, duration, number, percent
from projections.metrics.measures import Measures, Metrics

QUESTIONS = {
    "expected": "The failure was expected",
    "detectable": "It could be detected",
    "contained": "It was contained",
    "classified_correctly": "It was classified correctly",
    "work_preserved": "Finished work was kept",
    "evidence_visible": "The evidence was in sight",
    "target_met": "The response target was met",
}
CHECKS = {
    "duplicate_prevention": "Nothing took effect twice in this period",
    "state_completeness": "Every action that is open now has a plan, an owner who can act and a next time",
    "bounded_execution": "No attempt in this period went past a budget or deadline",
    "security_containment": "No attempt in this period went against a permission, policy, approval or plan",
    "capacity": "The queue as it is now, and the new work of this period, are within their limits",
}


class Figure(Struct, frozen=True):
    name: str
    value: str
    detail: str = ""


def sections(m: Measures) -> dict[str, list[Figure]]:
    """A heading says what its figures are about, where that is not simply the period."""
    return {
        "Volume": _volume(m),
        "Queue, as it is now": _queue(m),
        "Reviews that began in the period": _reviews(m),
        "Outcomes": _outcomes(m),
    }


def _volume(m: Measures) -> list[Figure]:
    return [
        Figure("Actions", f"{m.actions:,}", listed(m.by_state)),
        Figure("Exceptions a day", number(m.exceptions_per_day), "stays in the queue"),
        Figure("Reviews a day", number(m.reviews_per_day), "new stays that needed a person"),
        _ratio("Review rate", m.review_rate, "actions needed a person"),
        Figure("Handling minutes", number(m.handling_minutes), "a review, as decisions reported them"),
        Figure("Staff hours a day", number(m.staff_hours_per_day), "for the new reviews"),
    ]


def _queue(m: Measures) -> list[Figure]:
    waiting = {priority: each for priority, each in m.by_priority.items() if each.backlog}
    ages = (f"{priority} {duration(each.oldest_open_seconds)}" for priority, each in waiting.items())
    return [
        Figure("Backlog", f"{m.backlog:,}", listed({priority: each.backlog for priority, each in waiting.items()})),
        Figure("Oldest open", duration(m.oldest_open_seconds), ", ".join(ages)),
        Figure("Unowned", f"{m.unowned:,}", "open reviews that nobody can resolve, or that every owner let pass"),
        Figure("Pause expansion", "yes" if m.pause_expansion else "no", "; ".join(m.pause_reasons)),
    ]


def _reviews(m: Measures) -> list[Figure]:
    decided, incidents = f"{m.time_to_decision.count:,} decided, {m.undecided:,} not", m.incident_reviews
    unreviewed = f"{incidents.unreviewed:,} of these reviews ended with none"
    return [
        _spread("Time to decision", m.time_to_decision, decided),
        _ratio("Target met", m.target_met, "were answered in time"),
        _ratio("Escalated", m.escalation_rate, "reached the last owner"),
        _ratio("Rerouted", m.rerouted_rate, "were handed on twice or more"),
        _ratio("Complete trail", m.complete_trail_rate, "have an answer and then a known result"),
        _ratio("Acceptance", m.acceptance_rate, "decisions followed the recommendation"),
        Figure("Incident reviews", f"{incidents.count:,}", f"recorded in the period; {unreviewed}"),
    ]


def _outcomes(m: Measures) -> list[Figure]:
    unknown, tries = m.unknown_outcomes, m.retry_amplification
    endings = {"found": unknown.found, "absent": unknown.absent, "by a person": unknown.person, "open": unknown.open}
    return [
        _ratio("Successful return", m.successful_return_rate, "closed exceptions were completed unharmed"),
        _ratio("Recurrence", m.recurrence_rate, "exceptions had a cause that came back"),
        _ratio("Reopened", m.reopened_rate, "closed actions"),
        _ratio("Compensated", m.compensated_rate, "closed actions"),
        Figure("Attempts a step", number(tries.value), f"{tries.of:,} attempts at {tries.total:,} steps"),
        Figure("Unknown outcomes", f"{unknown.count:,}", listed(endings)),
        _spread("Time in doubt", unknown.seconds),
        Figure("Permits refused", f"{sum(m.permits_refused.values()):,}", listed(m.permits_refused)),
        Figure("Breaches", f"{sum(m.breaches.values()):,}", listed(m.breaches)),
        Figure("Duplicate effects", f"{m.duplicate_effects:,}"),
    ]


def listed(counts: Mapping[str, int], most: int = 12) -> str:
    named = [f"{name} ({count:,})" for name, count in counts.items() if count]
    return ", ".join(named[:most]) + (f" and {len(named) - most:,} more" if len(named) > most else "")


def _ratio(name: str, ratio: Ratio, what: str) -> Figure:
    return Figure(name, percent(ratio), f"{ratio.of:,} of {ratio.total:,} {what}" if ratio.total else "")


def _spread(name: str, spread: Spread, more: str = "") -> Figure:
    if not spread.count:
        return Figure(name, NONE, more)
    detail = f"the median; 90% within {duration(spread.p90)}, the longest {duration(spread.max)}"
    return Figure(name, duration(spread.p50), f"{detail}; {more}" if more else detail)


def flattened(metrics: Metrics) -> Iterator[tuple[str | None, str, Any]]:
    """For CSV: a row of group, dotted path and value for each number. The overall measures have the group None."""
    whole = msgspec.to_builtins(metrics)
    for group, measures in [(None, whole), *whole.pop("groups").items()]:
        measures["patterns"] = {each.pop("cause"): each for each in measures["patterns"]}
        yield from ((group, *leaf) for name, value in measures.items() for leaf in _leaves(name, value))


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for name, member in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _leaves(f"{path}.{name}", member)
    else:
        yield path, value
