"""What every route shares: the ledger, and the check of who calls."""

from collections.abc import Callable, Sequence
from typing import Any

from litestar import Request
from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler

from consumers.http import tokens
from consumers.http.access import ANYONE, Caller, check_local, holder_of
from consumers.http.problems import ProblemError
from consumers.http.sharing import Shared
from ledger.application import RecoveryLedger
from ledger.batch import Batch
from ledger.store.base import Transaction
from projections.prometheus import Lag

Call = Request[Caller, Any, Any]
KafkaStatus = Callable[[], tuple[Sequence[Lag] | None, int | None]]
"""Gives consumer lag and the relay's backlog, as `prometheus.exposition` takes them."""
Connection = ASGIConnection[Any, Any, Any, Any]


class Service:
    def __init__(self, ledger: RecoveryLedger, *, local: bool, kafka: KafkaStatus) -> None:
        """`local` says that it listens on loopback only."""
        self.ledger, self.kafka = ledger, kafka
        self.record = Shared(ledger.record)
        self.write = Shared(self._write)
        self.identify = Shared(self._identify)
        self._locked = not local

    def needs_token(self, tx: Transaction) -> bool:
        # Once locked, always locked: an older backup under a running server must not open it.
        if not self._locked and tokens.are_needed(tx):
            self._locked = True
        return self._locked

    def _write(self, works: Sequence[Callable[[Batch], Any]]) -> list[Any]:
        return self.ledger.write(lambda batch: [work(batch) for work in works])

    def _identify(self, presented: Sequence[str]) -> list[Caller | None]:
        """Asked of the store for every request, so that a revocation holds at once, in every process."""
        with self.ledger.store.reading() as tx:
            if not self.needs_token(tx):
                return [ANYONE] * len(presented)
            live = tokens.holders(tx, presented)
        return [holder_of(live[secret]) if secret in live else None for secret in presented]


def service_of(connection: Connection) -> Service:
    service: Service = connection.app.state.service
    return service


async def check_token(connection: Connection, handler: BaseRouteHandler) -> None:
    """Guards every route of the API, before its body is read. A route that names no `scopes` admits nobody."""
    scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
    (caller,) = await service_of(connection).identify([secret.strip() if scheme.lower() == "bearer" else ""])
    if caller is None:
        detail = "send `Authorization: Bearer TOKEN`, with a token of this store that is not revoked"
        raise ProblemError(401, "unauthenticated", detail, headers={"WWW-Authenticate": "Bearer"})
    if caller is ANYONE:
        check_local(connection.headers)
    caller.need(*handler.opt.get("scopes", ()))
    connection.scope["user"] = caller


async def check_reach(connection: Connection, _: BaseRouteHandler) -> None:
    """Guards the routes that need no token. While no route does, another web page reaches none of them."""
    if await service_of(connection).identify([""]) == [ANYONE]:
        check_local(connection.headers)
