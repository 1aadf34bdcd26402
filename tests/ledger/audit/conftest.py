import pytest
from click.testing import CliRunner

from cli.main import main
from tests.story import Story, event


@pytest.fixture
def rledger():
    def run(store, *arguments, **options):
        arguments = ["--store", str(store), *map(str, arguments)]
        return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)

    return run


@pytest.fixture
def story(location):
    """Ten records. R-1 is completed, R-2 is in doubt and R-3 is ready.

    seq     1          2    3    4    5    6    7    8            9    10
    stream  $contract  R-1  R-2  R-1  R-2  R-2  R-1  dead letter  R-3  R-2
    """
    told = Story(location, '[destinations.default]\nlookup = "authoritative"\n', action="R-1")
    payload = {"customer": "Zoë Quillfeather", "amount": 1250}
    for body in (
        event("0:00", "action.prepared", {"steps": [{"name": "main", "payload": payload}]}, action="R-1"),
        event("0:01", "action.prepared", action="R-2"),
        event("0:02", "attempt.requested", {"attempt": "1"}, action="R-1"),
        event("0:03", "attempt.requested", {"attempt": "1"}, action="R-2"),
        event("0:04", "attempt.requested", {"attempt": "2"}, action="R-2"),
        event("0:05", "attempt.succeeded", {"attempt": "1", "reference": "RET-77421"}, action="R-1"),
        b"\xff\x00 no event",
        event("0:06", "action.prepared", action="R-3"),
        event("0:07", "attempt.failed", {"attempt": "1", "error": "timeout"}, action="R-2"),
    ):
        told.deliver(body)
    yield told
    told.ledger.close()
