"""One step's attempts and readbacks, kept so that their order of arrival does not matter."""

from bisect import bisect_left, insort
from collections.abc import Hashable
from datetime import datetime
from functools import reduce
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ledger.rules.entry import Entry
from ledger.rules.events.times import LONG_AGO, NEVER, TICK
from ledger.rules.events.types import (
    AboutAttempt,
    Data,
    Decision,
    Failed,
    Heartbeat,
    Readback,
    Requested,
    Started,
    Succeeded,
)
from ledger.rules.events.values import Fields, changed_fields, frozen
from ledger.rules.state.attempts import AttemptFacts
from ledger.rules.state.reversals import Reversals


class Sighting(Struct, frozen=True, kw_only=True, gc=False):
    """A `found` or `mismatch`, and all the repeats of it."""

    mismatch: bool
    observed: Fields
    earlier_key: str | None = None  # The key that a callback gave, if that is not the step's present one.
    first: datetime
    last: datetime
    first_n: int
    last_n: int

    def differing(self, payload: Fields) -> list[str]:
        """The observed fields that the payload has with another value."""
        both = {name: payload[name] for name in self.observed if name in payload}
        return changed_fields(both, {name: self.observed[name] for name in both})


def _merged(one: Sighting | None, other: Sighting) -> Sighting:
    if one is None:
        return other
    first, last = min(one.first, other.first), max(one.last, other.last)
    first_n, last_n = min(one.first_n, other.first_n), max(one.last_n, other.last_n)
    return replace(one, first=first, last=last, first_n=first_n, last_n=last_n)


