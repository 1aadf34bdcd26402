"""Lets all workers of a parallel run use one Kafka broker of each kind, because a broker is costly to start.

The process that controls the workers starts a broker when the first of them asks for it, and stops it at the end.
"""

import threading
from contextlib import ExitStack, suppress
from multiprocessing.connection import Client, Connection, Listener
from typing import Any, NoReturn, TypeVar

import pytest

from tests.servers import Server

AnyServer = TypeVar("AnyServer", bound=Server)
ADDRESS = "server_lender"


class Lender:
    """Answers a server's class with the public attributes of the running server, or with why it did not start."""

    def __init__(self) -> None:
        self._running, self._lock = ExitStack(), threading.Lock()
        self._answers: dict[type[Server], dict[str, Any] | Exception] = {}
        # The socket lies in a folder that only this user may enter.
        self._listener = self._running.enter_context(Listener(family="AF_UNIX"))
        threading.Thread(target=self._listen, daemon=True).start()

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[ADDRESS] = self._listener.address

    def pytest_unconfigure(self) -> None:
        with self._lock:
            self._running.close()

    def _listen(self) -> None:
        with suppress(OSError):  # The listener is closed.
            while True:
                threading.Thread(target=self._answer, args=[self._listener.accept()], daemon=True).start()

    def _answer(self, worker: Connection) -> None:
        with suppress(EOFError, OSError), worker:  # The worker was interrupted.
            kind = worker.recv()
            worker.send(self._answers.get(kind) or self._start(kind))

    def _start(self, kind: type[Server]) -> dict[str, Any] | Exception:
        with self._lock:
            if kind not in self._answers:
                try:
                    server = self._running.enter_context(kind())
                    self._answers[kind] = {name: value for name, value in vars(server).items() if name[0] != "_"}
                except Exception as error:
                    self._answers[kind] = error
            return self._answers[kind]


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config: pytest.Config) -> None:
    config.pluginmanager.register(Lender())


def can_borrow(config: pytest.Config) -> bool:
    return ADDRESS in getattr(config, "workerinput", {})


def borrow(config: pytest.Config, kind: type[AnyServer]) -> AnyServer:
    """The shared server, without the means to stop it."""
    with Client(config.workerinput[ADDRESS]) as lender:
        lender.send(kind)
        answer = lender.recv()
    if isinstance(answer, Exception):
        raise answer
    server = kind.__new__(kind)
    vars(server).update(answer, **dict.fromkeys(["start", "stop", "kill", "down", "frozen"], _refuse))
    return server


def _refuse(**_: object) -> NoReturn:
    raise RuntimeError("other tests are using this broker; ask for the fixture `own_broker` to stop one")
