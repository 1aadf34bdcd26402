"""`rledger decide`: one case, or all the cases of a blocker."""

import sys
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

import click
from msgspec.structs import asdict, replace

from cli.commands.admins.contracts import NO_ROLES
from cli.commands.operators.annotate import actor_option, minutes_option, read_fields, stated
from cli.commands.operators.lists import print_cases, warn_of_other_payloads
from cli.output.evidence import print_differences, warn_of_waiting_reversals
from cli.output.pasting import command
from cli.output.terminal import can_show_and_ask, plain, print_json, print_table, print_wrapped, sentence, warn
from cli.settings import Duration, Settings, Time, json_option, only_one, pass_settings, system_user
from consumers.blocker_decisions import (
    LEFT,
    BlockerRulings,
    decide_all,
    differences_in,
    preview,
    show_blocker,
    with_differences,
)
from consumers.deciding import Draft, is_still_to_come, names_in
from consumers.submitting import Answer, answer, submit
from ledger.application import RecoveryLedger
from ledger.rules.case import Case
from ledger.rules.choices import CHOICES, Choice
from ledger.rules.entry import GRANTED
from ledger.rules.events.decode import read_event
from ledger.rules.events.types import EFFECTS, Decision
from ledger.rules.reasons import SCHEDULED
from projections.case.packet import packet
from projections.queries.waiting_reversals import count_waiting_reversals

# Most fields of a decision come from the option of the same name. These are the exceptions.
_OPTIONS_OF = {
    "fields": ("set",),
    "with": ("with", "set", "destination", "key", "effect", "approval"),
    "controls": ("not_before", "spread"),
}
_QUESTIONS = {
    "set": "FIELD=VALUE",
    "needs": "The fields that you need, with commas between",
    "with": "A name for the step that undoes it",
    "reference": "The reference",
    "to": "To whom",
    "cause": "The cause",
}
_OF_ANY_CHOICE = ("actor", "reason", "minutes")
_VERDICT = ("state", "reason", "next", "step", "not_before", "owner", "due")
_STEP_HELP = "[default: the only step, or main; for retry and accept, every step; with --blocker, the one that is held]"
_CHOICES_HELP = "Choices:\n\n" + "\n\n".join(f"{name}: {choice.does}" for name, choice in CHOICES.items())


def _options_of(*fields: str) -> list[str]:
    return [option for field in fields for option in _OPTIONS_OF.get(field, (field,))]


def _choices_with(option: str) -> str:
    return ", ".join(name for name, choice in CHOICES.items() if option in _options_of(*choice.fields))


