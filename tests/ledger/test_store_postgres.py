"""What can go wrong with a server, and on the way to it."""

import shlex
import signal
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ledger.errors import ConnectionLostError, StoreError, StoreUnavailableError
from ledger.intake import Delivery
from ledger.store import open_store
from projections.queries import lists
from tests.cli.running import Shell, planned
from tests.ledger.proxy import proxied
from tests.story import Story, event

psycopg = pytest.importorskip("psycopg", reason="PostgreSQL needs psycopg (pip install '.[postgres]')")

IMPATIENT = "?options=-c%20idle_in_transaction_session_timeout%3D"
STOP_INSIDE = """
import os, signal, sys
from ledger.store import open_store

class Stopping(list):
    def __iter__(self):
        print("holding the lock", flush=True)
        os.kill(os.getpid(), signal.SIGSTOP)
        return super().__iter__()

with open_store(sys.argv[1]).writing() as tx:
    tx.insert("marks", Stopping((f"late {number}", "") for number in range(int(sys.argv[2]))))
"""


def run(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def rulings(url):
    return [record.header.ruling for record in Story(url).ledger.scan()]


@pytest.fixture
def proxy(postgres, postgres_url):
    with proxied(postgres, postgres_url) as running:
        yield running


@pytest.mark.parametrize(
    "cuts",
    [
        pytest.param([(b"COMMIT\0", True)], id="the commit's reply"),
        pytest.param([(b"COMMIT\0", False)], id="the commit"),
        pytest.param([(b"json_each_text", False)], id="a read"),
        pytest.param([(b"advisory", True)], id="the lock's reply"),
        pytest.param([(b"COMMIT\0", True), (b"SELECT state", True)], id="the reply, then the check's"),
        pytest.param([(b"COMMIT\0", False), (b"COMMIT\0", True)], id="the commit, then the second's reply"),
    ],
)
def test_whatever_is_lost_the_caller_gets_its_permit_and_the_store_one_record(proxy, postgres_url, cuts):
    story = Story(proxy.url)
    story.tell("0:00", "action.prepared")
    for word, delivered in cuts:
        proxy.cut(word, delivered=delivered)
    outcome = story.tell("0:01", "attempt.requested", attempt=1)
    assert proxy.cuts == []
    assert (outcome.ruling, outcome.n, outcome.permit.key) == ("granted", 2, "A:main:v1")
    assert story.tell("0:02", "attempt.requested", attempt=2).ruling == "attempt_running"
    assert rulings(postgres_url) == ["recorded", "granted", "attempt_running"]


@pytest.mark.parametrize("landed", [True, False])
@pytest.mark.parametrize("same_event", [True, False])
def test_a_rival_that_comes_between_the_loss_and_the_retry_makes_no_second_grant(
    proxy, postgres_url, landed, same_event
):
    story, rival, rivals = Story(proxy.url), Story(postgres_url), []
    story.tell("0:00", "action.prepared")
    ours = event("0:01", "attempt.requested", {"attempt": 1})
    theirs = ours if same_event else event("0:01", "attempt.requested", {"attempt": 2})
    proxy.after_cut = lambda: rivals.append(rival.deliver(theirs).ruling)
    proxy.cut(b"COMMIT\0", delivered=landed)
    answers, refusal = [story.deliver(ours).ruling, *rivals], "duplicate" if same_event else "attempt_running"
    assert answers == (["granted", refusal] if landed else [refusal, "granted"])
    assert rulings(postgres_url).count("granted") == 1


def test_a_large_batch_that_is_cut_inside_its_copy_is_stored_once(proxy, postgres_url):
    story = Story(proxy.url)
    proxy.cut(b"COPY actions", delivered=True)
    plans = [Delivery(event("0:00", "action.prepared", action=str(each)), "test", "file") for each in range(100)]
    assert [each.ruling for each in story.ledger.record(plans)] == rulings(postgres_url) == ["recorded"] * 100
    assert proxy.cuts == []


def test_a_crash_of_the_server_loses_no_permit_even_if_its_default_is_not_to_wait(postgres, postgres_url):
    story = Story(f"{postgres_url}?options=-c%20synchronous_commit%3Doff")
    story.tell("0:00", "action.prepared")
    assert story.tell("0:01", "attempt.requested", attempt=1).ruling == "granted"
    with ThreadPoolExecutor(1) as thread:
        with postgres.down(crash=True):
            with pytest.raises(StoreUnavailableError, match="cannot be reached"):
                open_store(postgres_url)
            waiting = thread.submit(story.tell, "0:02", "attempt.requested", attempt=2)
        assert waiting.result().ruling == "attempt_running"


def test_a_reader_replaces_a_connection_that_died_while_idle(postgres_url):
    story = Story(postgres_url)
    story.tell("0:00", "action.prepared")
    others = "datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()"
    assert run(postgres_url, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
    assert len(story.ledger.history("A")) == 1


@pytest.mark.parametrize("rows", [pytest.param(1, id="between statements"), pytest.param(100, id="inside a COPY")])
def test_a_stopped_writer_loses_the_lock_and_commits_nothing_when_it_wakes(postgres_url, rows):
    url = f"{postgres_url}{IMPATIENT}500"
    store = open_store(url, create=True, lock_timeout=2)
    command = [sys.executable, "-c", STOP_INSIDE, url, str(rows)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as stopped:
        try:
            assert stopped.stdout.readline() == "holding the lock\n"
            with store.writing() as tx:
                tx.mark("next", "yes")
        finally:
            stopped.send_signal(signal.SIGCONT)
        assert ConnectionLostError.__name__ in stopped.communicate(timeout=30)[1]
    assert run(postgres_url, "SELECT name FROM marks ORDER BY 1") == [("format",), ("next",)]


def test_a_writer_that_is_slow_but_at_work_keeps_the_lock(postgres_url):
    with open_store(f"{postgres_url}{IMPATIENT}1000", create=True).writing() as tx:
        for _ in range(15):
            run(postgres_url, "SELECT pg_sleep(0.1)")
            tx.keep_alive()
        tx.mark("done", "yes")
    assert run(postgres_url, "SELECT value FROM marks WHERE name = 'done'") == [("yes",)]


def test_a_transaction_whose_error_was_swallowed_is_not_taken_for_committed(postgres_url):
    store = open_store(postgres_url, create=True)
    with pytest.raises(StoreError, match="rolled back"), store.writing() as tx, pytest.raises(psycopg.DataError):
        tx.rows("SELECT 1 / 0")


def test_a_full_disk_grants_nothing_and_loses_nothing(postgres_url):
    story = Story(postgres_url)
    story.tell("0:00", "action.prepared")
    run(
        postgres_url,
        """CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
        CREATE TRIGGER fill BEFORE INSERT ON standings EXECUTE FUNCTION fill()""",
    )
    with pytest.raises(StoreUnavailableError, match="the disk is full"):
        story.tell("0:01", "attempt.requested", attempt=1)
    run(postgres_url, "DROP TRIGGER fill ON standings")
    assert story.tell("0:01", "attempt.requested", attempt=1).ruling == "granted"
    assert rulings(postgres_url) == ["recorded", "granted"]


def test_a_read_only_server_can_be_read(postgres_url):
    Story(postgres_url).tell("0:00", "action.prepared")
    story = Story(f"{postgres_url}?options=-c%20default_transaction_read_only%3Don")
    assert story.verdict("0:01")[0] == "ready"
    with pytest.raises(StoreUnavailableError, match="is read-only"):
        story.tell("0:01", "attempt.requested", attempt=1)


@pytest.fixture
def database(postgres):
    """Makes a database with these options."""
    url = f"postgresql://{postgres.username}:{postgres.password}@127.0.0.1:{postgres.port}/unusual"

    def create(options):
        run(postgres.admin_url, f"CREATE DATABASE unusual OWNER {postgres.username} TEMPLATE template0 {options}")
        return url

    yield create
    postgres.drop_database(url)


def test_text_is_ordered_by_bytes_whatever_the_locale(database):
    url, names = database("LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"), ["B", "Z-1", "_", "a", "é"]
    assert run(url, "SELECT 'a' < 'B'") == [(True,)]
    story = Story(url)
    for name in reversed(names):
        story.deliver(event("0:00", "action.prepared", action=name))
    assert [each.action for each in lists.list_actions(story.ledger, story.now)] == names


def test_an_encoding_that_cannot_hold_every_id_is_refused(database):
    with pytest.raises(StoreError, match="is encoded in LATIN1"):
        open_store(database("ENCODING 'LATIN1'"), create=True)


def test_a_store_in_its_own_schema_leaves_the_tables_of_others_alone(postgres_url):
    run(postgres_url, "CREATE TABLE actions AS SELECT 'theirs' AS name; CREATE SCHEMA books")
    story = Story(f"{postgres_url}?options=-c%20search_path%3Dbooks,public")
    story.tell("0:00", "action.prepared")
    story.ledger.rebuild()
    assert len(story.ledger.history("A")) == 1
    assert run(postgres_url, "SELECT name, action FROM public.actions, books.rledger_actions") == [("theirs", "A")]


def test_a_pasted_command_reaches_the_store_in_its_own_schema(postgres, postgres_url, monkeypatch):
    run(postgres_url, "CREATE SCHEMA books")
    shell = Shell(f"{postgres_url}?options=-csearch_path%3Dbooks")
    shell.tell("A", planned())
    line = next(line for line in shell("show", "A").stdout.splitlines() if " decide A hold" in line)
    _, _, store, *_ = shlex.split(line[line.index("rledger") :])
    monkeypatch.setenv("PGPASSWORD", postgres.password)
    assert (Shell(store).actions("list"), postgres.password in line) == (["A"], False)


def test_the_urls_options_reach_the_server(postgres_url):
    url = postgres_url.replace("postgresql:", "postgres:") + "?application_name=books&sslmode=disable"
    with closing(open_store(url, create=True)) as store, store.reading() as tx:
        assert tx.rows("SHOW application_name") == [("books",)]


@pytest.mark.parametrize(
    "url",
    [
        "postgres://ledger:Zq7@db.example.com:6432/books?sslmode=verify-full&sslrootcert=/etc/ca.pem&sslpassword=Zq7",
        "postgresql://a%40b@db.example.com/my%20books?options=-c%20search_path%3Dledger&pass%77ord=Zq7",
        "postgresql://ledger:Zq7@[::1]:5432,db.example.com:6432/books?target_session_attrs=read-write",
        "postgresql:///books?host=/run/postgresql",
        "postgresql://?service=books",
    ],
)
def test_a_stores_name_is_its_url_without_the_secrets(url):
    from psycopg.conninfo import conninfo_to_dict

    from ledger.store.postgres.connections import Datastore

    with closing(Datastore(url)) as datastore:
        expected = {key: value for key, value in conninfo_to_dict(url).items() if value != "Zq7"}
        assert conninfo_to_dict(datastore.name) == expected


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql://ledger:Zq7wrong@{at}/postgres", "refused the connection: password authentication failed"),
        ("postgresql://ledger@{at}/postgres?password=Zq7wrong", "refused the connection: password authentication"),
        ("postgresql://ledger:{password}@{at}/absent", 'refused the connection: database "absent" does not exist'),
        ("postgresql://ledger:{password}@{at}/postgres?sslmode=require", "refused .* does not support SSL"),
        ("postgresql://ledger:{password}@{at}/postgres?sslmode=yes", "invalid sslmode"),
        ("postgresql://ledger:{password}@{at}/postgres?connect_timeout=soon", "refused .*connect_timeout"),
        ("postgresql://ledger:{password}@{at}/postgres", "there is no store at postgresql://ledger@127.0.0.1:"),
        ("postgresql://ledger:{password}@{at}/postgres?colour=red", "URL cannot be read"),
        ("postgresql://ledger:Zq7%zz@{at}/postgres", "URL cannot be read"),
        ("postgresql://ledger:a@Zq7@{at}/postgres", "URL cannot be read"),
        ("postgresql://ledger:a@Zq7/b@{at}/postgres", "URL cannot be read"),
        ("postgresql://ledger:Zq7/b@{at}/postgres", "URL cannot be read"),
        ("postgresql://ledger:12/Zq7@{at}/postgres", "URL cannot be read"),
        ("postgresql://ledger:Zq7%ff@{at}/postgres", "URL cannot be read"),
        ("postgresql://{at}?password=Zq7@Zq7", "URL cannot be read"),
        ("postgresql+psycopg://ledger:Zq7@{at}/postgres", "must be a file's path, or a URL"),
        ("postgresql:/ledger:Zq7@{at}/postgres", "must be a file's path, or a URL"),
        ("host=127.0.0.1 password=Zq7", "must be a file's path, or a URL"),
    ],
)
def test_a_bad_url_gets_one_line_and_its_password_is_nowhere(postgres, caplog, url, message):
    caplog.set_level("DEBUG")
    url = url.format(at=f"127.0.0.1:{postgres.port}", password=postgres.password)
    with pytest.raises(StoreError, match=message) as raised:
        open_store(url)
    error, everything = raised.value, caplog.text + "".join(traceback.format_exception(raised.value))
    assert (error.__context__, isinstance(error, StoreUnavailableError), "\n" in str(error)) == (None, False, False)
    assert "Zq7" not in everything
    assert postgres.password not in everything


def test_without_the_extra_the_message_says_what_to_install(postgres_url):
    program = "import sys; sys.modules['psycopg'] = None; from cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "--store", postgres_url, "list"], capture_output=True)
    expected = b"Error: PostgreSQL needs the extra `postgres`; run pip install '.[postgres]' in a clone\n"
    assert (done.returncode, done.stderr) == (1, expected)
