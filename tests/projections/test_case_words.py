from datetime import timedelta

import pytest
from click.testing import CliRunner

from cli.main import main
from ledger.rules import reasons
from ledger.rules.entry import NOT_REFUSALS
from ledger.rules.refusals import OWN_WORDS
from ledger.rules.verdict import STATES
from projections.case.excerpt import excerpt, stored
from projections.case.reading import reading
from projections.case.replay import replay
from projections.case.words.openings import OPENINGS
from projections.case.words.subjects import subject
from projections.case.words.titles import REASON_TITLES, STATE_TITLES, reason_title
from projections.opening import open_ledger
from projections.render.case_file import case_file
from projections.render.readable import payload_html, time_html, told
from tests.story import Story, at


@pytest.fixture
def story(tmp_path):
    told = Story(tmp_path / "ledger.db")
    yield told
    told.ledger.close()


def read(story, time="1:00:00"):
    return reading(story.ledger.case(story.action), story.ledger.contract_version(), story.show(time))


def test_every_reason_state_refusal_and_breach_has_its_words():
    assert set(OPENINGS) == {each.code for each in reasons.REASONS}
    assert set(REASON_TITLES) == OWN_WORDS - NOT_REFUSALS
    assert set(STATE_TITLES) >= {*STATES, *(each.state for each in reasons.REASONS)}
    for reason in reasons.REASONS:
        assert reason.next == "none" or OPENINGS[reason.code].do, reason.code


def test_an_exception_is_titled_by_its_own_code_even_if_a_reason_has_it_too():
    assert reason_title("certificate_mismatch", "needs_decision") == "Certificate mismatch"
    assert (reason_title("paused", "blocked"), reason_title("paused", "waiting")) == ("Paused", "Destination paused")


@pytest.mark.parametrize(
    ("name", "effect", "words"),
    [
        ("refund", "payment", "this refund was paid"),
        ("issue_refund", "record", "this refund was paid"),
        ("send-email", "notification", "this email was sent"),
        ("refund", "notification", "the message “refund” was sent"),
        ("check_refund", "record", "the step “check_refund” was carried out"),
        ("pay suppliers", "payment", "the payment “pay suppliers” was made"),
    ],
)
def test_a_step_is_called_by_its_name_only_where_that_is_what_it_makes(name, effect, words):
    found = subject(name, effect, alone=False)
    assert f"{found.it} was {found.done}" == words


def test_a_time_from_which_something_is_allowed_is_never_rounded_down():
    time = at("47:59") + timedelta(microseconds=1)
    assert time_html(time).striptags() == "2 Mar 2026, 09:47 UTC"
    assert time_html(time, earliest=True).striptags() == "2 Mar 2026, 09:48 UTC"
    said = told("'a 2026-03-02T09:00:00Z' <b> settles at 2026-03-02T09:47:01Z; `hold` it")
    assert said.striptags() == "“a 2026-03-02T09:00:00Z” <b> settles at 2 Mar 2026, 09:47:01 UTC; “Hold” it"


def test_a_table_tells_text_from_numbers_and_says_what_it_leaves_out():
    assert payload_html({"a": "12", "b": [12, {"c": False}]}).count("(text)") == 1
    large = payload_html({f"field {n}": ["<" * 10_000] * 5 for n in range(1_000)})
    assert len(large) < 40_000 and "993 more not shown" in large and "more characters" in large


def test_a_tools_arguments_are_not_said_to_be_rejected_by_a_destination_that_was_not_asked(story):
    story.action = "refund/7"
    story.tell("0:00", "action.prepared", workflow="refund", steps=[{"name": "call", "destination": "bank"}])
    story.tell("0:01", "attempt.failed", step="call", attempt="1", error="invalid", message="order must stay")
    shown = read(story)
    assert shown.opening.headline == "This refund was not paid, because its details were not accepted"
    assert shown.facts == ["The last try ended with “order must stay”"] and "bank" not in shown.packet.why


def test_a_duplicate_is_followed_until_the_extra_one_is_undone(story):
    story.tell("0:00", "action.prepared", steps=[{"name": "refund", "effect": "payment"}])
    story.tell("0:01", "attempt.succeeded", step="refund", attempt="1", reference="TX-1")
    story.tell("0:02", "readback.recorded", step="refund", result="found", references=["TX-1", "TX-2"])
    assert read(story).opening.headline == "This refund was paid more than once"
    story.decide("0:03", "compensate", step="refund", reference="TX-2", **{"with": {"name": "recall"}})
    shown = read(story, "0:04")
    assert shown.opening.headline == "This refund was paid more than once, and the extra one is being undone"
    assert shown.undone == {"refund": ["TX-2"]}


def test_a_page_of_records_says_what_the_replay_says_and_every_moment_has_words(tmp_path):
    CliRunner().invoke(main, ["--store", str(tmp_path / "demo.db"), "demo"], catch_exceptions=False)
    ledger = open_ledger(str(tmp_path / "demo.db"))
    now, version, kinds = ledger.clock(), ledger.contract_version(), {}
    for action in dict.fromkeys(each.header.action for each in ledger.scan() if each.header.action[0] != "$"):
        records = replay(ledger, action, now).records
        kinds[tuple((each.type, each.reason) for each in records)] = action, records
    for action, records in kinds.values():
        for first in range(1, len(records) + 1):
            page = excerpt(ledger.case(action), stored(ledger, action, first, first + 1), version, now)
            assert page == records[first - 1 : first + 1], action
            assert "Next step" in case_file(then := replay(ledger, action, now, first), ledger.contract_version) or (
                then.packet.next == "none"
            )
    ledger.close()
