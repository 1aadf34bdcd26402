from types import SimpleNamespace

from prometheus_client.parser import text_string_to_metric_families

from projections.render.prometheus import exposition
from tests.office import Office
from tests.story import at, event


def samples(office, *kafka):
    families = text_string_to_metric_families(exposition(office.ledger, at("10:00"), *kafka).decode())
    return {
        (each.name.removeprefix("rledger_"), *each.labels.values()): each.value
        for family in families
        for each in family.samples
    }


def test_the_figures_are_the_stores_and_users_text_adds_no_series(location):
    office = Office(location, "[operations]\nmax_open = 1")
    empty = samples(office)
    office.open("A").succeed("0:00").tell("0:01", "attempt.succeeded", attempt="2", reference="other")
    office.open("B", workflow="mine", priority="high").flag("4:00", "my-code").choose("5:00", "escalate", minutes=30)
    for _ in range(2):
        office.deliver(event("6:00", "attempt.requested", {"attempt": "1"}, action="B", id="again"))
    office.deliver(b"not JSON")
    measured = samples(office)
    assert measured.keys() == empty.keys()
    assert {name: value for name, value in measured.items() if value} == {
        ("actions", "needs_decision"): 2,
        ("queue_cases", "unknown_outcome"): 1,
        ("queue_cases", "business"): 1,
        ("blockers",): 2,
        ("duplicate_effects",): 1,
        ("breaches", "already_done"): 1,
        ("permits_refused", "other"): 1,
        ("dead_letters",): 1,
        ("records_total",): 10,
        ("duplicate_events_total",): 1,
        ("backlog", "high"): 1,
        ("backlog", "normal"): 1,
        ("oldest_open_seconds", "high"): 360,
        ("oldest_open_seconds", "normal"): 599,
        ("reviews_per_day",): 2,
        ("staff_hours_per_day",): 1,
        ("pause_expansion",): 1,
    }


def test_lag_is_given_only_where_kafka_answered(tmp_path):
    office = Office(tmp_path / "ledger.db")
    without = samples(office).items()
    assert dict(samples(office, None).items() - without) == {("kafka_up",): 0}
    answered = samples(office, [SimpleNamespace(topic="events", partition=2, lag=7)], 3)
    assert dict(answered.items() - without) == {
        ("kafka_up",): 1,
        ("consumer_lag", "2", "events"): 7,
        ("relay_backlog",): 3,
    }
