"""Cuts the costs that every test would pay: compiling modules, collecting garbage and waiting for the disk."""

import compileall
import gc
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

IN_MEMORY = "/dev/shm"
ROOM_NEEDED = 2 * 2**30


def pytest_configure(config: pytest.Config) -> None:
    if hasattr(config, "workerinput"):
        return
    # The tests start the program hundreds of times, and `no_bytecode_from_children` keeps it from saving its bytecode.
    for marker in config.rootpath.glob("*/__init__.py"):
        if marker.parent.name != "tests":
            compileall.compile_dir(marker.parent, quiet=2)
    # SQLite syncs every commit. The soak tests, and a plain `pytest`, still write to a real disk.
    if config.getoption("quick") and "TMPDIR" not in os.environ and _can_hold_the_tests(IN_MEMORY):
        os.environ["TMPDIR"] = tempfile.tempdir = IN_MEMORY


def _can_hold_the_tests(folder: str) -> bool:
    """In a container it is often small, or forbids running the scripts that some tests write."""
    if not (Path(folder).is_dir() and os.access(folder, os.W_OK)):
        return False
    system = os.statvfs(folder)
    return system.f_bavail * system.f_frsize >= ROOM_NEEDED and not system.f_flag & os.ST_NOEXEC


@pytest.fixture(scope="session", autouse=True)
def no_bytecode_from_children() -> Iterator[None]:
    """Some tests limit the size of a child's files. Python would leave a cut-off .pyc, which fails later imports."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONDONTWRITEBYTECODE", "1")
        yield


def pytest_collection_finish() -> None:
    """The imported libraries stay until the end, so the garbage collector need not walk them again and again."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)
