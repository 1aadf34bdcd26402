import json
import os
import pty
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from cli.main import main
from ledger.rules.planner.inputs import INPUTS
from tests.story import Story

DOC = (Path(__file__).parents[2] / "docs" / "planner.md").read_text(encoding="utf-8")
TOML = re.search(r"```toml\n(.*?)```", DOC, re.S)[1]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RLEDGER_STORE", raising=False)
    (tmp_path / "plan.toml").write_text(TOML)


def plan(*arguments):
    return CliRunner().invoke(main, ["plan", *arguments], catch_exceptions=False)


def answers(result):
    found = json.loads(result.stdout)
    return result.exit_code, *(found[name] for name in ("risk", "path", "automatic_retry", "full_rerun", "gate"))


def test_the_example_is_held_and_needs_no_store(tmp_path):
    result = plan("--example", "--json")
    assert answers(result) == (1, "High", "Reconcile first", "Blocked", "Blocked", "Hold")
    assert " ".join(each["rule"] for each in json.loads(result.stdout)["controls"]) == "C1 C2 C4 C5 C8 C9 C10 C14"
    assert os.listdir(tmp_path) == ["plan.toml"]


@pytest.mark.parametrize("saved", [TOML.encode(), TOML.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_file_gives_the_inputs(tmp_path, saved):
    (tmp_path / "plan.toml").write_bytes(saved)
    expected = (0, "Medium", "Resume from checkpoint", "Allowed", "Blocked", "Conditional")
    assert answers(plan("plan.toml", "--json")) == expected


def test_a_flag_overrides_the_file():
    result = plan("plan.toml", "--effect", "READ", "--scope", "retry-step", "--json")
    assert answers(result) == (0, "Low", "Retry failed step", "Allowed", "Allowed", "Pass")


@pytest.mark.parametrize(("form", "start"), [("text", "Retry brief"), ("markdown", "# Retry"), ("html", "<!doctype")])
def test_each_format_is_printed(form, start):
    assert plan("plan.toml", "--format", form).stdout.startswith(start)


def test_a_recorded_case_fills_in_the_inputs():
    story = Story("rledger.db")
    story.tell("0", "action.prepared", steps=[{"name": "main", "effect": "payment"}])
    story.tell("1", "attempt.failed", attempt=1, error="timeout")
    assert answers(plan("--action", "A", "--json")) == (1, "High", "Reconcile first", "Blocked", "Blocked", "Hold")
    assert "there is no action 'B'" in plan("--action", "B").stderr


def test_a_retry_of_a_recorded_step_that_is_done_is_held():
    def retry(*arguments):
        result = plan("--action", "A", "--scope", "retry_step", "--attempts", "0", "--json", *arguments)
        return result.exit_code, json.loads(result.stdout)["inputs"]["outcome"]

    story = Story("rledger.db", '[destinations.default]\nlookup = "authoritative"')
    story.tell("0", "action.prepared", steps=[{"name": "pay", "effect": "payment"}, {"name": "mail"}])
    story.tell("1", "attempt.requested", step="pay", attempt=1)
    story.tell("2", "attempt.succeeded", step="pay", attempt=1)
    assert retry() == (1, "complete")
    story.tell("3", "attempt.requested", step="mail", attempt=1)
    story.tell("4", "attempt.failed", step="mail", attempt=1, error="not_sent")
    assert (retry(), retry("--failed-step", "pay")) == ((0, "failed_before"), (1, "complete"))


def test_a_terminal_is_asked_for_what_is_missing_until_it_answers_well():
    typed = {"effect": "refund\nread", "error": "transient", "outcome": "failed before", "attempts": "0"}
    keyboard, terminal = pty.openpty()
    os.write(keyboard, "".join(f"{typed.get(name, '')}\n" for name in INPUTS if name != "scope").encode())
    command = [sys.executable, "-c", "from cli.main import main; main()", "plan", "--scope", "manual", "--json"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert json.loads(done.stdout)["path"] == "Retry failed step"
    assert "effect must be one of" in done.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no value for effect, scope, attempts"),
        (b"efect = 'read'", "plan.toml: 'efect' is not an input; the nearest is effect"),
        (b"effect = read", "plan.toml: it is not valid TOML"),
        (b"a = " + b"[" * 5000, "plan.toml: it is not valid TOML"),
        (b"workflow = '\xe9'", "plan.toml: it is not UTF-8"),
        (b"#" * 70_000, "at most 64 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_wrong_usage_and_not_a_hold(tmp_path, content, message):
    (tmp_path / "plan.toml").write_bytes(content)
    result = plan("plan.toml")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_the_documented_commands_run():
    commands = re.search(r"```sh\n(.*?)```", DOC, re.S)[1].splitlines()
    assert [plan(*shlex.split(command)[2:]).exit_code for command in commands] == [1, 0, 0]


def test_every_input_is_documented_with_its_values():
    for name, about in INPUTS.items():
        row = next(line for line in DOC.splitlines() if line.startswith(f"| `{name}` |"))
        assert ", ".join(f"`{choice}`" for choice in about.choices) in row
