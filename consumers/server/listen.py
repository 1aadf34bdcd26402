"""Listens, and runs the application until it is told to stop."""

import uvicorn

from consumers.http.service import KafkaStatus, Service
from consumers.server.app import build_app
from consumers.server.connections import PATIENCE_SECONDS, Listener
from consumers.sockets import ListenError, is_loopback, listen
from ledger.application import RecoveryLedger
from ledger.errors import LedgerError
from ledger.store import tokens

_GRACE_SECONDS = 8


class Server:
    """It listens from the moment it is made, so a caller that has its `url` is never turned away."""

    def __init__(
        self,
        ledger: RecoveryLedger,
        host: str,
        port: int,
        *,
        kafka: KafkaStatus | None = None,
        patience: float = PATIENCE_SECONDS,
    ) -> None:
        """`patience` is how many seconds a client may keep a request waiting."""
        local = is_loopback(host)
        with ledger.store.reading() as tx:
            self.needs_token = tokens.are_needed(tx)
        if not local and not self.needs_token:
            raise LedgerError(
                f"{ledger.store.name} has no tokens, so anyone who reached {host or 'this address'} could decide; "
                "run `rledger tokens create` first, or listen on 127.0.0.1"
            )
        kafka = kafka or (lambda: ((), None))
        config = uvicorn.Config(
            build_app(Service(ledger, local=local, kafka=kafka, is_stopping=lambda: self._uvicorn.should_exit)),
            log_config=None,
            log_level="warning",
            access_log=False,
            server_header=False,
            ws="none",
            lifespan="off",
            # Longer than clients keep an idle connection, so that the server never closes one under a request.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        try:
            self._socket = listen(host, port)
        except ListenError as error:
            raise LedgerError(f"cannot listen on {host} port {port}: {error}") from None
        self._uvicorn = Listener(config, self._socket, patience)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}"

    def run(self) -> None:
        with self._socket:
            self._uvicorn.run()

    def stop(self) -> None:
        self._uvicorn.should_exit = True
