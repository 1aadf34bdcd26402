"""Callbacks through an erasure, retention, a rebuild, a restore and an upgrade."""

from threading import Event

import pytest

from ledger.audit import erasing
from ledger.errors import ListsNotReadyError
from projections.tables import write
from projections.verifying import verify_store
from tests.callbacks.provider import Payer, callback
from tests.checking import assert_verifies, tables
from tests.cli.running import Shell
from tests.projections.test_refilling import as_if_older, between_judging_and_writing
from tests.projections.test_views import select
from tests.story import at


def everything(payer):
    return repr([each.body for each in payer.ledger.scan()]) + repr(tables(payer.ledger))


def test_erasing_an_action_erases_its_callbacks_and_later_ones_are_dropped(payer):
    body = callback("found", key="key-A", observed={"name": "Quillfeather"})
    payer.plan("A").succeed("0:00").deliver(body)
    payer.plan("B").call("found", key="key-B", reference="ref-A")
    assert erasing.erase(payer.ledger, "A", actor="privacy", why="asked").records == 4 + 2 + 2
    later = [payer.deliver(body), payer.call("reversed", reference="ref-A"), payer.call("found", key="key-A")]
    assert [(each.ruling, each.action) for each in later] == [("dropped", None), ("dropped", "A"), ("dropped", "A")]
    assert [word for word in ("Quillfeather", "key-A", "ref-A") if word in everything(payer)] == payer.waiting() == []


def test_a_key_that_an_erased_action_had_too_is_ambiguous(payer):
    payer.plan("A", "shared").succeed("0:00")
    erasing.erase(payer.ledger, "A", actor="privacy", why="asked")
    payer.plan("B", "shared").call("reversed", id="evt", key="shared")
    assert (payer.waiting(), payer.reason("B")) == ([("evt", ["B", "A"])], "unreadable_event")


def test_retention_erases_those_that_have_waited_since_before_the_date(payer, location):
    shell, old = Shell(location), callback("found", key="Quillfeather")
    payer.now = at("0:00")
    payer.plan("A").deliver(old)
    payer.now = at("48:00:00")
    payer.call("found", id="new", key="new")
    retention = ("erase", "--closed-before", "2026-03-03", "--reason", "retention")
    assert "This would erase 1 callback that had waited" in shell(*retention, "--dry-run").stdout
    assert shell.json(*retention, "--workflow", "default")["callbacks"] == 0
    assert [shell.json(*retention)[name] for name in ("callbacks", "records")] == [1, 0]
    assert (payer.deliver(old).ruling, payer.waiting()) == ("dropped", [("new", [])])
    assert "Quillfeather" not in everything(payer)
    assert payer.plan("B", "new").waiting() == []


def test_retention_leaves_one_that_was_delivered_meanwhile(payer):
    payer.call("found", key="key-A")
    due = erasing.callbacks_waiting_since(payer.ledger, at("99999:00:00"))
    payer.plan("A")
    assert (len(due), erasing.erase_waiting_callbacks(payer.ledger, due, actor="p", why="w")) == (1, (0, 0))


def test_they_still_wait_after_a_restore(payer, location, tmp_path):
    payer.plan("A").fail("0:00", "timeout").call("found", key="key-A")
    payer.call("found", id="evt", key="key-B")
    Shell(tmp_path / "restored.db")("restore", "-", input=Shell(location)("export").stdout_bytes)
    restored = Payer(tmp_path / "restored.db")
    assert (restored.waiting(), restored.plan("B").waiting(), restored.reason("B")) == ([("evt", [])], [], "confirmed")
    assert_verifies(restored.ledger)


@pytest.mark.parametrize(
    "damage",
    ["DELETE FROM callbacks", "DELETE FROM marks WHERE name = 'callbacks_waiting'", "DROP TABLE callbacks"],
)
def test_verify_notices_a_lost_wait_and_rebuild_mends_it(payer, location, damage):
    payer.call("found", key="key-A")
    select(location, damage)
    assert verify_store(payer.ledger, [], lambda _: None).projections
    payer.ledger.rebuild()
    assert payer.plan("A").reason("A") == "confirmed"


def test_after_an_upgrade_a_command_fills_the_tables_before_it_matches(payer, location, monkeypatch):
    payer.plan("A").succeed("0:00")
    as_if_older(location)
    monkeypatch.setattr(write, "_QUICKLY_FILLED", 0)
    assert Payer(location).call("reversed", reference="ref-A").action == "A"


def test_while_a_server_fills_its_tables_a_new_callback_must_come_again_and_a_kept_one_is_delivered(
    payer, location, monkeypatch
):
    payer.plan("A").succeed("0:00").call("found", key="key-B")
    as_if_older(location)
    monkeypatch.setattr(write, "_QUICKLY_FILLED", 0)
    server, go_on, body = Payer(location), Event(), callback("reversed", reference="ref-A")
    between_judging_and_writing(monkeypatch, lambda: go_on.wait(60))
    server.ledger.refresh_in_background()
    try:
        with pytest.raises(ListsNotReadyError):
            server.deliver(body)
        assert server.plan("B").tell("0:01", "attempt.requested", attempt=1).ruling == "already_done"
    finally:
        go_on.set()
        server.ledger._refresher.join()
    assert server.deliver(body).action == "A"
