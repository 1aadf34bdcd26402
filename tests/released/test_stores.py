"""Stores and exports that were released must open for ever. If a test here fails, mend the code and not the files."""

import json
import shutil
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest

from consumers.alerts import outbox
from consumers.kafka import positions
from ledger.records import Header
from ledger.rules.choices import CHOICES
from ledger.rules.entry import Covers
from ledger.rules.events.types import TYPES
from ledger.store.schema import FORMAT
from projections.opening import open_ledger
from tests.cli.running import Shell
from tests.released import history
from tests.released.answers import NOW, answers
from tests.serving import serving
from tests.story import at

FOLDERS = sorted(Path(__file__).parent.glob("format-*"))
ENDS = {"format-1": "24:00:00", "format-2": history.END}  # When each store was last written to.
OWN_TYPES = ("$contract.applied", "$dead-letter", "$action.erased", "$hold.placed", "$hold.released")
OWN_TYPES += ("$resource.holder", "$resource.over_limit", "$reference.shared", "$store.restored", "$callback.matched")


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture
def kind(location):
    return "postgresql" if location.startswith("postgresql:") else "sqlite"


@pytest.fixture
def copy(folder, kind, location):
    if kind == "sqlite":
        shutil.copyfile(folder / "sqlite.db", location)
    else:
        import psycopg

        with psycopg.connect(location) as connection:
            connection.execute((folder / "postgresql.sql").read_bytes())
    return Shell(location)


def expected(folder):
    return json.loads((folder / "answers.json").read_bytes(), parse_float=Decimal)


def test_the_current_format_has_its_folder():
    assert f"format-{FORMAT}" in [each.name for each in FOLDERS], "run `python -m tests.released.make`"


def test_the_newest_folder_holds_every_type_choice_and_field_of_a_header():
    lines = [json.loads(line) for line in (FOLDERS[-1] / "export.jsonl").read_bytes().splitlines()]
    granted = [json.loads(line["body"]) for line in lines if line["ruling"] == "granted" and "body" in line]
    assert {line["type"] for line in lines} == {*TYPES, *OWN_TYPES}
    assert {each["data"]["choice"] for each in granted if each["type"] == "decision.made"} == set(CHOICES)
    headers = [json.loads(line["header"]) for line in lines]
    assert {name for header in headers for name in header} == set(Header.__struct_fields__)
    covered = {name for header in headers for name in header.get("covers", ())}
    assert covered == set(Covers.__struct_fields__) - {"sources"}  # Only format 1 has it.


def test_a_store_verifies_and_answers_as_it_did_also_once_rebuilt(copy, folder, kind):
    assert copy.json("verify", "--checkpoint", folder / f"{kind}.checkpoint")["erased"] == ["erased"]
    assert answers(copy) == expected(folder)
    copy("rebuild")
    assert answers(copy) == expected(folder)


def test_a_store_takes_one_more_event_and_knows_an_old_one(copy, folder, kind):
    assert copy.json("ingest", "-", input=history.EXACT)["duplicates"] == 1
    copy.tell("in doubt/1", ("25:00:00", "readback.recorded", {"step": "pay", "result": "found", "reference": "TX-9"}))
    assert copy.json("show", "in doubt/1", *NOW)["state"] == "completed"
    verified = copy.json("verify", "--checkpoint", folder / f"{kind}.checkpoint")
    assert (verified["records"] - verified["checkpoint"], verified["projections"]) == (1, [])


def test_a_store_keeps_what_is_no_record(copy, folder, kind):
    assert copy.json("status")["duplicates"] == 1
    with closing(open_ledger(copy.store)) as ledger:
        with ledger.store.reading() as tx:
            assert positions.consumed(tx, "recovery.events") == history.CONSUMED
        assert outbox.find_new(ledger, at(ENDS[folder.name]), capacity=True).alerts == []
        waiting = {alert.cause.id for alert in outbox.unsent(ledger.store)}
        assert (
            waiting
            == {each["id"] for each in copy.json("blockers", "--now", at(ENDS[folder.name]).isoformat())}
            != set()
        )
    with serving(copy.store) as server:
        secret, client = (folder / f"{kind}.token").read_text().strip(), server.client()
        assert client.get("/v1/queue").status_code == 401
        assert client.get("/v1/queue", headers={"Authorization": f"Bearer {secret}"}).status_code == 200


def test_an_export_verifies_and_restores(folder, location):
    shell, checkpoint = Shell(location), ("--checkpoint", folder / "export.checkpoint")
    assert shell.json("verify", folder / "export.jsonl", *checkpoint)["passed"]
    shell("restore", folder / "export.jsonl")
    shell("restore", "--release")
    assert shell.json("verify", *checkpoint)["passed"]
    assert answers(shell) == expected(folder)


def test_a_changed_export_does_not_verify(folder, tmp_path):
    changed = (folder / "export.jsonl").read_bytes().replace(b"TX-3", b"TX-4")
    assert Shell(tmp_path / "none.db").json("verify", "-", input=changed, status=1)["damage"]["action"] == "amended"
