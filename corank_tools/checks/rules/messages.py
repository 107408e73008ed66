"""Software messages with several wordings: ICU's MessageFormat, Fluent, and forms between bars.

Languages differ in how many they need, so lengths and repetition are judged on a single wording.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from difflib import SequenceMatcher
from functools import cache, lru_cache
from typing import Any

from pyicumessageformat import Parser

from corank_tools.formats.po.plurals import MANY_NUMBERS
from corank_tools.text.format_strings import is_valid_style

_BARS = re.compile(r"\|+")
# Symfony and Laravel may open a form with the counts that it is for: "{0}" or "[2,*]".
_INTERVAL = re.compile(r"^\s*(?:\{\d+(?:, ?\d+)*\}|[\[\]] ?[-\w*]+ ?, ?[-+\w*]+ ?[\[\]])")
_COUNT = re.compile(r"\{[^{}]*\}+|%\w+%?|:\w+|\d+")
_MOST_FORMS = 7
_ALIKE_FORMS = 0.6
_COMPARED_CHARACTERS = 120
Message = list[Any]  # of texts, and of dictionaries for the arguments
Argument = dict[str, Any]
Node = dict[str, Any]  # of a Fluent syntax tree, as JSON

_PLURAL_CATEGORIES = frozenset({"zero", "one", "two", "few", "many", "other"})
_ICU_ARGUMENT = re.compile(r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal|number|date|time)\b")
_STYLED_TYPES = ("number", "date", "time")
_EVERYDAY_NUMBERS = range(200)
# In Fluent: a term, a variable, a function, or a message whose name has a hyphen.
_PLACEABLE = re.compile(r"\{\s*(?:-[a-zA-Z]|\$[a-zA-Z]|[A-Z]+\(|[a-z]+(?:-\w+)+(?:\.[\w-]+)?\s*\})")
_BUILT_IN = {"NUMBER()", "DATETIME()", "PLATFORM()"}  # the last is Firefox's


def plural_forms(text: str) -> list[str]:
    """The text's parts between bars."""
    return [_INTERVAL.sub("", form) for form in _BARS.split(text) if form.strip()] or [text]


@lru_cache(4)  # several rules ask about each side
def has_plural_forms(text: str) -> bool:
    """True for "One file|{n} files", and false for "Name | Size"."""
    if "|" not in text or not 2 <= len(forms := plural_forms(text)) <= _MOST_FORMS:
        return False
    one, other = (_COUNT.sub("", form)[:_COMPARED_CHARACTERS].strip() for form in forms[-2:])
    matcher = SequenceMatcher(None, one, other)
    return matcher.real_quick_ratio() >= _ALIKE_FORMS and matcher.ratio() >= _ALIKE_FORMS


def one_wording(text: str, source: str) -> str:
    """The last of its plural forms, or the branch ``other`` of each ICU argument."""
    if is_icu(source):
        return text if (icu := parsed_icu(text)) is None else "".join(_other_branches(icu))
    if is_fluent(source):
        fluent = _parsed_fluent(text)
        return text if fluent is None else "".join(_default_variants(fluent["value"])).strip()
    if "|" in text and (has_plural_forms(source) or ("|" not in source and has_plural_forms(text))):
        return plural_forms(text)[-1]
    return text


@lru_cache(64)
def parsed_icu(text: str) -> Message | None:
    try:
        message: Message = Parser().parse(text)
    except SyntaxError:
        return None
    return message


def is_icu(source: str) -> bool:
    return "{" in source and bool(_ICU_ARGUMENT.search(source)) and parsed_icu(source) is not None


def _other_branches(message: Message) -> Iterator[str]:
    for part in message:
        if type(part) is str:
            yield part
        elif "options" in part:
            yield from _other_branches(part["options"]["other"])
        else:
            yield f"{{{part['name']}}}"


def _arguments(message: Message) -> Iterator[Argument]:
    """The message's arguments, at any depth."""
    for part in message:
        if type(part) is dict:
            yield part
            for branch in part.get("options", {}).values():
                yield from _arguments(branch)


def _compiles(text: str) -> bool:
    """ICU itself is stricter than the parser that gives us the tree, but shows no tree."""
    from icu4py.messageformat import MessageFormat

    try:
        MessageFormat(text, "en")
    except ValueError:
        return False
    return True


def _fields(arguments: list[Argument]) -> Iterator[Hashable]:
    """What only the source can introduce: names, the keys that a program selects, custom styles."""
    for argument in arguments:
        name, type_, style = argument["name"], argument.get("type"), argument.get("format")
        yield name
        if "options" in argument:
            keys = argument["options"].keys() - _PLURAL_CATEGORIES
            yield from ((name, type_, key) for key in keys if key[0] != "=")
        elif type_ not in (None, *_STYLED_TYPES, "spellout", "ordinal", "duration"):
            yield name, type_
        elif style and not style.startswith("::") and not is_valid_style(str(type_), style):
            yield name, type_, style