class Evidence(Struct, eq=False, gc=False):
    attempts: list[AttemptFacts] = []  # In the order of their start.
    by_name: dict[str, AttemptFacts] = {}
    unchanged: int = 0  # This many attempts at the start of the list have not changed since they were summarized.
    key_first_used: dict[str, datetime] = {}  # When an attempt first used each key.
    references: dict[str, int] = {}  # Each with the number of the record that first gave it, oldest first.
    readback_references: dict[str, int] = {}  # Those of them that a readback gave.
    sightings: dict[Hashable, Sighting] = {}
    seen: Sighting | None = None  # All the sightings as one.
    pendings: list[datetime] = []  # When each `pending` readback was taken, in order.
    absent: datetime = LONG_AGO  # The latest `absent` whose event stated its own time.
    missing: datetime = LONG_AGO  # The latest `missing`. It can put a success in question, and rules nothing out.
    missing_from: Entry[Data] | None = None  # Its record.
    missing_n: int = 0  # The last record that said `missing`.
    reversed_n: int = 0  # The last record that said `reversed`.
    reversals: Reversals | None = None
    struck: dict[str, int] = {}  # The references that a person struck out, each with the last record that did.
    former: frozenset[str] = frozenset()  # Every reference that a decision has ever taken from the step.
    row_names: frozenset[str] = frozenset()  # The references of its rows, in the statement that listed the most.
    only_in_statements: frozenset[str] = frozenset()  # Those that the step first had from a statement.
    apart: frozenset[str] = frozenset()  # Those that a person has since seen to be none of those rows.
    as_planned_n: int = 0  # The last `confirm_as_planned`.
    listed: datetime = LONG_AGO  # The latest readback that listed every match and stated its own time.
    seen_by_person: datetime = LONG_AGO  # When a person last looked, whatever they found.
    # What the last two are the latest of, since striking out a reference takes back the counts that had it.
    listings: dict[frozenset[str], datetime] = {}
    looks: tuple[Entry[Data], ...] = ()
    absent_by_person: datetime = LONG_AGO
    cleared_by: Entry[Data] | None = None  # The last `confirm_absent`.
    voided_n: int = 0  # The record of the last `confirm_absent`, which voids all earlier signs of an effect.
    last_readback: tuple[datetime, Entry[Data]] | None = None
    """The latest answer to whether the effect is there. `missing` and `reversed` are none."""
    last_result: str = ""

    def add_attempt_fact(self, entry: Entry[Any]) -> None:
        data, facts = entry.data, self.by_name.get(entry.data.attempt)
        if facts is None or (facts.permit is None and entry.time < facts.begun):
            facts = self._take_out(entry)
            facts.begun = entry.time
            self._put_back(facts)
        elif self.unchanged:
            self._note_change(self.place_of(facts))
        if entry.n < facts.n:
            facts.n = entry.n
        kind = type(data)
        if kind is Heartbeat:
            facts.beat(entry)
        elif kind is Succeeded:
            is_news = self.reversals is None or not self.reversals.is_echo(data, facts)
            facts.succeed(entry, is_news=is_news)
            if is_news and data.reference is not None:
                self._add_reference(data.reference, entry.n)
        elif kind is Failed:
            facts.fail(entry)
        elif kind is Started:
            facts.start(entry)
            self._note_key_use(data.key, entry.time)

    def add_permit(self, permit: Entry[Requested], key: str, payload: Fields) -> None:
        facts = self._take_out(permit)
        facts.grant(permit, key, payload)
        self._note_key_use(key, permit.time)
        self._put_back(facts)

    def add_readback(self, entry: Entry[Data], readback: Readback, *, by_person: bool = False) -> None:
        if readback.callback and readback.callback.already_reversed:
            return
        if readback.result == "missing":
            self.missing_from = max(self.missing_from or entry, entry)
            self.missing, self.missing_n = max(self.missing, entry.own_time), max(self.missing_n, entry.n)
        elif readback.result == "reversed":
            self._add_reversal(entry.n, readback.matches)
        elif self.reversals and readback.result in ("found", "mismatch") and not by_person:
            readback = self.reversals.without_the_gone(readback)
            if readback.matches and not readback.statement:  # A statement may have its own name for any effect.
                self.reversals.other_found_n = max(self.reversals.other_found_n, entry.n)
            self._add_answer(entry, readback, by_person)
        else:
            self._add_answer(entry, readback, by_person)

    def _add_reversal(self, n: int, references: tuple[str, ...]) -> None:
        reversals = self.reversals = self.reversals or Reversals()
        if (news := [each for each in references if not reversals.is_repeat(each)]) or not references:
            self.reversed_n = max(self.reversed_n, n)
            reversals.report(n, news)

    def _add_answer(self, entry: Entry[Data], readback: Readback, by_person: bool) -> None:
        time = entry.own_time
        if self.last_readback is None or self.last_readback < (time, entry):
            self.last_readback, self.last_result = (time, entry), readback.result
            if readback.result == "absent" and not (entry.timed or by_person):
                self.last_result = "inconclusive"
        if by_person:
            self.seen_by_person, self.looks = max(self.seen_by_person, time), (*self.looks, entry)
        if readback.result == "pending":
            insort(self.pendings, self._past_a_statement(time))
        elif readback.result in ("found", "mismatch"):
            self._add_sighting(entry.n, time, readback)
            if readback.references and entry.timed:
                self.listed, matches = max(self.listed, time), frozenset(readback.matches)
                self.listings[matches] = max(self.listings.get(matches, time), time)
        elif readback.result == "absent" and by_person:
            self.cleared_by = entry
            self._void_effects(entry.n, time)
        elif readback.result == "absent" and entry.timed:
            self.absent = max(self.absent, time)

    def _past_a_statement(self, time: datetime) -> datetime:
        """A statement cannot rule out what is pending, so its absence must not outdate a report that comes late."""
        return max(time, end + TICK) if (end := self._statement_end()) else time

    def denied_for(self, attempt_n: int, denied: datetime) -> datetime:
        """A statement's absence was proven only for the attempts that were known then."""
        return LONG_AGO if attempt_n > self.voided_n and denied == self._statement_end() else denied

    def _statement_end(self) -> datetime | None:
        """When the statement ends that the last `confirm_absent` rests on, if it rests on one."""
        cleared = self.cleared_by
        return cleared.own_time if cleared and isinstance(cleared.data, Decision) and cleared.data.statement else None

    def other_names(self) -> list[str]:
        """The references that may only be other names for rows of a statement."""
        if not self.row_names or (self.row_names & self.only_in_statements).isdisjoint(self.references):
            return []
        return [each for each in self.references if each not in self.row_names and each not in self.apart]

    def _add_reference(self, reference: str, n: int) -> None:
        self.references.setdefault(reference, n)
        if reference in self.struck:
            self.unchanged = 0  # The successes that gave it are one effect again.

    def is_struck(self, reference: str | None) -> bool:
        return reference in self.struck and reference not in self.references

    def strike(self, reference: str, n: int) -> None:
        """The signs of an effect stay. A count that may have had this reference no longer says how many there are."""
        given_n = self.references.get(reference, n)
        self.struck[reference] = n
        self.drop_reference(reference)
        self.listings = {matches: time for matches, time in self.listings.items() if reference not in matches}
        self.looks = tuple(look for look in self.looks if look.n < given_n)
        self.listed = max(self.listings.values(), default=LONG_AGO)
        self.seen_by_person = max((look.own_time for look in self.looks), default=LONG_AGO)

    def drop_reference(self, reference: str) -> None:
        if self.references.pop(reference, None) is not None:
            self.former |= {reference}
        self.readback_references.pop(reference, None)

    def has_lost(self, reference: str) -> bool:
        """Whether it counted as an effect of its own until that was reversed. A struck one may be a second name."""
        is_gone = self.reversals is not None and reference in self.reversals.gone
        return is_gone and reference in self.former and reference not in self.struck

    def may_show_reversed_effect(self) -> bool:
        """Whether there are signs of an effect since a confirmed reversal, and they may all be of the reversed one."""
        reversals = self.reversals
        if not (reversals and reversals.confirmed_n) or reversals.stands_n > self.voided_n:
            return False
        if succeeded := [facts for facts in self.attempts if facts.last_success_n > self.voided_n]:
            return not any(map(reversals.is_new_effect, succeeded))
        if self.seen is None:
            return False
        unclear = (facts for facts in self.attempts if facts.n > self.voided_n and (facts.unclear or not facts.ending))
        has_a_cause = any(facts.begun <= self.seen.first for facts in unclear)
        return not (has_a_cause and reversals.identified and reversals.other_found_n > self.voided_n)

    def _add_sighting(self, n: int, time: datetime, readback: Readback) -> None:
        references = readback.matches
        if readback.statement and references:
            self.only_in_statements |= set(references) - self.references.keys()
            if len(references) >= len(self.row_names & self.references.keys()):
                self.row_names, self.apart = frozenset(references), frozenset()
        for reference in references:
            self._add_reference(reference, n)
            self.readback_references.setdefault(reference, n)
        mismatch, observed = readback.result == "mismatch", readback.observed or {}
        key = readback.callback.earlier_key if readback.callback else None
        new = Sighting(
            mismatch=mismatch, observed=observed, earlier_key=key, first=time, last=time, first_n=n, last_n=n
        )
        content = (mismatch, frozenset(references), frozen(observed), key)
        self.sightings[content] = _merged(self.sightings.get(content), new)
        self.seen = _merged(self.seen, new)

    def _void_effects(self, n: int, time: datetime) -> None:
        self.voided_n, self.absent_by_person, self.unchanged = n, max(self.absent_by_person, time), 0
        self.former |= {name for name, first in self.references.items() if first <= n}
        self.references = {name: first for name, first in self.references.items() if first > n}
        self.readback_references = {name: first for name, first in self.readback_references.items() if first > n}
        self.sightings = {same: sighting for same, sighting in self.sightings.items() if sighting.last_n > n}
        self.seen = reduce(_merged, self.sightings.values(), None)

    def _note_key_use(self, key: str | None, time: datetime) -> None:
        if key is not None and time < self.key_first_used.get(key, NEVER):
            self.key_first_used[key] = time

    def _take_out(self, entry: Entry[AboutAttempt]) -> AttemptFacts:
        """A new fact may move an attempt's start, and so its place in the list."""
        facts = self.by_name.get(entry.data.attempt)
        if facts is None:
            facts = self.by_name[entry.data.attempt] = AttemptFacts(entry.data.attempt, entry.n, entry.time)
        else:
            place = self.place_of(facts)
            del self.attempts[place]
            self._note_change(place)
        return facts

    def _put_back(self, facts: AttemptFacts) -> None:
        place = bisect_left(self.attempts, facts)
        self.attempts.insert(place, facts)
        self._note_change(place)

    def _note_change(self, place: int) -> None:
        if place < self.unchanged:
            self.unchanged = place

    def place_of(self, facts: AttemptFacts) -> int:
        return len(self.attempts) - 1 if self.attempts[-1] is facts else bisect_left(self.attempts, facts)
