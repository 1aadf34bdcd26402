"""The Celery recipe in a real worker with forked children, on a broker that is a folder."""

import json
import os
import signal
import socket
import subprocess
import sys

import pytest
from celery import Celery

from tests.cli.running import Shell
from tests.docs.pages import blocks
from tests.ledger.payer import wait_until
from tests.recipes.running import RECIPES
from tests.story import Story

CONTRACT = (RECIPES / "stripe.toml").read_text() + (RECIPES / "celery.toml").read_text()
# The recipe, with what a test needs to watch it. A child kills itself before a task if it can remove the file `die`.
WATCHED = """
import json, os, pathlib, signal, time, uuid
from celery.signals import task_postrun, task_prerun
from kombu.transport import filesystem
from tasks import app

app.conf.update(json.loads(os.environ["SETTINGS"]))

def put_whole(channel, queue, payload, **_):
    "As in `Site.send`, for the messages of a retry or a redelivery."
    message = pathlib.Path(f"{round(time.monotonic() * 1000)}_{uuid.uuid4()}.{queue}.msg")
    message.write_text(filesystem.dumps(payload))
    message.rename(channel.data_folder_out / message)

filesystem.Channel._put = put_whole

def note(name, value):
    with open(name, "a") as file:
        file.write(json.dumps(value) + "\\n")

@task_prerun.connect
def begun(**_):
    note("begun", os.getpid())
    try:
        os.remove("die")
    except FileNotFoundError:
        return
    os.kill(os.getpid(), signal.SIGKILL)

@task_postrun.connect
def ended(retval, **_):
    note("ended", retval if isinstance(retval, dict) else repr(retval))
"""


class Site:
    """A store, a broker, and the processes that the test has started."""

    def __init__(self, folder):
        self.folder, self.shell, self.processes = folder, Shell(folder / "ledger.db"), []
        self.store = self.shell.store
        self.shell.apply(CONTRACT.replace('lease = "2m"', 'lease = "3s"\nbackoff = "100ms"'))
        (folder / "watched.py").write_text(WATCHED)
        (queue := folder / "queue").mkdir()
        folders = {
            "data_folder_in": str(queue),
            "data_folder_out": str(queue),
            "control_folder": str(folder / "control"),
        }
        self.settings = {"broker_transport_options": folders | {"polling_interval": 0.05}}

    def start(self, *command, **settings):
        variables = {"RLEDGER_STORE": self.store, "CELERY_BROKER_URL": "filesystem://"}
        variables |= {"PYTHONPATH": str(RECIPES), "SETTINGS": json.dumps(self.settings | settings)}
        with (self.folder / "log").open("a") as log:
            options = {"cwd": self.folder, "stdout": log, "stderr": log, "start_new_session": True}
            self.processes.append(subprocess.Popen(command, env=os.environ | variables, **options))
        return self.processes[-1]

    def worker(self, **settings):
        options = ["--concurrency", "2", "--without-mingle", "--without-gossip", "--without-heartbeat"]
        settings |= {"worker_lost_wait": 0.1, "worker_enable_remote_control": False}
        return self.start(sys.executable, "-m", "celery", "--app", "watched", "worker", *options, **settings)

    def runner(self):
        return self.start(*self.shell.argv("work", "refunds:ledger"))

    def send(self, *requests):
        """The transport writes a message in place, where a running worker could read half of it. So they are moved."""
        (outbox := self.folder / "outbox").mkdir(exist_ok=True)
        with Celery(broker="filesystem://", set_as_current=False) as app:
            app.conf.broker_transport_options = self.settings["broker_transport_options"] | {"data_folder_out": outbox}
            for request in requests:
                app.send_task("tasks.refund_request", (request, f"pi_{request}", 1200))
        for message in list(outbox.iterdir()):
            message.rename(self.folder / "queue" / message.name)

    def noted(self, name):
        file = self.folder / name
        return [json.loads(line) for line in file.read_text().split("\n")[:-1]] if file.exists() else []

    def logged(self, text):
        return text in (self.folder / "log").read_text()

    def completed(self):
        return self.shell.actions("list", "--state", "completed")

    def kill(self, process):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)  # With its children.
        process.wait()
        self.processes.remove(process)


