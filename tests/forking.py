"""Runs Python code in a process of its own, as `python -c` does, without importing the slow modules each time.

One long-lived process imports them, and forks for each run. The child has its own arguments, environment and exit
status, and ends as any interpreter does, so a thread or a finalizer that hangs at exit still shows.
"""

import atexit
import gc
import importlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path


@cache
def forker(*modules):
    """One for each set of modules to import ahead. It lasts until the tests end."""
    atexit.register((started := Forker(modules)).close)
    return started


class Forker:
    """It makes one run at a time."""

    def __init__(self, modules):
        command, pipe = [sys.executable, "-m", __name__, *modules], subprocess.PIPE
        self._parent = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=Path(__file__).parents[1])

    def run(self, command, *, env, timeout):
        """Like `subprocess.run` of `[python, "-c", code, ...]`, with no input. SIGALRM ends it after `timeout`."""
        _, _, code, *arguments = command
        with tempfile.NamedTemporaryFile("r") as output, tempfile.NamedTemporaryFile("r") as errors:
            request = [code, arguments, env, os.getcwd(), [os.devnull, output.name, errors.name], timeout]
            print(json.dumps(request), file=self._parent.stdin, flush=True)
            status = int(self._parent.stdout.readline())
            return subprocess.CompletedProcess(command, status, output.read(), errors.read())

    def close(self):
        with self._parent:
            pass  # It ends when its input does.


def _become(code, arguments, environment, folder, streams, timeout):
    for number, path in enumerate(streams):
        opened = os.open(path, os.O_WRONLY if number else os.O_RDONLY)
        os.dup2(opened, number)
        os.close(opened)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["-c", *arguments]
    signal.alarm(timeout)
    exec(code, {"__name__": "__main__"})


def _serve():
    for name in sys.argv[1:]:
        importlib.import_module(name)
    gc.freeze()  # Or each child would copy every page that its garbage collector looks at.
    for line in sys.stdin:
        if not (child := os.fork()):
            return _become(*json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    return None


if __name__ == "__main__":
    _serve()
