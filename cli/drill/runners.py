"""The two ways of running a job that the drill compares, and the clock that skips their waits."""

import json
import subprocess
import sys
import threading
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta

import rledger
from cli.drill import worker
from cli.drill.worker import Job
from consumers.submitting import compose, submit
from ledger.application import RecoveryLedger
from ledger.errors import LedgerError
from ledger.rules.contract.model import Contract

_BLIND_TRIES = 3
_MOST_RUNS = 40
_PROCESS_TIMEOUT = 120


class FastClock:
    """Shared by the ledger and the destination. It moves only by `skip`, and by a microsecond at each reading."""

    def __init__(self) -> None:
        self._now, self._lock = datetime.now(UTC), threading.Lock()

    def __call__(self) -> datetime:
        return self.skip(timedelta(microseconds=1))

    def skip(self, time: timedelta) -> datetime:
        with self._lock:
            self._now += time
            return self._now


@dataclass
class Runner(ABC):
    clock: FastClock
    process: subprocess.Popen[bytes] | None = field(default=None, init=False)
    _started: threading.Lock = field(default_factory=threading.Lock, init=False)

    @abstractmethod
    def run(self, job: Job) -> float | None:
        """One delivery of the job. Returns the seconds after which the worker wants it again, if it does."""

    def finish(self, job: Job, again: float | None = 0) -> None:
        """Delivers the job, as a queue would, until it is done or given up."""
        for runs in range(_MOST_RUNS):
            if again is None:
                return
            # The shortest wait doubles each time, so time passes even for a worker that always asks to rerun at once.
            self.clock.skip(timedelta(seconds=max(again, 2.0 ** (runs - 18))))
            again = self.run(job)

    def run_in_subprocess(self, job: Job, *arguments: str) -> None:
        """One delivery, to a process of its own that `kill` ends."""
        command = [sys.executable, "-P", worker.__file__, json.dumps(asdict(job)), *arguments]
        with self._started:
            self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            self.process.wait(_PROCESS_TIMEOUT)
        except subprocess.TimeoutExpired:
            raise LedgerError("a worker of the drill did not finish; run it again on a less busy machine") from None
        finally:
            self.kill()

    def kill(self) -> None:
        with self._started:
            assert self.process
            self.process.kill()
        self.process.wait()


@dataclass
class GuardedRunner(Runner):
    store: RecoveryLedger
    url: str
    ledger: rledger.Ledger

    def run(self, job: Job) -> float | None:
        try:
            job.run_guarded(self.ledger)
        except rledger.Halted as halted:
            return self.run(job) if self._approved(job) else halted.retry_in
        return None

    def run_in_subprocess(self, job: Job, *arguments: str) -> None:
        super().run_in_subprocess(job, self.url)
        if self._approved(job):
            super().run_in_subprocess(job, self.url)

    def _approved(self, job: Job) -> bool:
        """Where the contract asks for approval, the drill gives it. It makes no other decision."""
        with self.ledger.action(job.action) as action:
            if not action.verdict or action.verdict.reason != "approval_required":
                return False
        actor = approver(self.store.contract_version().contract)
        decision = {"actor": actor, "choice": "approve", "reason": "the drill"}
        answer = submit(self.store, compose(job.action, "decision.made", decision, via="drill", principal=""))
        return answer.ruling == "granted"


def approver(contract: Contract) -> str:
    members = [member for role in contract.roles.values() for member in role.members]
    for actor in members or ["drill"]:
        if contract.allows(actor, "approve"):
            return actor
    raise LedgerError('a destination needs approval, and nobody may give it: add "approve" to the `may` of a role')


@dataclass
class BlindRunner(Runner):
    """Tries again after any exception, as retry libraries and workflow engines do."""

    backoff: timedelta
    tries: Counter[str] = field(default_factory=Counter)

    def run(self, job: Job) -> float | None:
        self.tries[job.action] += 1
        try:
            job.run_blind(job.steps[-1])
        except OSError:
            return self.backoff.total_seconds() if self.tries[job.action] < _BLIND_TRIES else None
        return None
