"""Strings whose flags declare their format: whether msgfmt --check would pass a translation.

Each grammar yields a string's arguments, and raises ValueError if the string is malformed.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache, partial
from string import Formatter

from corank_tools.text import printf
from corank_tools.text.printf import Argument

Arguments = dict[Hashable, str]  # the type of each, by its name or number

_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
_PYTHON_FIELD = re.compile(rf"(?:{_NAME}|[0-9]*)(?:\.{_NAME}|\[\w+\])*")
# A quotation need not be closed, and hides any field within. An element may hold others.
_JAVA_PART = re.compile(r"'[^']*'?|\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}|[{}]")
_JAVA_ELEMENT = re.compile(r"([0-9]{1,4})(?:,(number|date|time|choice)(?:,(.*))?)?", re.DOTALL)
_JAVA_CHOICE = re.compile(r"(?:^|\|)\s*(-?(?:[0-9.]+|∞))\s*([#<≤])((?:'[^']*'|[^#<≤|'])*)")
_QUOTATION = re.compile("'[^']*'")
_DATE_STYLES = ("short", "medium", "long", "full")
_NUMBER_STYLES = ("integer", "currency", "percent")
# The letters that both Java and ICU give a meaning. Any other must be quoted.
_DATE_PATTERN = re.compile(r"[^A-Za-z]*(?:[GyYMLwWDdEFaHkKhmsSzZX][^A-Za-z]*)+")
# msgfmt allows these in a translation only if the source has them too.
_EXTENSIONS = {"qt": re.compile(r"%L[0-9]|%[0-9]{2}"), "python-brace": re.compile(r"\{[:}]")}


def is_valid_style(type_: str, style: str) -> bool:
    """Of a number, date or time in a MessageFormat. A translated keyword is not."""
    if type_ == "number":
        return style in _NUMBER_STYLES or bool(re.search("[#0]", _QUOTATION.sub("", style)))
    return style.strip() in _DATE_STYLES or bool(_DATE_PATTERN.fullmatch(_QUOTATION.sub("", style)))


def _java(text: str) -> Iterator[Argument]:
    for part in _JAVA_PART.finditer(text):
        if part[0].startswith("'"):
            continue
        if not (element := _JAVA_ELEMENT.fullmatch(part[1] or "")):
            raise ValueError(part[0])
        number, type_, style = element.groups()
        yield int(number), {"choice": "number", "time": "date"}.get(type_, type_ or "")
        if type_ == "choice":
            yield from _java_choices(style or "")
        elif style is not None and not is_valid_style(type_, style):
            raise ValueError(part[0])


def _java_choices(style: str) -> Iterator[Argument]:
    choices = _JAVA_CHOICE.findall(style)
    limits = [(float(limit.replace("∞", "inf")), sign == "<") for limit, sign, _ in choices]
    if not choices or _JAVA_CHOICE.sub("", style).strip("|") or limits != sorted(set(limits)):
        raise ValueError(style)
    for _, _, message in choices:
        if "{" in message:  # Java takes its quotes off, and then parses it again
            yield from _java(re.sub("'(')?", r"\1", message))


def _python_brace(text: str) -> Iterator[Argument]:
    """To msgfmt, the format specification is part of the name."""
    fields = [field[1:] for field in Formatter().parse(text) if field[1] is not None]
    names = [name or "" for name, _, _ in fields]
    is_mixed = "" in names and any(map(str.isdigit, names))
    if is_mixed or not all(map(_PYTHON_FIELD.fullmatch, names)):
        raise ValueError(text)
    numbers = map(str, range(len(fields)))
    return (((name or next(numbers), *rest), "") for name, *rest in fields)


def _untyped(pattern: str, text: str) -> Iterator[Argument]:
    """The pattern's groups hold an argument's name. The group `bad` is what may not stand alone."""
    for found in re.finditer(pattern, text):
        if found.lastgroup == "bad":
            raise ValueError(found[0])
        if found.lastindex:
            yield found[found.lastindex], ""


GRAMMARS: dict[str, Callable[[str], Iterator[Argument]]] = {
    **{name: partial(printf.arguments, dialect=own) for name, own in printf.DIALECTS.items()},
    "csharp": partial(_untyped, r"\{\{|\}\}|\{([0-9]+)(?:,-?[0-9]+)?(?::[^}]*)?\}|(?P<bad>[{}])"),
    "java": _java,
    "kde": partial(_untyped, "%([1-9][0-9]*)"),
    "perl-brace": partial(_untyped, rf"\{{({_NAME})\}}"),
    "python-brace": _python_brace,
    "qt": partial(_untyped, "%L?0?([0-9]{1,2})"),
    "qt-plural": partial(_untyped, "%L?(n)"),
    "sh": partial(_untyped, rf"\$({_NAME})|\$\{{({_NAME})\}}|(?P<bad>\$)"),
}


@lru_cache(256)
def _arguments(text: str, format_: str) -> Arguments | None:
    """None if the string is malformed, or uses one argument as two types."""
    arguments: Arguments = {}
    try:
        for key, type_ in GRAMMARS[format_](text):
            arguments[key] = arguments.get(key) or type_
            if type_ and arguments[key] != type_:
                return None
    except ValueError:
        return None
    return arguments


def declared_formats(source: str, flags: Iterable[str]) -> list[str]:
    """Those that have a grammar, and in which the source is valid. msgfmt checks no others."""
    flags = (flag.removeprefix("possible-") for flag in flags if flag.endswith("-format"))
    names = (flag.removesuffix("-format") for flag in flags)
    return [name for name in names if name in GRAMMARS and _arguments(source, name) is not None]


def complaint(source: str, text: str, flags: Iterable[str], may_omit: bool = False) -> str | None:
    """`may_omit` is for a plural form that may spell its number out."""
    if source.startswith("\n") != text.startswith("\n"):
        return "only one of the source and the text starts with a line break"
    if source.endswith("\n") != text.endswith("\n"):
        return "only one of the source and the text ends with a line break"
    return broken_format(source, text, flags, may_omit)


def broken_format(source: str, text: str, flags: Iterable[str], may_omit: bool) -> str | None:
    for name in declared_formats(source, flags):
        wanted, found = _arguments(source, name) or {}, _arguments(text, name)
        extension = _EXTENSIONS.get(name)
        if found is None or (extension and extension.search(text) and not extension.search(source)):
            return f"it is not valid as {name}-format"
        if found != wanted and not (may_omit and _omits_harmlessly(wanted, found, name)):
            return f"its {name}-format fields are not the source's"
    return None


def _omits_harmlessly(wanted: Arguments, found: Arguments, format_: str) -> bool:
    if not found.items() <= wanted.items():
        return False
    if format_ in ("c", "objc"):  # only the last arguments may go unused
        return found.keys() == set(range(1, len(found) + 1))
    if format_ == "python":  # a tuple must be used up
        return 1 not in wanted
    if format_ == "kde":
        return len(found) == len(wanted) - 1
    return format_ not in ("lua", "qt")


def has_same_fields(one: str, other: str) -> bool:
    first, second = (Counter(re.findall(r"\{[^{}]*\}", text)) for text in (one, other))
    return first == second and printf.guessed_arguments(one) == printf.guessed_arguments(other)
