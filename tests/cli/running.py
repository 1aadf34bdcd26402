"""Runs `rledger` as a user would: in this process for speed, or as a process of its own."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from decimal import Decimal

from click.testing import CliRunner

from cli.main import main
from tests.story import event

PROGRAM = [sys.executable, "-c", "from cli.main import main; main(prog_name='rledger')"]


class Shell:
    def __init__(self, store):
        self.store = str(store)

    def __call__(self, *words, status=0, input=None):
        result = CliRunner().invoke(main, ["--store", self.store, *map(str, words)], input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout, parse_float=Decimal)

    def actions(self, *words):
        return [row["action"] for row in self.json(*words)]

    def apply(self, contract, *words):
        return self("contracts", "apply", "-", *words, input=contract)

    def tell(self, action, *lines):
        """Each line is a time, a type and its data."""
        self("ingest", "-", input=b"\n".join(event(*line, action=action) for line in lines))

    def argv(self, *words):
        return [*PROGRAM, "--store", self.store, *map(str, words)]

    def on_terminal(self, *words, typed="", columns=80, rows=24):
        ours, theirs = pty.openpty()
        environment = os.environ | {"COLUMNS": str(columns), "LINES": str(rows), "TERM": "xterm"}
        with subprocess.Popen(self.argv(*words), stdin=theirs, stdout=theirs, stderr=theirs, env=environment):
            os.close(theirs)
            os.write(ours, typed.encode())
            shown = b""
            with suppress(OSError):  # Linux's way of saying that the other side has closed.
                while chunk := os.read(ours, 65536):
                    shown += chunk
        os.close(ours)
        return shown.decode().replace("\r\n", "\n")


def planned(destination="default", **step):
    return "0:00", "action.prepared", {"steps": [{"name": "main", "destination": destination, **step}]}


def failed(**how):
    return ("0:10", "attempt.requested", {"attempt": 1}), ("0:40", "attempt.failed", {"attempt": 1, **how})
