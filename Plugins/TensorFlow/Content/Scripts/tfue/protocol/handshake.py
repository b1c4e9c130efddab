"""Each end proves that it knows the token, and neither sends it. Core/Link/Handshake.h is the other side."""

import hmac
import secrets
from collections.abc import Callable

from tfue.protocol.frames import Frame, Kind, ProtocolError, decode_text, encode

HELLO_LIMIT = 4096
"""The largest frame that is read from a client that has not proved itself."""

_NONCE_BYTES = 16


class Greeting:
    """The end that sends Hello. Its methods raise ProtocolError, with the other end's reason if it refuses."""

    def __init__(self, token: str, name: str = "") -> None:
        self._token = token
        self._nonce = _new_nonce()
        self._challenge = b""
        self.hello = encode(Kind.HELLO, name=name.encode(), text=self._nonce)

    def prove(self, challenge: Frame) -> bytes:
        """The frame that answers the reply to Hello."""
        self._challenge = _text_of(challenge, Kind.CHALLENGE)
        return encode(Kind.PROOF, text=_proof(b"client", self._token, self._nonce, self._challenge))

    def check(self, welcome: Frame) -> None:
        expected = _proof(b"server", self._token, self._nonce, self._challenge)
        if not hmac.compare_digest(_text_of(welcome, Kind.WELCOME), expected):
            raise ProtocolError("The other end does not know the token, so it is not the program that was meant.")

    def complete(self, send: Callable[[bytes], object], read: Callable[[], Frame]) -> None:
        """All that follows the sending of `hello`, on a blocking connection."""
        send(self.prove(read()))
        self.check(read())


class Challenge:
    """The end that receives Hello. Its methods raise ProtocolError with the reason for a Refusal."""

    def __init__(self, token: str, hello: Frame) -> None:
        theirs, ours = _text_of(hello, Kind.HELLO), _new_nonce()
        self.name, self.data = decode_text(hello.name), decode_text(hello.data)
        self.frame = encode(Kind.CHALLENGE, text=ours)
        self._expected = _proof(b"client", token, theirs, ours)
        self._welcome = encode(Kind.WELCOME, text=_proof(b"server", token, theirs, ours))

    def check(self, proof: Frame) -> bytes:
        """The Welcome frame, which holds this end's own proof."""
        if not hmac.compare_digest(_text_of(proof, Kind.PROOF), self._expected):
            raise ProtocolError("The token is wrong. Give the host's own, in the settings or in TFUE_TOKEN.")
        return self._welcome


def _new_nonce() -> bytes:
    return secrets.token_hex(_NONCE_BYTES).encode()


def _proof(role: bytes, token: str, hello: bytes, challenge: bytes) -> bytes:
    return hmac.new(token.encode(), b" ".join((role, hello, challenge)), "sha256").hexdigest().encode()


def _text_of(frame: Frame, expected: Kind) -> bytes:
    if frame.kind == Kind.REFUSAL:
        raise ProtocolError(decode_text(frame.text))
    if frame.kind != expected:
        raise ProtocolError("The other end does not follow tfue's handshake.")
    return bytes(frame.text)
