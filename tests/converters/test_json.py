"""The JSON that Blueprints read, against Python's."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

scalars = st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.text()
floats = st.floats(allow_nan=False, allow_infinity=False)
values = st.recursive(scalars | floats, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner))


@given(values, st.booleans(), st.sampled_from([None, "\t"]))
def test_any_value_is_read_and_written_unchanged(convert, value, is_ascii, indent):
    text = json.dumps(value, ensure_ascii=is_ascii, indent=indent)
    assert json.loads(convert("json", text.encode())) == value


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*'{}[],:" \\-+.eE01u\n', "true", "null", '"a"']), max_size=8).map("".join))
def test_it_refuses_what_python_refuses(convert, text):
    try:
        json.loads(text)
    except ValueError:
        with pytest.raises(ValueError, match="not JSON: expected"):
            convert("json", text.encode())
    else:
        convert("json", text.encode())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('\ufeff{"a":\r\n1}\r\n', '{"a":1}'),
        ("[NaN, Infinity, -Infinity]", "[null,null,null]"),
        (r'"\ud83d\u0041\udc00\/"', '"\ufffdA\ufffd/"'),
        ("[1e2, 0.1e-400, 2.50]", "[100,0,2.5]"),
    ],
)
def test_odd_text_is_read(convert, text, expected):
    assert convert("json", text.encode()).decode() == expected


def test_deep_nesting_is_refused(convert):
    assert convert("json", b"[" * 128 + b"]" * 128)
    with pytest.raises(ValueError, match="at most 128 levels of nesting at character 130"):
        convert("json", b"[" * 1_000_000)
