import json
import os
import re
import shlex
import subprocess
from datetime import date
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from click.testing import CliRunner

from cli.demo.command import add_history
from cli.main import main
from projections.opening import open_ledger
from tests.cli.running import planned

DOCS = Path(__file__).parents[2] / "docs"


def test_the_cases_are_what_the_narration_says(demo):
    cases = {action: demo.json("show", action) for action in ("R-184", "PAY-1042", "PO-7731", "ORD-3310", "REF-208")}
    assert [(case["reason"], case["refusals"], case["breaches"]) for case in cases.values()] == [
        ("confirmed", ["unconfirmed_attempt"], []),
        ("confirmed", ["too_early"], []),
        ("certificate_conflict", ["condition_unmet"], []),
        ("compensated", [], []),
        ("possible_duplicate", [], ["blind_retry"]),
    ]
    assert [step["attempts"] for step in cases["R-184"]["steps"]] == [1, 2]
    assert {each["id"]: each["count"] for each in demo.json("blockers")}["permission_denied@erp"] == 200


def test_the_first_screen_says_what_waits_for_a_person(shell):
    screen = "\n".join(shell("demo").stdout.splitlines()[:24])
    assert re.search("REF-208 +This refund may have been paid twice", screen)
    for words in ("An AI agent asks for approval", "asked for again, with other details", "199 like it", "--serve"):
        assert words in screen
    reasons = [shell.json("show", action)["reason"] for action in ("PAYOUT-31", "PAYOUT-32", "RENT-12")]
    assert reasons == ["unconfirmed_attempt", "resource_busy", "scheduled"]


def test_the_month_end_is_what_the_narration_says(demo):
    reasons = [demo.json("show", f"SAL-{number}")["reason"] for number in range(1, 7)]
    assert reasons == ["confirmed", "confirmed", "not_found", "duplicate_effect", "wrong_effect", "evidence_conflict"]
    assert len(demo.actions("list", "--workflow", "unexplained/payroll_bank")) == 1


def test_a_second_run_records_nothing_and_keeps_a_visitors_work(demo):
    demo("decide", "PO-7731", "reject", "--actor", "qa", "--reason", "wrong grade")
    demo.apply("[operations]\nmax_open = 1")
    again = demo("demo").stdout
    assert "0 recorded" in again and "Recorded: nothing new" in again
    assert (demo.json("show", "PO-7731")["reason"], demo.json("contracts", "show")["contract"]) == ("rejected", 2)


def test_a_store_with_other_events_is_left_alone(shell):
    shell.tell("R-184", planned())
    assert "holds other data" in shell("demo", status=1).stderr
    assert shell.json("rebuild") == {"records": 1}


def test_a_store_with_another_contract_is_left_alone(shell):
    shell.apply("")
    assert "holds other data" in shell("demo", status=1).stderr


def run_all(lines):
    assert len(lines) > 3
    for line in lines:
        result = CliRunner().invoke(main, shlex.split(line, comments=True), catch_exceptions=False)
        assert result.exit_code == 0, (line, result.output)


def test_what_it_suggests_works(shell):
    run_all([line for line in re.findall(r"(?m)^  rledger (.*)", shell("demo").stdout) if "--serve" not in line])


def test_the_operators_page_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (DOCS / "operators.md").read_text())
    run_all(re.findall(r"(?m)^rledger (.*)", "".join(blocks)))


def test_serve_opens_the_demos_store(shell):
    argv, environment = shell.argv("demo", "--serve", "--port", 0), os.environ | {"BROWSER": "true"}
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            url = next(match[0] for line in process.stderr if (match := re.search(r"http://127[0-9.:]+", line)))
            with build_opener(ProxyHandler({})).open(f"{url}/v1/blockers", timeout=30) as response:
                assert sum(each["count"] for each in json.load(response)["items"]) == 211
        finally:
            process.terminate()
    assert len(shell.actions("list", "--state", "completed")) > 2_000


def test_the_history_is_closed_and_is_added_once(demo):
    queue, ledger = demo.actions("queue"), open_ledger(demo.store)
    first, second = (add_history(ledger, date(2026, 3, 2)) for _ in range(2))
    ledger.close()
    assert first.refused > 50 and first.dead_letters == 0
    assert (second.recorded, second.duplicates) == (0, first.recorded)
    assert sorted(demo.actions("queue")) == sorted(queue)
