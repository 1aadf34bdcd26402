"""What reaches the webhook, on a clock that the test controls."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest

from consumers.alerts import outbox
from consumers.alerts.loop import Alerter, backoff
from consumers.alerts.webhook import Webhook
from projections.opening import open_ledger
from tests.consumers.alerts.receiver import SECRET, TOKEN, fail, receiving
from tests.story import Story, at, event

CONTRACT = """
[destinations.erp]
lookup = "authoritative"
lease = "10m"
settle = "5m"

[owners.default]
owner = "operations"
backup = "finance"
escalate_to = "duty_manager"
respond_within = "1h"
"""
DENIED, UNKNOWN = "permission_denied@erp", "unconfirmed_attempt@erp"


class Watch(Story):
    def __init__(self, location, receiver):
        super().__init__(location, CONTRACT)
        self.location, self.receiver = location, receiver
        self.webhook = Webhook(receiver.url, secret=SECRET, console="https://ledger.example.com/")

    def alerter(self):
        """As a process that has just started."""
        return Alerter(open_ledger(self.location, clock=lambda: self.now), self.webhook)

    def heard(self, time):
        self.now, before = at(time), len(self.receiver.requests)
        self.alerter().once()
        return [
            (body["type"], *(body["data"].get(name) for name in ("blocker", "owner", "count")))
            for body in self.receiver.bodies[before:]
        ]

    def fail(self, actions, time, *args, **kwargs):
        self.now = at(time)
        fail(self, actions, time, *args, **kwargs)

    def report(self, action, time, kind, **data):
        self.now = at(time)
        assert self.deliver(event(time, kind, data, action=action)).ruling in ("recorded", "granted")

    def choose(self, action, time, choice, **fields):
        self.report(action, time, "decision.made", actor="ops", reason="a test", choice=choice, **fields)


@pytest.fixture
def watch(location):
    with receiving() as receiver:
        yield Watch(location, receiver)


def test_a_blocker_is_told_when_it_opens_at_each_hand_over_and_when_it_closes(watch):
    watch.fail("AB", "0:00")
    assert watch.heard("0:10") == [("blocker.opened", DENIED, "operations", 2)]
    watch.fail("C", "30:00")
    watch.ledger.rebuild()
    assert watch.heard("59:59") == []
    assert watch.heard("1:00:00") == [("blocker.handed_over", DENIED, "finance", 3)]
    assert watch.heard("1:59:59") == []
    assert watch.heard("2:00:00") == [("blocker.escalated", DENIED, "duty_manager", 3)]
    assert watch.heard("9:00:00") == []
    for action in "ABC":
        watch.choose(action, "9:01:00", "cancel")
    assert watch.heard("9:02:00") == [("blocker.closed", DENIED, "duty_manager", 0)]
    assert watch.heard("9:03:00") == []
    watch.fail("D", "9:04:00")
    assert watch.heard("9:05:00") == [("blocker.opened", DENIED, "operations", 1)]
    assert len(set(watch.receiver.ids)) == 5


def test_the_message_is_the_one_on_the_page(watch):
    watch.fail(range(200), "0:00")
    watch.heard("1:30")
    page = (Path(__file__).parents[3] / "docs" / "alerts.md").read_text()
    assert watch.receiver.bodies == [json.loads(re.findall(r"```json\n(.*?)```", page, re.DOTALL)[0])]


def test_clearing_cases_one_by_one_hands_nothing_over_again(watch):
    watch.fail("A", "0:00")
    watch.fail("B", "20:00")
    assert watch.heard("1:05:00") == [("blocker.opened", DENIED, "finance", 2)]
    watch.choose("A", "1:06:00", "cancel")
    assert watch.heard("1:07:00") == watch.heard("1:25:00") == []
    assert watch.heard("2:20:00") == [("blocker.escalated", DENIED, "duty_manager", 1)]


def test_a_persons_escalation_is_told_once_and_an_assignment_starts_the_hand_overs_again(watch):
    watch.fail("A", "0:00")
    watch.heard("0:10")
    watch.choose("A", "5:00", "escalate")
    assert watch.heard("5:10") == [("blocker.escalated", DENIED, "duty_manager", 1)]
    assert watch.heard("1:30:00") == watch.heard("2:30:00") == []
    watch.choose("A", "3:00:00", "assign", to="security")
    assert watch.heard("3:00:10") == []
    assert watch.heard("4:00:00") == [("blocker.handed_over", DENIED, "finance", 1)]


def test_a_timeout_that_a_worker_clears_wakes_nobody(watch):
    watch.fail("A", "0:00", 504)
    assert watch.heard("0:10") == watch.heard("15:00") == []
    watch.report("A", "15:00", "readback.recorded", result="found")
    assert watch.heard("15:10") == []


def test_a_timeout_that_outlasts_lease_and_settle_is_told_even_among_fresh_ones(watch):
    watch.fail("A", "0:00", 504)
    assert watch.heard("15:01") == [("blocker.opened", UNKNOWN, "operations", 1)]
    watch.fail("B", "16:00", 504)
    watch.report("A", "17:00", "readback.recorded", result="found")
    assert watch.heard("17:10") == [("blocker.closed", UNKNOWN, "operations", 0)]
    assert watch.heard("31:01") == [("blocker.opened", UNKNOWN, "operations", 1)]


def test_stalled_work_is_told(watch):
    watch.report("A", "0:00", "action.prepared", workflow="returns")
    assert watch.heard("59:00") == []
    # The owner's hour began with the reason, so it has passed to the backup.
    assert watch.heard("1:00:00") == [("blocker.opened", "first_attempt@returns", "finance", 1)]
    assert watch.receiver.bodies[0]["data"]["decision"].startswith("Work has stalled")
    assert watch.heard("59:30") == [], "a process whose clock is behind must not close it"


def test_pause_expansion_is_told_each_time_it_turns_true(watch):
    watch.now, paused = at("0:00"), [("expansion.paused", None, None, None)]
    watch.apply(CONTRACT + "[operations]\nmax_open = 1")
    watch.fail("A", "0:00")
    assert len(watch.heard("0:10")) == 1
    watch.fail("B", "1:00")
    assert (watch.heard("1:10"), watch.heard("3:00")) == (paused, [])
    assert watch.receiver.bodies[-1]["data"]["reasons"] == ["the backlog is 2, and the limit is 1 (max_open)"]
    watch.choose("B", "4:00", "cancel")
    assert watch.heard("4:10") == []
    watch.fail("C", "5:00")
    assert watch.heard("5:10") == paused


def test_a_failed_delivery_is_tried_again_with_backoff_under_the_same_id(watch, caplog):
    caplog.set_level("DEBUG")
    watch.fail("A", "0:00")
    watch.receiver.answers = [(500, {}), (307, {"location": watch.receiver.url}), (429, {"retry-after": "60"})]
    tried = [time for time in ("0:00", "0:04", "0:05", "0:14", "0:15", "1:14", "1:15", "30:00") if watch.heard(time)]
    assert tried == ["0:00", "0:05", "0:15", "1:15"]
    assert len(set(watch.receiver.ids)) == len({body for _, body in watch.receiver.requests}) == 1
    assert "alert_not_delivered" in caplog.text
    assert TOKEN not in caplog.text + str([vars(line) for line in caplog.records])


def test_backoff_has_a_ceiling():
    assert backoff(10**6, timedelta(0)) == backoff(1, timedelta(days=9)) == timedelta(minutes=15)


def test_a_close_waits_for_its_open_and_holds_up_no_other_blocker(watch):
    watch.fail("A", "0:00")
    watch.receiver.answers = [(503, {})]
    watch.heard("0:00")
    watch.choose("A", "0:01", "cancel")
    watch.fail("B", "0:01", destination="bank")
    assert [each[:2] for each in watch.heard("0:02")] == [("blocker.opened", "permission_denied@bank")]
    assert [each[:2] for each in watch.heard("0:05")] == [("blocker.opened", DENIED), ("blocker.closed", DENIED)]


def test_an_alert_whose_sender_died_is_sent_by_another_under_the_same_id(watch):
    watch.fail("A", "0:00")
    outbox.enqueue(watch.ledger.store, outbox.find_new(watch.ledger, watch.now, capacity=False))
    taken = outbox.claim(watch.ledger.store, watch.now, watch.now)
    assert watch.heard("1:59") == []
    assert len(watch.heard("2:00")) == 1
    assert watch.receiver.ids == [taken.id]


def test_of_two_that_saw_the_same_news_one_tells_it(watch):
    watch.fail("A", "0:00")
    slow = outbox.find_new(watch.ledger, watch.now, capacity=False)
    assert len(watch.heard("0:01")) == 1
    outbox.enqueue(watch.ledger.store, slow)
    assert watch.heard("0:02") == []


def test_senders_side_by_side_send_each_alert_once(watch):
    for number in range(10):
        watch.fail([number], "0:00", destination=f"erp-{number}")
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(Alerter.once, [watch.alerter() for _ in range(4)]))
    assert sorted(body["data"]["blocker"][-1] for body in watch.receiver.bodies) == list("0123456789")


def test_in_slacks_format_a_name_is_never_a_mention_or_a_link(watch):
    watch.webhook = Webhook(watch.receiver.url, style="slack", console="https://ledger.example.com")
    watch.fail("A", "0:00", destination="<!channel> & *x* <y|z>")
    watch.alerter().once()
    [body] = watch.receiver.bodies
    *said, link = (block["text"] for block in body["blocks"])
    assert "permission_denied@&lt;!channel&gt; &amp; *x* &lt;y|z&gt; holds 1 case" in body["text"]
    assert (body["mrkdwn"], said[0]["text"], {each["type"] for each in said}) == (False, body["text"], {"plain_text"})
    quoted = "permission_denied%40%3C%21channel%3E%20%26%20%2Ax%2A%20%3Cy%7Cz%3E"
    assert link["text"] == f"<https://ledger.example.com/blocker?id={quoted}|Open in the console>"
