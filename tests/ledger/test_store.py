"""What both stores promise."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ledger.errors import MissingStoreError, StoreError, StoreUnavailableError
from ledger.intake import Delivery, read
from ledger.store import open_store, schema
from projections.opening import open_ledger
from projections.queries import lists
from tests.ledger.writers import at_once, open_all, writers
from tests.story import Story, event


def seqs(ledger):
    return [record.header.seq for record in ledger.scan()]


def sent(kind, action="A", **data):
    return Delivery(event(None, kind, data, action=action), "test", "file")


def run_outside(location, statement):
    if location.startswith("postgresql:"):
        import psycopg

        connection = psycopg.connect(location, autocommit=True)
    else:
        connection = sqlite3.connect(location, isolation_level=None)
    with closing(connection):
        connection.execute(statement)


def test_eight_processes_race_for_one_permit_200_times(location, size):
    story, actions = Story(location), [f"R-{number}" for number in range(size(quick=20, full=200))]
    with writers(8) as racers:
        open_all(racers, location)
        open_ledger(location).record([sent("action.prepared", action) for action in actions])
        for action in actions:
            rulings = at_once(racers, [sent("attempt.requested", action, attempt=each).body for each in range(8)])
            assert sorted(rulings) == ["attempt_running"] * 7 + ["granted"], action
    assert seqs(story.ledger) == list(range(1, len(actions) * 9 + 1))


def test_of_simultaneous_first_starts_one_creates_the_store(location):
    with writers(6) as starters:
        assert sorted(open_all(starters, location)) == ["created"] + ["opened"] * 5
        assert at_once(starters, [sent("action.prepared", str(each)).body for each in range(6)]) == ["recorded"] * 6


def test_two_processes_record_the_same_event_once(location):
    with writers(2) as pair:
        open_all(pair, location)
        for _ in range(50):
            assert sorted(at_once(pair, [sent("usage.recorded", model_calls=1).body] * 2)) == ["duplicate", "recorded"]
    assert [each.record.header.n for each in open_ledger(location).history("A")] == list(range(1, 51))


def test_threads_share_a_ledger_and_one_gets_each_permit(location):
    ledger = open_ledger(location, create=True)
    ledger.record([sent("action.prepared", str(action)) for action in range(20)])

    def ask(turn):
        [outcome] = ledger.record([sent("attempt.requested", str(turn // 8), attempt=turn)])
        assert len(lists.list_actions(ledger, ledger.clock())) == 20
        assert ledger.history(outcome.action)[outcome.n - 1].record.header.ruling == outcome.ruling
        return outcome

    with ThreadPoolExecutor(8) as threads:
        granted = [each.action for each in threads.map(ask, range(160)) if each.ruling == "granted"]
    assert granted == list(map(str, range(20)))


def test_a_failed_transaction_leaves_no_record_no_gap_and_nothing_in_the_cache(location):
    ledger = open_ledger(location, create=True)
    ledger.record([sent("action.prepared")])
    request = sent("attempt.requested", attempt=1)

    def grant_then_fail(batch):
        assert batch.receive([request], [read(request)])[0].ruling == "granted"
        batch.at_commit.append(fail)

    def fail(tx):
        tx.mark("half done", "yes")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ledger.write(grant_then_fail)
    assert ledger.ask("A", lambda case, _: len(case.entries)) == 1
    assert ledger.record([request])[0].ruling == "granted"
    assert seqs(ledger) == [1, 2]
    with ledger.store.reading() as tx:
        assert "half done" not in tx.marks()


def test_a_store_is_made_only_on_request(location):
    for _ in range(2):
        with pytest.raises(MissingStoreError, match="there is no store at"):
            open_store(location)


def test_someone_elses_database_is_left_alone(location):
    run_outside(location, "CREATE TABLE actions (theirs TEXT)")
    with pytest.raises(StoreError, match="is not a Recovery Ledger store"):
        open_ledger(location, create=True)
    run_outside(location, "SELECT theirs FROM actions")
    run_outside(location, "CREATE TABLE marks (free TEXT)")


@pytest.mark.parametrize(
    ("mark", "message"), [("format", "has format 99.*upgrade"), ("projections", "a newer version has opened")]
)
def test_a_running_process_stops_writing_once_a_newer_version_has_taken_over(location, mark, message):
    ledger = open_ledger(location, create=True)
    run_outside(location, f"UPDATE marks SET value = '99' WHERE name = '{mark}'")
    with pytest.raises(StoreError, match=message):
        ledger.record([sent("action.prepared")])
    assert seqs(ledger) == []


def test_a_newer_format_is_refused(location):
    open_store(location, create=True).close()
    run_outside(location, "UPDATE marks SET value = '99' WHERE name = 'format'")
    with pytest.raises(StoreError, match=f"has format 99, and this version reads up to {schema.FORMAT}; upgrade"):
        open_store(location, create=True)


def test_an_older_format_is_migrated_step_by_step_and_all_or_nothing(location, monkeypatch):
    Story(location).tell("0:00", "action.prepared")
    now = schema.FORMAT
    monkeypatch.setattr(schema, "FORMAT", now + 2)
    monkeypatch.setitem(schema.MIGRATIONS, now, lambda tx: tx.define("CREATE TABLE added (name TEXT)"))
    monkeypatch.setitem(schema.MIGRATIONS, now + 1, lambda tx: tx.insert("no_such_table", [("x",)]))
    with pytest.raises(StoreError, match="no_such_table"):
        open_store(location)

    monkeypatch.setitem(schema.MIGRATIONS, now + 1, lambda tx: tx.insert("added", [("x",)]))
    open_store(location).close()
    ledger = open_ledger(location)
    with ledger.store.reading() as tx:
        assert (tx.marks()["format"], tx.rows("SELECT * FROM added")) == (str(now + 2), [("x",)])
    assert seqs(ledger) == [1]


@pytest.mark.parametrize("written_since", [0, 2, 5])
def test_a_running_process_forgets_what_an_older_backup_lacks_and_holds_the_store(location, written_since):
    story = Story(location)
    story.tell("0:00", "action.prepared")
    with story.ledger.store.reading() as tx:
        tables = [name for name in story.ledger.store.relations(tx) if not name.startswith("rledger_")]
        backup = {name: tx.rows(f"SELECT * FROM {name}") for name in tables}
    assert story.tell("0:01", "attempt.requested", attempt=1).ruling == "granted"
    story.apply("[destinations.default]\npaused = true")

    other = Story(location, action="B")
    with other.ledger.store.writing() as tx:
        for name, rows in backup.items():
            tx.run(f"DELETE FROM {name}")
            tx.insert(name, rows)
    for _ in range(written_since):
        other.tell("0:02", "usage.recorded", model_calls=1)

    outcome = story.tell("0:03", "attempt.requested", attempt=2)
    assert (outcome.ruling, outcome.n, story.ledger.contract_version().number) == ("restored", 2, 0)
    assert seqs(story.ledger) == list(range(1, written_since + 4))  # The hold is a record too.
    assert other.tell("0:04", "attempt.requested", attempt=1).ruling == "restored"


def test_a_locked_store_says_so_and_can_still_be_opened_and_read(location):
    ledger = open_ledger(location, create=True)
    with ledger.store.writing() as tx:
        tx.run("INSERT INTO marks VALUES ('unfinished', 'yes')")
        other = open_store(location, lock_timeout=1)
        with other.reading() as view:
            assert "unfinished" not in view.marks()
        with pytest.raises(StoreUnavailableError, match="is locked by another writer"), other.writing():
            pass
    with other.writing() as tx:
        assert "unfinished" in tx.marks()


def test_a_reader_keeps_one_view_while_others_write(location):
    ledger = open_ledger(location, create=True)
    with ledger.store.reading() as tx:
        assert tx.head() is None
        ledger.record([sent("action.prepared")])
        assert tx.head() is None


@pytest.mark.parametrize("copies", [1, 50])
def test_values_come_back_as_they_went_in_by_insert_and_by_copy(location, copies):
    store = open_store(location, create=True)
    texts = ["", "\\N", "it's 100%s ?", "tab\tline\nslash\\", "\\.", "é😀", None]
    rows = [(text, 2**62, 0.1, bytes(range(256))) for text in texts] * copies
    with store.writing() as tx:
        tx.define("CREATE TABLE trial (name TEXT, whole BIGINT, part DOUBLE PRECISION, raw BLOB)")
        tx.insert("trial", rows)
    with store.writing() as tx:
        assert list(tx.stream("SELECT * FROM trial")) == rows
        assert tx.rows("SELECT COUNT(*), '?%' FROM trial WHERE name = ?", [texts[2]]) == [(copies, "?%")]
        assert tx.rows("SELECT * FROM trial WHERE name = ?", ["\0"]) == []
        assert repr(tx.rows("SELECT SUM(whole / whole), AVG(whole / whole) FROM trial")) == f"[({len(rows)}, 1.0)]"
        tx.delete("trial", "name", texts[:-1])
        assert tx.rows("SELECT DISTINCT name FROM trial") == [(None,)]


def test_the_longest_ids_fit_every_index(location):
    name = "".join(chr(0x20000 + number * 151) for number in range(255))
    ledger = open_ledger(location, create=True)
    outcomes = ledger.record([sent("action.prepared", name, workflow=name), sent("attempt.requested", name, attempt=1)])
    assert [(each.action, each.ruling) for each in outcomes] == [(name, "recorded"), (name, "granted")]
