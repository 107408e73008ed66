"""Messages in ICU's MessageFormat, and whether a translation of one still works."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cache, lru_cache
from typing import Any

from pyicumessageformat import Parser

from corank_tools.formats.po.plurals import MANY_NUMBERS
from corank_tools.text.format_strings import is_valid_style

Message = list[Any]  # of texts, and of dictionaries for the arguments
Argument = dict[str, Any]

PLURAL_CATEGORIES = frozenset({"zero", "one", "two", "few", "many", "other"})
_ARGUMENT = re.compile(r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal|number|date|time)\b")
_STYLED_TYPES = ("number", "date", "time")
_EVERYDAY_NUMBERS = range(200)


@lru_cache(64)
def parsed_icu(text: str) -> Message | None:
    try:
        message: Message = Parser().parse(text)
    except SyntaxError:
        return None
    return message


def is_icu(source: str) -> bool:
    return "{" in source and bool(_ARGUMENT.search(source)) and parsed_icu(source) is not None


def other_wording(text: str) -> str:
    """With the branch ``other`` of each argument."""
    return text if (message := parsed_icu(text)) is None else "".join(_other_branches(message))


def _other_branches(message: Message) -> Iterator[str]:
    for part in message:
        if type(part) is str:
            yield part
        elif "options" in part:
            yield from _other_branches(part["options"]["other"])
        else:
            yield f"{{{part['name']}}}"


def _arguments(message: Message) -> Iterator[Argument]:
    """At any depth."""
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
            keys = argument["options"].keys() - PLURAL_CATEGORIES
            yield from ((name, type_, key) for key in keys if key[0] != "=")
        elif type_ not in (None, *_STYLED_TYPES, "spellout", "ordinal", "duration"):
            yield name, type_
        elif style and not style.startswith("::") and not is_valid_style(str(type_), style):
            yield name, type_, style


@cache
def _category_sizes(language: str | None) -> Counter[str]:
    """How many everyday whole numbers take each plural category."""
    from icu4py.messageformat import MessageFormat

    branches = " ".join(f"{name} {{{name}}}" for name in PLURAL_CATEGORIES)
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
    given, own = (
        {each["name"]: each for each in arguments if each.get("type") == "plural"}
        for arguments in (wanted, found)
    )
    causes = (_broken_plural(given[name], own[name], language) for name in given if name in own)
    return next(filter(None, causes), None)
