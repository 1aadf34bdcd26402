"""`rledger show`: the decision packet, on one screen."""

import sys
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

import click

from cli.pasting import command
from cli.settings import Settings, json_option, now_option, pass_settings
from cli.terminal import colour_of, plain, print_json, print_wrapped, sentence
from ledger.rules.advice import Offer
from ledger.store.base import Store
from projections.packet import Packet, StepPacket, Tried, packet

# Nearly every open case takes these, so they are listed last and without their consequences.
_ROUTINE = ("hold", "assign", "escalate", "request_information", "classify", "cancel", "reject")
_OUTCOMES = {"no_effect": "had no effect", "in_doubt": "is in doubt", "in_flight": "is running"}
_MOST_EVIDENCE = 8
_LABEL = 10


@click.command()
@click.argument("action")
@click.option("--actor", metavar="NAME", help="Offer only what this person may decide.")
@now_option
@json_option
@pass_settings
def show(settings: Settings, action: str, actor: str | None, now: datetime | None, as_json: bool) -> None:
    """Show a case: what was meant, what is known, what must not be done and what may be decided."""
    ledger = settings.open()
    shown = packet(ledger.case(action), ledger.edition(), now or ledger.clock(), actor)
    if as_json:
        print_json(shown)
        return
    print_packet(shown)
    print_offers(shown, ledger.store, actor)


def print_packet(shown: Packet) -> None:
    state = click.style(shown.state, fg=colour_of(shown.state), bold=True)
    reason = f" ({plain(shown.reason)})" if shown.reason != shown.state else ""
    click.echo(f"{click.style(plain(shown.action), bold=True)}  {state}{reason}{', stalled' * shown.stalled}")
    print_wrapped("", sentence(shown.why))
    click.echo()
    for label, value in _facts(shown):
        if value:
            _field(label, value)
    if shown.steps:
        click.echo()
    for step in shown.steps:
        _print_step(step)
    if shown.prohibited:
        click.echo()
    for each in shown.prohibited:
        _field("Do NOT", f"{each.do_not}: {'for the reason above' if each.why == shown.why else each.why}", "red")


def _field(label: str, value: object, colour: str | None = None) -> None:
    print_wrapped(click.style(label.ljust(_LABEL), bold=True, fg=colour), value)


def _facts(shown: Packet) -> Iterator[tuple[str, object]]:
    if shown.owner:
        yield "Next", shown.next + (f", not before {plain(shown.not_before)}" if shown.not_before else "")
        last = f", then {shown.escalate_to}" if shown.escalate_to != shown.backup else ""
        yield "Owner", f"{shown.owner}, due {plain(shown.due)}; backup {shown.backup}{last}"
    yield "Intent", shown.intent
    yield "Input", shown.input
    deadline = f", deadline {plain(shown.deadline)}" if shown.deadline else ""
    yield "Workflow", f"{shown.workflow}, {shown.priority} priority{deadline}"
    yield "Link", shown.link
    yield "Sources", shown.sources
    for raised in shown.exceptions:
        if raised.code != shown.reason or len(shown.exceptions) > 1 or (raised.message or "") not in shown.why:
            yield "Exception", f"{raised.code} at {plain(raised.time)}: {raised.message or 'no message'}"
        yield "Evidence", raised.evidence
        yield "Impact", raised.impact
        yield "Missing", ", ".join(raised.missing)
        yield "Suggested", raised.recommendation
    yield "Provided", shown.provided
    yield from (("Unread", error) for error in shown.dead_letters[-_MOST_EVIDENCE:])
    yield "Breaches", _tally(shown.breaches)
    yield "Refused", _tally(shown.refusals)


def _tally(names: list[str]) -> str:
    counts = {name: names.count(name) for name in dict.fromkeys(names)}
    return ", ".join(name if count == 1 else f"{name} ({count:,} times)" for name, count in counts.items())


def _print_step(step: StepPacket) -> None:
    notes = [
        step.references and f"(reference {', '.join(step.references)})",
        step.undoes and f"(undoes {step.undoes})",
        not step.planned and "(not in the plan)",
    ]
    _field("Step", " ".join([f"{step.name}: {step.state}", *(str(note) for note in notes if note)]))
    margin = " " * _LABEL
    if step.planned:
        print_wrapped(margin, f"{step.effect} at {step.destination}, key {step.key}")
    if step.payload:
        click.echo(margin + plain(step.payload))  # Never wrapped: it must stay exact.
    evidence = [(tried.started, _attempt(tried)) for tried in step.tries]
    for asked in step.readbacks:
        seen = [*asked.references, *([plain(asked.observed)] if asked.observed else [])]
        evidence.append((asked.time, " ".join([f"readback by {asked.by}: {asked.result}", *seen])))
    if len(evidence) > _MOST_EVIDENCE:
        click.echo(f"{margin}({len(evidence) - _MOST_EVIDENCE:,} earlier: see `rledger replay`)")
    for time, text in sorted(evidence, key=lambda each: each[0])[-_MOST_EVIDENCE:]:
        print_wrapped(margin + click.style(plain(time), dim=True) + "  ", text)


def _attempt(tried: Tried) -> str:
    outcome = _OUTCOMES.get(tried.outcome, tried.outcome.replace("ruled_out", "is ruled out"))
    silent = "no result" if tried.outcome in ("in_doubt", "ruled_out") and not tried.reference else None
    details = [tried.reference, tried.error or silent, tried.message, None if tried.permitted else "no permit"]
    stated = ", ".join(filter(None, details))
    return f"attempt {tried.attempt} {outcome}" + (f" ({stated})" if stated else "")


def print_offers(shown: Packet, store: Store, actor: str | None) -> None:
    missing = dict.fromkeys(name for raised in shown.exceptions for name in raised.missing)
    if missing:
        click.echo(f"\n{click.style('To provide what is missing', bold=True)} (fill in the values):")
        click.echo("  " + command(store, "provide", [shown.action, *(f"{name}=" for name in missing)]))
    if not shown.offers:
        click.echo(f"\nNo decision{' by ' + plain(actor) if actor else ''} would be granted now.")
        return
    click.echo(
        f"\n{click.style('To decide', bold=True)}, paste one. It asks for --actor, --reason and what else it needs."
    )

    def print_command(offer: Offer) -> None:
        options = {"step": offer.step, "code": offer.code, "seen": shown.seen, "actor": actor}
        click.echo("  " + command(store, "decide", [shown.action, offer.choice], **options))

    for does, alike in groupby((each for each in shown.offers if each.choice not in _ROUTINE), lambda each: each.does):
        print_wrapped("  # ", does, again=True, dim=True)
        for offer in alike:
            print_command(offer)
    routine = [offer for choice in _ROUTINE for offer in shown.offers if offer.choice == choice]
    if len(routine) > 1 and sys.stdout.isatty():  # A screen has no room for a line each.
        others = ", ".join(offer.choice for offer in routine[1:])
        print_wrapped("  # ", f"Likewise: {others}.", again=True, dim=True)
        routine = routine[:1]
    elif routine:
        print_wrapped("  # ", "Also:", dim=True)
    for offer in routine:
        print_command(offer)
