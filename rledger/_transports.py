"""The two ways to the ledger: in this process, or over HTTP. Both carry the same JSON."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

import msgspec

from rledger._values import Error, Payload, Unavailable, UnreadableError

if TYPE_CHECKING:
    from ledger.application import RecoveryLedger

Route = Literal["runs", "adoptable", "changes"]

_INNER_PACKAGES = ("ledger", "projections", "consumers")
_HTTP_TIMEOUT = 35  # A little longer than a store waits for its write lock.
_WORTH_ANOTHER_TRY = (408, 425, 429)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Transport(Protocol):
    """Safe across threads. It raises only `Error` and its subclasses."""

    def turn(self, body: bytes) -> bytes: ...

    def due(self, workflow: str | None, limit: int | None) -> bytes: ...

    def fetch(self, route: Route, query: Payload) -> bytes: ...

    def close(self) -> None: ...


def connect(location: str | os.PathLike[str], *, create: bool, token: str | None) -> Transport:
    location = os.fspath(location)
    if location.lower().startswith(("http://", "https://")):
        if create:
            raise Error("create=True makes a store, which a server has already; leave it out")
        return Remote(location, token)
    if token is not None:
        raise Error("token= goes with a server's URL, which starts with http:// or https://")
    _check_no_clash()
    from ledger.errors import MissingStoreError
    from projections.opening import open_ledger

    with _as_guard_errors():
        try:
            return Embedded(open_ledger(location, create=create))
        except MissingStoreError as error:
            missing = str(error).rpartition("; ")[0]  # The rest is advice for the command line.
            raise Error(f"{missing}; check the location, or make one with create=True") from None


def _check_no_clash() -> None:
    """Checks without importing: if the caller has a module named `ledger`, say, an import would run it."""
    beside = Path(__file__).resolve().parent.parent
    for name in _INNER_PACKAGES:
        try:
            spec = find_spec(name)
        except ValueError:  # A module of that name was put in place by hand.
            spec = None
        origin = spec and spec.origin
        if not origin or Path(origin).resolve().parent != beside / name:
            raise Error(
                f"the module {name!r}{f' at {origin}' if origin else ''} hides Recovery Ledger's package of that name, "
                "which an embedded ledger needs; rename yours, or run `rledger serve` and give Ledger its URL"
            )


@contextmanager
def _as_guard_errors() -> Iterator[None]:
    from ledger.errors import LedgerError, StoreUnavailableError
    from ledger.rules.events import decode

    try:
        yield
    except StoreUnavailableError as error:
        raise Unavailable(str(error)) from error
    except LedgerError as error:
        raise Error(str(error)) from error
    except (decode.UnreadableError, msgspec.DecodeError) as error:
        raise UnreadableError(str(error)) from None


class Embedded:
    def __init__(self, ledger: RecoveryLedger) -> None:
        from consumers import worker_turn
        from ledger.rules.events.values import to_json
        from projections.queries import worker

        self._ledger, self._take_turn, self._due, self._to_json = ledger, worker_turn.take_turn, worker.due, to_json
        self._read_turn = msgspec.json.Decoder(worker_turn.Turn, float_hook=Decimal).decode

    def turn(self, body: bytes) -> bytes:
        try:
            return self._to_json(self._take_turn(self._ledger, self._read_turn(body), via="guard"))
        except Exception:
            with _as_guard_errors():  # Entered only now, because its imports would slow every turn.
                raise

    def due(self, workflow: str | None, limit: int | None) -> bytes:
        with _as_guard_errors():
            return self._to_json(self._due(self._ledger, self._ledger.clock(), workflow=workflow, limit=limit))

    def fetch(self, route: Route, query: Payload) -> bytes:
        from projections.queries import changes, runs

        with _as_guard_errors():
            if route == "changes":
                return self._to_json(changes.changes(self._ledger, query.get("after")))
            if route == "adoptable":
                return self._to_json(runs.adoptable(self._ledger, query["workflow"]))
            return self._to_json(runs.runs(self._ledger, query["workflow"], query.get("after")))

    def close(self) -> None:
        self._ledger.close()


class Remote:
    def __init__(self, url: str, token: str | None) -> None:
        import httpx

        token = (token or "").strip()
        if not (token.isascii() and token.isprintable()):
            raise Error("the token holds characters that no token has; copy it again")
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:  # Its message could quote part of a password.
            raise Error("the ledger's URL is not valid; write it as http://HOST:PORT or https://HOST") from None

        @cache
        def client_of(process: int) -> httpx.Client:
            """One for each process. On its parent's connection, a forked worker could read another's permit."""
            direct = httpx.HTTPTransport() if address.host in _LOOPBACK else None  # A proxy's localhost is not ours.
            timeout = httpx.Timeout(_HTTP_TIMEOUT, connect=5)
            return httpx.Client(base_url=address, headers=headers, timeout=timeout, transport=direct)

        self._client: Callable[[], httpx.Client] = lambda: client_of(os.getpid())
        self._name = f"the ledger at {self._client().base_url.copy_with(userinfo=b'')}"
        self._request_error = httpx.RequestError

    def turn(self, body: bytes) -> bytes:
        return self._request("POST", "v1/work", content=body)

    def due(self, workflow: str | None, limit: int | None) -> bytes:
        query = {name: value for name, value in (("workflow", workflow), ("limit", limit)) if value is not None}
        return self._request("GET", "v1/due", params=query)

    def fetch(self, route: Route, query: Payload) -> bytes:
        return self._request("GET", f"v1/{route}", params={name: value for name, value in query.items() if value})

    def close(self) -> None:
        self._client().close()

    def _request(self, method: str, path: str, **content: Any) -> bytes:
        try:
            response = self._client().request(method, path, **content)
        except self._request_error as error:
            raise Unavailable(f"{self._name} cannot be reached: {error or type(error).__name__}") from error
        status = response.status_code
        if status == 200:
            return response.content
        try:
            detail = str(response.json()["detail"])
        except (ValueError, KeyError, TypeError):
            detail = response.reason_phrase
        if status in (400, 413, 422):
            raise UnreadableError(detail)
        fault = Unavailable if status >= 500 or status in _WORTH_ANOTHER_TRY else Error
        raise fault(f"{self._name} answered {status}: {detail}")
