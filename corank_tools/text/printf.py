"""printf's directives: in each language's dialect, and in a string whose language is not known."""

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

Argument = tuple[Hashable, str]  # its name or number, and its type

_STAR = r"\*(?:[1-9][0-9]{0,3}\$)?"
_NUMBER = r"[1-9][0-9]{0,3}\$"
_C_SYNONYMS = {"lf": "f", "llf": "Lf", "C": "lc", "S": "ls", "Zd": "zd", "Zo": "zo"}
_C_SYNONYMS |= {"Ld": "lld", "qd": "lld", "Lo": "llo", "qo": "llo"}
_INTTYPES = re.compile(r"<PRI([diouxX])(\w+)>")  # as gettext writes the macros of inttypes.h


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
POSSIBLE = re.compile(f"%%|{_ANY}")
# Not "100%sure", nor the "%20de" of an address.
LIKELY = re.compile(rf"%%|(?<!\d){_ANY}(?![a-z]|(?<=%\w\w)\w*%)")


def guessed_arguments(text: str, pattern: re.Pattern[str] = LIKELY) -> set[Argument]:
    """ "%2$d of %1$s" has those of "%s has %d". Flags and widths are the translator's to change."""
    arguments, taken = set[Argument](), 0
    for key, width, precision, _, conversion in pattern.findall(_GO_INDEX.sub(r"%\2$\1", text)):
        if conversion:
            taken += 1 + f"{width}{precision}".count("*")
            is_named = key.startswith(("(", "<"))
            type_ = "" if is_named else _ANY_TYPE.get(conversion, conversion)
            arguments.add((key if is_named else int(key.rstrip("$") or taken), type_))
    return arguments


def arguments(text: str, dialect: Dialect) -> Iterator[Argument]:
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
