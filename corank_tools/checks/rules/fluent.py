"""The value of a message in Mozilla's Fluent."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from corank_tools.checks.rules.icu import PLURAL_CATEGORIES

if TYPE_CHECKING:
    from fluent.syntax import ast

# A term, a variable, a function, or a message whose name has a hyphen.
_PLACEABLE = re.compile(r"\{\s*(?:-[a-zA-Z]|\$[a-zA-Z]|[A-Z]+\(|[a-z]+(?:-\w+)+(?:\.[\w-]+)?\s*\})")
_BUILT_IN = {"NUMBER()", "DATETIME()", "PLATFORM()"}  # the last is Firefox's


@lru_cache(64)
def _message(text: str) -> "ast.Message | None":
    """None unless all of it is one message. A line that starts with * or [ would end it early."""
    from fluent.syntax import FluentParser, ast

    resource = "m = " + text.replace("\n", "\n    ")
    try:
        entry, *rest = FluentParser(with_spans=False).parse(resource).body
    except RecursionError:  # hundreds of open braces
        return None
    return entry if isinstance(entry, ast.Message) and entry.value and not rest else None


def is_fluent(source: str) -> bool:
    return "{" in source and bool(_PLACEABLE.search(source)) and _message(source) is not None


def _words(node: Any) -> Iterator[str]:
    for element in node.elements:
        variants = getattr(getattr(element, "expression", None), "variants", ())
        yield getattr(element, "value", " ")
        for variant in variants:
            yield from _words(variant.value) if variant.default else ()


def default_wording(text: str) -> str:
    """Without its placeables, which are not translated."""
    return text if (message := _message(text)) is None else "".join(_words(message.value)).strip()


def _nodes(node: Any, with_selectors: bool = True) -> Iterator[Any]:
    from fluent.syntax import ast

    yield node
    for name, value in vars(node).items():
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.BaseNode) and (with_selectors or name != "selector"):
                yield from _nodes(child, with_selectors)


def _references(message: "ast.Message | None", with_selectors: bool = True) -> Iterator[str]:
    """As they are written. Also the message's own attributes, which a program refers to."""
    from fluent.syntax import ast

    forms = {ast.VariableReference: "${}", ast.TermReference: "-{}", ast.Attribute: ".{}"}
    forms |= {ast.FunctionReference: "{}()", ast.MessageReference: "{}"}
    for node in _nodes(message, with_selectors):
        if isinstance(node, ast.MessageReference) and node.attribute:
            yield f"{node.id.name}.{node.attribute.name}"
        elif type(node) in forms:
            yield forms[type(node)].format(node.id.name)


def _variant_keys(message: "ast.Message | None") -> dict[str, set[str]]:
    """By variable, the keys that are neither numbers nor plural categories."""
    from fluent.syntax import ast

    keys: dict[str, set[str]] = {}
    for node in _nodes(message):
        if isinstance(getattr(node, "selector", None), ast.VariableReference):
            names = {getattr(variant.key, "name", "other") for variant in node.variants}
            keys.setdefault(node.selector.id.name, set()).update(names - PLURAL_CATEGORIES)
    return keys


def broken_fluent(source: str, text: str) -> str | None:
    """A language may do without a selector, and may add a term or a built-in function."""
    if (message := _message(text)) is None:
        return "it is not valid Fluent"
    original = _message(source)
    found = set(_references(message))
    if lost := set(_references(original, with_selectors=False)) - found - _BUILT_IN:
        return f"lacks {{ {min(lost)} }}"
    new = found - set(_references(original)) - _BUILT_IN
    if added := {name for name in new if not name.startswith("-")}:
        return f"adds {{ {min(added)} }}"
    given = _variant_keys(original)
    for name, keys in _variant_keys(message).items():
        if given.get(name) == set() and keys:  # the variable is a count
            return f"[{min(keys)}] is not a plural category"
    return None
