"""What every route shares: the ledger, and the check of who calls."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import Any

from litestar import Request
from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler

from consumers.http.access import ANYONE, Caller, caller_of, check_local
from consumers.http.problems import ProblemError
from consumers.http.sharing import SharedCall
from ledger import intake
from ledger.application import RecoveryLedger
from ledger.errors import UnknownActionError
from ledger.intake import Delivery, Outcome
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.types import Event, Requested
from ledger.store import tokens
from ledger.store.base import Transaction
from ledger.writing.batch import Batch
from projections.render.prometheus import Lag

Call = Request[Caller, Any, Any]
KafkaStatus = Callable[[], tuple[Sequence[Lag] | None, int | None]]
"""Gives consumer lag and the relay's backlog, as `prometheus.exposition` takes them."""
Incoming = ASGIConnection[Any, Any, Any, Any]

HEARTBEATS_FIRST_SECONDS = 2


class Service:
    def __init__(
        self, ledger: RecoveryLedger, *, local: bool, kafka: KafkaStatus, is_stopping: Callable[[], bool] = bool
    ) -> None:
        """`local` says that it listens on loopback only. Once `is_stopping`, a long poll answers at once."""
        self.ledger, self.kafka, self.is_stopping = ledger, kafka, is_stopping
        self._record = SharedCall(ledger.record)
        self._started = time.monotonic()
        self.write = SharedCall(self._write)
        self.identify = SharedCall(self._identify)
        self._locked = not local

    async def record(self, deliveries: Sequence[Delivery]) -> list[Outcome]:
        await self.let_heartbeats_go_first(deliveries)
        return await self._record(deliveries)

    async def let_heartbeats_go_first(self, deliveries: Sequence[Delivery]) -> None:
        """Just after the server starts, delays a request to retry a step whose last attempt has reported no result.

        That attempt's worker may still be calling, and could not renew its permit while the server was down.
        """
        left = self._started + HEARTBEATS_FIRST_SECONDS - time.monotonic()
        if left > 0 and await asyncio.to_thread(any, map(self._would_follow_a_silent_attempt, deliveries)):
            await asyncio.sleep(left)

    def _would_follow_a_silent_attempt(self, delivery: Delivery) -> bool:
        event = intake.read(delivery)
        if not (isinstance(event, Event) and isinstance(request := event.data, Requested)):
            return False

        def follows(case: Case, _: ContractVersion) -> bool:
            step = case.known.plan.steps.get(request.step)
            return step is not None and step.silent

        try:
            return self.ledger.ask(event.subject, follows)
        except UnknownActionError:
            return False

    def needs_token(self, tx: Transaction) -> bool:
        # Once true it stays true, so that restoring a backup from before the first token cannot open a running server.
        if not self._locked and tokens.are_needed(tx):
            self._locked = True
        return self._locked

    def _write(self, works: Sequence[tuple[str, Callable[[Batch], Any]]], asked: float) -> list[Any]:
        """Each work comes with the ID of its action."""
        actions = {action for action, _ in works}
        return self.ledger.write(lambda batch: [work(batch) for _, work in works], actions, asked=asked)

    def _identify(self, presented: Sequence[str], _asked: float) -> list[Caller | None]:
        """Reads the store for every request, so that a revocation takes effect at once, in every process."""
        with self.ledger.store.reading() as tx:
            if not self.needs_token(tx):
                return [ANYONE] * len(presented)
            live = tokens.by_secret(tx, presented)
        return [caller_of(live[secret]) if secret in live else None for secret in presented]


def service_of(connection: Incoming) -> Service:
    service: Service = connection.app.state.service
    return service


async def check_token(connection: Incoming, handler: BaseRouteHandler) -> None:
    """Guards every route of the API, before its body is read. A route that names no `scopes` admits nobody."""
    scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
    (caller,) = await service_of(connection).identify([secret.strip() if scheme.lower() == "bearer" else ""])
    if caller is None:
        detail = "send `Authorization: Bearer TOKEN`, with a token of this store that is not revoked"
        raise ProblemError(401, "unauthenticated", detail, headers={"WWW-Authenticate": "Bearer"})
    if caller is ANYONE:
        check_local(connection.headers)
    caller.require_scope(*handler.opt.get("scopes", ()))
    connection.scope["user"] = caller


async def check_public_route(connection: Incoming, _: BaseRouteHandler) -> None:
    """Guards the routes that need no token. On a store with no tokens, they too take only local requests."""
    if await service_of(connection).identify([""]) == [ANYONE]:
        check_local(connection.headers)
