"""Reads the inputs of a sent form, and collects the errors and questions that belong beside them."""

import re
from collections.abc import Collection, Mapping
from datetime import datetime
from decimal import Decimal
from difflib import get_close_matches
from urllib.parse import quote, unquote

from msgspec import Struct

from consumers.console.recording.sent import Sent, digest
from consumers.deciding import is_still_to_come
from consumers.form_values import typed
from consumers.submitting import compose
from ledger.rules.events.decode import UnreadableError
from ledger.rules.events.times import parse_time
from ledger.rules.events.types import MAX_NAME, NO_CONTROLS, Provided
from ledger.rules.events.values import Fields

FIELD = "field:"
_WITHOUT_ZONE = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(?:\.\d+)?)?")
_MOST_MINUTES = 10**6


class Question(Struct, frozen=True):
    name: str
    beside: str
    text: str
    options: dict[str, str]
    answer: str | None


class Reading:
    def __init__(self, sent: Sent, now: datetime) -> None:
        self.sent, self.typed, self.now = sent, sent.typed, now
        self.errors: dict[str, str] = {}
        """By the name of the input at fault."""
        self.questions: list[Question] = []

    @property
    def is_settled(self) -> bool:
        return not self.errors and all(each.answer for each in self.questions)

    def fail(self, name: str, error: str) -> None:
        self.errors.setdefault(name, error)

    def ask(self, beside: str, about: object, text: str, options: dict[str, str]) -> str | None:
        """The answer, once there is one. It lapses if `about`, which is what was typed, is changed."""
        name = f"answer:{digest(beside, about)}"
        answer = self.typed.get(name)
        self.questions.append(Question(name, beside, text, options, answer if answer in options else None))
        return self.questions[-1].answer

    def text(self, name: str, if_blank: str | None = None) -> str | None:
        if name not in self.typed and if_blank:
            self.fail(name, if_blank)
        return self.typed.get(name)

    def name(self, name: str, if_blank: str | None = None) -> str | None:
        text = self.text(name, if_blank)
        return text if text is None or self.is_name(name, text) else None

    def is_name(self, name: str, text: str) -> bool:
        if len(text) > MAX_NAME:
            self.fail(name, f"Use at most {MAX_NAME} characters.")
        elif not re.search(NO_CONTROLS, text):
            self.fail(name, "This has a tab, a line break or a hidden character in it. Type it again.")
        return name not in self.errors

    def known_name(self, name: str, text: str, known: Collection[str], doubt: str) -> str:
        """Asks about a name that is not `known`, and offers those that are like it."""
        if text in known:
            return text
        by_lower = {each.lower(): each for each in known}
        alike = [by_lower[each] for each in get_close_matches(text.lower(), by_lower)]
        options = {each: f"I meant “{each}”" for each in alike} | {text: f"“{text}” is right"}
        return self.ask(name, text, doubt, options) or text

    def minutes(self) -> int | float | None:
        if (text := self.typed.get("minutes")) is None:
            return None
        if not re.fullmatch(r"[0-9]{1,7}(\.[0-9]{1,6})?", text) or float(text) > _MOST_MINUTES:
            self.fail("minutes", "Give a number of minutes, such as 5 or 2.5, or leave it empty.")
            return None
        return float(text) if "." in text else int(text)

    def time(self, name: str) -> datetime | None:
        """`forms.js` sends the reader's offset on that date. Without the script, the label says UTC."""
        if (text := self.typed.get(name)) is None:
            return None
        if local := _WITHOUT_ZONE.fullmatch(text):
            text += ("" if local[1] else ":00") + self.typed.get(f"{name}:offset", "Z")
        try:
            return parse_time(text)
        except ValueError:
            self.fail(name, "Give a date and a time of day, or leave both empty.")
            return None

    def looked(self) -> datetime | None:
        time = self.time("looked")
        if is_still_to_come(time, self.now):
            self.fail("looked", "That time is still to come. Check the date and the time zone.")
        return time

    def field_texts(self, payload: Fields | None = None) -> dict[str, tuple[str, str]]:
        """Each payload field that was filled in, with its input's name and text. A new one is checked by `payload`."""
        inputs = (name for name in self.typed if name.startswith(FIELD))
        texts = {unquote(name.removeprefix(FIELD)): (name, self.typed[name]) for name in inputs}
        if "new_name" not in self.typed and "new_value" not in self.typed:
            return texts
        name = self.name("new_name", "Give the new field a name.")
        value = self.text("new_value", "Give the new field a value.")
        if name and payload is not None:
            name = self.known_name("new_name", name, payload, f"There is no field “{name}” yet. Is it a new one?")
        return texts | {name: ("new_value", value)} if name and value else texts

    def field_values(self, texts: Mapping[str, tuple[str, str]], old: Fields) -> Fields:
        """Each keeps the kind of value that it has in `old`."""
        values = {}
        for field, (name, text) in texts.items():
            try:
                values[field] = typed(field, text, old.get(field))
                compose("-", Provided.TYPE, {"fields": {field: values[field]}}, via="-", principal="")
            except UnreadableError:
                self.fail(name, "This value is too large, or too deeply nested.")
            except ValueError as error:
                self.fail(name, f"The field {error}.")
        return values

    def ask_about_numbers(
        self, texts: Mapping[str, tuple[str, str]], new: Fields, old: Fields, *, undoing: bool
    ) -> None:
        """Asks where a point or a sign may have slipped, and where more is undone than was done."""
        for field, value in new.items():
            was = old.get(field)
            if not was or not all(type(each) in (int, Decimal) for each in (value, was)):
                continue
            is_odd = abs(value) > abs(was) if undoing else (value < 0) != (was < 0)
            if is_odd or not abs(was) < abs(value) * 10 < abs(was) * 100:
                name, text = texts[field]
                self.ask(name, text, f"“{field}” was {was}. Is {text} right?", {"right": f"Yes, {text} is right"})


def field_input(field: str) -> str:
    return FIELD + quote(field, safe="")
