"""`rledger capacity`."""

import re
from decimal import Decimal

import click

from cli.output.terminal import print_result
from cli.settings import json_option
from projections.metrics.capacity import staff_hours
from projections.metrics.figures import number

_MOST = 10**12
# A comma or an underscore may separate thousands. Any other comma is refused, since "7,5" could mean 7.5.
_NUMBER = re.compile(r"(?:[1-9][0-9]{0,2}(?:[,_][0-9]{3})+|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+")


def _amount(ctx: click.Context, param: click.Parameter, text: str) -> Decimal:
    if not _NUMBER.fullmatch(text.strip()) or (amount := Decimal(text.replace(",", ""))) > _MOST:
        raise click.BadParameter(f"{text!r} is not a number from 0 to {_MOST:,}, such as 1000 or 7.5")
    return amount


def _share(ctx: click.Context, param: click.Parameter, text: str) -> Decimal:
    digits = text.strip().removesuffix("%")
    share = _amount(ctx, param, digits) / (100 if "%" in text else 1)
    if share > 1 or (share == 1 and "%" not in text and "." not in text):
        raise click.BadParameter("give a percentage up to 100%, such as 6%, or a share up to 1.0, such as 0.06")
    return share


@click.command()
@click.option("--requests", required=True, callback=_amount, metavar="N", help="Actions a day.")
@click.option("--review-rate", required=True, callback=_share, metavar="SHARE", help="Those reviewed: 6% or 0.06.")
@click.option("--minutes", required=True, callback=_amount, metavar="N", help="The work that one review takes.")
@json_option
def capacity(requests: Decimal, review_rate: Decimal, minutes: Decimal, as_json: bool) -> None:
    """Work out the reviews and staff hours that a volume of requests will bring. It needs no store."""
    reviews = float(requests * review_rate)
    hours = staff_hours(reviews, float(minutes))
    text = f"{number(reviews)} cases a day need a person: {number(hours)} staff-hours a day."
    print_result({"reviews_per_day": reviews, "staff_hours_per_day": hours}, text, as_json)
