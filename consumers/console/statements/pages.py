"""The pages. Every form redirects, and the work goes on in the background, so Back and reload are always safe."""

import asyncio
import re
from typing import Annotated, Any

from litestar import Response, get, post
from litestar.datastructures import UploadFile
from litestar.params import FromQuery, QueryParameter
from litestar.response import Redirect
from msgspec.structs import replace

from consumers.console.rendering import Html, page
from consumers.console.statements import answers, fields
from consumers.console.statements.jobs import Job
from consumers.console.statements.uploads import MOST_BYTES, MOST_MEGABYTES, Upload, Uploads
from consumers.console.visits import Browser, link
from consumers.http.problems import ProblemError
from consumers.http.service import service_of
from consumers.reconciling.wording import MEANINGS
from ledger.application import RecoveryLedger, system_clock
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.events.times import TICK
from projections.queries import steps
from projections.tables.reading import reading_tables

UploadId = Annotated[str, QueryParameter(name="id")]

_WAIT_SECONDS = 0.8
_ROOM_FOR_THE_FORM = 10_000
_TOO_LARGE = (
    f"A file may have at most {MOST_MEGABYTES} MB here. Export a shorter period, or have it checked with the command "
    "rledger reconcile."
)


@get("/statements")
async def upload_page(request: Browser) -> Html:
    own = _uploads(request).of(request.auth.decider()) if request.auth.may_decide else []
    return await asyncio.to_thread(_ask_for_file, request, 200, own=own)


def _too_large(request: Browser, _: Exception) -> Html:
    return page(request, "error.html", 413, title="The file is too large", detail=_TOO_LARGE.removesuffix("."))


@post(
    "/statements",
    takes_file=True,
    request_max_body_size=MOST_BYTES + _ROOM_FOR_THE_FORM,
    exception_handlers={413: _too_large},
)
async def upload_file(request: Browser) -> Response[Any]:
    caller, ledger = request.auth.decider(), service_of(request).ledger
    destination, file = request.auth.form.get("destination", ""), (await request.form()).get("file")
    if (options := (await asyncio.to_thread(_destinations, ledger)).get(destination)) is None:
        return await asyncio.to_thread(_ask_for_file, request, 400, destination="Choose whose statement it is.")
    if not (isinstance(file, UploadFile) and (data := await file.read())):
        return await asyncio.to_thread(_ask_for_file, request, 400, file="Choose a file that is not empty.")
    job = Job(
        location=ledger.store.location,
        clock_offset=ledger.clock() - system_clock(),
        actor=caller.actor or "",
        principal=caller.principal,
        destination=destination,
        file=re.split(r"[/\\]", file.filename)[-1][-200:] or "statement",
        data=data,
        options=options,
    )
    return _go("/statement", _uploads(request).add(caller, job))


@get("/statement")
async def options_page(request: Browser, upload_id: UploadId, show: FromQuery[str] = "") -> Response[Any]:
    upload = _own(request, upload_id)
    if upload.recording:
        return _go("/statement-outcome", upload)
    if upload.job.claim is None and (waiting := await _wait(request, upload)):
        return waiting
    named = fields.fields_named(upload.refusal or "")
    values = {"pairs": answers.pairs_of(upload.answers), "named": named, "wanted": {show, *named, *upload.errors}}
    return await _render(request, "statement_options.html", upload, **values)


@post("/statement")
async def preview(request: Browser, upload_id: UploadId) -> Redirect:
    upload, given = _own(request, upload_id), answers.answers_in(request.auth.form)
    if upload.recording or (upload.busy and given == upload.answers):
        return _go("/statement-outcome", upload)
    upload.forget_preview()
    upload.answers = given
    try:
        options, claim = answers.read(given)
    except answers.BadAnswersError as bad:
        upload.errors = bad.errors
        return _go("/statement", upload)
    _uploads(request).start(upload, replace(upload.job, options=options, claim=claim, previewed=None))
    return _go("/statement-outcome", upload)


