"""The arguments of printf and other format strings, and whether msgfmt would pass a translation.

Each grammar yields a string's arguments, and raises ValueError if the string is malformed.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache, partial
from string import Formatter
from typing import NamedTuple

Argument = tuple[Hashable, str]  # its name or number, and its type

_STAR = r"\*(?:[1-9][0-9]{0,3}\$)?"
_NUMBER = r"[1-9][0-9]{0,3}\$"
_C_SYNONYMS = {"lf": "f", "llf": "Lf", "C": "lc", "S": "ls", "Zd": "zd", "Zo": "zo"}
_C_SYNONYMS |= {"Ld": "lld", "qd": "lld", "Lo": "llo", "qo": "llo"}
_INTTYPES = re.compile(r"<PRI([diouxX])(\w+)>")  # as gettext writes the macros of inttypes.h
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


class Dialect(NamedTuple):
    """The parts of a directive are regular expressions."""

    types: str  # the conversions, with a space between those that take different types
    key: str = _NUMBER  # how a directive names its argument
    flags: str = "[-+ #0]*"
    width: str = f"{_STAR}|[0-9]*"
    precision: str = rf"\.(?:{_STAR}|[0-9]*)"
    length: str = ""
    conversion: str = ".?"
    literals: str = "%"  # the conversions that take no argument, beside a plain %%
    is_sized: bool = False  # whether the length is part of the type
    may_mix: bool = False  # whether directives with and without a key may share a string

    @property
    def pattern(self) -> str:
        return (
            f"%({self.key})?(?>{self.flags})({self.width})({self.precision})?"
            f"({self.length})?({self.conversion})"
        )


_C = Dialect(
    "di ouxX feEFgGaA c s p n C S",
    flags="[-+ #0'I]*",
    length="hh?|ll?|[LqjzZt]",
    conversion=r"<PRI\w+>|.?",
    literals="%m",
    is_sized=True,
)
_STARLESS = Dialect("", width="[0-9]*", precision=r"\.[0-9]*")
_MIXING = _STARLESS._replace(precision=r"\.[0-9]+", literals="", may_mix=True)
DIALECTS = {
    "c": _C,
    "objc": _C._replace(types=f"{_C.types} @"),
    "awk": Dialect("di ouxX feEgG c s"),
    "java-printf": _MIXING._replace(
        types="doxX feEgGaA cC sSbBhH tT",
        flags="[-+ #0,(]*+(?=[0-9.]*[doxXfeEgGaA])|[-#]*",  # most are only for numbers
        conversion="[tT][HIklMSLNpzZsQBbhAaCYyjmdeRTrDFc]|[^tT]?",
        literals="%n",
    ),
    "javascript": _STARLESS._replace(types="dboxX f c s j", flags="[-+ 0I]*"),
    "lua": _STARLESS._replace(types="diouxX feEgGaA c s q", key="", flags="", literals=""),
    "object-pascal": _MIXING._replace(types="dDuUxX fFeEgGmMnN sS pP", key="[0-9]:", flags="-?"),
    "perl": Dialect("di ouxXb feEFgG c s p n", length="ll?|[hLqV]", is_sized=True, may_mix=True),
    "php": _MIXING._replace(types="dbouxX fe c s", flags="(?:[- 0]|'.)*", length="l"),
    "python": Dialect("diouxX feEgG c sr", key=r"\((?:[^()]|\([^()]*\))*\)", length="[hlL]"),
    "tcl": Dialect("di ouxX feEgG c s", length="[hl]"),
}

# What the dialects have in common, with Go's verbs and Ruby's %<name>d. A space is no flag here.
_ANY = _C._replace(
    key=rf"{_NUMBER}|\(\w+\)|<\w+>",
    flags="[-+#0'I]*",
    width=f"{_STAR}|[0-9]{{0,3}}",
    conversion="[sdiuxXofFeEgGcp@rvqtw]",
).pattern
_ANY_TYPE = dict.fromkeys("diuxXo", "d") | dict.fromkeys("fFeEgG", "f")
_GO_INDEX = re.compile(r"%([-+#0-9.]*)\[([1-9][0-9]?)\]")
POSSIBLE_PRINTF = re.compile(f"%%|{_ANY}")
# Not "100%sure", nor the "%20de" of an address.
_LIKELY_PRINTF = re.compile(rf"%%|(?<!\d){_ANY}(?![a-z]|(?<=%\w\w)\w*%)")


def guessed_arguments(text: str, pattern: re.Pattern[str] = _LIKELY_PRINTF) -> set[Argument]:
    """ "%2$d of %1$s" has those of "%s has %d". Flags and widths are the translator's to change."""
    arguments, taken = set[Argument](), 0
    numbered = _GO_INDEX.sub(r"%\2$\1", text) if "[" in text else text
    for key, width, precision, _, conversion in pattern.findall(numbered):
        if conversion:
            taken += 1 + f"{width}{precision}".count("*")
            is_named = key.startswith(("(", "<"))
            type_ = "" if is_named else _ANY_TYPE.get(conversion, conversion)
            arguments.add((key if is_named else int(key.rstrip("$") or taken), type_))
    return arguments


def _printf(text: str, dialect: Dialect) -> Iterator[Argument]:
    """Every percent sign starts a directive. One that is malformed raises ValueError."""
    taken, has_keys = 0, False
    for found in re.finditer(f"%%|{dialect.pattern}", text, re.DOTALL):
        key, width, precision, length, conversion = found.groups("")
        if found[0] == "%%" or (conversion and conversion in dialect.literals):
            continue
        stars = [(star.lstrip(".*"), "d") for star in (width, precision) if "*" in star]
        for own, type_ in (*stars, (key, _type_of(length, conversion, dialect))):
            taken += not own
            has_keys |= bool(own)
            yield _argument_key(own) if own else taken, type_
    if taken and has_keys and not dialect.may_mix:
        raise ValueError("only some directives name their argument")


def _argument_key(key: str) -> Hashable:
    if key.endswith(":"):  # Pascal counts from 0
        return int(key[:-1]) + 1
    return int(key[:-1]) if key.endswith("$") else key


def _type_of(length: str, conversion: str, dialect: Dialect) -> str:
    if macro := _INTTYPES.fullmatch(conversion):
        conversion, length = macro.groups()
    for group in dialect.types.split():
        if conversion and conversion[0] in group:
            type_ = length + group[0] if dialect.is_sized else group[0]
            return _C_SYNONYMS.get(type_, type_)
    raise ValueError(f"no such conversion: {conversion}")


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
    **{name: partial(_printf, dialect=own) for name, own in DIALECTS.items()},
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
    return first == second and guessed_arguments(one) == guessed_arguments(other)
