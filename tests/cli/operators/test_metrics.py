import csv
import io
import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from cli.main import main
from ledger.intake import Delivery
from ledger.rules.events.times import stamp
from tests.office import Office, ratio
from tests.story import at, event

MANUAL = (Path(__file__).parents[3] / "docs" / "metrics.md").read_text()


def run(*arguments, store="ledger.db"):
    return CliRunner().invoke(main, ["--store", store, *arguments], catch_exceptions=False)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def office():
    office = Office("ledger.db", "[operations]\nmax_open = 5")
    return office.open("A", workflow="=1+1").flag("0:00", "limit\u202e").choose("1:00", "escalate", minutes=6)


def test_a_thousand_actions_a_day_with_six_percent_reviewed_for_eight_minutes_take_eight_hours(location):
    events = []
    for n in range(2_000):
        history = [("action.prepared", {})]
        if n % 50 < 3:
            history += [
                ("exception.raised", {"code": "limit", "category": "business"}),
                ("decision.made", {"actor": "ops", "choice": "resolve", "reason": "checked", "minutes": 8}),
            ]
        history += [("attempt.requested", {"attempt": "1"}), ("attempt.succeeded", {"attempt": "1"})]
        events += [event(f"0:{n * 86.4 + lag}", *each, action=f"A{n}") for lag, each in enumerate(history)]
    Office(location).ledger.record([Delivery(body, "test", "file") for body in events])
    second_day = ("--from", stamp(at("24:00:00")), "--to", stamp(at("48:00:00")))
    for window, actions in ((), 2_000), (second_day, 1_000):
        measured = json.loads(run("metrics", "--json", *window, store=location).stdout)
        assert (measured["reviews_per_day"], measured["staff_hours_per_day"]) == (60, 8.0)
        assert measured["review_rate"] == ratio(actions * 6 // 100, actions)


def test_text_is_inert_and_has_a_line_for_each_group(office):
    text = run("metrics", "--by", "workflow", "--now", stamp(at("10:00"))).stdout
    assert re.search(r"Staff hours a day +0\.1 ", text)
    assert re.search(r"^=1\+1 +1 +100% +1 +0\.1 +1 +10 min", text, re.MULTILINE)
    assert "limit\\u202e@=1+1" in text


def test_the_causes_begin_with_those_that_hold_cases_now(office):
    for n in range(24):
        office.open(f"B{n}", "2:00").flag("2:00", f"cleared{n // 2}").choose("3:00", "cancel")
    text = run("metrics", "--from", stamp(at("2:00")), "--now", stamp(at("10:00"))).stdout
    assert re.search(r"\(2 more are not shown, of which 0 are open\)\n.*\nlimit\S+ +0 +1 ", text)


def test_csv_has_a_row_for_each_figure_and_no_formula(office):
    rows = list(csv.reader(io.StringIO(run("metrics", "--by", "workflow", "--csv").stdout)))
    assert rows[0] == ["group", "metric", "value"]
    assert ["", "review_rate.of", "1"] in rows
    assert ["'=1+1", "staff_hours_per_day", "0.1"] in rows
    assert ["", "patterns.limit\u202e@=1+1.episodes", "1"] in rows


def test_check_exits_1_and_names_the_case(office):
    assert run("check").exit_code == 0
    office.open("B").succeed("0:00").read("1:00", "found", reference="other")
    failed = run("check")
    assert failed.exit_code == 1
    assert "fail  duplicate prevention\n      B: duplicate_effect\npass  state completeness\n" in failed.stdout
    assert json.loads(run("check", "--json").stdout)["checks"][0] == {
        "name": "duplicate_prevention",
        "passed": False,
        "cases": [{"action": "B", "why": "duplicate_effect"}],
        "reasons": [],
    }


def test_report_writes_one_file_and_never_over_the_store(office):
    assert run("report").stderr == "Wrote report.html.\n"
    assert Path("report.html").read_bytes().startswith(b"<!doctype html>")
    assert run("report", "-o", "-").stdout.startswith("<!doctype html>")
    assert run("report", "-o", "./ledger.db").exit_code == 2
    missing = run("report", "-o", "no/such.html")
    assert (missing.exit_code, missing.stderr) == (1, "Error: cannot write no/such.html: No such file or directory\n")


@pytest.mark.parametrize("command", ["metrics", "check", "report"])
def test_a_backward_window_is_wrong_usage_and_a_missing_store_is_not_made(command):
    assert run(command, "--from", stamp(at("1:00")), "--to", stamp(at("1:00"))).exit_code == 2
    assert run(command).exit_code == 1
    assert not list(Path().iterdir())


@pytest.mark.parametrize(("requests", "rate"), [("1000", "6%"), ("1,000", "0.06"), ("1_000", "6 %")])
def test_capacity_needs_no_store(requests, rate):
    result = run("capacity", "--requests", requests, "--review-rate", rate, "--minutes", "8", "--json")
    assert json.loads(result.stdout) == {"reviews_per_day": 60, "staff_hours_per_day": 8}
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("option", "value"),
    [
        *(("--review-rate", each) for each in ("6", "1", "101%", "0,060", "%")),
        *(("--minutes", each) for each in ("-1", "7,5", "nan", "9" * 30)),
    ],
)
def test_capacity_refuses_what_is_ambiguous_or_impossible(option, value):
    result = run("capacity", "--requests", "1000", "--review-rate", "6%", "--minutes", "8", option, value)
    assert result.exit_code == 2
    assert option in result.stderr


def test_the_manual_defines_every_key_and_its_commands_run(office):
    assert [key for key in json.loads(run("metrics", "--json").stdout) if f"`{key}`" not in MANUAL] == []
    commands = re.findall(r"^(?:\$ )?rledger (.*?)(?: +#.*)?$", MANUAL, re.MULTILINE)
    assert len(commands) >= 4
    for command in commands:
        result = run(*shlex.split(command))
        assert result.exit_code == 0
        assert not command.startswith("capacity") or result.stdout in MANUAL
