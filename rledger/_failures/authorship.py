"""Tells the worker's own code from that of other packages, which may repeat a request unseen."""

import sys
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import distributions
from pathlib import Path
from types import FrameType
from typing import Self

from rledger._introspection import package_of

_INSTALL_FOLDERS = ("site-packages", "dist-packages")


@dataclass(frozen=True)
class Module:
    package: str
    file: str | None

    @classmethod
    def running_in(cls, frame: FrameType) -> Self:
        return cls(package_of(frame), frame.f_globals.get("__file__"))


def is_own(module: Module, worker: Module | None) -> bool:
    """True for a module that is not installed at all, or was installed with `worker`, which opens the action."""
    if module == worker:
        return True
    owner = _owner(module)
    return owner is None or (worker is not None and owner == _owner(worker))


@lru_cache(maxsize=1024)
def _owner(module: Module) -> str | None:
    """The name that the module was installed under, or None for a plain source file."""
    if module.file is None or getattr(sys, "frozen", False):  # There are no files to go by.
        return None if module.package == "__main__" else module.package
    file = Path(module.file).absolute()
    for folder in file.parents:
        # The folder's name is not enough: `pip install --target` mixes packages with a project's own files.
        # So look for the file in the RECORD, which lists all that a package installed.
        line = f"\n{file.relative_to(folder).as_posix()},"
        for distribution in distributions(path=[str(folder)]):
            if line in f"\n{distribution.read_text('RECORD')}":
                return distribution.name or module.package
        if folder.name in _INSTALL_FOLDERS:
            return file.relative_to(folder).parts[0]
    return None
