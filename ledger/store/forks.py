"""Keeps connections from crossing a fork. Each side opens new ones when it needs them."""

import os
from typing import Protocol
from weakref import WeakSet


class ForkAware(Protocol):
    def before_fork(self) -> None: ...

    def in_child(self) -> None: ...


_watched: WeakSet[ForkAware] = WeakSet()
watch = _watched.add


def _before_fork() -> None:
    for each in list(_watched):
        each.before_fork()


def _in_child() -> None:
    for each in list(_watched):
        each.in_child()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
