import json
from contextlib import closing

import pytest

from consumers.importers.facts import Options
from consumers.importers.files import read_runs
from consumers.importers.importing import Importer
from ledger.rules.events.types import MAX_STEPS
from projections.case.replay import replay
from projections.opening import open_ledger
from tests.consumers.importers.histories import FAILURE, PAYLOADS, SECRET, Temporal, charged_twice, redriven
from tests.ledger.proxy import proxied

DUPLICATE = ("outcome_unknown", "possible_duplicate", ["blind_retry"])


def facts(imports):
    return [json.loads(record.body) for record in imports.ledger.scan()]


@pytest.mark.parametrize("history", [charged_twice, redriven])
def test_each_later_export_adds_only_what_is_new(imports, history):
    whole = imports.take(history(), dry_run=True)
    recorded = sum(imports.take(history(), count).counts.recorded for count in range(1, len(history().events) + 1))
    assert recorded == whole.counts.recorded
    assert imports.outcome() == DUPLICATE
    assert "plan_changed" not in {span.verdict.reason for span in imports.ledger.case(imports.action).spans}


@pytest.mark.parametrize("history", [charged_twice, redriven])
def test_the_same_or_an_earlier_export_adds_nothing(imports, history):
    first = imports.take(history())
    for count in range(1, len(history().events) + 1):
        again = imports.take(history(), count)
        assert (again.counts.recorded, again.actions) == (0, first.actions)
        assert [concern.kind for concern in again.concerns] == ["maybe_twice"]


def test_the_facts_and_their_ids_are_as_stores_already_hold_them(imports):
    imports.take(charged_twice())
    assert {fact["source"] for fact in facts(imports)} == {"import:temporal"}
    assert [(fact["id"], fact["time"][17:], "time_inferred" in fact["data"]) for fact in facts(imports)] == [
        ("26b1065d186b365e action.prepared", "00Z", False),
        ("26b1065d186b365e charge step.added", "01Z", False),
        ("26b1065d186b365e charge 1 attempt.started", "01Z", True),
        ("26b1065d186b365e charge 1 attempt.failed", "04Z", True),
        ("26b1065d186b365e charge 2 attempt.started", "04Z", False),
        ("26b1065d186b365e charge 2 attempt.succeeded", "05Z", False),
        ("26b1065d186b365e send_email step.added", "06Z", False),
        ("26b1065d186b365e send_email 1 attempt.started", "07Z", False),
        ("26b1065d186b365e send_email 1 attempt.succeeded", "08Z", False),
        ("26b1065d186b365e action.sealed", "09Z", False),
    ]


def test_a_replay_marks_the_times_that_were_inferred(imports):
    imports.take(charged_twice())
    told = replay(imports.ledger, imports.action, imports.ledger.clock()).records
    assert [each.n for each in told if each.summary.endswith("[time inferred]")] == [3, 4]


def test_passes_that_begin_at_one_instant_are_listed_in_order(imports):
    history = Temporal()
    for _ in range(11):
        history.schedule(1, "charge")
    imports.take(history)
    assert list(imports.attempts()) == ["charge", *(f"charge#{n}" for n in range(2, 12))]


def test_customer_data_stays_out(imports):
    imports.take(redriven())
    imports.take(Temporal().activity("charge", 1, 2, 3, attempt=2, last=FAILURE, failure=FAILURE).end(4))
    stored = json.dumps(facts(imports))
    assert "attempt.failed" in stored
    assert SECRET not in stored
    assert PAYLOADS["payloads"][0]["data"] not in stored


def test_an_imported_action_gets_no_permit(imports):
    imports.take(Temporal().activity("get", 1, 2, 3, failure=FAILURE).end(4), read_only=("get",))
    assert imports.tell("0", "attempt.requested", step="get", attempt="9").ruling == "imported"


def test_retries_of_a_step_that_only_reads_are_not_flagged(imports):
    history = Temporal().activity("get_rate", 1, 2, 3, attempt=3).end(4)
    summary = imports.take(history, read_only=("get_*", "fetch"))
    assert imports.outcome() == ("completed", "confirmed", [])
    assert (summary.concerns, summary.warnings) == ([], ["No step matches 'fetch'."])


@pytest.mark.parametrize(
    ("keyed", "lifetime", "outcome", "warnings"),
    [
        (("charge",), "24h", ("completed", "confirmed", []), 0),
        (("charge",), "0s", DUPLICATE, 1),
        ((), "24h", DUPLICATE, 0),
    ],
)
def test_a_retry_is_harmless_only_under_a_key_that_the_destination_keeps(imports, keyed, lifetime, outcome, warnings):
    imports.apply(f'[destinations.cards]\nkey_lifetime = "{lifetime}"\nresend_unknown = true')
    summary = imports.take(charged_twice(), destinations={"charge": "cards"}, keyed=keyed)
    assert (imports.outcome(), len(summary.warnings)) == (outcome, warnings)
    assert [step.destination for step in imports.show("0").steps] == ["cards", "default"]


def test_new_options_do_not_rewrite_what_is_recorded(imports):
    imports.take(charged_twice())
    summary = imports.take(charged_twice(), read_only=("charge",))
    assert imports.outcome() == DUPLICATE
    assert summary.warnings[0].startswith("Actions imported before under other options: 1.")


def test_a_dry_run_says_what_the_import_would_and_stores_nothing(imports):
    imports.take(charged_twice(), 2)
    held = facts(imports)
    rehearsed = imports.take(charged_twice(), dry_run=True)
    assert facts(imports) == held
    assert imports.take(charged_twice()) == rehearsed


def test_clocks_that_disagree_make_no_attempt_and_no_change_of_plan(imports):
    imports.take(Temporal().activity("charge", 5, 9, 7).activity("ship", -3, -4, 8).end(2))
    assert imports.outcome() == ("completed", "confirmed", [])


def test_names_that_the_ledger_cannot_hold_stay_distinct(imports):
    history = Temporal("w" * 1000)
    for name in ("a" * 300 + "1", "a" * 300 + "2", "new\nline", "", "\ud800"):
        history.activity(name, 1, 2, 3)
    imports.take(history.end(4))
    assert len(imports.attempts()) == 5
    assert imports.outcome() == ("completed", "confirmed", [])


def test_a_run_with_too_many_steps_goes_on_in_another_action(imports):
    history = Temporal()
    for n in range(MAX_STEPS + 1):
        history.activity("charge", 3 * n, 3 * n + 1, 3 * n + 2)
    summary = imports.take(history.end(4000))
    assert (summary.actions, summary.concerns) == (["temporal:order-1:run-1", "temporal:order-1:run-1:part2"], [])
    assert imports.attempts() == {"charge#1001": ["succeeded"]}


def test_a_write_that_is_tried_again_counts_once(imports, postgres, postgres_url):
    calm = imports.take(charged_twice())
    runs, _ = read_runs("temporal", [imports.file])
    with proxied(postgres, postgres_url) as proxy, closing(open_ledger(proxy.url, create=True)) as ledger:
        proxy.cut(b"COMMIT\0", delivered=False)
        assert (Importer(ledger, Options()).run(runs), proxy.cuts) == (calm, [])
