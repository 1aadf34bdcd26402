"""The OpenAPI document. Litestar describes routes and answers; bodies, which the routes read raw, are added here."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec
from litestar import Litestar
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig

from consumers.http.events import BATCHED, MAX_BATCH_EVENTS, STRUCTURED
from consumers.http.problems import PROBLEM_JSON, Problem
from ledger.rules.events.decode import Envelope
from ledger.rules.events.types import TYPES, Callback
from ledger.rules.events.values import Fields

_EVENT = {"$ref": "#/components/schemas/Event"}
_BATCH = {"type": "array", "items": _EVENT, "maxItems": MAX_BATCH_EVENTS}
# Schemas are named after classes and their modules. Generated clients use those names, so they outlast a renaming.
_PUBLISHED_NAMES = {b"projections.queries.lists.": b"projections.queries.", b"WorkerEvent": b"Said"}


@cache
def document(routes: tuple[HTTPRouteHandler, ...]) -> Fields:
    config = OpenAPIConfig(
        title="Recovery Ledger",
        version=version("recovery-ledger"),
        use_handler_docstrings=True,
        operation_id_creator=lambda handler, *_: handler.handler_name,
    )
    # Describe a second application, never run. With OpenAPI on, the real one would serve pages that load from a CDN.
    described: Fields = Litestar(routes, openapi_config=config, logging_config=None).openapi_schema.to_schema()
    components = described["components"]
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    components["schemas"]["Event"] = _event(components["schemas"])
    content = {PROBLEM_JSON: {"schema": _one_of([Problem], components["schemas"])}}
    problem = {"description": "A problem.", "content": content}
    for route in routes:
        ((path,), (method,)) = route.paths, route.http_methods
        operation = described["paths"][path][method.lower()]
        operation["responses"] = {"200": operation["responses"]["200"], "4XX": problem, "503": problem}
        if scopes := route.opt.get("scopes"):
            operation["security"] = [{"token": [scope]} for scope in scopes]
        if method == "POST":
            bodies = _bodies(route.opt.get("takes"), components["schemas"])
            content = {kind: {"schema": body} for kind, body in bodies.items()}
            operation["requestBody"] = {"required": True, "content": content}
    text = msgspec.json.encode(described)
    for ours, published in _PUBLISHED_NAMES.items():
        text = text.replace(ours, published)
    return msgspec.json.decode(text, type=Fields)


def _bodies(shapes: Sequence[Any] | None, schemas: Fields) -> Fields:
    if shapes:
        return {"application/json": _one_of(shapes, schemas)}
    return {STRUCTURED: _EVENT, BATCHED: _BATCH, "application/json": {"oneOf": [_EVENT, _BATCH]}}


def _event(schemas: Fields) -> Fields:
    kinds = [
        {"properties": {"type": {"const": name}, "data": _one_of([kind], schemas)}}
        | ({} if kind is Callback else {"required": ["subject"]})
        for name, kind in TYPES.items()
    ]
    envelope = _one_of([Envelope], schemas)
    schemas[Envelope.__name__]["required"].remove("subject")
    return {"allOf": [envelope, {"oneOf": kinds}]}


def _one_of(shapes: Sequence[Any], schemas: Fields) -> Fields:
    references, named = msgspec.json.schema_components(shapes, ref_template="#/components/schemas/{name}")
    schemas |= named
    return references[0] if len(references) == 1 else {"oneOf": list(references)}
