"""Format fields, which a program fills in: printf's, Qt's, those in braces, and variables."""

import re
from collections.abc import Hashable

from corank_tools.checks.rules.context import CheckContext
from corank_tools.checks.rules.messages import (
    has_plural_forms,
    icu_arguments,
    is_icu,
    parsed_icu,
    plural_forms,
)
from corank_tools.text import printf
from corank_tools.text.locales import puts_percent_first

Fields = set[Hashable]

_DATE_FORMAT = re.compile(r"(?<![%\d])%[-_0^EO]?[YyBbHMAaZTRD](?![A-Za-z])")
_SAME_TYPE = dict.fromkeys("diuxXo", "d") | dict.fromkeys("fFeEgG", "f")
_QT = re.compile(r"(?<![\d%])%L?([1-9]\d?)(?![\d$]|[.,]\d|\.?[hl]*[sdiuxXfgc]\b)")
BRACED = re.compile(
    r"(?<!\\[xu])[$%]?\{\{? ?((?:\w[\w.]*)?)(?:![rsa])?(?::[^{}\s]{0,20})? ?\}\}?", re.ASCII
)
# Not the "$US" of a price.
_VARIABLE = re.compile(
    r"(?<![\w$])(?<!\d\s)\$(?![A-Z]{2,3}\b)[A-Za-z_]\w+|(?<![\w%])%[A-Za-z_]\w{2,}%(?!\w)", re.ASCII
)
_MOST_FIELDS = 20
_ICU_KINDS = ("plural", "selectordinal", "select")


def printf_fields(text: str, pattern: re.Pattern[str] = printf.LIKELY) -> Fields:
    """Each with its argument, so "%2$d of %1$s" has those of "%s has %d", and "%d of %s" not."""
    fields: Fields = set()
    taken = 0
    # Flags and widths are the translator's to change.
    for each in printf.directives_in(text, pattern):
        if kind := each.conversion:
            taken += 1 + len(each.stars)
            fields.add(each.name or (int(each.number or taken), _SAME_TYPE.get(kind, kind)))
    return fields


def braced_fields(text: str) -> Fields:
    """ "{} {}" has those of "{0} {1}"."""
    fields: Fields = set()
    unnamed = 0
    for found in BRACED.finditer(text):
        braces = found[0].count("{"), found[0].count("}")
        fields.add((found[0][0], min(braces), found[1] or str(unnamed)))
        unnamed += not found[1]
    return fields


def _keeps_printf(source: str, text: str) -> bool:
    if not (wanted := printf_fields(source)) or _DATE_FORMAT.search(source):
        return True
    # A field may run into the letters of an ending, as in the German "%ss Profil".
    loosely = printf_fields(text, printf.POSSIBLE)
    return wanted in (printf_fields(text), loosely) or loosely == printf_fields(
        source, printf.POSSIBLE
    )


def _keeps_qt(source: str, text: str, context: CheckContext) -> bool:
    if not (wanted := set(_QT.findall(source))):
        return True
    language = context.source_language
    if puts_percent_first(language) or (language is None and "1" not in wanted):
        return True  # they are percentages
    kept = set(re.findall(r"%L?(\d+)", text)) | set(re.findall(r"(?<![%\d])(\d+)\s?%(?!\d)", text))
    return wanted <= kept and set(_QT.findall(text)) <= set(re.findall(r"\d+", source))


def _keeps_fields(source: str, text: str, context: CheckContext) -> bool:
    if "%" in source and not (_keeps_printf(source, text) and _keeps_qt(source, text, context)):
        return False
    if "{" in source and (wanted := braced_fields(source)) and braced_fields(text) != wanted:
        return False
    unbraced = text.replace("${", "$")
    return all(variable in unbraced for variable in _VARIABLE.findall(source))


def _keeps_all_but_one(source: str, text: str, context: CheckContext) -> bool:
    fields = (*printf.POSSIBLE.finditer(source), *BRACED.finditer(source), *_QT.finditer(source))
    rests = (source[: found.start()] + source[found.end() :] for found in fields[:_MOST_FIELDS])
    return any(_keeps_fields(rest, text, context) and _adds_none(rest, text) for rest in rests)


def _adds_none(source: str, text: str) -> bool:
    return all(find(text) <= find(source) for find in (printf_fields, braced_fields))


def _icu_fields(text: str) -> Fields | None:
    """Plural branches are each language's own, but a program picks the others by their keys."""
    if (message := parsed_icu(text)) is None:
        return None
    fields: Fields = set()
    for argument in icu_arguments(message):
        fields.add(argument["name"])
        kind = argument.get("type")
        if kind in _ICU_KINDS:
            keys = argument["options"].keys() - {"zero", "one", "two", "few", "many", "other"}
            fields |= {(argument["name"], kind, key) for key in keys if key[0] != "="}
        elif kind not in (None, "number", "date", "time", "spellout", "ordinal", "duration"):
            fields.add((argument["name"], kind))
    return fields


def keeps_fields(context: CheckContext, text: str) -> bool:
    source = context.tagged_source
    if is_icu(source):
        wanted, found = _icu_fields(source) or set(), _icu_fields(text)
        # A language may need no branch for a gender, but no program will pick one that is new.
        names = {field for field in wanted if type(field) is str}
        return found is not None and names <= found <= wanted
    if context.may_spell_number and _keeps_all_but_one(source, text, context):
        return True
    if not has_plural_forms(source):
        return _keeps_fields(source, text, context)
    # The forms for one or two may spell their number out, so any form may stand for the general.
    general, forms = plural_forms(source)[-1], plural_forms(text)
    if any(_keeps_fields(general, form, context) for form in forms):
        return braced_fields(" ".join(forms)) <= braced_fields(source)
    return _keeps_fields(source, text, context)