@cache
def _category_sizes(language: str | None) -> Counter[str]:
    """How many everyday whole numbers take each plural category."""
    from icu4py.messageformat import MessageFormat

    branches = " ".join(f"{name} {{{name}}}" for name in _PLURAL_CATEGORIES)
    message = MessageFormat(f"{{n, plural, {branches}}}", language or "und")
    return Counter(message.format({"n": number}) for number in _EVERYDAY_NUMBERS)


def _shows_number(plural: Argument, branch: str) -> bool:
    """The parser gives # as an argument of the plural's own name."""
    return any(each["name"] == plural["name"] for each in _arguments(plural["options"][branch]))


def _broken_plural(source: Argument, plural: Argument, language: str | None) -> str | None:
    if plural["offset"] != source["offset"]:
        return f"lacks offset:{source['offset']}"
    if not _shows_number(source, "other"):
        return None
    sizes, branches = _category_sizes(language), plural["options"].keys()
    # Russian's "one" is for 21 too, so it cannot spell its number out, and =1 cannot replace it.
    general = {name for name, size in sizes.items() if size >= MANY_NUMBERS}
    for name in sorted((general | {"other"}) & branches):
        if not _shows_number(plural, name):
            return f"lacks # in the branch {name}"
    needed = {"few", *(general & {"one", "many"})} if "few" in sizes else set()
    if "other" not in sizes:  # that branch is then free to stand for "many"
        needed.discard("many")
    return f"lacks the plural form {min(needed - branches)}" if needed - branches else None


def broken_icu(source: str, text: str, language: str | None) -> str | None:
    message = parsed_icu(text)
    if message is None or (not _compiles(text) and _compiles(source)):
        return "it is not a valid ICU message"
    wanted, found = list(_arguments(parsed_icu(source) or [])), list(_arguments(message))
    if lost := {each["name"] for each in wanted} - {each["name"] for each in found}:
        hint = ", perhaps behind an apostrophe" if "'{" in text else ""
        return f"lacks {{{min(lost)}}}{hint}"
    # A language may need no branch for a gender, but no program will select one that is new.
    if not set(_fields(found)) <= set(_fields(wanted)):
        return "it has an argument, a branch or a style that the source lacks"
    own = {each["name"]: each for each in found if each.get("type") == "plural"}
    given = {each["name"]: each for each in wanted if each.get("type") == "plural"}
    details = (_broken_plural(given[name], own[name], language) for name in given if name in own)
    return next(filter(None, details), None)


@lru_cache(64)
def _parsed_fluent(text: str) -> Node | None:
    """None unless all of it is one message. A line that starts with * or [ would end it early."""
    from fluent.syntax import FluentParser

    resource = "m = " + text.replace("\n", "\n    ")
    try:
        entry, *rest = FluentParser(with_spans=False).parse(resource).to_json()["body"]
    except RecursionError:  # hundreds of open braces
        return None
    return entry if entry["type"] == "Message" and entry["value"] and not rest else None


def is_fluent(source: str) -> bool:
    return "{" in source and bool(_PLACEABLE.search(source)) and _parsed_fluent(source) is not None


def _default_variants(pattern: Node) -> Iterator[str]:
    """Without the placeables, which are not translated."""
    for element in pattern["elements"]:
        yield element.get("value", " ")
        for variant in element.get("expression", {}).get("variants", ()):
            yield from _default_variants(variant["value"]) if variant["default"] else ()


def _nodes(node: Node, with_selectors: bool = True) -> Iterator[Node]:
    yield node
    for name, value in node.items():
        for child in value if type(value) is list else [value]:
            if type(child) is dict and (with_selectors or name != "selector"):
                yield from _nodes(child, with_selectors)


def _references(message: Node, with_selectors: bool = True) -> Iterator[str]:
    """The variables, terms, functions and messages that it uses, and its own attributes."""
    forms = {"VariableReference": "${}", "TermReference": "-{}", "Attribute": ".{}"}
    forms |= {"FunctionReference": "{}()", "MessageReference": "{}"}
    for node in _nodes(message, with_selectors):
        if node["type"] == "MessageReference" and node["attribute"]:
            yield f"{node['id']['name']}.{node['attribute']['name']}"
        elif node["type"] in forms:
            yield forms[node["type"]].format(node["id"]["name"])


def _variant_keys(message: Node) -> dict[str, set[str]]:
    """By variable, the keys that are neither numbers nor plural categories."""
    keys: dict[str, set[str]] = {}
    for node in _nodes(message):
        if "selector" in node and node["selector"]["type"] == "VariableReference":
            names = {variant["key"].get("name", "other") for variant in node["variants"]}
            keys.setdefault(node["selector"]["id"]["name"], set()).update(names)
    return {name: own - _PLURAL_CATEGORIES for name, own in keys.items()}


def broken_fluent(source: str, text: str) -> str | None:
    """A language may do without a selector, and may add a term or a built-in function."""
    original, message = _parsed_fluent(source), _parsed_fluent(text)
    if original is None or message is None:
        return "it is not valid Fluent"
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
