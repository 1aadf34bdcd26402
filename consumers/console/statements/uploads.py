"""The files that people are working on. They are personal data, so they stay in memory, and not for long."""

import asyncio
import secrets
from datetime import datetime, timedelta

from msgspec.structs import replace

from consumers.console.statements import jobs
from consumers.console.statements.answers import Answers, answers_of
from consumers.console.statements.jobs import Job, Layout, Outcome
from consumers.http.access import Caller
from consumers.http.problems import ProblemError
from ledger.application import Clock

MOST_MEGABYTES = 25
MOST_BYTES = MOST_MEGABYTES * 10**6
KEPT_FOR = timedelta(hours=1)
_MOST_OF_A_PERSON, _MOST_UPLOADS, _JOBS_AT_ONCE = 3, 12, 2


class Upload:
    def __init__(self, job: Job, now: datetime) -> None:
        self.id, self.job, self.expires = secrets.token_urlsafe(12), job, now + KEPT_FOR
        self.answers: Answers = answers_of(job.options)
        self.errors: dict[str, str] = {}
        self.layout = Layout()
        self.refusal: str | None = None
        self.outcome: Outcome | None = None
        self.preview = 0
        """Counts the outcomes, so that a form can say which one the person saw."""
        self.broke_off = False
        self.task: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return self.task is not None and not self.task.done()

    @property
    def confirmed(self) -> bool:
        return self.job.previewed is not None

    @property
    def recording(self) -> bool:
        return self.busy and self.confirmed

    def forget_preview(self) -> None:
        if self.task:
            self.task.cancel()
        self.task, self.outcome, self.refusal, self.errors, self.broke_off = None, None, None, {}, False


class Uploads:
    """Only the event loop changes it, so it needs no lock."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._by_id = clock, dict[str, Upload]()
        self._turns = asyncio.Semaphore(_JOBS_AT_ONCE)
        self._sweep_timer: asyncio.TimerHandle | None = None

    def of(self, caller: Caller) -> list[Upload]:
        self._sweep()
        owner = (caller.actor, caller.principal)
        return [each for each in self._by_id.values() if (each.job.actor, each.job.principal) == owner]

    def add(self, caller: Caller, job: Job) -> Upload:
        """A file that the person has here already is not added again. Their oldest may have to make room."""
        own = self.of(caller)
        for each in own:
            if (each.job.destination, each.job.file, each.job.data) == (job.destination, job.file, job.data):
                return each
        idle = [each for each in own if not each.recording]
        if len(own) >= _MOST_OF_A_PERSON or len(self._by_id) >= _MOST_UPLOADS:
            if not idle:
                raise ProblemError(503, "busy", "too many statements are being worked on; try again later")
            self.remove(idle[0])
        upload = Upload(job, self._clock())
        self._by_id[upload.id] = upload
        self.start(upload, job)
        self._sweep()
        return upload

    def remove(self, upload: Upload) -> None:
        upload.forget_preview()
        del self._by_id[upload.id]

    def start(self, upload: Upload, job: Job) -> None:
        upload.forget_preview()
        upload.job, upload.task = job, asyncio.create_task(self._run(upload, job))

    def confirm(self, upload: Upload, preview: int) -> bool:
        """Starts recording, unless that has begun. Returns False if the person saw another preview than the newest."""
        if preview != upload.preview or not (upload.outcome or upload.confirmed):
            return False
        if upload.outcome and upload.outcome.result.dry_run:
            self.start(upload, replace(upload.job, previewed=upload.outcome.changes))
        return True

    async def _run(self, upload: Upload, job: Job) -> None:
        async with self._turns:
            report = await jobs.run(job)
        upload.layout, upload.broke_off = report.layout or upload.layout, report.layout is None
        upload.outcome, upload.refusal, upload.expires = report.outcome, report.refusal, self._clock() + KEPT_FOR
        if report.outcome and report.outcome.result.dry_run:
            upload.preview += 1

    def _sweep(self) -> None:
        """It comes back by itself, so that a file goes even if nobody visits."""
        for upload in [each for each in self._by_id.values() if each.expires <= self._clock() and not each.busy]:
            self.remove(upload)
        if self._sweep_timer:
            self._sweep_timer.cancel()
        self._sweep_timer = asyncio.get_running_loop().call_later(60, self._sweep) if self._by_id else None
