"""A clean end for the commands that keep running."""

import signal
from collections.abc import Callable
from functools import partial
from threading import Event

import click


def stop_on_signal() -> Callable[[], bool]:
    """The first signal lets the work in hand finish. A second ends the process at once, which is safe too."""
    asked = Event()

    def ask(number: int, _: object) -> None:
        asked.set()
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        before = signal.signal(number, ask)
        click.get_current_context().call_on_close(partial(signal.signal, number, before))
    return asked.is_set
