"""`show`, `replay`, and the lists."""

import csv
import io
import re
import shlex
import subprocess
from decimal import Decimal
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from cli.main import main
from tests.cli.running import Shell, failed, planned

SOON = ("--now", "2026-03-02T09:01:00Z")


def pasted(output, choice):
    return next(line.strip() for line in output.splitlines() if re.match(rf"\s+rledger .*\b{choice}\b", line))


def test_show_gives_what_a_stranger_needs(shell):
    shell.apply('[owners.default]\nowner = "payments"\nbackup = "duty"')
    shell.tell("A", planned("bank", payload={"amount": Decimal("12.50")}), *failed(error="timeout"))
    text = shell("show", "A", *SOON).stdout
    for expected in (
        "A  outcome_unknown (unconfirmed_attempt)",
        "may have taken effect",
        '{"amount":12.50}',
        "2026-03-02T09:00:10Z  attempt 1 is in doubt (timeout)",
        "Do NOT    retry 'main'",
        "payments, due 2026-03-02T13:00:40Z; backup duty",
        "decide A confirm_done --step main --seen 3",
    ):
        assert expected in text
    assert "confirm_absent" not in text  # Too early.


@pytest.mark.parametrize("action", ["it's $(a) b", "-x", "a\u202eb"])
def test_a_pasted_command_reaches_its_case(tmp_path, action):
    shell = Shell(tmp_path / "my store.db")
    shell.tell(action, planned())
    line = pasted(shell("show", "--actor", "ops", "--", action).stdout, "hold")
    words = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {line}"]).decode().splitlines()
    words[4:4] = ["--reason", "pasted"]
    assert CliRunner().invoke(main, words[1:]).exit_code == 0
    assert [row["reason"] for row in shell.json("list")] == ["held"]


def test_a_pasted_command_holds_no_password(postgres_url):
    url = f"{postgres_url}{'&' if '?' in postgres_url else '?'}sslpassword=hunter2"
    Shell(url).tell("A", planned())
    text = Shell(url)("show", "A").stdout
    assert "hunter2" not in text and shlex.split(pasted(text, "hold"))[1] == "--store"
    by_variable = CliRunner().invoke(main, ["show", "A"], env={"RLEDGER_STORE": url}).stdout
    assert pasted(by_variable, "hold") == "rledger decide A hold --seen 1"


@pytest.mark.parametrize("words", [("show", "[red]A"), ("replay", "[red]A"), ("queue",), ("dead-letters",)])
def test_users_text_cannot_steer_a_terminal(shell, words):
    evil = "\x1b]0;title\x07\x9b2J\u202e"
    raised = {"code": "[blink]", "category": "business", "message": evil, "evidence": evil}
    shell.tell("[red]A", planned(payload={evil: evil}), ("0:05", "exception.raised", raised))
    shell("ingest", "-", input='{"id":"1","subject":"[red]A","type":"attempt.[/x]\u202e"}', status=3)
    text = shell.on_terminal(*words, columns=60)
    assert "[red]A" in text
    assert not re.search("[\x1b\x07\x9b\u202e]", click.unstyle(text))


def test_the_demos_cases_fit_eighty_columns(demo):
    for words in (("show", "PO-7731"), ("replay", "R-184"), ("queue", "--limit", 3), ("metrics",), ("blockers",)):
        lines = click.unstyle(demo.on_terminal(*words)).splitlines()
        assert max(len(line) for line in lines if "rledger" not in line) <= 80
    # The longest ID is not cut. Its row depends on the time of day, since overdue blockers come first.
    assert any(line.startswith("certificate_conflict@receiving ") for line in lines)


def test_the_demos_open_cases_fit_one_screen(demo, monkeypatch):
    monkeypatch.chdir(Path(demo.store).parent)
    demo.store = Path(demo.store).name
    for action in ("REF-208", "INV-5200", "PO-7731"):
        tall, short = (click.unstyle(demo.on_terminal("show", action, rows=rows)).splitlines() for rows in (50, 24))
        assert len(short) < 24 < len(tall)
        assert all(line in short or not line or line.startswith("  # ") for line in tall)


@pytest.mark.parametrize("words", [("show",), ("replay",), ("blockers", "show"), ("dead-letters", "show")])
def test_asking_about_what_does_not_exist_names_it(shell, words):
    shell.tell("A", planned())
    assert "'nope'" in shell(*words, "nope", status=1).stderr


def test_replay_has_an_object_for_each_record(shell):
    shell.tell("A", planned(), *failed(error="timeout"), ("0:50", "attempt.requested", {"attempt": 2}))
    records = shell.json("replay", "A")
    assert [(each["n"], each["event"]["type"], each["ruling"], each["state"]) for each in records] == [
        (1, "action.prepared", "recorded", "ready"),
        (2, "attempt.requested", "granted", "in_flight"),
        (3, "attempt.failed", "recorded", "outcome_unknown"),
        (4, "attempt.requested", "unconfirmed_attempt", "outcome_unknown"),
    ]
    assert len({each["hash"] for each in records}) == 4
    for until in (2, "2026-03-02T09:00:39Z"):
        assert shell.json("replay", "A", "--until", until)[-1]["packet"]["state"] == "in_flight"
    assert "A  in_flight" in shell("replay", "A", "--until", 2).stdout


def test_list_finds_cases(location):
    shell = Shell(location)
    shell.tell("A", planned(key="k-1"), *failed(error="timeout"), ("0:50", "attempt.started", {"attempt": 2}))
    done = ("2:00:10", "attempt.succeeded", {"attempt": 1, "reference": "RMA-9"})
    shell.tell("B", ("2:00:00", "action.prepared", {"workflow": "returns"}), done)
    found = {
        (): "AB",
        ("--state", "completed"): "B",
        ("--reference", "RMA-9"): "B",
        ("--reference", "RMA"): "",
        ("--key", "k-1"): "A",
        ("--workflow", "returns"): "B",
        ("--breach",): "A",
        ("--breach", "blind_retry"): "A",
        ("--breach", "already_done"): "",
        ("--from", "2026-03-02T10:00:00Z"): "B",
        ("--to", "2026-03-02T11:00:00Z"): "A",
        ("--from", "2026-03-02", "--to", "2026-03-03"): "AB",
        ("--to", "2026-03-02"): "",
        ("--limit", 1): "A",
    }
    assert {words: "".join(shell.actions("list", *words)) for words in found} == found


def test_the_queue_follows_the_clock(shell):
    shell.apply('[owners.default]\nbackup = "duty"')
    shell.tell("A", planned(), failed()[0])
    assert shell.actions("queue", *SOON) == []
    assert shell.actions("queue", "--owner", "operations", "--now", "2026-03-02T09:06:00Z") == ["A"]
    assert shell.actions("queue", "--owner", "operations", "--now", "2026-03-02T14:00:00Z") == []


def test_a_list_as_csv_is_safe_in_a_spreadsheet(shell):
    shell.tell("=1+1", planned())
    (row,) = csv.DictReader(io.StringIO(shell("list", "--csv").stdout))
    assert (row["action"], row["state"]) == ("'=1+1", "ready")


def test_rebuild_makes_the_same_lists(demo):
    before = [demo.json(words) for words in ("list", "blockers")]
    assert demo.json("rebuild") == {"records": 667}
    assert [demo.json(words) for words in ("list", "blockers")] == before
