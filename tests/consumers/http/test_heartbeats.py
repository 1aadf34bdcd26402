"""The lease is five minutes throughout."""

from datetime import timedelta

import pytest

from ledger.rules.events.times import stamp
from tests.serving import problem

A1 = {"action": "A", "attempt": "a1"}
RESENDS = '[destinations.default]\nresend_unknown = true\nkey_lifetime = "24h"'


@pytest.fixture
def beat(api, clock):
    """Grants a1. The function sends a heartbeat some seconds later, and gives the answer's `lease`."""
    api.post("/v1/permits", json=A1 | {"step": {"name": "main"}}).raise_for_status()

    def beat(seconds, **more):
        clock.now += timedelta(seconds=seconds)
        answer = api.post("/v1/heartbeats", json=A1 | more).raise_for_status().json()
        expires = stamp(clock.now + timedelta(seconds=answer["lease"])) if answer["lease"] else None
        assert (answer["ruling"], answer["now"], answer["expires"]) == ("recorded", stamp(clock.now), expires)
        return answer["lease"]

    return beat


def overran(api):
    api.post("/v1/results", json=A1 | {"outcome": "succeeded"})
    return api.get("/v1/case?action=A").json()["breaches"] != []


def test_each_heartbeat_in_time_gives_a_whole_lease_and_no_rival_gets_a_permit(api, beat):
    assert [beat(299), beat(299), beat(300)] == [300, 300, 300]
    assert api.post("/v1/permits", json={"action": "A"}).json()["ruling"] == "attempt_running"
    assert not overran(api)


def test_a_late_heartbeat_revives_no_permit_but_still_keeps_rivals_out(api, beat):
    assert [beat(301), beat(1)] == [0, 0]
    assert api.post("/v1/permits", json={"action": "A"}).json()["ruling"] == "attempt_running"
    assert overran(api)


def test_where_requests_are_resent_a_heartbeat_gives_only_what_is_left(api, server, beat):
    assert beat(100) == 300
    server.ledger.apply_contract(RESENDS, "ops", "test")
    assert [beat(100), beat(199), beat(2)] == [200, 1, 0]
    assert overran(api)


def test_a_permit_keeps_its_own_lease_under_a_newer_contract(server, beat):
    server.ledger.apply_contract('[destinations.default]\nlease = "1h"', "ops", "test")
    assert beat(10) == 300


def test_an_attempt_that_has_ended_has_no_permit(api, beat):
    api.post("/v1/results", json=A1 | {"outcome": "failed", "error": "timeout"})
    assert beat(1) == 0


@pytest.mark.parametrize("other", [{"attempt": "a2"}, {"step": "other"}, {"action": "B"}])
def test_an_attempt_that_was_never_granted_has_no_permit(beat, other):
    assert beat(1, **other) == 0


def test_a_server_whose_clock_is_behind_promises_nothing_once_a_rival_has_a_permit(api, server, clock, beat):
    server.ledger.apply_contract(RESENDS, "ops", "test")
    clock.now += timedelta(minutes=20)
    api.post("/v1/permits", json={"action": "A"}).raise_for_status()
    assert beat(-19 * 60) == 0


def test_a_heartbeat_must_name_its_attempt(api, server):
    assert problem(api.post("/v1/heartbeats", json={"action": "A"})) == (400, "invalid_request")
    assert list(server.ledger.scan()) == []
