"""Runs a recipe's workflow as the action `A`, and plays the person who reads its case."""

import shlex
from pathlib import Path

import rledger
from tests.cli.running import Shell

RECIPES = Path(__file__).parents[2] / "examples" / "recipes"


class Recipe:
    def __init__(self, world, workflow, input):
        self.world, self.workflow, self.input = world, workflow, input
        self.shell, self.last = Shell(world.location), None

    def run(self):
        """The workflow's result, or its `Halted`."""
        try:
            self.last = self.workflow("A", input=self.input)
        except rledger.Halted as halted:
            self.last = halted
        return self.last

    def wait_and_run(self):
        self.world.sleep(self.last.retry_in)
        return self.run()

    def go_on(self):
        """Runs it whenever it is due, until it is closed or needs a person. Gives the case's reason."""
        self.run()
        for _ in range(50):
            if not isinstance(self.last, rledger.Halted) or self.last.retry_in is None:
                return self.world.show().reason
            self.wait_and_run()
        raise AssertionError(f"it never comes to rest: {self.last}")

    def outcomes(self):
        return [each.outcome for each in self.world.show().steps[0].tries]

    def _show(self):
        return self.shell("show", "A", "--now", self.world.story.now.isoformat()).stdout

    def show(self):
        return " ".join(self._show().split())

    def offered(self, word):
        commands = (shlex.split(line) for line in self._show().splitlines() if line.startswith("  rledger "))
        return [words for words in commands if word in words]

    def paste(self, word, *more):
        """Runs the one command with this word that `show` prints."""
        self.world.sleep(1)
        (words,) = self.offered(word)
        self.shell(
            *words[3:], *more, "--actor", "ops", "--reason", "as shown", "--now", self.world.story.now.isoformat()
        )