@pytest.fixture
def site(tmp_path, stripe, monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "filesystem://")
    site = Site(tmp_path)
    yield site
    for process in list(site.processes):
        site.kill(process)
    print((tmp_path / "log").read_text())


def test_forked_children_refund_once_however_often_a_task_comes(site, stripe):
    stripe.faults = ["hang"]
    site.send(1, 1, 1, 2, 2, 3, 3)
    worker = site.worker()
    wait_until(lambda: len(site.noted("ended")) >= 2)  # One child is in the call, so the other did these.
    stripe.released.set()
    wait_until(lambda: len(site.noted("ended")) == 7)
    assert {"halted": "attempt_running"} in site.noted("ended")
    assert len(set(site.noted("begun")) - {worker.pid}) == 2
    assert [stripe.paid(f"pi_{n}") for n in (1, 2, 3)] == [[1200]] * 3
    assert (len(stripe.keys_sent), len(site.completed())) == (3, 3)
    site.shell("verify")


def test_a_child_killed_in_the_call_is_redelivered_and_the_runner_finds_the_refund(site, stripe):
    stripe.faults = ["hang"]
    site.send(1)
    site.worker()
    assert stripe.hanging.wait(90)
    os.kill(site.noted("begun")[0], signal.SIGKILL)
    wait_until(lambda: site.noted("ended"))
    assert len(site.noted("begun")) == 2
    site.runner()
    wait_until(site.completed)
    assert (stripe.paid(), len(stripe.keys_sent)) == ([1200], 1)


def test_the_runner_finishes_what_a_killed_worker_and_its_broker_have_lost(site, stripe):
    stripe.faults = ["lost_request", "hang"]
    site.send(1, 2)
    worker = site.worker()
    assert stripe.hanging.wait(90)
    site.kill(worker)
    assert site.completed() == []
    site.runner()
    wait_until(lambda: len(site.completed()) == 2)
    assert [stripe.paid("pi_1"), stripe.paid("pi_2")] == [[1200]] * 2


def test_a_child_killed_before_the_action_is_recorded_loses_nothing(site, stripe):
    (site.folder / "die").touch()
    assert site.start(sys.executable, "-c", "import watched\n" + blocks("docs/recipes.md", "python")[2]).wait() == 0
    site.worker()
    wait_until(lambda: site.noted("ended"))
    assert (len(site.noted("begun")), site.noted("ended"), stripe.paid()) == (2, [{"refund": "re_1"}], [1200])


@pytest.mark.parametrize("setting", ["task_acks_late", "task_reject_on_worker_lost"])
def test_without_either_setting_that_refund_would_be_lost(site, stripe, setting):
    (site.folder / "die").touch()
    site.send(1)
    site.worker(**{setting: False})
    wait_until(lambda: site.logged("WorkerLostError"))
    site.send(2)
    wait_until(lambda: site.noted("ended"))
    assert (len(site.noted("begun")), stripe.paid("pi_1"), stripe.paid("pi_2")) == (2, [], [1200])


def test_work_that_nobody_takes_up_joins_the_queue_within_the_hour(tmp_path):
    story = Story(tmp_path / "ledger.db", CONTRACT)
    story.tell("0:00", "action.prepared", workflow="refunds", steps=[{"name": "pay", "destination": "stripe"}])
    story.tell("0:01", "attempt.requested", attempt=1)
    assert [bool(story.show(time).blocker) for time in ("10:00", "20:00")] == [False, True]


def test_celery_retries_a_task_while_the_ledger_is_out_of_reach(site, stripe):
    with socket.socket() as deaf:  # It has the port, and does not listen.
        deaf.bind(("127.0.0.1", 0))
        site.store = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        site.send(1)
        worker = site.worker()
        wait_until(lambda: len(site.noted("begun")) >= 2 and site.noted("ended"))
        site.kill(worker)
    assert ("Unavailable" in site.noted("ended")[0], stripe.keys_sent) == (True, [])
