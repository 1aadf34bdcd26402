"""An action's ID. The literal values must never change: a call under a new ID would have its effect again."""

from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from uuid import UUID

import pytest
from pydantic import BaseModel

import rledger


class Size(Enum):
    LARGE = "large"


class Price(BaseModel):
    amount: Decimal
    currency: str = "EUR"


def guarded(world, kind, **options):
    ledger, calls = world.guard(), []

    def refund(order):
        calls.append(order)
        return f"R-{len(calls)}"

    refund.__annotations__ = {} if kind is None else {"order": kind}
    return ledger, ledger.tool(identity=["order"], **options)(refund), calls


@pytest.mark.parametrize(
    ("expected", "kind", "spellings"),
    [
        ("refund/7", None, [7, "7", 7.0, " 7\n", Decimal("7.00")]),
        ("refund/007", None, ["007"]),
        ("refund/0", None, [0, "0", -0.0]),
        ("refund/100", None, [100, 1e2, Decimal("1E+2")]),
        ("refund/12.5", Decimal, [Decimal("12.50"), 12.5, "12.5"]),
        ("refund/false", None, [False, "false"]),
        ("refund/Müller", None, ["M\u00fcller", "Mu\u0308ller"]),
        ("refund/a%2Fb%25c", None, ["a/b%c"]),
        ("refund/large", Size, [Size.LARGE, "large"]),
        ("refund/2026-03-02", date, [date(2026, 3, 2), "2026-03-02"]),
        ("refund/2026-03-02T09:00:00Z", datetime, [datetime(2026, 3, 2, 9, tzinfo=UTC)]),
        ("refund/00000000-0000-0000-0000-00000000000a", UUID, [UUID(int=10)]),
        (f"refund/{'ü' * 248}", None, ["ü" * 248]),
        ("refund/%%5c262654b3405aeec8c8063c1f1f19bd", None, ["x" * 249]),
        ("refund/%%93ef86c5de37fed4fcdf3f02a56abe2d", None, ["a\nb"]),
        ("refund/%%aff2a0387611973d359e99d65ccf8953", None, ["\U0001f600"]),
        ("refund/%%c4b2df6a6a32f9bd57e0710630171510", None, [[1, 2], ("1", 2.0)]),
        ("refund/%%c4b2df6a6a32f9bd57e0710630171510", set[int], [{2, 1}]),
        ("refund/%%bf25ecbb962fde6043ceac5fd6212e6e", None, [{"a": 1, "b": 2}, {"b": "2", "a": 1, "c": None}]),
        (
            "refund/%%88522cf5610aac22fd67489998a087f5",
            Price,
            [Price(amount="12.50"), Price(amount=12.5, currency="EUR")],
        ),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_each_spelling_gives_the_pinned_id_and_one_payment(world, expected, kind, spellings):
    ledger, refund, calls = guarded(world, kind, effect="payment")
    assert {refund.action_id(each) for each in spellings} == {expected}
    assert {refund(each) for each in spellings} == {"R-1"} and len(calls) == 1
    assert {change.action for change in ledger.changes()} == {expected}


def test_several_arguments_go_by_their_names_and_defaults_are_filled_in(world):
    calls = []

    @world.guard().tool(identity=["shop", "order"])
    def refund(order, note="", shop="eu"):
        calls.append((order, shop))

    refund(7), refund(shop="eu", order="7", note="again"), refund(7, shop="us")
    assert calls == [(7, "eu"), (7, "us")]
    assert refund.action_id(order=7) == "refund/7/eu"
    assert refund.action_id("a/b", shop="c") != refund.action_id("a", shop="b/c")


def test_a_list_in_another_order_is_the_same_action_but_not_the_same_payment(world):
    _, refund, calls = guarded(world, None, effect="payment")
    assert refund(["from", "to"]) == "R-1"
    assert refund(["to", "from"]).startswith("This call was not sent") and len(calls) == 1


@pytest.mark.parametrize(
    ("kind", "written", "given"),
    [(Price, {"amount": "12.50"}, Price(amount="12.5")), (Decimal, "7.50", Decimal("7.5")), (int, "07", 7)],
)
def test_the_id_can_be_had_from_the_arguments_as_the_model_wrote_them(world, kind, written, given):
    ledger, refund, _ = guarded(world, kind)
    refund(given)
    assert ledger.wait(refund.action_id(order=written), 0).state == "completed"


@pytest.mark.parametrize("empty", [None, "", "  ", [], {}])
def test_an_empty_identity_is_refused(world, empty):
    _, refund, calls = guarded(world, None)
    assert (refund(empty), calls) == ("This call was not sent: order must not be empty.", [])
    with pytest.raises(rledger.Error, match="without order has no action"):
        refund.action_id(empty)


def test_a_missing_argument_is_refused_as_by_the_bare_function(world):
    with pytest.raises(TypeError, match="order"):
        guarded(world, None)[1]()
