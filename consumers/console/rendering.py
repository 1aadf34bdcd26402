"""Turns a template into a response, and serves the stylesheet and the scripts."""

from functools import cache
from http import HTTPStatus
from importlib.resources import files
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader
from litestar import MediaType, Response, get
from litestar.params import FromPath

from consumers.console.visits import COOKIE, Browser, address_of, link, set_cookie
from consumers.http.problems import ProblemError, as_problem
from consumers.http.service import service_of
from ledger.rules.choices import CHOICES
from projections.case.words.records import line
from projections.case.words.titles import capitalised
from projections.render.case_file import case_templates

Html = Response[str]
PAGE_SIZE = 100

_OWN, _SHARED = files("consumers.console") / "static", files("projections") / "templates"
_FILES = sorted([*_OWN.iterdir(), *_SHARED.iterdir()], key=lambda file: (file.name != "console.css", file.name))
_STATIC = {
    "console.css": ("text/css", [file for file in _FILES if file.name.endswith(".css")]),
    **{file.name: ("text/javascript", [file]) for file in _FILES if file.name.endswith(".js")},
    "icon.svg": ("image/svg+xml", [_OWN / "icon.svg"]),
}


def page(request: Browser, template: str, /, status: int = 200, **values: Any) -> Html:
    visit = request.scope.get("auth")
    common = {"visit": visit, "now": service_of(request).ledger.clock(), "here": address_of(request), "notice": None}
    text = _templates().get_template(template).render(common | values)
    response = Response(text, status_code=status, media_type=MediaType.HTML)
    if visit and request.cookies.get(COOKIE) != visit.secret:
        set_cookie(request, response, COOKIE, visit.secret)
    return response


def error_page(request: Browser, error: Exception) -> Html:
    fault = as_problem(error)
    return page(request, "error.html", fault.status, title=HTTPStatus(fault.status).phrase, detail=fault.detail)


@get("/static/{name:str}", sync_to_thread=True)
def static(name: FromPath[str]) -> Response[bytes]:
    if name not in _STATIC:
        raise ProblemError(404, "not_found", "there is no such file")
    media_type, parts = _STATIC[name]
    content = b"\n".join(part.read_bytes() for part in parts)
    return Response(content, media_type=media_type)


@cache
def _templates() -> Environment:
    loader = ChoiceLoader([PackageLoader("consumers.console"), PackageLoader("projections")])
    environment = case_templates().overlay(loader=loader)
    environment.globals = environment.globals | {"link": link, "CHOICES": CHOICES}
    environment.filters = environment.filters | {
        "sentence": capitalised,
        "record_line": line,
        "words": lambda name: capitalised(name.replace("_", " ")),
        "number": "{:,}".format,
    }
    return environment
