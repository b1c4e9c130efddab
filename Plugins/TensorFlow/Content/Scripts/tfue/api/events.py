"""How the data of a script's own event travels."""

from tfue.api.binary import Attachments
from tfue.protocol.frames import USES_JSON, WAS_NO_STRING
from tfue.protocol.values import to_json, to_text


def encode_event(data: object, use_json: bool) -> tuple[bytes, int, Attachments]:
    """The text, flags and arrays that `Component.send_event` takes."""
    arrays = Attachments()
    if use_json:
        return to_json(data, arrays.add), USES_JSON, arrays
    text = b"" if data is None else to_text(data, arrays.add)
    flags = 0 if isinstance(data, str) else WAS_NO_STRING
    return text, flags, arrays
