"""A *packed* text is a list or an object written as a string, in JSON's or Python's syntax."""

import ast
import re
import warnings
from contextlib import suppress
from typing import Any

import msgspec

AS_TEXT = "--json-as-text if it is the translation"

_STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""", re.S)
_CONSTANT = r"-?\d[\d.eE+-]*+|null|true|false|None|True|False|nan|NaN"
_TOKENS = re.compile(rf"(?:{_STRING.pattern}|[\s\[\]{{}},:]|{_CONSTANT}|\.\.\.)++", re.S)
_BRACKETS = ("[]", "{}")


def is_bracketed(text: str | None) -> bool:
    text = (text or "").strip()
    return text[:1] + text[-1:] in _BRACKETS


def is_packed(value: Any) -> bool:
    """Whether it is a text like ["a", "b"], even if it would not parse. [1] and {name} are not."""
    return (
        type(value) is str
        and ("[" in value or "{" in value)
        and is_bracketed(value)
        and ('"' in value or "'" in value)
        and _TOKENS.fullmatch(value) is not None
    )


def unpacked(value: Any) -> Any:
    """Parse a packed text. Any other value, or a text that does not parse, is returned as it is."""
    if not is_packed(value):
        return value
    with suppress(msgspec.MsgspecError, UnicodeError, RecursionError):
        return msgspec.json.decode(value)
    # NumPy prints ['a' 'b'], which Python would read as one string.
    if re.search(r'"\s*"', _STRING.sub('"', value)):
        return value
    unreadable = (SyntaxError, TypeError, ValueError, RecursionError, MemoryError)
    with suppress(msgspec.MsgspecError, *unreadable), warnings.catch_warnings(action="ignore"):
        return msgspec.json.decode(msgspec.json.encode(ast.literal_eval(value.strip())))
    return value
