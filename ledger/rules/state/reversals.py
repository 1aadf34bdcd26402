"""What a step's `reversed` readbacks said, and what people made of them."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from ledger.rules.events.types import Readback, Succeeded
from ledger.rules.state.attempts import AttemptFacts

UNNAMED = ""  # Stands for the reference of a reversal that gave none.


class Reversals(Struct, eq=False, gc=False):
    """A field that ends in `_n`, and each value of the dictionaries, is the number of a record."""

    reported: dict[str, int] = {}  # By reference: the last report, until a person has answered it.
    answered: dict[str, int] = {}  # By reference: the decision since which a report is only a repeat.
    gone: dict[str, int] = {}  # The references of the effects that a person has confirmed as reversed.
    stands_n: int = 0  # The last `confirm_done` that answered the reports.
    vouched: tuple[str, ...] = ()  # Seen to stand since the last report, while it is open which effect that meant.
    unplaced: bool = False  # A report was answered with "it stands", and no effect was found for it.
    # From the last `confirm_absent` that confirmed a reversal.
    confirmed_n: int = 0
    keys: frozenset[str] = frozenset()  # Those that the step had had. The destination may still answer for them.
    identified: bool = False  # A success gave the reversed effect's reference, so another reference is another effect.
    other_found_n: int = 0  # The last look-up since then that found another reference.
    revived: bool = False  # What a person has seen standing since then may be the very effect that was confirmed gone.

    def report(self, n: int, references: Iterable[str]) -> None:
        self.vouched = ()
        for reference in references or (UNNAMED,):
            self.reported[reference] = max(self.reported.get(reference, 0), n)

    def is_repeat(self, reference: str) -> bool:
        """Whether a report of this reference is about an effect that is gone, and cannot be about one that stands."""
        return reference in self.answered and reference in self.gone

    def unanswered(self, newest_attempt_n: int, restart_n: int) -> list[str]:
        """The references of the reports that a person must look at.

        One with no reference, after `confirm_absent`, counts only if it may be about a newer attempt. It cannot be if
        it came before the restart that allowed that attempt.
        """
        answered_n = self.answered.get(UNNAMED)
        return [
            reference
            for reference, n in self.reported.items()
            if reference or answered_n is None or (newest_attempt_n > answered_n and n > restart_n)
        ]

    def answer(self, n: int) -> None:
        self.reported = {reference: report_n for reference, report_n in self.reported.items() if report_n > n}
        self.vouched = ()

    def is_echo(self, success: Succeeded, facts: AttemptFacts) -> bool:
        """Whether it only reports again the success that was reversed."""
        if success.reference is None:
            return 0 < facts.first_success_n < self.confirmed_n
        return facts.n < self.gone.get(success.reference, 0)

    def without_the_gone(self, readback: Readback) -> Readback:
        """A destination goes on listing a reversed effect. Finding only that says nothing about any other."""
        kept = tuple(each for each in readback.matches if each not in self.gone)
        if len(kept) == len(readback.matches):
            return readback
        if not kept:
            return Readback(step=readback.step, result="inconclusive")
        return replace(readback, reference=kept[0], references=kept if readback.references else None)

    def is_new_effect(self, facts: AttemptFacts) -> bool:
        """Whether this attempt's success cannot be the reversed effect, reported late or replayed for its key."""
        reference = facts.success.data.reference if facts.success else None
        if facts.n < self.confirmed_n or reference in self.gone:
            return False
        has_new_key = all(key is not None and key not in self.keys for key in facts.keys_used())
        return has_new_key or (reference is not None and self.identified)
