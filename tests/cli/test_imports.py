import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from cli.main import main
from tests.consumers.importers.histories import FAILURE, Temporal, charged_twice, redriven

ROOT = Path(__file__).parents[2]


def run(store, *arguments):
    return CliRunner().invoke(main, ["--store", str(store), "import", *map(str, arguments)], catch_exceptions=False)


def test_the_documented_dry_run_prints_what_the_page_shows_and_makes_no_store(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "import.md").read_text(encoding="utf-8")
    command, output = re.search(r"```sh\n(.*?)```\s+```text\n(.*?)```", page, re.S).groups()
    monkeypatch.chdir(ROOT)
    result = run(tmp_path / "ledger.db", *shlex.split(command)[2:])
    assert (result.exit_code, result.output) == (0, output)
    assert list(tmp_path.iterdir()) == []


def test_a_dry_run_stores_nothing_and_a_second_import_adds_nothing(tmp_path, location):
    file = redriven().save(tmp_path / "run.json")
    flags = (["--dry-run"], [], ["--dry-run"], [])
    results = [json.loads(run(location, "stepfunctions", file, "--json", *more).stdout) for more in flags]
    assert [(each["recorded"], each["duplicates"]) for each in results] == [(10, 0), (10, 0), (0, 10), (0, 10)]
    assert results[1]["actions"] == [results[1]["concerns"][0]["action"]]


def test_the_summary_is_worst_first(tmp_path):
    Temporal("a").save(tmp_path / "a.json")
    Temporal("b").activity("charge", 1, 2, 3).end(4, "Failed").save(tmp_path / "b.json")
    Temporal("c").activity("charge", 1, 2, 3, failure=FAILURE).end(4, "Failed").save(tmp_path / "c.json")
    Temporal("d").activity("charge", 1, 2, 3).end(4).save(tmp_path / "d.json")
    charged_twice().save(tmp_path / "e.json")
    output = run(tmp_path / "ledger.db", "temporal", tmp_path).stdout
    assert re.findall(r"temporal:([\w-]+)", output) == ["order-1", "c", "b", "a"]
    assert "Actions: 5, of which 4 to look at." in output


def test_a_bad_file_fails_the_command_and_loses_no_good_one(tmp_path):
    good, bad = charged_twice().save(tmp_path / "good.json"), redriven().save(tmp_path / "bad.json")
    result = run(tmp_path / "ledger.db", "temporal", bad, good, "--json")
    assert (result.exit_code, json.loads(result.stdout)["actions"]) == (1, ["temporal:order-1:run-1"])
    assert f"{bad}: it is a Step Functions history" in result.stderr


def test_no_store_is_made_when_nothing_can_be_read(tmp_path):
    assert run(tmp_path / "ledger.db", "temporal", tmp_path / "gone.json").exit_code == 1
    assert list(tmp_path.iterdir()) == []


def test_names_stay_text_on_a_terminal(tmp_path):
    file = Temporal("\u202eid").activity("\x1b[2J", 1, 2, 3, attempt=2).end(4).save(tmp_path / "\x1b[0m.json")
    output = run(tmp_path / "ledger.db", "temporal", file).output
    assert "\\u202eid" in output
    assert "\\x1b[0m.json" in output


@pytest.mark.parametrize("option", ["--destination=charge", "--destination=charge=", "--workflow=a\nb"])
def test_a_bad_option_is_wrong_usage(tmp_path, option):
    assert run(tmp_path / "ledger.db", "temporal", charged_twice().save(tmp_path / "a.json"), option).exit_code == 2
