"""The retry planner as a page. Its answers are posted, so they reach no store, address bar or access log."""

from collections.abc import Mapping

from litestar import get, post
from litestar.params import FromQuery
from msgspec.structs import asdict

from consumers.console.rendering import Html, page
from consumers.console.visits import Browser
from ledger.rules.planner.inputs import EXAMPLE, INPUTS, BadInput, read_situation
from projections.render.brief import as_html_fragment, as_markdown, write_brief


@get("/planner", sync_to_thread=True)
def planner_page(request: Browser, example: FromQuery[bool] = False) -> Html:
    if example:
        return _plan(request, {name: str(value) for name, value in asdict(EXAMPLE).items()})
    return page(request, "planner.html", inputs=INPUTS, typed={}, brief=None, error=None)


@post("/planner", sync_to_thread=True)
def plan(request: Browser) -> Html:
    return _plan(request, {name: text for name, text in request.auth.form.items() if text.strip()})


def _plan(request: Browser, typed: Mapping[str, str]) -> Html:
    try:
        brief = write_brief(read_situation(typed))
    except BadInput as error:
        return page(request, "planner.html", 400, inputs=INPUTS, typed=typed, brief=None, error=error)
    shown = {"brief": as_html_fragment(brief), "markdown": as_markdown(brief)}
    return page(request, "planner.html", 200, inputs=INPUTS, typed=typed, error=None, **shown)