@get("/statement-outcome")
async def outcome_page(request: Browser, upload_id: UploadId, stale: FromQuery[bool] = False) -> Response[Any]:
    upload = _own(request, upload_id)
    if waiting := await _wait(request, upload):
        return waiting
    if upload.outcome is None:
        return _go("/statement", upload)
    claim = upload.job.claim
    last_day = (claim.end - TICK).date() if claim and claim.end else None
    values = {"outcome": upload.outcome, "preview": upload.preview, "claim": claim, "last_day": last_day}
    return await _render(request, "statement_outcome.html", upload, stale=stale, MEANINGS=MEANINGS, **values)


@post("/statement-outcome")
async def record(request: Browser, upload_id: UploadId, preview: FromQuery[int]) -> Redirect:
    upload = _own(request, upload_id)
    return _go("/statement-outcome", upload, stale=None if _uploads(request).confirm(upload, preview) else "true")


@get("/statement-csv")
async def download(request: Browser, upload_id: UploadId) -> Response[Any]:
    upload = _own(request, upload_id)
    if upload.outcome is None:
        return _go("/statement-outcome", upload)
    stem = re.sub(r"[^\w-]+", "-", upload.job.file.rsplit(".", 1)[0], flags=re.ASCII)
    name = f"{stem}-{'preview' if upload.outcome.result.dry_run else 'recorded'}.csv"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(upload.outcome.csv, media_type="text/csv", headers=headers)


@post("/statement-removal")
async def remove(request: Browser, upload_id: UploadId) -> Redirect:
    uploads = _uploads(request)
    for upload in uploads.of(request.auth.decider()):
        if upload.id == upload_id and not upload.recording:
            uploads.remove(upload)
    return Redirect("/statements", status_code=303)


PAGES = (upload_page, upload_file, options_page, preview, outcome_page, record, download, remove)


def _uploads(request: Browser) -> Uploads:
    uploads: Uploads = request.app.state.setdefault("uploads", Uploads(service_of(request).ledger.clock))
    return uploads


def _own(request: Browser, upload_id: str) -> Upload:
    for upload in _uploads(request).of(request.auth.decider()):
        if upload.id == upload_id:
            return upload
    detail = (
        "a statement is kept for an hour, and only for the person who uploaded it. Upload it again under Statements: "
        "whatever was recorded stays, and is not recorded twice"
    )
    raise ProblemError(404, "not_found", detail)


def _go(path: str, upload: Upload, **parameters: object) -> Redirect:
    return Redirect(link(path, id=upload.id, **parameters), status_code=303)


async def _wait(request: Browser, upload: Upload) -> Html | None:
    """A page that asks again by itself, unless the job ends in a moment."""
    if upload.task:
        await asyncio.wait([upload.task], timeout=_WAIT_SECONDS)
    if not upload.busy:
        return None
    response = await _render(request, "statement_waiting.html", upload)
    response.set_header("Refresh", "1")
    return response


async def _render(request: Browser, template: str, upload: Upload, **values: Any) -> Html:
    return await asyncio.to_thread(page, request, template, upload=upload, fields=fields, **values)


def _ask_for_file(request: Browser, status: int, own: list[Upload] | None = None, **errors: str) -> Html:
    names = list(_destinations(service_of(request).ledger))
    limit = {"most_bytes": MOST_BYTES, "most_megabytes": MOST_MEGABYTES, "too_large": _TOO_LARGE}
    return page(request, "statements.html", status, destinations=names, own=own, errors=errors, **limit)


def _destinations(ledger: RecoveryLedger) -> dict[str, StatementOptions]:
    """Each with the contract's options for its statements."""
    contract = ledger.contract_version().contract
    with reading_tables(ledger) as tx:
        names = sorted({*steps.destinations(tx), *contract.destinations} - {""})
    return {name: contract.destination(name).statement or StatementOptions() for name in names}
