"""The two ways to a server: a child process over stdio, or a URL over Streamable HTTP."""

import os
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
from mcp import ConnectionClosedError, SessionNotFoundError, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from cli.output.terminal import Failure
from consumers.sockets import is_loopback

TOKEN_VARIABLE = "RLEDGER_MCP_SERVER_TOKEN"
_POSTGRES_CREDENTIALS = ("PGPASSWORD", "PGPASSFILE", "PGSERVICE", "PGSERVICEFILE", "PGSSLCERT", "PGSSLKEY")
_CONNECT_SECONDS = 10
_MOST_ANSWER_BYTES = 64 * 1024 * 1024


@dataclass(frozen=True)
class Child:
    words: Sequence[str]
    environment: dict[str, str]

    @property
    def name(self) -> str:
        """Without the arguments, which may hold a secret."""
        return self.words[0]

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        started = StdioServerParameters(command=self.words[0], args=list(self.words[1:]), env=self.environment)
        async with stdio_client(started, sys.stderr) as streams:
            yield streams


@dataclass(frozen=True)
class Remote:
    url: httpx2.URL
    token: str

    @property
    def name(self) -> str:
        """Without the path and the query, which may hold a secret."""
        return f"{self.url.scheme}://{self.url.netloc.decode()}"

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        client = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {self.token}"} if self.token else {},
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),  # Each request has its tool's timeout.
            max_redirects=0,  # The SDK would send a call again after a 307, under the same permit.
            transport=httpx2.AsyncHTTPTransport() if is_loopback(self.url.host) else None,  # It passes any proxy by.
        )
        transport = streamable_http_client(
            str(self.url), http_client=client, max_sse_event_size=_MOST_ANSWER_BYTES, keep_open_on_network_error=True
        )
        async with client, transport as streams:
            yield streams


def way_to(words: Sequence[str], store: str) -> Child | Remote:
    if not words[0].lower().startswith(("http://", "https://")):
        return Child(words, _environment(store))
    if len(words) > 1:
        raise Failure("a server's URL takes no arguments; put the gateway's own options before it")
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise Failure(f"{TOKEN_VARIABLE} holds characters that no token has; copy it again")
    try:
        return Remote(httpx2.URL(words[0]), token)
    except httpx2.InvalidURL:  # Its message could quote part of a password.
        raise Failure("the server's URL is not valid; write it as https://HOST/PATH") from None


def was_never_delivered(error: Exception) -> bool:
    """Whether the error proves that the server did not take the request."""
    if isinstance(error, SessionNotFoundError):  # A 404 for the session, which a server gives before it reads on.
        return True
    cause = error.__cause__ if isinstance(error, ConnectionClosedError) else None
    # The SDK resumes a broken answer with a GET. If that is what could not connect, the call itself did arrive.
    return isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout) and cause.request.method == "POST"


def _environment(store: str) -> dict[str, str]:
    """All that the server would have had without the gateway. The SDK by itself passes on only six variables."""
    withheld = _POSTGRES_CREDENTIALS if store.lower().startswith(("postgres://", "postgresql://")) else ()
    return {name: value for name, value in os.environ.items() if not (name.startswith("RLEDGER_") or name in withheld)}
