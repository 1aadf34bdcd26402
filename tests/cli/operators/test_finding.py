"""`rledger list` by when an action was opened, by destination and by a payload's field."""

import json
from base64 import b64encode

import pytest

from projections.queries.payloads import FieldFilter
from tests.cli.running import Shell, failed, planned
from tests.story import event


@pytest.fixture
def either(location):
    return Shell(location)


def found(shell, *words):
    return "".join(shell.actions("list", *words))


def with_payload(action, payload):
    """The payload is given as JSON, so that its spelling is the test's."""
    return event(*planned(payload="PAYLOAD"), action=action).replace(b'"PAYLOAD"', payload.encode())


def test_an_action_is_opened_in_one_period_however_long_it_lasts(either):
    either.tell("A", planned(), ("48:00:00", "note.added", {"actor": "ops", "text": "still here"}))
    either.tell("B", ("15:00:00", "action.prepared"))  # Midnight.
    expected = {
        ("--from", "2026-03-03"): "AB",
        ("--opened-from", "2026-03-03"): "B",
        ("--opened-to", "2026-03-03"): "A",
        ("--opened-from", "2026-03-02T10:00:00+01:00", "--opened-to", "2026-03-02T09:00:01Z"): "A",
        ("--opened-to", "2026-03-03", "--from", "2026-03-04"): "A",
        ("--opened-from", "2026-03-04"): "",
    }
    assert {words: found(either, *words) for words in expected} == expected


def test_a_destination_is_any_steps_and_is_named_in_full(either):
    steps = [{"name": "pay", "destination": "bank"}, {"name": "tell", "destination": "mail"}]
    either.tell("A", ("0:00", "action.prepared", {"steps": steps}))
    either.tell("B", planned("bank"), ("0:10", "attempt.succeeded", {"attempt": 1}))
    either.tell("C", planned("bank-2"))
    expected = {"bank": "AB", "mail": "A", "bank-2": "C", "ban": "", "%": "", "Bank": ""}
    assert {name: found(either, "--destination", name) for name in expected} == expected
    assert found(either, "--destination", "bank", "--state", "completed") == "B"


def test_numbers_are_found_by_value_and_text_as_it_is_written(either):
    payloads = {
        "A": '{"amount": 12.5, "invoice": "007"}',
        "B": '{"amount": "12.50", "invoice": 7}',
        "C": '{"amount" : 1250e-2, "invoice": "7", "paid": true}',
        "D": '{"amount": 112.5, "paid": 1, "note": "amount=12.50", "due": null}',
        "E": r'{"to": {"name": "Zo\u00eb", "a.b": 0.0}, "lines": [{"sku": "X"}, {"sku": "Y"}], "tags": ["p", 3]}',
        "F": r'{"\u0061mount": -12.5, "url": "a\/b?c=d", "to": {"name": "Zoë"}, "note": ""}',
    }
    either("ingest", "-", input=b"\n".join(with_payload(*each) for each in payloads.items()))
    expected = {
        "amount=12.50": "ABC",
        "amount=12.5": "AC",
        "amount=-12.50": "F",
        "amount=1e999999999999999999999": "",
        "Amount=12.5": "",
        "invoice=007": "A",
        "invoice=7": "BC",
        "paid=true": "C",
        "paid=1": "D",
        "due=null": "D",
        "note=": "F",
        "to.name=Zoë": "EF",
        "name=Zoë": "",
        "to.a.b=0": "E",
        "lines.sku=Y": "E",
        "tags=3": "E",
        "url=a/b?c=d": "F",
        "note=\udcff": "",
    }
    assert {typed: found(either, "--field", typed) for typed in expected} == expected
    assert found(either, "--field", "amount=12.50", "--field", "invoice=7") == "BC"


def test_a_payload_in_base64_is_found(shell):
    envelope = json.loads(event(*planned(payload={"amount": 5})))
    envelope["data_base64"] = b64encode(json.dumps(envelope.pop("data")).encode()).decode()
    shell("ingest", "-", input=json.dumps(envelope))
    assert found(shell, "--field", "amount=5") == "A"


def test_only_the_present_payload_counts(either):
    either.tell("A", planned(payload={"amount": 5, "to": "Ann"}), *failed(status=422))
    either("decide", "A", "amend", "--set", "amount=6", "--actor", "ops", "--reason", "a slip")
    either.tell("B", planned(payload={"to": "Ann"}), ("0:10", "attempt.succeeded", {"attempt": 1}))
    either("erase", "B", "--reason", "asked", "--no-scrub")
    assert [found(either, "--field", typed) for typed in ("amount=5", "amount=6", "to=Ann")] == ["", "A", "A"]


def test_the_filters_combine_across_many_actions_and_the_limit_counts_matches(either):
    lines = [event(*planned(f"bank-{n % 2}", payload={"lot": n % 100}), action=f"A{n:03}") for n in range(450)]
    either("ingest", "-", input=b"\n".join(lines))
    words = ("list", "--field", "lot=49", "--destination", "bank-1", "--opened-from", "2026-03-02")
    assert either.actions(*words) == ["A049", "A149", "A249", "A349", "A449"]
    assert either.actions(*words, "--limit", 3) == ["A049", "A149", "A249"]
    assert len(either(*words, "--csv").stdout.splitlines()) == 6
    assert either.actions(*words, "--breach") == either.actions(*words, "--workflow", "other") == []


def test_the_quick_look_rules_out_other_values():
    stored = with_payload("A", '{"amount": 1040.5, "invoice": "INV-77"}')
    looks = ("amount=1040.50", "invoice=INV-77", "amount=1040", "invoice=INV-7", "total=1040.5")
    assert [FieldFilter(typed).may_be_in(stored) for typed in looks] == [True, True, False, False, False]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--field amount", "is not NAME=VALUE"),
        ("--field =5", "is not NAME=VALUE"),
        ("--destination a --destination b", "it takes only one"),
        ("--opened-from 2026-02-30", "there is no such day"),
        ("--opened-from 2026-03-02 --opened-to 2026-03-02", "--opened-from must be before --opened-to"),
    ],
)
def test_a_mistyped_filter_is_named(shell, words, message):
    assert message in shell("list", *words.split(), status=2).stderr
