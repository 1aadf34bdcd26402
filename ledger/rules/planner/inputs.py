"""The retry planner's inputs: what failed, what is proposed, and which controls are in place."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Literal, get_args, get_type_hints

from msgspec import Meta, Struct, convert, structs

from ledger.rules.events.types import EFFECTS, MAX_NAME, Effect

MAX_ATTEMPTS = 999_999

YesNo = Literal["yes", "no"]
YesUnknownNo = Literal["yes", "unknown", "no"]
Confirmed = Literal["confirmed", "unknown", "no"]


class Situation(Struct, frozen=True, kw_only=True):
    """One failure and the recovery proposed for it. Each default assumes that the control is missing."""

    workflow: Annotated[str, Meta(title="Which workflow is it?")] = ""
    failed_step: Annotated[str, Meta(title="Which step failed?")] = ""
    error: Annotated[
        Literal["transient", "rate_limit", "invalid_data", "permission", "conflict", "unknown"],
        Meta(title="What kind of error was it?"),
    ] = "unknown"
    outcome: Annotated[
        Literal["failed_before", "complete", "unknown"],
        Meta(title="Did the step fail before its effect, or complete it?"),
    ] = "unknown"
    effect: Annotated[Effect, Meta(title="What is the riskiest effect that has or may have happened?")]
    stable_id: Annotated[YesUnknownNo, Meta(title="Does every attempt carry the same ID?")] = "unknown"
    idempotency: Annotated[Confirmed, Meta(title="Does the destination honour an idempotency key?")] = "unknown"
    checkpoint: Annotated[Confirmed, Meta(title="Is progress saved after each effect?")] = "unknown"
    retained: Annotated[Literal["yes", "partial", "no"], Meta(title="Are the input's ID and prior result kept?")] = "no"
    lookup: Annotated[YesNo, Meta(title="Can the destination be asked whether the effect exists?")] = "no"
    compensation: Annotated[YesNo, Meta(title="Is there an authorized way to correct the effect?")] = "no"
    backoff: Annotated[YesNo, Meta(title="Does the delay between retries grow?")] = "no"
    fallback: Annotated[YesNo, Meta(title="Is there a manual fallback?")] = "no"
    owner: Annotated[YesNo, Meta(title="Does someone own this failure?")] = "no"
    scope: Annotated[
        Literal["retry_step", "resume", "full_rerun", "manual"], Meta(title="Which recovery do you propose?")
    ]
    attempts: Annotated[int, Meta(title="How many automatic retries are allowed?")]

    def reaches(self, effect: Effect) -> bool:
        """Whether the effect at stake is at least as risky as this one."""
        return EFFECTS.index(self.effect) >= EFFECTS.index(effect)

    @property
    def temporary(self) -> bool:
        return self.error in ("transient", "rate_limit")

    @property
    def wrote(self) -> bool:
        return self.reaches("reversible") or self.outcome != "failed_before"

    @property
    def repeats_done_step(self) -> bool:
        return self.outcome == "complete" and self.scope == "retry_step"

    @property
    def repeats_step_in_doubt(self) -> bool:
        """A resume does too: no checkpoint was saved after a step whose outcome is unknown."""
        return self.outcome == "unknown" and self.scope in ("retry_step", "resume")

    @property
    def identified(self) -> bool:
        return self.stable_id == "yes"

    @property
    def checkpointed(self) -> bool:
        return self.checkpoint == "confirmed"

    @property
    def keyed(self) -> bool:
        return self.identified and self.idempotency == "confirmed"

    @property
    def protected(self) -> bool:
        return self.keyed or (self.identified and self.lookup == "yes")

    @property
    def retries_without_backoff(self) -> bool:
        return self.attempts > 1 and self.backoff == "no"


class BadInput(ValueError):
    """An input that the planner cannot use. `name` is the input's, so that a form can point at it."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


class InputField(Struct, frozen=True):
    """One field of `Situation`, described for whoever builds a flag, a prompt or a form from it."""

    name: str
    question: str
    kind: Literal["label", "choice", "count"]
    choices: tuple[str, ...]
    default: str | None  # None: it must be given

    def read(self, value: object) -> str | int:
        """The value as `Situation` holds it, from what a person typed or a TOML file gave."""
        text = ("yes" if value else "no") if isinstance(value, bool) else " ".join(str(value).split())
        if self.kind == "choice":
            word = re.sub("[ -]", "_", text.lower())
            word = {"true": "yes", "false": "no"}.get(word, word)
            if word in self.choices:
                return word
        elif self.kind == "count":
            if re.fullmatch("[0-9]{1,9}", text) and int(text) <= MAX_ATTEMPTS:
                return int(text)
        elif isinstance(value, str | int) and len(text) <= MAX_NAME and not _NOT_TEXT.search(text):
            return text
        raise BadInput(self.name, f"{self.name} must be {self.expected}, not {text[:60]!r}")

    @property
    def expected(self) -> str:
        return {
            "choice": f"one of {', '.join(self.choices)}",
            "count": f"a whole number from 0 to {MAX_ATTEMPTS}",
            "label": f"text of at most {MAX_NAME} characters, with no control characters",
        }[self.kind]


_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def _describe(field: structs.FieldInfo) -> InputField:
    base, meta = get_args(get_type_hints(Situation, include_extras=True)[field.name])
    kind: Literal["label", "choice", "count"] = "label" if base is str else "count" if base is int else "choice"
    return InputField(field.name, meta.title, kind, get_args(base), None if field.required else field.default)


INPUTS: Mapping[str, InputField] = {field.name: _describe(field) for field in structs.fields(Situation)}


def read_inputs(values: Mapping[str, object]) -> dict[str, str | int]:
    """Check some of the inputs, and spell them as `Situation` does."""
    for name in values:
        if name not in INPUTS:
            (nearest,) = get_close_matches(name.lower()[:60], INPUTS, n=1, cutoff=0)
            raise BadInput(name, f"{name[:60]!r} is not an input; the nearest is {nearest}")
    return {name: INPUTS[name].read(value) for name, value in values.items()}


def read_situation(values: Mapping[str, object]) -> Situation:
    inputs = read_inputs(values)
    if missing := [name for name, each in INPUTS.items() if each.default is None and name not in inputs]:
        raise BadInput(missing[0], f"no value for {', '.join(missing)}")
    return convert(inputs, Situation)


EXAMPLE = Situation(
    workflow="Lead intake to CRM",
    failed_step="Create the contact",
    error="transient",
    outcome="unknown",
    effect="record",
    stable_id="yes",
    retained="partial",
    backoff="yes",
    fallback="yes",
    owner="yes",
    scope="full_rerun",
    attempts=3,
)
