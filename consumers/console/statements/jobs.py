"""What the server asks of the process that works on a statement, and what it gets back."""

import asyncio
import logging
import pickle
import sys
from contextlib import suppress
from datetime import timedelta
from subprocess import PIPE

from msgspec import Struct

from consumers.reconciling.results import Reconciliation
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.statements.tally import Claim

MOST_SECONDS = 30 * 60
_WORKER = "consumers.console.statements.worker"
_log = logging.getLogger("rledger.http")


class Job(Struct, frozen=True, kw_only=True):
    location: str
    clock_offset: timedelta
    """How far the server's clock is from the system's."""
    actor: str
    principal: str
    destination: str
    file: str
    data: bytes
    options: StatementOptions
    claim: Claim | None = None
    """Without one, only the file's columns are read."""
    previewed: bytes | None = None
    """The `changes` of the preview that the person agreed to. Without them, nothing is recorded."""


class Layout(Struct, frozen=True):
    """What the form offers to choose from."""

    columns: list[str] = []
    is_camt: bool = False
    payload_fields: list[str] = []


class Outcome(Struct, frozen=True):
    """What grows with the file is kept as bytes, which cost the server's threads no time."""

    result: Reconciliation
    """With only the first few items of each outcome."""
    follows: list[str]
    csv: bytes
    changes: bytes


class Report(Struct, frozen=True):
    layout: Layout | None = None
    outcome: Outcome | None = None
    refusal: str | None = None
    """Why the file cannot be used as it was described. With neither this nor a layout, the job broke off."""


async def run(job: Job) -> Report:
    """In a process of its own: in a thread, a large file would take the interpreter away from permits."""
    try:
        command = (sys.executable, "-P", "-m", _WORKER)
        child = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    except OSError as error:
        _log.error("statement_failed", extra={"error": str(error)})
        return Report()
    try:
        answer, said = await asyncio.wait_for(child.communicate(pickle.dumps(job)), MOST_SECONDS)
    except TimeoutError:
        answer, said = b"", b"it took too long"
    finally:
        with suppress(ProcessLookupError):
            child.kill()  # Recording may stop at any point.
    if child.returncode != 0:
        _log.error("statement_failed", extra={"error": said.decode(errors="replace")[-2_000:]})
        return Report()
    report: Report = pickle.loads(answer)
    return report
