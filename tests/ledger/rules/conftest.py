import pytest

from tests.story import Story

CONTRACT = """
[destinations.shop]
lookup = "authoritative"
[destinations.mail]
lookup = "none"
[destinations.bank]
lookup = "authoritative"
on_absent = "decide"
[destinations.cards]
key_lifetime = "1h"
resend_unknown = true
[destinations.erp]
lookup = "authoritative"
verify = true
[destinations.vault]
approval = true
[destinations.frozen]
paused = true

[workflows.narrow]
allowed_destinations = ["shop"]
max_model_calls = 2
[workflows.brief]
approval_lifetime = "10m"

[owners.default]
backup = "duty"
escalate_to = "board"
[owners.unknown_outcome]
owner = "payments"
respond_within = "30m"
[owners.grade_differs]
owner = "quality"
needs = ["certificate"]
"""

ROLES = """
[roles.operations]
members = ["ops", "ops2"]
may = ["approve", "resolve", "amend", "retry", "compensate", "assign", "cancel"]
amend = ["amount"]
[roles.payments]
[roles.quality]
members = ["qa"]
may = ["resolve"]
[roles.duty]
[roles.board]
"""


class Told(Story):
    """A story with the beginnings that many rules share."""

    def plan(self, destination="shop", step=None, **plan):
        main = {"name": "main", "destination": destination, "payload": {"amount": 40}} | (step or {})
        self.tell("0:00", "action.prepared", steps=[main], **plan)
        return self

    def ask(self, time, attempt, **more):
        return self.tell(time, "attempt.requested", attempt=attempt, **more).ruling

    def timed_out(self):
        """The lease ends at 5:10, and the attempt settles at 7:10."""
        return self.failed(error="timeout")

    def failed(self, **failure):
        assert self.ask("0:10", 1) == "granted"
        self.tell("0:40", "attempt.failed", attempt=1, **failure)
        return self

    def succeeded(self, reference="R1"):
        """It settles at 2:20."""
        assert self.ask("0:10", 1) == "granted"
        self.tell("0:20", "attempt.succeeded", attempt=1, reference=reference)
        return self

    def retried_blindly(self):
        self.timed_out().tell("0:50", "attempt.started", attempt=2)
        self.tell("0:51", "attempt.succeeded", attempt=2, reference="R2")
        return self

    def read(self, time, result, **more):
        self.tell(time, "readback.recorded", result=result, **more)
        return self

    def reason(self, time):
        return self.show(time).reason

    def steps(self, time):
        return [step.state for step in self.show(time).steps]


@pytest.fixture
def story(tmp_path):
    return Told(tmp_path / "store.db", CONTRACT)


@pytest.fixture
def with_roles(tmp_path):
    return Told(tmp_path / "store.db", CONTRACT + ROLES)


@pytest.fixture
def contract():
    return CONTRACT
