"""Turns what a script returns into the text or the tensor that Blueprint gets."""

from collections.abc import Iterator, Mapping
from enum import Enum

from tfue.protocol.arrays import is_array, is_ragged, is_sparse, to_array
from tfue.protocol.forms import BINARY, Attachment, EncodingError, is_container
from tfue.protocol.frames import refuse_if_too_large
from tfue.protocol.json_writer import Attach, encode_at_once, encode_in_pieces

__all__ = ["Attach", "Attachment", "EncodingError", "is_array", "to_array", "to_json", "to_text"]


def to_json(value: object, attach: Attach | None = None) -> bytes:
    """Takes numpy values and tensors at any depth. NaN, infinity and masked entries become null.

    `attach` gets each bytes, bytearray, memoryview and Attachment, and returns the value to write in its place.
    It is called once for each place where one stands, in the order of the text. No pass is ever repeated.
    """
    return encode_at_once(value) or encode_in_pieces(value, attach)


def to_text(value: object, attach: Attach | None = None) -> bytes:
    """A string as it is; a container, record, array or binary value as `to_json` has it; anything else as `str()`."""
    if type(value) is not str:
        if isinstance(value, Enum):
            return to_text(value.value, attach)
        if _is_data(value):
            return to_json(value, attach)
    refuse_if_too_large(len(text := str(value)))
    return text.encode(errors="replace")


def _is_data(value: object) -> bool:
    """Whether `str()` would give Python's notation for content. What has no JSON form either is then an error."""
    if isinstance(value, (dict, list, tuple, *BINARY)) or is_array(value):
        return True
    if value is None or isinstance(value, str | int | float):
        return False
    if isinstance(value, Mapping) or is_ragged(value) or is_sparse(value) or hasattr(type(value), "model_dump"):
        return True
    if hasattr(type(value), "to_dict") and hasattr(type(value), "__json__"):
        return True
    if type(value).__str__ is not object.__str__:  # Its author chose its text.
        return False
    return is_container(value) or isinstance(value, Iterator) or hasattr(type(value), "__array_interface__")
