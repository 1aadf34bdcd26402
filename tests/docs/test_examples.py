"""A new user's way through the README and the pages that it leads to."""

import json
import re
import shlex

from ledger.rules.contract.parse import read_contract
from ledger.rules.events.decode import read_event
from tests.cli.running import Shell
from tests.docs.pages import ROOT, bash, blocks

MAKE, INGEST, KAFKA, CLEAR = blocks("README.md", "sh")


def undated(text):
    return re.sub(r"\d{4}-\d\d-\d\d", "DATE", text)


def test_the_safeguards_page_prints_what_it_says(tmp_path):
    assert bash(python("docs/controls.md"), tmp_path).strip() == "payload_changed [1000]"
    assert read_event(blocks("docs/controls.md", "json")[0].encode()).data.controls.resource == "wallet/42"
    assert all(map(read_contract, blocks("docs/controls.md", "toml")))


def test_the_runners_page_prints_what_it_says(tmp_path):
    assert (
        bash(python("docs/runner.md"), tmp_path).strip()
        == blocks("docs/runner.md", "python")[0].split("# ")[-1].strip()
    )


def test_the_statements_page_prints_what_it_says(tmp_path):
    (commands,), (quoted,) = blocks("docs/statements.md", "sh"), blocks("docs/statements.md", "text")
    assert quoted in bash(commands, tmp_path)


def python(page):
    (code,) = blocks(page, "python")
    return f"python -c {shlex.quote(code)}\n"


def on(broker, topic, script, folder):
    script = script.replace("localhost:9092", broker.address)
    return bash(script, folder, RLEDGER_TOPIC=topic, RLEDGER_LEDGER_TOPIC=f"{topic}.ledger")


def test_the_readme_quotes_the_demo(tmp_path):
    (quoted,) = blocks("README.md", "text")
    assert undated(quoted) in undated(bash("rledger demo", tmp_path))


def test_each_make_target_that_the_manual_names_exists():
    pages = MAKE + "".join(page.read_text("utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")))
    named = set(re.findall(r"(?m)(?:`|^)make ([a-z-]+)(?:`| +#)", pages))
    assert {"demo", "test"} <= named <= set(re.findall(r"(?m)^([a-z-]+):", (ROOT / "Makefile").read_text()))


def test_the_readme_works_without_kafka(tmp_path):
    printed = bash(INGEST + CLEAR + python("README.md"), tmp_path)
    assert "INV-77  outcome_unknown" in printed and "INV-77 is completed" in printed
    assert "The hashes hold for 4 records" in printed
    assert printed.splitlines()[-1] == blocks("README.md", "python")[0].rpartition("# ")[2].strip() == "TX-1 1"


def test_the_readme_works_with_kafka(broker, topic, tmp_path):
    printed = on(broker, topic, KAFKA + CLEAR, tmp_path)
    assert "3 recorded" in printed and "INV-77 is completed" in printed


def test_a_small_producers_timeout_reaches_the_queue(broker, topic, tmp_path):
    script = blocks("docs/kafka.md", "sh")[0] + python("docs/kafka.md") + "rledger consume --until-idle"
    on(broker, topic, script, tmp_path)
    queue = Shell(tmp_path / "rledger.db").json("queue")
    assert {row["action"]: row["reason"] for row in queue} == dict.fromkeys(["INV-77", "INV-78"], "unconfirmed_attempt")


def test_the_events_pages_event_is_recorded(tmp_path):
    (example,), shell = blocks("docs/events.md", "json"), Shell(tmp_path / "ledger.db")
    assert shell.json("ingest", "-", input=example)["recorded"] == 1
    assert [each["event"] for each in shell.json("replay", "INV-77")] == [json.loads(example)]


def test_the_contract_pages_commands_and_contract_work(tmp_path):
    (commands,), (contract,) = blocks("docs/contract.md", "sh"), blocks("docs/contract.md", "toml")
    assert "Contract 1 is in force" in bash(commands, tmp_path)
    shell = Shell(tmp_path / "rledger.db")
    shell.apply(contract)
    shell("ingest", ROOT / "examples/events.jsonl")
    shown = shell.json("show", "INV-77", "--now", "2026-03-02T09:01:00Z")
    assert (shown["owner"], shown["steps"][0]["tries"][0]["settles"]) == ("payments", "2026-03-02T09:15:10Z")


def test_bash_completes_commands_options_and_choices(tmp_path):
    (script,) = blocks("docs/install.md", "sh")
    script += """
        ask() { COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=(); $function rledger; echo "${COMPREPLY[*]}"; }
        function=$(complete -p rledger | sed 's/.* -F //; s/ .*//')
        ask rledger dec; ask rledger show --j; ask rledger decide A confirm_d; ask rledger list --state out
    """
    assert bash(script, tmp_path).splitlines() == ["decide", "--json", "confirm_done", "outcome_unknown"]
    assert list(tmp_path.glob("*.db")) == []
