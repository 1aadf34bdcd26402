import csv
import io
from decimal import Decimal

import pytest

from projections.render.csv import to_csv
from tests.story import START


def cells(*values):
    return list(csv.reader(io.StringIO(to_csv(["h"] * len(values), [values]))))[1]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", '"=1', "\uff1d1"])
def test_a_formula_stays_text(text):
    assert cells(text) == [f"'{text}"]


def test_a_formula_after_another_locales_separator_stays_text():
    assert cells("a;=1", "a\t=1", "a\n=1") == ["a;'=1", "a\t'=1", "a\n'=1"]


def test_other_values_are_as_they_were():
    values = (-3, Decimal("12.50"), None, START, 'R-1, "é"', True)
    assert cells(*values) == ["-3", "12.50", "", "2026-03-02T09:00:00Z", 'R-1, "é"', "true"]
