"""Files that a command writes."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from cli.output.terminal import Failure


def save(name: str, content: bytes) -> None:
    """Writes a temporary file and renames it, so a full disk neither spoils the old file nor leaves half a new one."""
    try:
        if Path(name).exists() and not Path(name).is_file():  # A pipe or a device must not be replaced.
            Path(name).write_bytes(content)
            return
        path = Path(os.path.realpath(name))
        with TemporaryDirectory(dir=path.parent, prefix=".rledger-") as folder:
            (new := Path(folder, path.name)).write_bytes(content)
            if path.exists():
                shutil.copymode(path, new)
            new.replace(path)
    except OSError as error:
        raise Failure(f"cannot write {name}: {error.strerror}") from error
