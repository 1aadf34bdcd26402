"""Evidence that a person must see before they decide, and that no one case's verdict shows."""

from collections.abc import Sequence

from cli.output.terminal import plural, print_table, warn
from ledger.rules.events.values import to_json
from ledger.rules.state.differences import Difference


def print_differences(differences: Sequence[Difference]) -> None:
    if not differences:
        return
    print_table(("action", "step", "field", "observed", "planned"), map(_row, differences))
    if real := {each.action for each in differences if not each.same_number}:
        which = f"{len(real):,} of {plural(len({each.action for each in differences}), 'case')}"
        verb = "differs" if len(real) == 1 else "differ"
        warn(f"{which} {verb} in more than a number written as text. Look at each before `confirm_as_planned`.")


def _row(each: Difference) -> list[str | None]:
    values = (to_json(value).decode() if each.field is not None else None for value in (each.observed, each.planned))
    return [each.action, each.step, each.field, *values]


def warn_of_waiting_reversals(count: int, destination: str | None = None) -> None:
    if count:
        which = plural(count, "reversal") + (f" at {destination!r}" if destination else "")
        what = f"{which} {'matches' if count == 1 else 'match'} no step"
        warn(f"{what}, so a payment that counts as done may have come back. `rledger callbacks` lists what waits.")
