"""Fresh stores, and processes to measure."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from bench import workload
from tests.servers import KafkaBroker, PostgresServer

RLEDGER = str(Path(sys.executable).with_name("rledger"))
KINDS = ("SQLite", "PostgreSQL")
SMALL, LARGE = 20_000, 200_000
OPEN_CASES = 1_000


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    started: float = 0
    """By `time.monotonic`, which all processes share."""
    output: str = ""


class JobFailedError(Exception):
    pass


def job(*words: object) -> Measured:
    done = subprocess.run([sys.executable, "-m", "bench.jobs", *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        raise JobFailedError(f"{words} failed:\n{done.stderr}")
    output, _, figures = done.stdout.rstrip().rpartition("\n")
    seconds, megabytes, started = json.loads(figures)
    return Measured(seconds, megabytes, started, output)


def rledger(store: str, *words: object) -> Measured:
    return job("command", "--store", store, *words)


def whole_process(*words: str) -> Measured:
    start = time.perf_counter()
    subprocess.run(words, check=True, capture_output=True)
    return Measured(time.perf_counter() - start, 0)


def side_by_side(rounds: int, *contenders: Callable[[], Measured]) -> list[Measured]:
    """They take turns, so that a busy moment falls on all. Gives each one's median time and highest memory."""
    results = zip(*([contender() for contender in contenders] for _ in range(rounds)), strict=True)
    return [
        Measured(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs)) for runs in results
    ]


class Rig:
    def __init__(self, folder: Path, stack: ExitStack, scale: float) -> None:
        self.folder, self._stack, self._scale, self._names = folder, stack, scale, count()
        self._filled: dict[tuple[int, str], tuple[str, Measured]] = {}

    def scaled(self, number: int) -> int:
        return max(int(number * self._scale), 1)

    @cached_property
    def postgres(self) -> PostgresServer:
        return self._stack.enter_context(PostgresServer({"fsync": "on"}))

    @cached_property
    def broker(self) -> KafkaBroker:
        return self._stack.enter_context(KafkaBroker())

    def name(self) -> str:
        return f"bench-{next(self._names)}"

    def store(self, kind: str = "SQLite") -> str:
        return str(self.folder / f"{self.name()}.db") if kind == "SQLite" else self.postgres.create_database()

    def events(self, actions: int, open_cases: int = 0) -> Path:
        path = self.folder / f"{actions}-{open_cases}.jsonl"
        lines = chain(workload.events(actions), workload.open_cases(open_cases))
        return path if path.exists() else workload.write(path, lines)

    def published(self, broker: KafkaBroker, actions: int) -> list[str]:
        """The options that name a new topic, which holds the workload."""
        options = ["--kafka", broker.address, "--topic", self.name(), "--ledger-topic", self.name()]
        job("command", *options, "topics", "create", "--partitions", 4)
        job("command", *options, "publish", self.events(actions))
        return options

    def filled(self, actions: int, kind: str = "SQLite") -> tuple[str, Measured]:
        """A shared store with this many closed actions and the same open cases as any other, and its ingest's cost."""
        if (actions, kind) not in self._filled:
            store = self.store(kind)
            cost = rledger(store, "ingest", self.events(actions))
            rledger(store, "ingest", self.events(0, self.scaled(OPEN_CASES)))
            self._filled[actions, kind] = store, cost
        return self._filled[actions, kind]

    def take_filled(self, actions: int, kind: str) -> str:
        """The same store, for a benchmark that changes it. Whoever asks next gets a new one."""
        store, _ = self.filled(actions, kind)
        del self._filled[actions, kind]
        return store
