"""What `show` leaves out of a very long case, so that its verdict stays in sight."""

from collections import Counter

from msgspec.structs import replace

from cli.output.terminal import plain
from projections.case.packet import Packet, StepPacket

_MOST = 10
_LONGEST_VALUE = 2_000


def shortened(shown: Packet) -> tuple[Packet, list[str]]:
    """The packet with its most pressing steps and exceptions, and a sentence for each kind that was left out."""

    def urgency(step: StepPacket) -> tuple[bool, ...]:
        return step.name != shown.step, step.state == "confirmed", not step.tries

    steps = {step.name for step in sorted(shown.steps, key=urgency)[:_MOST]}
    exceptions = sorted(shown.exceptions, key=lambda each: each.code != shown.reason)[:_MOST]
    hidden_codes = {each.code for each in shown.exceptions} - {each.code for each in exceptions}
    notes = []
    if states := Counter(step.state for step in shown.steps if step.name not in steps):
        counts = ", ".join(f"{count:,} {state}" for state, count in states.most_common())
        notes.append(f"Steps not shown: {counts}. Before you touch one, read its do-nots: --json has them all.")
    if more := len(shown.exceptions) - len(exceptions):
        notes.append(f"Exceptions not shown: {more:,}. --json has them all.")
    return replace(
        shown,
        steps=[step for step in shown.steps if step.name in steps],
        exceptions=exceptions if more else shown.exceptions,
        prohibited=[each for each in shown.prohibited if each.step in steps],
        offers=[each for each in shown.offers if each.step in (None, *steps) and each.code not in hidden_codes],
    ), notes


def clipped(value: object) -> str:
    text = plain(value)
    more = len(text) - _LONGEST_VALUE
    return f"{text[:_LONGEST_VALUE]}… ({more:,} more characters, which --json has)" if more > 0 else text
