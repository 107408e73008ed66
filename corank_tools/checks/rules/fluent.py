"""The value of a message in Mozilla's Fluent."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fluent.syntax import ast

# A term, a variable, a function, or a message whose name has a hyphen.
_PLACEABLE = re.compile(r"\{\s*(?:-[a-zA-Z]|\$[a-zA-Z]|[A-Z]+\(|[a-z]+(?:-\w+)+(?:\.[\w-]+)?\s*\})")


@lru_cache(64)
def _pattern(text: str) -> "ast.Pattern | None":
    from fluent.syntax import FluentParser, ast

    entry = FluentParser(with_spans=False).parse_entry("m = " + text.replace("\n", "\n    "))
    return entry.value if isinstance(entry, ast.Message) else None


def is_fluent(source: str) -> bool:
    return "{" in source and bool(_PLACEABLE.search(source)) and _pattern(source) is not None


def _words(node: Any) -> Iterator[str]:
    for element in node.elements:
        variants = getattr(getattr(element, "expression", None), "variants", ())
        yield getattr(element, "value", " ")
        for variant in variants:
            yield from _words(variant.value) if variant.default else ()


def default_wording(text: str) -> str:
    """Without its placeables, which are no words to translate."""
    return text if (pattern := _pattern(text)) is None else "".join(_words(pattern)).strip()


def _references(node: Any, with_selectors: bool) -> Iterator[str]:
    from fluent.syntax import ast

    signs = {ast.VariableReference: "$", ast.TermReference: "-", ast.MessageReference: ""}
    if type(node) in signs:
        yield signs[type(node)] + node.id.name
    elif isinstance(node, list | ast.BaseNode):
        parts = dict(enumerate(node)) if isinstance(node, list) else vars(node)
        for name, part in parts.items():
            if with_selectors or name != "selector":
                yield from _references(part, with_selectors)


def broken_fluent(source: str, text: str) -> str | None:
    """A language may do without a selector, and may add a term."""
    if (pattern := _pattern(text)) is None:
        return "it is no valid Fluent"
    found, given = ({*_references(each, True)} for each in (pattern, _pattern(source)))
    if lost := {*_references(_pattern(source), False)} - found:
        return f"lacks {{ {min(lost)} }}"
    added = {name for name in found - given if name[0] == "$"}
    return f"adds {{ {min(added)} }}" if added else None
