"""Strings whose flags declare their format: whether msgfmt --check would pass a translation.

The checks and the export of catalogues both ask. Where in doubt, the answer is no.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable

from corank_tools.text import printf

_SAME_TYPE = str.maketrans("ioxXFeEgG", "duuufffff")
# These can number their fields.
_LIKE_C = {"c", "objc", "awk", "javascript", "perl", "php", "tcl", "go"}
_BRACES = r"\{\{|\}\}|\{[^{}]*\}|[{}]"
_FIELDS = {
    "python-brace": _BRACES,
    "perl-brace": r"\{\w+\}",
    "csharp": _BRACES,
    "java": r"\{\d+(?=[,}])|\{",
    "sh": r"\$\{[^{}]*\}|\$\w*",
    "qt": r"%L?[0-9]{1,2}",
    "kde": r"%[0-9]+",
}
_GO_INDEX = re.compile(r"%([-+# 0-9.]*)\[([0-9]+)\]")
_JAVA_QUOTATION = re.compile("'[^']*'?")  # it need not be closed, and hides any field within
_ANY_FIELD = r"%[{<(]\w+[})>]\w?|%[-+#0-9.$*]*[a-z]?.?|~[^A-Za-z]{0,9}.?|\{[^{}]*\}"


def complaint(source: str, text: str, flags: Iterable[str], may_omit: bool = False) -> str | None:
    """`may_omit` is for a plural form that may spell its number out."""
    if source.startswith("\n") != text.startswith("\n"):
        return "only one of the source and the text starts with a line break"
    if source.endswith("\n") != text.endswith("\n"):
        return "only one of the source and the text ends with a line break"
    return broken_format(source, text, flags, may_omit)


def is_format_flag(flag: str) -> bool:
    """ICU's and Fluent's messages have parsers of their own."""
    return flag.endswith("-format") and not flag.startswith(
        ("no-", "impossible-", "ignore-", "icu-", "fluent")
    )


def broken_format(source: str, text: str, flags: Iterable[str], may_omit: bool) -> str | None:
    for flag in flags:
        if is_format_flag(flag):
            kind = flag.removesuffix("-format").removeprefix("possible-")
            wanted, given = _fields(source, kind), _fields(text, kind)
            if given != wanted and not (may_omit and _omits_harmlessly(wanted, given, kind)):
                return f"its {flag} fields are not the source's"
    return None


def has_same_fields(one: str, other: str) -> bool:
    return all(_fields(one, kind) == _fields(other, kind) for kind in ("python", "python-brace"))


def _fields(text: str, kind: str) -> set[Hashable]:
    if kind == "go":
        text = _GO_INDEX.sub(r"%\2$\1", text)
    elif kind == "java":
        text = _JAVA_QUOTATION.sub("", text.replace("''", ""))
    if kind in _LIKE_C or kind == "python":
        return _printf_fields(text, kind)
    found = re.findall(_FIELDS.get(kind, _ANY_FIELD), text)
    if kind not in _FIELDS:  # their order may matter
        return set(enumerate(found))
    counts = Counter(field for field in found if field not in ("{{", "}}"))
    return {(field, count if field == "{}" else 1) for field, count in counts.items()}


def _printf_fields(text: str, kind: str) -> set[Hashable]:
    """Each argument's name or number, with its type. Whatever is malformed is there as a string."""
    fields, taken, is_numbered = set[Hashable](), 0, False
    for directive in printf.directives_in(text, printf.DECLARED):
        number, name, flags, width = directive[:4]
        conversion = directive.length + directive.conversion
        is_foreign = (number or flags.strip("-+ #0")) if kind == "python" else name
        if is_foreign or not conversion or ("I" in flags and kind != "c"):
            fields.add("malformed")
        if conversion == "%" or (conversion == "m" and kind == "c"):
            fields.update(["malformed"] if number or name or flags or width else [])
            continue
        stars = [(place, "d") for place in directive.stars]
        for place, type_ in (*stars, (number, conversion.translate(_SAME_TYPE))):
            taken += not (place or name)
            is_numbered |= bool(place or name)
            fields.add((name or int(place or taken), type_))
    return fields | {"mixed"} if taken and is_numbered else fields


def _omits_harmlessly(wanted: set[Hashable], given: set[Hashable], kind: str) -> bool:
    """A field with a name may go. Of those in a row, only the last may, and in Python none."""
    if not given <= wanted:
        return False
    kept, lost = (
        [field[0] for field in fields if type(field) is tuple and type(field[0]) is int]
        for fields in (given, wanted - given)
    )
    if kind in _FIELDS:
        return kind not in ("qt", "kde") or len(wanted - given) == 1
    return not lost or (kind in _LIKE_C and max(kept, default=0) < min(lost))
