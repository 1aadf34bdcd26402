"""`rledger show`: the decision packet, on one screen."""

import sys
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

import click

from cli.output.pasting import command
from cli.output.shortening import clipped, shortened
from cli.output.terminal import colour_of, fits_screen, plain, print_json, sentence, wrapped
from cli.settings import Settings, json_option, now_option, pass_settings
from ledger.rules.choices import CHOICES
from ledger.rules.events.values import Fields, changed_fields, to_json
from ledger.rules.offers import Offer, Suggestion
from ledger.store.base import Store
from projections.case.packet import Packet, StepPacket, Tried, packet
from projections.case.summaries import statement_words

# Nearly every open case takes these, so they are listed last and without their consequences.
_ROUTINE = sorted((name for name, choice in CHOICES.items() if choice.routine), key=lambda name: CHOICES[name].routine)
_OUTCOMES = {"no_effect": "had no effect", "in_doubt": "is in doubt", "in_flight": "is running"}
_MOST_EVIDENCE = 8
_MOST_PAYLOADS = 3
_MOST_FIELDS, _WIDEST_COLUMN = 20, 40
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
    shown = packet(ledger.case(action), ledger.contract_version(), now or ledger.clock(), actor)
    if as_json:
        print_json(shown)
        return
    facts = list(packet_lines(shown))
    shown, _ = shortened(shown)
    whole, short = ([*facts, *_offers(shown, ledger.store, actor, explained)] for explained in (True, False))
    # If it does not fit the screen, drop the blank lines, and then what each choice does (`decide` says that too).
    layouts = (whole, list(filter(None, whole)), list(filter(None, short)))
    click.echo("\n".join(next(filter(fits_screen, layouts), whole)))


def packet_lines(shown: Packet) -> Iterator[str]:
    shown, left_out = shortened(shown)
    state = click.style(shown.state, fg=colour_of(shown.state), bold=True)
    reason = f" ({plain(shown.reason)})" if shown.reason != shown.state else ""
    yield f"{click.style(plain(shown.action), bold=True)}  {state}{reason}{', stalled' * shown.stalled}"
    yield from wrapped("", clipped(sentence(shown.why)))
    yield ""
    for label, value in _facts(shown):
        if value:
            yield from _field(label, value)
    if shown.steps:
        yield ""
    for step in shown.steps:
        yield from _step(step)
    if shown.prohibited:
        yield ""
    for each in shown.prohibited:
        why = "for the reason above" if each.why == shown.why else each.why
        yield from _field("Do NOT", f"{each.do_not}: {why}", "red")
    for suggestion in _suggestions(shown):
        yield from _field("Suggested", sentence(suggestion.why), "yellow")
    for note in left_out:
        yield from _field("More", note, "yellow")


def _suggestions(shown: Packet) -> list[Suggestion]:
    """Those of the steps that are shown."""
    names = {step.name for step in shown.steps}
    return [each for each in shown.suggestions if each.step in names]


def _field(label: str, value: object, colour: str | None = None) -> list[str]:
    return wrapped(click.style(label.ljust(_LABEL), bold=True, fg=colour), clipped(value))


def _facts(shown: Packet) -> Iterator[tuple[str, object]]:
    if shown.owner:
        yield "Next", shown.next + (f", not before {plain(shown.not_before)}" if shown.not_before else "")
        last = f", then {shown.escalate_to}" if shown.escalate_to != shown.backup else ""
        yield "Owner", f"{shown.owner}, due {plain(shown.due)}; backup {shown.backup}{last}"
    yield "Intent", shown.intent
    yield "Input", shown.input
    deadline = f", deadline {plain(shown.deadline)}" if shown.deadline else ""
    yield "Workflow", f"{shown.workflow}, {shown.priority} priority{deadline}"
    yield "Resource", _resource(shown)
    yield "Link", shown.link
    yield "Sources", shown.sources
    for raised in shown.exceptions:
        if raised.code != shown.reason or len(shown.exceptions) > 1 or (raised.message or "") not in shown.why:
            yield "Exception", f"{raised.code} at {plain(raised.time)}: {raised.message or 'no message'}"
        yield "Evidence", raised.evidence
        yield "Impact", raised.impact
        if raised.code != shown.reason:  # Otherwise the sentence above names them.
            yield "Missing", ", ".join(raised.missing)
        yield "Suggested", raised.recommendation
    yield "Provided", shown.provided
    yield "Statement", shown.statement and statement_words(shown.statement)
    yield from (("Unread", error) for error in shown.dead_letters[-_MOST_EVIDENCE:])
    yield "Breaches", _tally(shown.breaches)
    yield "Refused", _tally(shown.refusals)


def _resource(shown: Packet) -> str | None:
    if shown.resource_holder is None:
        return shown.resource
    holder = "this action" if shown.resource_holder == shown.action else shown.resource_holder
    return f"{shown.resource}, which {holder} has"


def _side_by_side(recorded: Fields, asked: Fields) -> Iterator[str]:
    """The fields that differ, with each value as JSON, so that 7 and "7" can be told apart."""
    names = changed_fields(recorded, asked)
    rows = [("field", "recorded", "asked for")]
    for name in names[:_MOST_FIELDS]:
        was, new = (to_json(each[name]).decode() if name in each else "(missing)" for each in (recorded, asked))
        rows.append((clipped(name), clipped(was), clipped(new)))
    widths = [min(max(len(row[column]) for row in rows), _WIDEST_COLUMN) for column in (0, 1)]
    yield from (f"{name:{widths[0]}}  {was:{widths[1]}}  {new}" for name, was, new in rows)
    if len(names) > _MOST_FIELDS:
        yield f"({len(names) - _MOST_FIELDS:,} more fields differ, which --json has)"


