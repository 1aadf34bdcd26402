"""How the drill's destination behaves at its worst, compared with what the contract claims of it."""

from datetime import timedelta

from msgspec import Struct

from cli.drill.destination import AT_ONCE
from ledger.rules.contract.model import Destination
from ledger.rules.contract.parse import duration_text

_SHARE_OF_SETTLE = 0.9


class WorstCase(Struct, frozen=True, kw_only=True):
    """What the destination really does at its worst, whatever the contract says."""

    commit_delay: timedelta
    lookup_lag: timedelta
    key_memory: timedelta
    assumed: list[str]
    """The contract's claims that are taken on trust, because the user gave no measured figure."""


def worst_case_of(
    terms: Destination, commit: timedelta | None, lag: timedelta | None, memory: timedelta | None
) -> WorstCase:
    """A figure that the user did not give is made nearly as bad as the contract allows."""
    assumed = []
    if commit is None:
        assumed.append(f'settle = "{duration_text(terms.settle)}"; check it with --commit-delay')
    if lag is None and terms.lookup == "authoritative":
        assumed.append('lookup = "authoritative"; check it with --lookup-lag')
    elif lag is None:
        lag = 2 * (terms.lease + terms.settle)  # The contract promises nothing of such a look-up.
    if memory is None and terms.key_lifetime:
        assumed.append(f'key_lifetime = "{duration_text(terms.key_lifetime)}"; check it with --key-memory')
    spent = (commit or AT_ONCE) + ((lag or AT_ONCE) if terms.lookup == "authoritative" else AT_ONCE)
    share = max(terms.settle - spent, AT_ONCE) * _SHARE_OF_SETTLE / max([commit, lag].count(None), 1)
    return WorstCase(
        commit_delay=share if commit is None else commit,
        lookup_lag=share if lag is None else lag,
        key_memory=terms.key_lifetime if memory is None else memory,
        assumed=assumed,
    )


def untrue_claims(terms: Destination, worst: WorstCase) -> list[str]:
    claims = []
    settle, until_seen = duration_text(terms.settle), worst.commit_delay + worst.lookup_lag
    if worst.commit_delay > terms.settle:
        claims.append(f'settle = "{settle}", but a write can commit {duration_text(worst.commit_delay)} late')
    if terms.lookup == "authoritative" and worst.lookup_lag and until_seen > terms.settle:
        unseen = duration_text(until_seen)
        claims.append(f'lookup = "authoritative" with settle = "{settle}", but a write can go unseen for {unseen}')
    if worst.key_memory < terms.key_lifetime:
        lifetime, memory = duration_text(terms.key_lifetime), duration_text(worst.key_memory)
        claims.append(f'key_lifetime = "{lifetime}", but keys are forgotten after {memory}')
    return claims
