"""Runs refunds.py's workflow from Celery. Its contract is stripe.toml with celery.toml. See docs/recipes.md."""

import os

from celery import Celery
from refunds import refund  # This opens the ledger before Celery forks. Each child then makes connections of its own.

import rledger

app = Celery("tasks", broker=os.environ["CELERY_BROKER_URL"])
app.conf.update(
    task_acks_late=True,  # A task that was cut off is delivered again, which the ledger makes harmless.
    task_reject_on_worker_lost=True,  # So is one whose child process was killed.
)


# A task's ID is new each time that it is sent, so the action's ID comes from the business request.
@app.task(autoretry_for=(rledger.Unavailable,), retry_backoff=True, max_retries=20)
def refund_request(request, payment_intent, amount):
    try:
        return {"refund": refund(f"refund/{request}", input={"payment_intent": payment_intent, "amount": amount})}
    except rledger.Halted as halted:
        # The action is recorded, so the runner or a person takes it from here. Celery need not keep it.
        return {"halted": halted.verdict.reason}
