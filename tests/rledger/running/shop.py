"""A user's program, for `rledger work`. The environment says where its ledger and its destinations are."""

import os

import rledger
from cli.drill.worker import Job

ledger = rledger.Ledger(os.environ["SHOP_LEDGER"])
job = Job(action="", url=os.environ["SHOP_DESTINATION"])


@ledger.workflow("refunds")
def refund(action):
    to = action.input["to"]
    if to == "nowhere":
        os._exit(9)
    readback = job.look_up if to == "bank" else None
    options = {"to": to, "readback": readback, "approval": action.input.get("large", False)}
    action.step("pay", job.write, {"order": action.id}, effect="payment", same=True, **options)
