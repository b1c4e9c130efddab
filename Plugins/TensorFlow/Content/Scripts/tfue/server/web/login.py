"""Lets a client and the server prove to each other that they know the token, without sending it.

console/login.js is the other side, and docs/reference/socketio.md has the steps.
"""

import hmac
import secrets

_MOST_OPEN = 1024  # of each kind; the oldest makes room


class Login:
    def __init__(self, token: str) -> None:
        self._key = token.encode()
        self._challenges: dict[str, None] = {}
        self._tickets: dict[str, None] = {}

    def is_token(self, offered: str) -> bool:
        """For clients that can only send it."""
        return _are_equal(offered, self._key)

    def new_challenge(self) -> str:
        return _keep(self._challenges, secrets.token_hex(16))

    def answer(self, challenge: str, nonce: str, proof: str) -> str | None:
        """The server's proof, only after a right one from the client: a stranger gets nothing to guess a token by."""
        if not (_take(self._challenges, challenge) and _are_equal(proof, self._sign("client", challenge, nonce))):
            return None
        _keep(self._tickets, self._sign("ticket", challenge, nonce).decode())
        return self._sign("server", challenge, nonce).decode()

    def redeem(self, ticket: str) -> bool:
        """A ticket opens one connection."""
        return _take(self._tickets, ticket)

    def _sign(self, role: str, challenge: str, nonce: str) -> bytes:
        message = f"tfue-serve {role} {challenge} {nonce}".encode(errors="replace")
        return hmac.new(self._key, message, "sha256").hexdigest().encode()


def _are_equal(offered: str, secret: bytes) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret)


def _keep(kept: dict[str, None], value: str) -> str:
    if len(kept) >= _MOST_OPEN:
        del kept[next(iter(kept))]
    kept[value] = None
    return value


def _take(kept: dict[str, None], value: str) -> bool:
    is_kept = value in kept
    kept.pop(value, None)
    return is_kept
