"""The names of refusals and breaches that are not reasons, and with the reasons, all of the ledger's own words."""

from ledger.rules.entry import DROPPED, NOT_REFUSALS, Ruling
from ledger.rules.reasons import BY_CODE
from ledger.rules.verdict import Refusal

_OF_WORKERS = (
    Refusal(code="already_done", labelled=True, deed="Repeating a step that was already done"),
    Refusal(code="attempt_reused", labelled=True, deed="Running the same attempt again"),
    Refusal(code="blind_retry", labelled=True, deed="Retrying without knowing whether the last try had worked"),
    Refusal(code="permit_overrun", labelled=True, deed="Letting a call run past its permit"),
    Refusal(code="restored", labelled=True),
    Refusal(code="erased"),
    Refusal(code="imported"),
)
_OF_PEOPLE = """not_authorized stale own_change field_not_allowed condition_unmet outcome_unknown too_early not_done
    already_compensated nothing_to_decide not_closed left_blocker"""

# Every name under which a permit can be refused or a breach recorded, apart from exceptions' codes.
REFUSALS: dict[str, Refusal] = {**BY_CODE, **{each.code: each for each in _OF_WORKERS}}
# An exception's code is anyone's text. If it is one of these words, it is given a prefix: see `Verdict.refusal`.
OWN_WORDS = NOT_REFUSALS.union(REFUSALS, _OF_PEOPLE.split())

# The rulings that do not depend on a case's evidence. Every other is worded beside its check, in `requests/`.
RESTORED = Ruling(
    "restored",
    "this store may lack its last permits, as after a restore: stop the workers, read back, then `restore --release`",
)
ERASED = Ruling("erased", "this action was erased, and its ID stays used; new work needs a new ID")
DROPPED_AFTER_ERASURE = Ruling(DROPPED, "this action was erased, so nothing more is kept about it")
DROPPED_AGAIN = Ruling(DROPPED, "this came before and was erased, so it is not kept again")
