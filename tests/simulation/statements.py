"""The simulation with statements, which come while workers call and people decide, and are often flawed.

python -m tests.simulation.statements ACTIONS [SEED]
"""

import logging
import sys
import tempfile
from datetime import timedelta

from consumers.reconciling import recording
from consumers.reconciling.survey import Survey
from consumers.statements.read import read_statement
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.statements.tally import Claim
from tests.simulation.run import Simulation
from tests.simulation.world import contract
from tests.story import START

LAG = 120
CUT, SHOWN_PENDING = 0.15, 0.3
KEY_LOST = {"mail": 0, "crm": 0.2, "cards": 0}
PATIENCE = 14  # For this many visits, people leave a step in doubt to the statements.
OPTIONS = StatementOptions(key="Key", reference="Reference", unexplained="open")


class WithStatements(Simulation):
    destinations = ("mail", "crm", "cards")  # None of them has an authoritative look-up.

    def __init__(self, store, seed, stated_lag=LAG):
        terms = contract().replace("[destinations.default]", f'[destinations.default]\nstatement_lag = "{stated_lag}s"')
        super().__init__(store, seed, terms)
        self._bookings = {}  # For each effect: when it is booked, and the start of its row.

    def wave(self, actions):
        for second in range(150, 1_500, 45):
            self.clock.after(second, self._reconcile, self.chance.choice(self.destinations))
        super().wave(actions)

    def _decide(self, action, verdict, seen):
        if not verdict.kind.in_doubt or self.visits[action] > PATIENCE:
            super()._decide(action, verdict, seen)

    def _reconcile(self, destination):
        end = self.clock.seconds - self.chance.randint(0, 90)
        start = end - self.chance.randint(250, 700)
        text = "".join(f"{line}\n" for line in ("Key,Reference,Amount,Status", *self._lines(destination, start, end)))
        if self.chance.random() < CUT and (cut := text.find(",B-", len(text) // 2)) > 0:
            text = text[: cut + 3]
        if text.count("\n") < 2:
            return
        period = {"start": START + timedelta(seconds=start), "end": START + timedelta(seconds=end)}
        claim = Claim(**period, complete=True, trusted=True)  # The worst actor overrides every check that they can.
        survey = Survey(
            self.ledger, read_statement(text.encode(), "s.csv", OPTIONS), destination, OPTIONS, claim, "ops"
        )
        survey.run()
        self.clock.after(self.chance.randint(0, 60), self._record, survey)  # The actor takes a while to say yes.

    def _record(self, survey):
        recording.record(survey, "")
        self.counts.update(f"{item.outcome} by a statement" for item in survey.items if item.recorded)

    def _lines(self, destination, start, end):
        for (action, step), effects in list(self.truth.effects.items()):
            if step.startswith("step") and self.plans[action][int(step[-1])] == destination:
                for effect in effects:
                    name = f"B-{action}-{step}-{effect.reference}"
                    key = "" if self.chance.random() < KEY_LOST[destination] else effect.key
                    cells = f"{key},{name},-{self.promises.sent[action, step]}.00"
                    booking = effect.visible + self.chance.randint(0, LAG), cells
                    booked, cells = self._bookings.setdefault(name, booking)
                    if start <= booked < end:
                        yield f"{cells},booked"
                    elif effect.committed < end <= booked and self.chance.random() < SHOWN_PENDING:
                        yield f"{cells},pending"


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        faults, counts = WithStatements(f"{folder}/store.db", int([*sys.argv, 0][2])).run(int(sys.argv[1]))
    print(dict(counts), f"{len(faults)} faults", *faults[:20], sep="\n")
    sys.exit(bool(faults))
