"""Small processes that clean up after a test run that had no chance to, as when pytest itself gets SIGKILL."""

import shlex
import signal
import subprocess
from pathlib import Path


class Watchdog:
    """Runs a shell script when this process ends. The kernel closes our end of its pipe however we end."""

    def __init__(self, script: str) -> None:
        quiet = subprocess.DEVNULL
        self._process = subprocess.Popen(
            ["sh", "-c", f"read -r _; {script}"],
            stdin=subprocess.PIPE,
            stdout=quiet,
            stderr=quiet,
            start_new_session=True,
        )

    def dismiss(self) -> None:
        # Killed before its pipe closes, or it would signal an ID that may by then be another process's.
        with self._process:
            self._process.kill()


def signal_when_we_die(group: int, how: signal.Signals) -> Watchdog:
    # A frozen server acts on the signal only once it runs again.
    return Watchdog(f"kill -s {how.name.removeprefix('SIG')} -- -{group}; kill -s CONT -- -{group}")


def remove_when_we_die(folder: Path) -> Watchdog:
    # The server that writes to the folder is ending at the same time.
    return Watchdog(f"for _ in 1 2 3 4 5; do sleep 1; rm -rf -- {shlex.quote(str(folder))} && break; done")
