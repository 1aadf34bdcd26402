"""What the ledger is compared with. Each commits as durably as the ledger does."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from uuid import NAMESPACE_URL, UUID, uuid5

import msgspec
from eventsourcing.application import AggregateNotFoundError, Application
from eventsourcing.domain import Aggregate, event

from consumers.files.read import BATCH_EVENTS

_TABLE = "CREATE TABLE events (action TEXT, n INTEGER, type TEXT, body {}, PRIMARY KEY (action, n))"


def _is_url(store: str) -> bool:
    return store.startswith("postgresql://")


def _decoded(events: Path) -> Iterator[list[tuple[str, int, str, bytes]]]:
    versions: Counter[str] = Counter()
    with events.open("rb") as file:
        while lines := list(islice(file, BATCH_EVENTS)):
            rows = []
            for line in lines:
                decoded = msgspec.json.decode(line)
                versions[decoded["subject"]] += 1
                rows.append((decoded["subject"], versions[decoded["subject"]], decoded["type"], line))
            yield rows


def bare_insert(store: str, events: Path) -> None:
    """Decodes each event and inserts it under its action and number, in the ledger's batches. It judges nothing."""
    if _is_url(store):
        import psycopg

        with psycopg.connect(store) as server:
            server.execute(_TABLE.format("BYTEA"))
            for rows in _decoded(events):
                server.cursor().executemany("INSERT INTO events VALUES (%s, %s, %s, %s)", rows)
                server.commit()
        return
    file = sqlite3.connect(store)
    file.executescript(f"PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; {_TABLE.format('BLOB')}")
    for rows in _decoded(events):
        with file:
            file.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", rows)
    file.close()


class Action(Aggregate):
    def __init__(self, name: str) -> None:
        self.seen: list[str] = []

    @staticmethod
    def create_id(name: str) -> UUID:
        return uuid5(NAMESPACE_URL, name)

    @event("Recorded")
    def record(self, event_id: str, content: dict[str, Any]) -> None:
        self.seen.append(event_id)


def by_the_book(store: str, events: Path) -> None:
    """`eventsourcing` as its tutorial uses it: a get and a save an event. It deduplicates, and judges nothing."""
    env = {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": store}
    if _is_url(store):
        url = urlsplit(store)
        parts = {"DBNAME": url.path[1:], "HOST": url.hostname, "PORT": url.port, "USER": url.username}
        env = {f"POSTGRES_{name}": str(value) for name, value in (parts | {"PASSWORD": url.password}).items()}
        env["PERSISTENCE_MODULE"] = "eventsourcing.postgres"
    application = Application[UUID](env)
    with events.open("rb") as file:
        for decoded in map(msgspec.json.decode, file):
            try:
                action: Action = application.repository.get(Action.create_id(decoded["subject"]))
            except AggregateNotFoundError:
                action = Action(decoded["subject"])
            if decoded["id"] not in action.seen:
                action.record(decoded["id"], decoded)
                application.save(action)
    application.close()


def dbos_workflow(store: str) -> Callable[[str], object]:
    """Returns a function that runs a one-step workflow under an ID."""
    from dbos import DBOS, SetWorkflowID
    from sqlalchemy import Engine
    from sqlalchemy.event import listens_for

    @listens_for(Engine, "connect")
    def durable(connection: Any, _: object) -> None:
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL")

    DBOS(config={"name": "bench", "system_database_url": f"sqlite:///{store}", "log_level": "ERROR"})

    @DBOS.step()
    def pay(payload: dict[str, int]) -> str:
        return "PAY-1"

    @DBOS.workflow()
    def workflow() -> str:
        return pay({"amount": 40})

    def run(name: str) -> object:
        with SetWorkflowID(name):
            return workflow()

    DBOS.launch()
    return run
