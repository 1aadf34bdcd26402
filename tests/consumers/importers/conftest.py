import pytest

from consumers.importers.facts import Options
from consumers.importers.files import read_runs
from consumers.importers.importing import Importer
from tests.consumers.importers.histories import Temporal
from tests.story import Story


class Imports(Story):
    """Imports histories into a real store. `action` is the last one imported."""

    def __init__(self, folder):
        super().__init__(folder / "ledger.db")
        self.file = folder / "history.json"

    def take(self, history, count=None, *, dry_run=False, **options):
        engine = "temporal" if isinstance(history, Temporal) else "stepfunctions"
        runs, errors = read_runs(engine, [history.save(self.file, count)])
        assert errors == []
        summary = Importer(self.ledger, Options(**options), dry_run=dry_run).run(runs)
        assert summary.counts.dead_letters == 0
        self.action = summary.actions[-1]
        return summary

    def outcome(self):
        shown = self.show("0")
        return shown.state, shown.reason, shown.breaches

    def attempts(self):
        return {step.name: [each.error or each.outcome for each in step.tries] for step in self.show("0").steps}


@pytest.fixture
def imports(tmp_path):
    story = Imports(tmp_path)
    yield story
    story.ledger.close()
