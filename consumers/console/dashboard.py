"""The dashboard: the report, for a period that the reader chooses."""

from datetime import timedelta
from typing import Annotated

from litestar import get
from litestar.params import QueryParameter

from consumers.console.rendering import Html, page
from consumers.console.visits import Browser, link
from consumers.http.service import service_of
from projections.render import report


@get("/dashboard", sync_to_thread=True)
def dashboard_page(request: Browser, days: Annotated[int, QueryParameter(ge=0, le=3_660)] = 0) -> Html:
    ledger = service_of(request).ledger
    now = ledger.clock()
    start = now - timedelta(days=days) if days else None
    body = report.dashboard(ledger, now, start=start, case_url=lambda action: link("/case", action=action))
    return page(request, "dashboard.html", body=body, days=days)
