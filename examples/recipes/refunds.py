"""Refunds a Stripe payment once. Its contract is stripe.toml, and docs/recipes.md explains both."""

import os

import stripe

import rledger

TIMEOUT = float(os.environ.get("STRIPE_TIMEOUT", "30"))  # Seconds. Keep it well below the contract's `lease`.

ledger = rledger.Ledger(os.environ["RLEDGER_STORE"], token=os.environ.get("RLEDGER_TOKEN"))
client = stripe.StripeClient(
    os.environ["STRIPE_API_KEY"],
    base_addresses={"api": os.environ["STRIPE_API_BASE"]},
    http_client=stripe.RequestsClient(timeout=TIMEOUT),
    max_network_retries=0,  # One attempt is then one request, which `classify` relies on.
)


@ledger.workflow("refunds")
def refund(action):
    """The input is {"payment_intent": "pi_…", "amount": cents}. Returns the refund's ID."""
    return action.step(
        "pay",
        create_refund,
        action.input,
        to="stripe",
        readback=find_refunds,
        classify=classify,
        effect="payment",
        same=True,
        key_format="uuid",  # It fits in a header, whatever the action's ID.
    )


def create_refund(payload, key):
    """The answer's status is left to the readback: a replayed answer has the status of when it was first given."""
    # Without an amount, Stripe would refund the whole payment.
    if type(payload.get("amount")) is not int or payload["amount"] <= 0 or not payload.get("payment_intent"):
        raise rledger.Failed("invalid", "a refund needs a `payment_intent`, and an `amount` in whole cents")
    fields = {"payment_intent": payload["payment_intent"], "amount": payload["amount"]}
    # A refund does not show its idempotency key, so the key goes into the metadata too.
    return client.v1.refunds.create(fields | {"metadata": {"rledger_key": key}}, {"idempotency_key": key}).id


def find_refunds(payload, key):
    if not payload.get("payment_intent"):  # Such a payload is never sent.
        return []
    pages = client.v1.refunds.list({"payment_intent": payload["payment_intent"], "limit": 100})
    ours = [each for each in pages.auto_paging_iter() if each.metadata.to_dict().get("rledger_key") == key]
    if not ours:
        return []
    if len(ours) == 1 and ours[0].status not in ("succeeded", "failed", "canceled"):
        return rledger.Pending()
    # A failed refund exists and has paid nothing. The ledger sees that the amount differs, and asks a person.
    paid = sum(each.amount for each in ours if each.status == "succeeded")
    seen = {"amount": paid, "status": ours[0].status, "failure_reason": getattr(ours[0], "failure_reason", None)}
    return rledger.Found([each.id for each in ours], observed=seen)


def classify(outcome):
    """Names the answers that prove that this request refunded nothing. After any other error, it may have."""
    if not isinstance(outcome, stripe.StripeError) or getattr(outcome.error, "code", None) == "lock_timeout":
        return None
    if isinstance(outcome, stripe.RateLimitError):
        cause = "rate_limited"
    elif isinstance(outcome, stripe.AuthenticationError | stripe.PermissionError):
        cause = "permission"
    elif isinstance(outcome, stripe.InvalidRequestError | stripe.CardError):
        cause = "invalid"
    else:  # Among them IdempotencyError, which says that another request has used the key.
        return None
    return rledger.Failed(cause, str(outcome), status=outcome.http_status)
