"""A store, the fake shop, and gateways between it and a real client: in this process for speed, or as a process."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager
from functools import wraps
from pathlib import Path

from mcp import Client, StdioServerParameters

from cli.gateway.front import build_front
from cli.gateway.server.transports import way_to
from cli.gateway.server.upstream import Upstream
from cli.gateway.toolbox import Toolbox
from cli.gateway.tools_file import read_tools_file
from rledger import AsyncLedger
from tests.cli.running import Shell

REFUND = '[tools.refund]\nidentity = ["order", "part"]\neffect = "payment"\nkey = "token"\nwait = 0\n'
READBACK = 'readback = { tool = "find", references = "refunds.id" }\n'
ABOUT = '[tools.about]\neffect = "read"\n'


def in_a_loop(test):
    @wraps(test)
    def run(*args, **kwargs):
        asyncio.run(asyncio.wait_for(test(*args, **kwargs), 90))

    return run


async def until(condition):
    while not condition():
        await asyncio.sleep(0.02)


def text(result):
    return "\n".join(each.text for each in result.content)


def refund(client, order, cents=500, **more):
    return client.call_tool("refund", {"order": order, "cents": cents, **more})


class Rig:
    def __init__(self, folder):
        self.folder, self.shell, self.file = folder, Shell(folder / "ledger.db"), folder / "tools.toml"
        self.server = [sys.executable, "-S", str(Path(__file__).with_name("shop.py")), str(folder)]
        self.shell.apply('[destinations.default]\nbackoff = "1ms"')

    def logged(self, name):
        """The shop's own account of its `effects` or its `calls`."""
        file = self.folder / name
        return list(map(json.loads, file.read_text().split("\n")[:-1])) if file.exists() else []

    def set(self, flag):
        (self.folder / flag).touch()

    def states(self):
        return {row["action"]: row["state"] for row in self.shell.json("list")}

    def decide(self, action, choice, *more):
        self.shell("decide", action, choice, "--actor", "ops", "--reason", "I checked", *more)

    def words(self, tools, *options):
        self.file.write_text(tools)
        return ["mcp", "--tools", str(self.file), *options, "--", *self.server]

    @asynccontextmanager
    async def client(self, tools, mode="auto"):
        """It has no runner, so nothing happens between calls."""
        self.file.write_text(tools)
        async with AsyncLedger(self.shell.store) as ledger, Upstream(way_to(self.server, self.shell.store)) as upstream:
            toolbox = Toolbox(read_tools_file(self.file), upstream, ledger)
            async with Client(build_front(toolbox, upstream), mode=mode) as client:
                yield client
            await toolbox.close()

    def stdio_client(self, tools, mode="auto", **variables):
        command, *words = self.shell.argv(*self.words(tools))
        return Client(StdioServerParameters(command=command, args=words, env=variables), mode=mode)

    @contextmanager
    def process(self, tools, *options, **variables):
        """Once it serves. `where` is the last word of the line that says so."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        argv = self.shell.argv(*self.words(tools, *options))
        with subprocess.Popen(argv, text=True, env=os.environ | variables, **pipes) as process:
            try:
                process.where = next(line for line in process.stderr if line.startswith("Serving")).split()[-1]
                yield process
            finally:
                process.kill()