def _field_option(flag: str, text: str, **settings: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(f"--{flag}", help=f"{_choices_with(flag.replace('-', '_'))}: {text}", **settings)


@click.command(epilog=_CHOICES_HELP)
@click.argument("words", nargs=-1, metavar="[ACTION] CHOICE", shell_complete=click.Choice(CHOICES).shell_complete)
@actor_option
@click.option("--reason", metavar="TEXT", help="Why. It is kept in the record.")
@click.option("--seen", metavar="N", help="From `show` or `blockers show`: refuse if there has been news since.")
@click.option("--blocker", metavar="ID", help="Decide this blocker's cases instead of one ACTION.")
@click.option("--dry-run", is_flag=True, help="Give the rulings, and record nothing.")
@click.option("--now", type=Time(), help="When you looked. Only --dry-run takes a time that is still to come.")
@minutes_option
@click.option("--step", metavar="NAME", multiple=True, callback=only_one, help=_STEP_HELP)
@_field_option("code", "which one.  [default: the current reason]", metavar="REASON")
@_field_option("set", "a payload field. Repeatable.", multiple=True, metavar="FIELD=VALUE")
@_field_option("new-key", "take a new idempotency key.", is_flag=True)
@_field_option("not-before", "no attempt until then.", type=Time())
@_field_option("spread", "with --blocker, let the cases begin one by one over this time, such as 10m.", type=Duration())
@_field_option("needs", "what is missing.", multiple=True, metavar="FIELD,…")
@_field_option("reference", "the effect's ID at the destination.", metavar="ID", multiple=True, callback=only_one)
@_field_option("with", "a name for the step that undoes it.", metavar="NAME")
@_field_option("destination", "where that goes.  [default: the undone step's]", metavar="NAME")
@_field_option("key", "its idempotency key.  [default: ACTION:NAME:v1]", metavar="KEY")
@_field_option("effect", "its kind of effect.", type=click.Choice(EFFECTS, case_sensitive=False))
@_field_option("approval", "it waits for an approval.", is_flag=True)
@_field_option("to", "the person or role.", metavar="NAME")
@_field_option("cause", "the cause.", metavar="LABEL")
@json_option
@pass_settings
def decide(
    settings: Settings,
    /,
    words: tuple[str, ...],
    seen: str | None,
    blocker: str | None,
    dry_run: bool,
    now: datetime | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Make a decision on a case, or on all the cases of a blocker.

    --actor and --reason are required; a terminal asks for them. A refusal is recorded too, says what would make the
    decision possible, and exits with 1.
    """
    choice = _choice(words, blocker, options)
    ledger = settings.open()
    if is_still_to_come(now, ledger.clock()) and not dry_run:
        raise click.BadParameter("a decision cannot be recorded ahead of the clock; try --dry-run", param_hint="--now")
    if blocker is None:
        if seen is not None and not (seen.isdecimal() and len(seen) < 19):
            raise click.BadParameter("give the number of records that `show` printed", param_hint="--seen")
        case = ledger.case(words[0])
        draft = _draft(choice, options, now).fitted_to(case, int(seen) if seen else None)
        granted = _decide_one(ledger, case, draft, dry_run, as_json)
    else:
        seen = seen or _show_first(ledger, blocker, dry_run)
        granted = _decide_blocker(ledger, blocker, seen, _draft(choice, options, now), dry_run, as_json)
    if not ledger.contract_version().contract.roles:
        warn(NO_ROLES)
    if not granted:
        raise click.exceptions.Exit(1)


def _choice(words: tuple[str, ...], blocker: str | None, options: dict[str, Any]) -> Choice:
    if len(words) != (2 if blocker is None else 1):
        raise click.UsageError("Give ACTION and CHOICE, or --blocker ID and CHOICE.")
    if (choice := CHOICES.get(words[-1].lower().replace("-", "_"))) is None:
        raise click.UsageError(f"{words[-1]!r} is no choice. The choices are {', '.join(CHOICES)}.")
    if blocker is not None and (options["key"] or options["reference"]):
        raise click.UsageError("A key or a reference names one effect, so it cannot go with --blocker.")
    if blocker is None and options["spread"] is not None:
        raise click.UsageError("--spread goes with --blocker. For one case, give --not-before.")
    for name, value in options.items():
        if value not in (None, (), False) and name not in _options_of(*_OF_ANY_CHOICE, *choice.fields):
            flag = name.replace("_", "-")
            raise click.UsageError(f"--{flag} goes with {_choices_with(name)}, not with {choice.name}.")
    return choice


def _draft(choice: Choice, options: dict[str, Any], looked: datetime | None) -> Draft:
    """Asks a person at a terminal for what is missing, after saying what the choice does."""
    if options["reason"] is None and sys.stdin.isatty():
        warn(choice.does)
    if choice.requires and not options[name := _options_of(choice.requires)[0]]:
        given = stated(None, name, _QUESTIONS[name])
        options[name] = (given,) if name in ("set", "needs") else given
    options["actor"] = stated(options["actor"], "actor", "Your name")
    options["reason"] = stated(options["reason"], "reason", "Your reason")
    data = {"choice": choice.name} | {name: options.get(name) for name in (*_OF_ANY_CHOICE, *choice.fields)}
    data["new_key"] = options["new_key"] or None
    if "needs" in data:
        data["needs"] = names_in(",".join(options["needs"]))
    if "with" in data:
        own = {name: options[name] for name in ("destination", "key", "effect", "approval") if options[name]}
        data["with"] = {"name": options["with"], **own}
    typed = partial(read_fields, options["set"])
    return Draft(
        data,
        "cli",
        system_user(),
        looked,
        read_payload=typed,
        only_step_is_default=True,
        not_before=options["not_before"],
        spread=options["spread"],
    )


def _decide_one(ledger: RecoveryLedger, case: Case, draft: Draft, dry_run: bool, as_json: bool) -> bool:
    delivery, time = draft.event(case.action), draft.looked
    if dry_run:
        decision = read_event(delivery.body).data
        assert isinstance(decision, Decision)
        result = answer(preview(case, ledger.contract_version(), decision, time or ledger.clock()))
    else:
        result = submit(ledger, delivery)
    after = ledger.ask(case.action, lambda case, version: packet(case, version, time or ledger.clock()))
    if as_json:
        print_json(asdict(result) | {name: getattr(after, name) for name in _VERDICT})
    elif result.ruling != GRANTED:
        print_wrapped("", f"{'Would be refused' if dry_run else 'Refused'}, {_ruling(result)}", fg="red")
    elif dry_run:
        click.echo("Would be granted. Nothing was recorded.")
    else:
        print_wrapped("", f"Granted, as record {result.n}. {case.action} is {after.state}.", fg="green")
        print_wrapped("", sentence(after.why))
        if after.blocker:
            print_wrapped("", f"It is with {after.owner}, due {plain(after.due)}.")
    if draft.choice.name == "confirm_done" and (step := case.known.plan.steps.get(draft.data.get("step") or "main")):
        warn_of_waiting_reversals(count_waiting_reversals(ledger, step.destination), step.destination)
    return result.ruling == GRANTED


def _ruling(result: Answer) -> str:
    if result.ruling == GRANTED and result.verdict and result.verdict.reason == SCHEDULED.code:
        return f"{result.ruling}, from {plain(result.verdict.not_before)}"
    return result.ruling + (f": {result.why}" if result.why else "")


def _show_first(ledger: RecoveryLedger, blocker: str, dry_run: bool) -> str:
    """Only cases that were shown are decided, so this shows them and asks to go on. Returns their `seen`."""
    shown = show_blocker(ledger, blocker, ledger.clock())
    if dry_run:
        warn_of_other_payloads(shown)
    elif can_show_and_ask():
        print_cases(with_differences(ledger, shown))
        click.confirm(f"Decide these {len(shown.cases):,}?", abort=True)
    else:
        how = "Give --seen, which --dry-run prints, and so does: " + command(ledger.store, "blockers show", [blocker])
        raise click.UsageError(f"Only cases that you were shown are decided. {how}")
    return shown.seen


def _decide_blocker(
    ledger: RecoveryLedger, blocker: str, seen: str, draft: Draft, dry_run: bool, as_json: bool
) -> bool:
    """Prints the rulings. Returns True if at least one case granted the decision and none refused it."""
    decided = decide_all(ledger, blocker, seen, draft, dry_run=dry_run)
    if dry_run:
        held = [each.action for each in decided.results if each.action and each.ruling != LEFT]
        decided = replace(decided, differences=differences_in(ledger, blocker, held))
    if draft.choice.name == "confirm_done":
        warn_of_waiting_reversals(count_waiting_reversals(ledger))
    counts = Counter(result.ruling for result in decided.results)
    if as_json:
        print_json(decided)
    else:
        _print_results(decided, counts)
    return set(counts) - {LEFT} == {GRANTED}


def _print_results(decided: BlockerRulings, counts: Counter[str]) -> None:
    if decided.results:
        rows = ((each.action, each.verdict and each.verdict.state, _ruling(each)) for each in decided.results)
        print_table(("action", "state now", "would be" if decided.dry_run else "ruling"), rows)
        click.echo(plain(", ".join(f"{count:,} {ruling}" for ruling, count in counts.most_common()) + "."))
    print_differences(decided.differences)
    if decided.not_shown:
        click.echo(f"Left alone, because they joined after the list was shown: {len(decided.not_shown):,}.")
    if decided.dry_run:
        click.echo(f"Nothing was recorded. To decide these cases, replace --dry-run with --seen {decided.seen}")
