"""Writers in processes of their own. Each takes an event a line, and answers with its ruling."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ledger.intake import Delivery
from projections.opening import open_ledger


@contextmanager
def writers(count):
    """They have started but opened nothing. The first line that each is sent is the store's location."""
    command, pipe = [sys.executable, "-m", "tests.ledger.writers"], subprocess.PIPE
    with ExitStack() as stack:
        started = []
        for _ in range(count):
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0, cwd=Path(__file__).parents[2])
            started.append(stack.enter_context(process))
            stack.callback(process.kill)
        assert [process.stdout.readline() for process in started] == [b"ready\n"] * count
        yield started


def at_once(processes, lines):
    """Sends each process its line before any answer is read."""
    for process, line in zip(processes, lines, strict=True):
        process.stdin.write(line + b"\n")
    return [process.stdout.readline().decode().strip() for process in processes]


def open_all(processes, location):
    return at_once(processes, [location.encode()] * len(processes))


def main():
    print("ready", flush=True)
    ledger = open_ledger(input(), create=True)
    print("created" if ledger.store.created else "opened", flush=True)
    for line in sys.stdin:
        print(ledger.record([Delivery(line.encode(), "test", "file")])[0].ruling, flush=True)


if __name__ == "__main__":
    main()
