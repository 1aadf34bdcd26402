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
OPEN_CASES = 1_000


class Measured(NamedTuple):
    seconds: float
    megabytes: float


def job(*words: object) -> Measured:
    done = subprocess.run([sys.executable, "-m", "bench.jobs", *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{words} failed:\n{done.stderr}")
    return Measured(*json.loads(done.stdout.splitlines()[-1]))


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
        self._filled: dict[int, tuple[str, Measured]] = {}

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

    def filled(self, actions: int) -> tuple[str, Measured]:
        """A SQLite store with this many closed actions and the same open cases as any other, and its ingest's cost."""
        if actions not in self._filled:
            store = self.store()
            cost = rledger(store, "ingest", self.events(actions))
            rledger(store, "ingest", self.events(0, self.scaled(OPEN_CASES)))
            self._filled[actions] = store, cost
        return self._filled[actions]
