"""The first words of a case: picks them for its verdict, and fills in what they are about."""

from msgspec.structs import replace

from ledger.rules import reasons
from ledger.rules.assessment.explain import AMBIGUOUS_REVERSAL, is_tool_call
from ledger.rules.assessment.failed_runs import last_failure, runner_gave_up
from ledger.rules.assessment.view import View
from ledger.rules.case import Standing
from ledger.rules.events.times import stamp_rounded_up
from ledger.rules.state.step import Step
from ledger.rules.verdict import Reason, Verdict
from projections.case.packet import Packet
from projections.case.words import openings
from projections.case.words.openings import OPENINGS, Opening
from projections.case.words.subjects import subject
from projections.case.words.titles import as_words, capitalised


def opening(standing: Standing, shown: Packet) -> tuple[Opening, list[str]]:
    """Its three sentences, and the facts that belong under the first."""
    view, verdict = standing.view, standing.span.verdict
    step = view.known.plan.steps.get(verdict.step or "")
    words = openings.ERASED if shown.erased else _words(view, verdict, step)
    if view.known.imported and verdict.next == "attempt":
        words = replace(words, do=openings.IMPORTED)
    elif shown.stalled and not verdict.waits_for:
        words = replace(words, do=openings.STALLED)
    names, facts = _names(view, verdict, step, shown), _facts(view, verdict, step, shown, words)
    if step and step.undoes and step.undoes_reference and verdict.kind.on_its_way:
        it, done = _subject(view, step.undoes)
        facts.insert(0, f"“{step.name}” undoes {step.undoes_reference}")
        words, names = replace(openings.BEING_UNDONE, do=words.do), names | {"it": it, "done": done}
    headline, do_not, do = (each.format_map(names) for each in (words.headline, words.do_not, words.do))
    return Opening(capitalised(headline), capitalised(do_not), capitalised(do)), list(map(capitalised, facts))


def _words(view: View, verdict: Verdict, step: Step | None) -> Opening:
    reason = verdict.kind if verdict.raised_as else reasons.BY_CODE[verdict.reason]
    if reason is reasons.ACCEPTED and view.known.prepared.statement:
        return openings.ROW_ACCEPTED
    if reason is reasons.UNREADABLE_EVENT and view.known.dead_letter_error.startswith(AMBIGUOUS_REVERSAL):
        return openings.WHOSE_REVERSAL
    return (step and _special_words(view, reason, verdict, step)) or OPENINGS[reason.code]


def _special_words(view: View, reason: Reason, verdict: Verdict, step: Step) -> Opening | None:
    summary, controls = view.summary(step), view.known.prepared.controls
    match reason:
        case reasons.DUPLICATE_EFFECT if step.undoes and len(view.references(step)) < 2:
            return openings.UNDONE_TWICE
        case reasons.DUPLICATE_EFFECT if step.undoes or view.compensation_of(step):
            return openings.UNDO_ELSEWHERE
        case reasons.DUPLICATE_EFFECT if view.other_names(step):
            return openings.OTHER_NAME
        case reasons.EFFECTS_STANDING if view.known.bar_to_undoing(step) or _was_undone(view, step):
            return openings.CANNOT_UNDO
        case reasons.PAYLOAD_CHANGED if summary.done or summary.in_doubt:
            return openings.CHANGED_WHEN_SENT
        case reasons.APPROVAL_REQUIRED if is_tool_call(view, step):
            return openings.AGENTS_CALL
        case reasons.SCHEDULED if not (controls and controls.not_before == verdict.not_before):
            return openings.RETRY_SCHEDULED
    return None


def _was_undone(view: View, step: Step) -> bool:
    return any(view.summary(each).done for each in step.compensations if not each.undoes_reference)


def _subject(view: View, step: Step | None) -> tuple[str, str]:
    if step is None:
        return "this action", "carried out"
    is_tool = is_tool_call(view, step)
    name = view.known.prepared.workflow.rpartition("/")[2] if is_tool else step.name
    name_adds_nothing = name == "main" or step.effect in ("payment", "notification")
    found = subject(name, step.effect, alone=is_tool or (name_adds_nothing and len(view.known.plan.steps) == 1))
    return found.it, found.done


def _names(view: View, verdict: Verdict, step: Step | None, shown: Packet) -> dict[str, str]:
    it, done = _subject(view, step)
    destination = f"“{step.destination}”" if step and step.destination != "default" else "the destination"
    return {
        "it": it,
        "done": done,
        "destination": destination,
        "look": _where_to_look(view, step, destination) if step else "",
        "not_before": stamp_rounded_up(verdict.not_before) if verdict.not_before else "now",
        "resource": shown.resource or "",
        "holder": verdict.waits_for or "",
        "workflow": shown.workflow,
        "tool": shown.workflow,
        "exception": f"“{as_words(verdict.reason)}”",
        "provide": "Fill in “Provide information”. " * any(each.missing for each in shown.exceptions),
    }


def _where_to_look(view: View, step: Step, destination: str) -> str:
    settles, earlier = view.summary(step).settles, step.keys_to_ask(view.terms(step))
    wait = f"wait until {stamp_rounded_up(settles)}, and " if settles > view.now else ""
    others = ", and for the earlier keys below" if earlier else ""
    return f"{wait}search {destination} for “{step.key or view.known.action}”{others}"


def _facts(view: View, verdict: Verdict, step: Step | None, shown: Packet, words: Opening) -> list[str]:
    facts = [_first_clause(shown.why)] if words.detailed else []
    if verdict.state == "awaiting_approval" and not words.detailed and shown.why.endswith("needs no approval)"):
        facts.append(shown.why.partition(" (")[2][:-1])
    last = view.summary(step).last if step and verdict.kind.stage == "readiness" else None
    if last and last.failure and last.failure.data.message:
        facts.append(f"the last try ended with “{last.failure.data.message[:300]}”")
    if verdict.next == "reconcile" and runner_gave_up(view):
        facts.append(f"no worker will check, because the workflow keeps failing with “{last_failure(view)}”")
    return facts


def _first_clause(sentence: str) -> str:
    """The ledger's sentences give the facts, and after a semicolon the advice in the words of the command line."""
    depth = 0
    for place, character in enumerate(sentence):
        depth += (character == "(") - (character == ")")
        if character == ";" and depth <= 0:
            return sentence[:place]
    return sentence
