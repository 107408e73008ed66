"""Format fields, which a program fills in: printf's, Qt's, those in braces, and variables."""

import re
from collections import Counter
from collections.abc import Hashable

from corank_tools.checks.rules import messages
from corank_tools.checks.rules.context import CheckContext
from corank_tools.core.records import field, strings_in
from corank_tools.text.format_strings import (
    POSSIBLE_PRINTF,
    broken_format,
    declared_formats,
    guessed_arguments,
)
from corank_tools.text.languages import puts_percent_first

# Of strftime, which a translator may rearrange, or a program's own, as GCC's %qD is.
_FOREIGN_DIRECTIVE = re.compile(r"(?<![%\d])%[-_0^EOq]?[YyBbHMAaZTRD](?![A-Za-z])")
_STRING = re.compile(r"%(?:\d+\$|\[\d+\])?s")
_LISP = re.compile(r"(?<![\w~])~[AaSsDd]\b")
_QT = re.compile(r"(?<![\d%])%L?([1-9]\d?)(?![\d$]|[.,]\d|\.?[hl]*[sdiuxXfgc]\b)")
# Also i18next's {{- name}} and {{name, number}}.
BRACED = re.compile(
    r"(?<!\\[xu])[$%]?\{(?:\{-?)? ?((?:\w[\w.]*)?)(?:![rsa])?(?::[^{}\s]{0,20})?"
    r"(?:,[^{}]{1,60}(?=\}\}))? ?\}\}?",
    re.ASCII,
)
# i18next's $t(key), $name and %name%, but not the "$US" or "$US40" of a price.
_VARIABLE = re.compile(
    r"\$t\([\w.:-]+[,)]|(?<![\w$])(?<!\d\s)\$(?![A-Z]{1,3}(?:\b|\d))[A-Za-z_]\w+"
    r"|(?<![\w%])%[A-Za-z_]\w{2,}%(?!\w)",
    re.ASCII,
)
# The sign in "3 %.Le" or "20 %d'eau", but not in "Page 1 %s".
_PERCENTAGE = re.compile(r"(?<=\d)\s?%(?![sd]\b(?!['’])|\(\w+\)|\d\$)")
_MOST_FIELDS = 20


def is_program_string(context: CheckContext) -> bool:
    """Whether it is from a catalogue or a job, or clearly has fields. If not, it is prose."""
    source, keys = context.tagged_source, context.record.keys()
    if not keys.isdisjoint(("flags", "plural", "resname")) or keys >= {"file", "doc"}:
        return True
    if "{" in source or _VARIABLE.search(source):
        return True
    # Qt counts from %1, so a lone %40 is a percentage.
    return "1" in _QT.findall(source) or bool(guessed_arguments(_PERCENTAGE.sub("", source)))


def braced_fields(text: str) -> set[Hashable]:
    """ "{} {}" has those of "{0} {1}"."""
    fields, unnamed = set[Hashable](), 0
    for found in BRACED.finditer(text):
        if found[0].startswith("{{") and found[0].endswith("}}"):
            fields.add(found[0])  # some programs replace the exact string, with its spaces
        else:
            fields.add((found[0][0], found[1] or str(unnamed)))
            unnamed += not found[1]
    return fields


def _keeps_printf(source: str, text: str) -> bool:
    if not (wanted := guessed_arguments(source)):
        return True
    if _FOREIGN_DIRECTIVE.search(source):  # then only %s is sure to take an argument
        return len(_STRING.findall(text)) >= len(_STRING.findall(source))
    # A field may run into the letters of an ending, as in the German "%ss Profil".
    possible = guessed_arguments(text, POSSIBLE_PRINTF)
    if wanted in (guessed_arguments(text), possible):
        return True
    return possible == guessed_arguments(source, POSSIBLE_PRINTF)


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
    if "~" in source and len(_LISP.findall(text)) < len(_LISP.findall(source)):
        return False
    unbraced = text.replace("${", "$")
    return all(variable in unbraced for variable in _VARIABLE.findall(source))


def _keeps_all_but_one(source: str, text: str, context: CheckContext) -> bool:
    fields = (*POSSIBLE_PRINTF.finditer(source), *BRACED.finditer(source), *_QT.finditer(source))
    rests = (source[: found.start()] + source[found.end() :] for found in fields[:_MOST_FIELDS])
    return any(_keeps_fields(rest, text, context) and _adds_none(rest, text) for rest in rests)


def _adds_none(source: str, text: str) -> bool:
    return all(find(text) <= find(source) for find in (guessed_arguments, braced_fields))


def _keeps_any_form(context: CheckContext, text: str) -> bool:
    source = context.tagged_source
    if context.may_spell_number and _keeps_all_but_one(source, text, context):
        return True
    if not messages.has_plural_forms(source):
        return _keeps_fields(source, text, context)
    # The forms for one or two may spell their number out, so any form may stand for the general.
    general, forms = messages.plural_forms(source)[-1], messages.plural_forms(text)
    if any(_keeps_fields(general, form, context) for form in forms):
        return braced_fields(" ".join(forms)) <= braced_fields(source)
    return _keeps_fields(source, text, context)


def _fields_as_written(text: str) -> Counter[str]:
    patterns = POSSIBLE_PRINTF, BRACED, _QT, _LISP, _VARIABLE
    return Counter(found[0] for pattern in patterns for found in pattern.finditer(text))


def _difference(source: str, text: str) -> str | None:
    """Which fields were lost or added, for the person who has to repair it."""
    wanted, found = _fields_as_written(source), _fields_as_written(text)
    changes = {"lacks": wanted - found, "adds": found - wanted}
    return " and ".join(f"{how} {' '.join(own)}" for how, own in changes.items() if own) or None


def broken_fields(context: CheckContext, text: str) -> str | None:
    source, record = context.tagged_source, context.record
    flags = strings_in(record.get("flags"))
    if declared_formats(source, flags):
        # A program gives every plural form the arguments of the plural.
        plural = source if "msgid" in record else field(record, "plural.msgid_plural", source)
        sources = {source, str(plural)}
        details = [broken_format(each, text, flags, context.may_spell_number) for each in sources]
        if all(details):
            return _difference(source, text) or min(filter(None, details))
        has_two_kinds = "{" in source and guessed_arguments(source)  # a flag may declare only one
        if "plural" in record or not has_two_kinds:
            return None
    if messages.is_icu(source) or ("icu-message-format" in flags and messages.parsed_icu(source)):
        return messages.broken_icu(source, text, context.stated_languages[1])
    if messages.is_fluent(source):
        return messages.broken_fluent(source, text)
    if any(flag.startswith("no-") and flag.endswith("-format") for flag in flags):
        return None
    if _keeps_any_form(context, text):
        return None
    return _difference(source, text) or "its fields are in another order"