def _tally(names: list[str]) -> str:
    return ", ".join(name if count == 1 else f"{name} ({count:,} times)" for name, count in Counter(names).items())


def _step(step: StepPacket) -> Iterator[str]:
    notes = [
        step.references and f"(reference {', '.join(step.references)})",
        step.struck_references and f"(struck out: {', '.join(step.struck_references[:_MOST_EVIDENCE])})",
        step.undoes and f"(undoes {' of '.join(filter(None, [step.undoes_reference, step.undoes]))})",
        not step.planned and "(not in the plan)",
    ]
    yield from _field("Step", " ".join([f"{step.name}: {step.state}", *(str(note) for note in notes if note)]))
    margin = " " * _LABEL
    if step.planned:
        yield from wrapped(margin, f"{step.effect} at {step.destination}, key {step.key}")
    if step.payload:
        yield margin + clipped(step.payload)  # Never wrapped: it must stay exact.
    for key, payload in list(step.earlier_keys.items())[-_MOST_PAYLOADS:]:
        yield from wrapped(
            margin, f"{'Sent' if step.tries else 'Perhaps sent'} earlier, under the key {key}:", fg="yellow"
        )
        yield margin + clipped(payload)
    for each in step.shared_references:
        whose = f"{each.action}, step {each.step}" if each.step else f"{each.action}, which is erased"
        yield from wrapped(margin, f"The reference {each.reference} was also given to {whose}.", fg="yellow")
    if step.changed_payload is not None:
        yield from wrapped(
            margin, "It was asked for again with a changed payload, which has not been sent:", fg="yellow"
        )
        yield from (margin + line for line in _side_by_side(step.payload, step.changed_payload))
    if others := [each for each in step.other_payloads if each != step.changed_payload]:
        which = "another payload" if len(others) == 1 else f"{len(others):,} other payloads, the last ones below"
        yield from wrapped(margin, f"A rerun asked for {which}. None of that is sent.", fg="yellow")
        yield from (margin + clipped(payload) for payload in others[-_MOST_PAYLOADS:])
    yield from _evidence(step, margin)


def _evidence(step: StepPacket, margin: str) -> Iterator[str]:
    evidence = [(tried.started, _attempt(tried, step)) for tried in step.tries]
    for asked in step.readbacks:
        seen = [*asked.references, *([plain(asked.observed)] if asked.observed else [])]
        said = " ".join([f"readback by {asked.by}: {asked.result}", *seen])
        source = f", by the statement {statement_words(asked.statement)}" if asked.statement else ""
        evidence.append((asked.time, said + source))
    if len(evidence) > _MOST_EVIDENCE:
        yield f"{margin}({len(evidence) - _MOST_EVIDENCE:,} earlier: see `rledger replay`)"
    for time, text in sorted(evidence, key=lambda each: each[0])[-_MOST_EVIDENCE:]:
        yield from wrapped(margin + click.style(plain(time), dim=True) + "  ", clipped(text))


def _attempt(tried: Tried, step: StepPacket) -> str:
    outcome = _OUTCOMES.get(tried.outcome, tried.outcome.replace("ruled_out", "is ruled out"))
    if tried.outcome == "in_doubt" and step.state == "confirmed":
        outcome = "was in doubt"
    silent = "no result" if tried.outcome in ("in_doubt", "ruled_out") and not tried.reference else None
    details = [tried.reference, tried.error or silent, tried.message, None if tried.permitted else "no permit"]
    stated = ", ".join(filter(None, details))
    return f"attempt {tried.attempt} {outcome}" + (f" ({stated})" if stated else "")


def _offers(shown: Packet, store: Store, actor: str | None, explained: bool) -> Iterator[str]:
    if missing := dict.fromkeys(name for raised in shown.exceptions for name in raised.missing):
        yield from ("", f"{click.style('To provide what is missing', bold=True)} (fill in the values):")
        yield "  " + command(store, "provide", [shown.action, *(f"{name}=" for name in missing)])
    yield ""
    if not shown.offers:
        yield f"No decision{' by ' + plain(actor) if actor else ''} would be granted now."
        return
    yield f"{click.style('To decide', bold=True)}, paste one. It asks for --actor, --reason and what else it needs."

    def pasted(offer: Offer) -> str:
        about = {"step": offer.step, "code": offer.code, "reference": offer.reference}
        return "  " + command(store, "decide", [shown.action, offer.choice], **about, seen=shown.seen, actor=actor)

    for each in _suggestions(shown):
        if each.choice:
            options = {"new-key": each.new_key, "step": each.step, "seen": shown.seen, "actor": actor}
            yield from wrapped("  # ", "Suggested above:", dim=True)
            yield "  " + command(store, "decide", [shown.action, each.choice], **options)
    for does, alike in groupby((each for each in shown.offers if each.choice not in _ROUTINE), lambda each: each.does):
        if explained:
            yield from wrapped("  # ", does, again=True, dim=True)
        yield from map(pasted, alike)
    routine = [offer for choice in _ROUTINE for offer in shown.offers if offer.choice == choice]
    if len(routine) > 1 and sys.stdout.isatty():  # A screen has no room for a line each.
        others = ", ".join(offer.choice for offer in routine[1:])
        yield pasted(routine[0])
        yield from wrapped("  # ", f"Likewise: {others}.", again=True, dim=True)
    elif routine:
        yield from wrapped("  # ", "Also:", dim=True)
        yield from map(pasted, routine)
