"""`rledger decide`: one case, or all the cases of a blocker."""

import sys
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

import click
from msgspec.structs import asdict

from cli.commands.admins.contracts import NO_ROLES
from cli.commands.operators.annotate import actor_option, minutes_option, read_fields, stated
from cli.commands.operators.lists import print_cases, warn_of_other_payloads
from cli.output.pasting import command
from cli.output.terminal import plain, print_json, print_table, print_wrapped, sentence, warn
from cli.settings import Settings, Time, json_option, pass_settings, system_user
from consumers.blocker_decisions import LEFT, Decided, decide_all, foresee, show_blocker
from consumers.submitting import Answer, answer, compose, submit
from ledger.application import RecoveryLedger
from ledger.rules.assessment.explain import CONSEQUENCES
from ledger.rules.case import Case
from ledger.rules.events.decode import read_event
from ledger.rules.events.entry import GRANTED
from ledger.rules.events.types import ABOUT_A_STEP, CHOICES, EFFECTS, Decision
from ledger.rules.events.values import Fields
from projections.case.packet import packet

# Each choice's own options, and the one of them that it cannot do without.
_OPTIONS = {
    "resolve": ("code",),
    "amend": ("step", "set"),
    "retry": ("step", "new_key"),
    "skip": ("step",),
    "request_information": ("needs",),
    "confirm_done": ("step", "reference"),
    "confirm_absent": ("step",),
    "compensate": ("step", "with", "set", "destination", "key", "effect", "approval"),
    "accept": ("step", "code"),
    "assign": ("to",),
    "classify": ("cause",),
}
_NEEDED = {
    "amend": ("set", "FIELD=VALUE"),
    "request_information": ("needs", "The fields that you need, with commas between"),
    "compensate": ("with", "A name for the step that undoes it"),
    "assign": ("to", "To whom"),
    "classify": ("cause", "The cause"),
}
_ANY_CHOICE = ("actor", "reason", "minutes")
_VERDICT = ("state", "reason", "next", "step", "not_before", "owner", "due")
_CHOICES_HELP = "Choices:\n\n" + "\n\n".join(f"{choice}: {does}" for choice, does in CONSEQUENCES.items())

DataFor = Callable[[Case, str | None], Fields]


@click.command(epilog=_CHOICES_HELP)
@click.argument("words", nargs=-1, metavar="[ACTION] CHOICE", shell_complete=click.Choice(CHOICES).shell_complete)
@actor_option
@click.option("--reason", metavar="TEXT", help="Why. It is kept in the record.")
@click.option("--seen", metavar="N", help="From `show` or `blockers show`: refuse if there has been news since.")
@click.option("--blocker", metavar="ID", help="Decide this blocker's cases instead of one ACTION.")
@click.option("--dry-run", is_flag=True, help="Give the rulings, and record nothing.")
@click.option("--now", type=Time(), help="When you looked. Only --dry-run takes a time that is still to come.")
@minutes_option
@click.option(
    "--step",
    metavar="NAME",
    help="[default: the only step, or main; for retry and accept, every step; with --blocker, the one that is held]",
)
@click.option("--code", metavar="REASON", help="resolve, accept: which one.  [default: the current reason]")
@click.option("--set", multiple=True, metavar="FIELD=VALUE", help="amend, compensate: a payload field. Repeatable.")
@click.option("--new-key", is_flag=True, help="retry: take a new idempotency key.")
@click.option("--needs", multiple=True, metavar="FIELD,…", help="request_information: what is missing.")
@click.option("--reference", metavar="ID", help="confirm_done: the effect's ID at the destination.")
@click.option("--with", metavar="NAME", help="compensate: a name for the step that undoes it.")
@click.option("--destination", metavar="NAME", help="compensate: where that goes.  [default: the undone step's]")
@click.option("--key", metavar="KEY", help="compensate: its idempotency key.  [default: ACTION:NAME:v1]")
@click.option("--effect", type=click.Choice(EFFECTS, case_sensitive=False), help="compensate: its kind of effect.")
@click.option("--approval", is_flag=True, help="compensate: it waits for an approval.")
@click.option("--to", metavar="NAME", help="assign: the person or role.")
@click.option("--cause", metavar="LABEL", help="classify: the cause.")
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
    if now and now > ledger.clock() and not dry_run:
        raise click.BadParameter("a decision cannot be recorded ahead of the clock; try --dry-run", param_hint="--now")
    if blocker is None:
        if seen is not None and not (seen.isdecimal() and len(seen) < 19):
            raise click.BadParameter("give the number of records that `show` printed", param_hint="--seen")
        case = ledger.case(words[0])
        data = _ask(choice, options)(case, None) | {"seen": seen and int(seen)}
        granted = _decide_one(ledger, case, data, now, dry_run, as_json)
    else:
        seen = seen or _show_first(ledger, blocker, dry_run)
        data_for = _ask(choice, options)
        decided = decide_all(
            ledger, blocker, seen, data_for, via="cli", principal=system_user(), dry_run=dry_run, looked=now
        )
        granted = _report_all(decided, as_json)
    if not ledger.contract_version().contract.roles:
        warn(NO_ROLES)
    if not granted:
        raise click.exceptions.Exit(1)


