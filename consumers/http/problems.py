"""Errors as RFC 9457 problems, and JSON that keeps every digit."""

import logging
from http import HTTPStatus
from typing import Any, TypeVar

from litestar import Response
from litestar.exceptions import HTTPException, ValidationException
from msgspec import Struct
from msgspec.structs import asdict

from ledger.errors import LedgerError, ListsNotReadyError, StoreError, UnknownActionError
from ledger.rules.events.values import Fields, to_json

T = TypeVar("T")

PROBLEM_JSON = "application/problem+json"
_log = logging.getLogger("rledger.http")
_NAMES = {400: "invalid_request", 404: "not_found", 405: "method_not_allowed", 413: "too_large"}
_DETAILS = {404: "there is no such route or page", 413: "the body is past the limit, and nothing was recorded"}


class Json(Response[T]):
    def render(self, content: Any, media_type: str, enc_hook: Any = None) -> bytes:
        return to_json(content)


class Problem(Struct, frozen=True):
    """An RFC 9457 problem. One that reports a ruling also has the fields of `Answer`."""

    type: str
    title: str
    status: int
    detail: str


class ProblemError(Exception):
    def __init__(
        self, status: int, name: str, detail: str, *, more: Fields | None = None, headers: dict[str, str] | None = None
    ) -> None:
        super().__init__(detail)
        self.status, self.name, self.detail, self.more, self.headers = status, name, detail, more or {}, headers or {}


def as_problem(error: Exception) -> ProblemError:
    if isinstance(error, ProblemError):
        return error
    if isinstance(error, UnknownActionError):
        return ProblemError(404, "unknown_action", str(error).rpartition(" in ")[0])  # Hides the store's location.
    if isinstance(error, ValidationException) and isinstance(error.extra, list):
        causes = (f"`{each.get('key')}`: {each.get('message')}" for each in error.extra)
        return ProblemError(400, "invalid_request", "; ".join(causes))
    if isinstance(error, HTTPException) and (status := error.status_code) < 500:
        detail = _DETAILS.get(status, error.detail)
        return ProblemError(status, _NAMES.get(status, "invalid_request"), detail, headers=error.headers)
    if isinstance(error, ListsNotReadyError):
        return ProblemError(503, "store_unavailable", str(error), headers={"Retry-After": "1"})
    if isinstance(error, StoreError):
        _log.error("store_unavailable", extra={"error": str(error)})
        detail = "the store cannot be used now, and the server's log says why; make no call without a permit"
        return ProblemError(503, "store_unavailable", detail, headers={"Retry-After": "1"})
    if isinstance(error, LedgerError):
        return ProblemError(400, "invalid_request", str(error))
    _log.error("request_failed", exc_info=error)
    return ProblemError(500, "internal_error", "the server failed, and its log says why")


def respond(_: object, error: Exception) -> Response[Fields]:
    fault = as_problem(error)
    problem = Problem(f"urn:rledger:{fault.name}", HTTPStatus(fault.status).phrase, fault.status, fault.detail)
    return Json(asdict(problem) | fault.more, status_code=fault.status, media_type=PROBLEM_JSON, headers=fault.headers)
