"""Arrow's values as JSON would hold them, so that Parquet reads as JSONL does."""

from contextlib import suppress
from decimal import Decimal
from typing import Any

import msgspec

_PLAIN = ("null", "bool", "int", "uint", "float", "double", "string", "large_string")


def is_plain(kind: Any) -> bool:
    """Whether pyarrow gives values of this type in JSON's own types."""
    name = str(kind)
    if name.startswith(("list", "large_list", "fixed_size_list", "struct")):
        return all(is_plain(kind.field(i).type) for i in range(kind.num_fields))
    return name.rstrip("0123456789") in _PLAIN


def as_json(value: Any, kind: Any) -> Any:
    """`value` is what pyarrow gives for the type `kind`."""
    if type(value) is list and hasattr(kind, "item_type"):
        return _object(value, kind.item_type)
    if type(value) is list and hasattr(kind, "value_type"):
        return [as_json(item, kind.value_type) for item in value]
    if type(value) is dict and kind.num_fields:
        return {key: as_json(item, kind.field(key).type) for key, item in value.items()}
    if type(value) is str and getattr(kind, "extension_name", None) == "arrow.json":
        with suppress(msgspec.MsgspecError, RecursionError):
            return msgspec.json.decode(value)
    return _scalar(value)


def _object(entries: list[tuple[Any, Any]], kind: Any) -> dict[str, Any]:
    """A map comes as a list of its entries."""
    found = {str(_scalar(key)): as_json(item, kind) for key, item in entries}
    if len(found) < len(entries):
        raise ValueError("a map has the same key twice")
    return found


def _scalar(value: Any) -> Any:
    if type(value) is bytes:  # older writers do not mark their strings as such
        with suppress(UnicodeDecodeError):
            return value.decode()
        return value
    if type(value) is Decimal:
        return int(value) if value == value.to_integral_value() else float(value)
    return msgspec.to_builtins(value, enc_hook=str)  # UUIDs, dates and times become text
