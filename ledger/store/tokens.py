"""Tokens, and the console's sign-ins. Only digests are stored, so reading the store gives nobody a way in."""

import secrets
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from hashlib import sha256

from msgspec import Struct
from msgspec.structs import replace

from ledger.errors import LedgerError
from ledger.rules.events.decode import action_id
from ledger.rules.events.times import instant, micros
from ledger.store.base import Row, Store, Transaction

SCOPES = ("publish", "read", "decide")
SIGN_IN_LASTS = timedelta(hours=12)

_COLUMNS = "id, actor, scopes, created, revoked"


class Token(Struct, frozen=True):
    id: str
    actor: str
    scopes: tuple[str, ...]
    created: datetime
    revoked: datetime | None


def create(store: Store, actor: str, scopes: Collection[str], now: datetime) -> tuple[Token, str]:
    """Returns the token and its secret. The secret is not stored, so this is the only chance to see it."""
    if not action_id(actor) or actor != actor.strip():
        raise LedgerError(
            f"{actor!r} cannot name an actor: give 1 to 255 characters, with no control character, "
            "no $ in front and no space at either end"
        )
    token = Token(secrets.token_hex(6), actor, tuple(scope for scope in SCOPES if scope in scopes), now, None)
    secret = f"rl_{token.id}_{secrets.token_hex(32)}"
    with store.writing() as tx:
        tx.insert("tokens", [(token.id, _digest(secret), actor, " ".join(token.scopes), micros(now), None)])
    return token, secret


def listed(store: Store) -> list[Token]:
    with store.reading() as tx:
        return list(map(_token, tx.rows(f"SELECT {_COLUMNS} FROM tokens ORDER BY created, id")))


def revoke(store: Store, token_id: str, now: datetime) -> Token:
    """The row is kept. Otherwise, revoking the last token would open the server to anyone."""
    with store.writing() as tx:
        rows = tx.rows(f"SELECT {_COLUMNS} FROM tokens WHERE id = ?", [action_id(token_id) or ""])
        if not rows:
            raise LedgerError(f"{store.name} has no token with that ID; see `rledger tokens list`")
        tx.run("UPDATE tokens SET revoked = ? WHERE id = ? AND revoked IS NULL", [micros(now), token_id])
    token = _token(rows[0])
    return token if token.revoked else replace(token, revoked=instant(micros(now)))


def are_needed(tx: Transaction) -> bool:
    return bool(tx.rows("SELECT 1 FROM tokens LIMIT 1"))


def by_secret(tx: Transaction, presented: Sequence[str]) -> dict[str, Token]:
    """The token for each of these secrets. Unknown and revoked ones are left out."""
    statement = f"SELECT {_COLUMNS} FROM tokens WHERE digest = ? AND revoked IS NULL"
    return {secret: _token(row) for secret in set(presented) for row in tx.rows(statement, [_digest(secret)])}


def sign_in(store: Store, token: Token, now: datetime) -> str:
    """A secret for the browser to keep in place of the token's own."""
    secret = secrets.token_hex(32)
    with store.writing() as tx:
        tx.run("DELETE FROM sign_ins WHERE expires <= ?", [micros(now)])
        tx.insert("sign_ins", [(_digest(secret), token.id, micros(now + SIGN_IN_LASTS))])
    return secret


def sign_out(store: Store, secret: str) -> None:
    with store.writing() as tx:
        tx.delete("sign_ins", "digest", [_digest(secret)])


def signed_in(tx: Transaction, secret: str, now: datetime) -> Token | None:
    rows = tx.rows(
        f"""SELECT {_COLUMNS} FROM sign_ins JOIN tokens ON id = token
            WHERE sign_ins.digest = ? AND expires > ? AND revoked IS NULL""",
        [_digest(secret), micros(now)],
    )
    return _token(rows[0]) if rows else None


def _digest(secret: str) -> str:
    # 256 random bits need no salt and no slow hash.
    return sha256(secret.encode(errors="replace")).hexdigest()


def _token(row: Row) -> Token:
    name, actor, scopes, created, revoked = row
    return Token(name, actor, tuple(scopes.split()), instant(created), None if revoked is None else instant(revoked))
