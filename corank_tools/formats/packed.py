"""A list or an object that was written into one text, as JSON or as Python prints it."""

import ast
import re
import warnings
from contextlib import suppress
from typing import Any

import msgspec

from corank_tools.core.errors import RecordError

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
    """The list or object in a packed text. Any other value, or one past reading, stays as it is."""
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


def only_text(cell: str, column: str) -> str:
    """The text in a packed cell that holds just one, as in Label Studio's {"text": ["a"]}."""
    value = unpacked(cell)
    while type(value) in (list, dict) and len(value) == 1:
        value = value[0] if type(value) is list else value.get("text")
    if type(value) is not str or value is cell:
        raise RecordError(
            f"column {column!r} holds a list or an object, not one text: {cell[:60]!r}; "
            f"give each text a cell of its own, or give {AS_TEXT}"
        )
    return value
