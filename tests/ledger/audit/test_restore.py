import json
import random
from contextlib import closing

import pytest
from msgspec.structs import replace

from ledger import records
from ledger.audit.erasing import erase
from ledger.audit.restoring import GapError, Restored, restore
from ledger.errors import DamageError, StoreError
from projections.opening import open_ledger
from tests.forging import sealed
from tests.story import Story, event

sqlite_only = pytest.mark.parametrize("location", ["sqlite"], indirect=True)
NOW = ("--json", "--now", "2026-03-02T12:00:00Z")


@pytest.fixture(params=["to-sqlite", "to-postgresql"])
def target(request, tmp_path):
    if request.param == "to-sqlite":
        yield str(tmp_path / "new.db")
        return
    server = request.getfixturevalue("postgres")
    yield (url := server.create_database())
    server.drop_database(url)


@pytest.fixture
def into(tmp_path):
    """Restores records into a new file, and gives the outcome and what the file then holds."""

    def run(source, **options):
        opened = []
        try:
            done = restore(source, lambda: opened.append(open_ledger(path, create=True)) or opened[0], **options)
        except DamageError:
            assert not list(tmp_path.glob("new.db*"))
            raise
        with closing(opened[0]) as ledger:
            return done, list(ledger.scan())

    path = str(tmp_path / "new.db")
    return run


def test_a_restored_store_has_the_same_hashes_and_answers_and_is_held(story, location, target, rledger):
    story.apply('[owners.default]\nowner = "finance"\n')
    exported = rledger(location, "export").stdout_bytes
    assert rledger(target, "restore", "-", input=exported).exit_code == 0
    for question in [
        ("export",),
        ("checkpoint",),
        ("verify", "--json"),
        ("dead-letters", "--json"),
        *((command, *NOW) for command in ("list", "queue", "blockers")),
        *((command, action, *NOW) for command in ("show", "replay") for action in ("R-1", "R-2", "R-3")),
    ]:
        answer = rledger(target, *question)
        assert (answer.exit_code, answer.stdout) == (0, rledger(location, *question).stdout), question
    copy = Story(target, action="R-3")
    with closing(copy.ledger):
        assert copy.tell("1:00", "attempt.requested", attempt="1").ruling == "restored"
        rledger(target, "restore", "--release")
        assert copy.tell("1:01", "attempt.requested", attempt="2").ruling == "granted"
    assert json.loads(rledger(target, "verify", "--json").stdout)["passed"]


def test_a_store_in_use_is_refused_and_unchanged(story, location, rledger):
    exported = rledger(location, "export").stdout_bytes
    result = rledger(location, "restore", "-", input=exported)
    assert result.exit_code == 1 and "is in use" in result.stderr
    assert rledger(location, "export").stdout_bytes == exported
    assert story.deliver(event("1:00", "attempt.requested", {"attempt": "1"}, action="R-3")).ruling == "granted"


@sqlite_only
def test_a_damaged_or_partial_export_makes_no_store(story, location, target, rledger):
    whole = rledger(location, "export").stdout_bytes
    lines = whole.splitlines(keepends=True)
    for content, words in [
        (whole.replace(b"timeout", b"invalid"), "record 4 of 'R-2'"),
        (whole[:-30], ":10: it is not a record"),
        (b"".join(lines[:3] + lines[4:]), "record 2 of 'R-1'"),
        (b"".join(reversed(lines)), "missing or out of order"),
        (rledger(location, "export", "R-1").stdout_bytes, "chosen actions only"),
        (b"", "holds no records"),
    ]:
        result = rledger(target, "restore", "-", input=content)
        assert result.exit_code == 1 and words in result.stderr
        assert "there is no store" in rledger(target, "list").stderr


@sqlite_only
def test_records_may_come_in_any_order_and_more_than_once(story, into):
    held = list(story.ledger.scan())
    assert into(random.Random(1).sample(held * 3, 30)) == (Restored(10, 3, 20, 0), held)


@sqlite_only
def test_a_gap_stops_it_unless_what_lies_before_is_asked_for(story, into):
    held = list(story.ledger.scan())
    with pytest.raises(GapError, match="seq 7: it is missing; 6 records lie before it and 3 after"):
        into(held[:6] + held[7:])
    with pytest.raises(GapError, match="seq 1: "):
        into(held[1:], up_to_gap=True)
    assert into(held[:6] + held[7:], up_to_gap=True) == (Restored(6, 2, 0, 3), held[:6])


@sqlite_only
def test_two_versions_of_a_record_stop_it(story, into):
    held = list(story.ledger.scan())
    with pytest.raises(DamageError, match="two hashes"):
        into([*held, sealed(records.NO_HASH, held[1].header, held[1].body)])
    with pytest.raises(DamageError, match="two copies of it differ"):
        into([*held, replace(held[1], body=b"{}")])


@sqlite_only
@pytest.mark.parametrize("order", [list, reversed])
def test_whole_copies_of_erased_records_stay_erased(story, into, order, tmp_path):
    before = list(story.ledger.scan())
    erase(story.ledger, "R-1", actor="ops", why="asked")
    after = list(story.ledger.scan())
    assert into(order([*before, *after[5:]]))[1] == after
    assert b"Quillfeather" not in b"".join(path.read_bytes() for path in tmp_path.glob("new.db*"))


@sqlite_only
def test_erased_records_need_their_erasure_or_a_whole_copy(story, into):
    before = list(story.ledger.scan())
    erase(story.ledger, "R-1", actor="ops", why="asked")
    relayed = list(story.ledger.scan())[:-1]
    with pytest.raises(DamageError, match="no erasure follows"):
        into(relayed)
    assert into([*relayed, *before])[1] == before


def test_a_failure_while_filling_leaves_an_empty_store_that_permits_nothing(location, tmp_path):
    source = Story(tmp_path / "source.db")
    source.tell("0:00", "action.prepared")
    [record] = source.ledger.scan()
    with closing(open_ledger(location, create=True)) as ledger:
        with pytest.raises(StoreError, match="is damaged"):
            restore([sealed(records.NO_HASH, record.header, b"no event")], lambda: ledger)
        with ledger.store.reading() as tx:
            assert tx.head() is None and "restored" in tx.marks()
        assert restore([record], lambda: ledger).records == 1
