"""The rows of the table that the benchmarks print."""

from typing import NamedTuple


class Row(NamedTuple):
    what: str
    ours: str
    against: str
    result: str = ""
    target: str = ""
    holds: str = ""


def at_least(what: str, ours: str, against: str, ratio: float, target: float) -> Row:
    return Row(what, ours, against, f"{ratio:.3g}", f"≥ {target:g}", yes_or_no(ratio >= target))


def at_most(what: str, ours: str, against: str, ratio: float, target: float) -> Row:
    return Row(what, ours, against, f"{ratio:.3g}", f"≤ {target:g}", yes_or_no(ratio <= target))


def yes_or_no(holds: bool) -> str:
    return "yes" if holds else "**no**"


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"
