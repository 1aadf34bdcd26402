"""The retry planner as a page. Its answers are posted, so they reach no store, address bar or access log."""

from collections.abc import Mapping

from litestar import get, post
from litestar.params import FromQuery
from msgspec.structs import asdict

from consumers.console.rendering import Html, page
from consumers.console.visits import Browser
from ledger.rules.planner.inputs import EXAMPLE, INPUTS, BadInput, InputField, read_situation
from projections.render.brief import as_html_fragment, as_markdown, in_words, write_brief

_FORM = {"inputs": INPUTS, "in_words": in_words, "typed": {}, "errors": {}, "brief": None}


@get("/planner", sync_to_thread=True)
def planner_page(request: Browser, example: FromQuery[bool] = False) -> Html:
    if example:
        return _plan(request, {name: str(value) for name, value in asdict(EXAMPLE).items()})
    return page(request, "planner.html", 200, **_FORM)


@post("/planner", sync_to_thread=True)
def plan(request: Browser) -> Html:
    return _plan(request, {name: text for name, text in request.auth.form.items() if name in INPUTS and text.strip()})


def _plan(request: Browser, typed: Mapping[str, str]) -> Html:
    if errors := {name: error for name, field in INPUTS.items() if (error := _error_in(field, typed.get(name)))}:
        return page(request, "planner.html", 400, **_FORM | {"typed": typed, "errors": errors})
    brief = write_brief(read_situation(typed))
    shown = {"typed": typed, "brief": as_html_fragment(brief), "markdown": as_markdown(brief)}
    return page(request, "planner.html", 200, **_FORM | shown)


def _error_in(field: InputField, text: str | None) -> str | None:
    if text is None:
        return "Answer this question." if field.default is None else None
    try:
        field.read(text)
    except BadInput:
        return "Choose one of the answers." if field.choices else f"Enter {field.expected}."
    return None
