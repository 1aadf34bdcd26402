"""The routes that follow the store: the feed of changes, and the lists that a runner asks for."""

import asyncio
import time
from typing import Annotated

from litestar import get
from litestar.params import QueryParameter

from consumers.http.problems import ProblemError
from consumers.http.service import Call, service_of
from ledger.rules.events.decode import action_id
from projections.queries.changes import Changes, changes
from projections.queries.runs import Adoptable, Runs, adoptable, runs

_LONGEST_WAIT = 60
_SECONDS_BETWEEN_LOOKS = 0.2
_MOST_WORKFLOWS = 1_000

After = Annotated[str | None, QueryParameter(description="The `cursor` of the last answer.", max_length=100)]
Wait = Annotated[float, QueryParameter(description="Seconds to wait for a change.", ge=0, le=_LONGEST_WAIT)]
Workflows = Annotated[list[str], QueryParameter(name="workflow", max_items=_MOST_WORKFLOWS)]


@get("/v1/changes", scopes=("read", "publish"))
async def list_changes(request: Call, after: After = None, wait: Wait = 0) -> Changes:
    """Each new verdict and granted decision since `after`, which may also be `now`. Without it, from the start."""
    if unknown := set(request.query_params) - {"after", "wait"}:  # With `cursor=`, it would start again each time.
        raise ProblemError(400, "invalid_request", f"this takes `after` and `wait`, and no `{min(unknown)[:100]}`")
    service, until = service_of(request), time.monotonic() + wait
    while True:
        page = await asyncio.to_thread(changes, service.ledger, after)
        left, after = until - time.monotonic(), page.cursor
        if page.changes or not left > 0 or service.is_stopping():
            return page
        if not page.more:
            await asyncio.sleep(min(_SECONDS_BETWEEN_LOOKS, left))


@get("/v1/runs", scopes=("publish",), sync_to_thread=True)
def list_runs(request: Call, workflows: Workflows, after: After = None) -> Runs:
    """For the Python runner: the submitted actions of these workflows that have become due since `after`."""
    return runs(service_of(request).ledger, _checked(workflows), after)


@get("/v1/adoptable", scopes=("publish",), sync_to_thread=True)
def list_adoptable(request: Call, workflows: Workflows) -> list[Adoptable]:
    """For `rledger work --adopt`: the open actions of these workflows that have not been submitted."""
    return adoptable(service_of(request).ledger, _checked(workflows))


def _checked(workflows: list[str]) -> list[str]:
    if not all(action_id(name.replace("$", "-")) for name in workflows):
        raise ProblemError(400, "invalid_request", "a `workflow` has 1 to 255 characters, and no control characters")
    return workflows


ROUTES = (list_changes, list_runs, list_adoptable)
