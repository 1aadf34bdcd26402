"""Runs the commands of compose.yaml and its page as they stand, with the servers but without containers."""

import re
import shlex
from pathlib import Path

import httpx

from tests.consumers.kafka.installation import eventually, plans

ROOT = Path(__file__).parents[3]


def test_the_services_and_first_steps_work(site, postgres, postgres_url, monkeypatch):
    compose = (ROOT / "compose.yaml").read_text()
    consume, serve = (words.split(", ") for words in re.findall(r"command: \[(.*)\]", compose))
    page = (ROOT / "docs/operations.md").read_text()
    steps = re.findall(r"docker compose run --rm (?:-T )?consumer ([^<\n]*)(?:< (.*))?", page)
    files = {"contract.toml": "[operations]\ntopic_decisions = false", "events.jsonl": plans("A")[0].decode()}
    site.store = postgres_url.replace(f":{postgres.password}", "")
    monkeypatch.setenv("PGPASSWORD", postgres.password)

    consumer = site.start(*consume)
    eventually(lambda: consumer.logged("reading"))
    *_, token = [site.run(*shlex.split(step), stdin=files.get(file)).stdout.strip() for step, file in steps]
    server = site.start(*(word.replace("0.0.0.0", "127.0.0.1") for word in serve), port=0)
    eventually(lambda: "Serving" in server.log.read_text() and site.records() == 2)
    url = re.search(r"http://127\.0\.0\.1:\d+", server.log.read_text())[0]

    with httpx.Client(base_url=url, timeout=30, trust_env=False) as client:
        assert client.get("/health").status_code == 200
        metrics = client.get("/metrics", headers={"Authorization": f"Bearer {token}"}).text
    assert re.findall(r"consumer_lag\{.*\} (.*)", metrics) == ["0.0"] * 6