def _choice(words: tuple[str, ...], blocker: str | None, options: dict[str, Any]) -> str:
    if len(words) != (2 if blocker is None else 1):
        raise click.UsageError("Give ACTION and CHOICE, or --blocker ID and CHOICE.")
    choice = words[-1].lower().replace("-", "_")
    if choice not in CHOICES:
        raise click.UsageError(f"{words[-1]!r} is no choice. The choices are {', '.join(CHOICES)}.")
    if blocker is not None and (options["key"] or options["reference"]):
        raise click.UsageError("A key or a reference names one effect, so it cannot go with --blocker.")
    for name, value in options.items():
        if value not in (None, (), False) and name not in (*_ANY_CHOICE, *_OPTIONS.get(choice, ())):
            takers = ", ".join(each for each, names in _OPTIONS.items() if name in names)
            raise click.UsageError(f"--{name.replace('_', '-')} goes with {takers}, not with {choice}.")
    return choice


def _ask(choice: str, options: dict[str, Any]) -> DataFor:
    """Asks a person at a terminal for what is missing, after saying what the choice does."""
    if options["reason"] is None and sys.stdin.isatty():
        warn(CONSEQUENCES[choice])
    if choice in _NEEDED:
        name, question = _NEEDED[choice]
        if not options[name]:
            given = stated(None, name, question)
            options[name] = (given,) if name in ("set", "needs") else given
    options["actor"] = stated(options["actor"], "actor", "Your name")
    options["reason"] = stated(options["reason"], "reason", "Your reason")
    return partial(_data, choice, options)


def _data(choice: str, options: dict[str, Any], case: Case, held_at: str | None) -> Fields:
    names = (*_ANY_CHOICE, "step", "code", "reference", "to", "cause")
    data = {"choice": choice, **{name: options[name] for name in names}, "new_key": options["new_key"] or None}
    steps = case.known.plan.steps
    if choice in ABOUT_A_STEP and not data["step"] and len(steps) == 1 and "main" not in steps:
        data["step"] = next(iter(steps))
    step = steps.get(data["step"] or held_at or "main")
    fields = read_fields(options["set"], step.payload if step else {})
    if choice == "amend":
        data["fields"] = fields
    elif choice == "request_information":
        data["needs"] = [name.strip() for each in options["needs"] for name in each.split(",") if name.strip()]
    elif choice == "compensate":
        destination = options["destination"] or (step.destination if step else None)
        own = {name: options[name] for name in ("key", "effect", "approval") if options[name]}
        data["with"] = {"name": options["with"], "destination": destination, "payload": fields, **own}
    return data


def _decide_one(
    ledger: RecoveryLedger, case: Case, data: Fields, time: datetime | None, dry_run: bool, as_json: bool
) -> bool:
    delivery = compose(case.action, Decision.TYPE, data, via="cli", principal=system_user(), time=time)
    if dry_run:
        decision = read_event(delivery.body).data
        assert isinstance(decision, Decision)
        result = answer(foresee(case, ledger.contract_version(), decision, time or ledger.clock()))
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
    return result.ruling == GRANTED


def _ruling(result: Answer) -> str:
    return result.ruling + (f": {result.why}" if result.why else "")


def _show_first(ledger: RecoveryLedger, blocker: str, dry_run: bool) -> str:
    """A decision reaches only cases that the person was shown. A dry run shows them itself."""
    shown = show_blocker(ledger, blocker, ledger.clock())
    if dry_run:
        warn_of_other_payloads(shown)
    else:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            look = command(ledger.store, "blockers show", [blocker])
            raise click.UsageError(
                f"Only cases that you were shown are decided. Give --seen, which --dry-run prints, and so does: {look}"
            )
        print_cases(shown)
        click.confirm(f"Decide these {len(shown.cases):,}?", abort=True)
    return shown.seen


def _report_all(decided: Decided, as_json: bool) -> bool:
    """Says whether the decision reached a case, and was refused by none."""
    counts = Counter(result.ruling for result in decided.results)
    if as_json:
        print_json(decided)
    else:
        _print_results(decided, counts)
    return set(counts) - {LEFT} == {GRANTED}


def _print_results(decided: Decided, counts: Counter[str]) -> None:
    if decided.results:
        rows = ((each.action, each.verdict and each.verdict.state, _ruling(each)) for each in decided.results)
        print_table(("action", "state now", "would be" if decided.dry_run else "ruling"), rows)
        click.echo(plain(", ".join(f"{count:,} {ruling}" for ruling, count in counts.most_common()) + "."))
    if decided.not_shown:
        click.echo(f"Left alone, because they joined after the list was shown: {len(decided.not_shown):,}.")
    if decided.dry_run:
        click.echo(f"Nothing was recorded. To decide these cases, replace --dry-run with --seen {decided.seen}")
