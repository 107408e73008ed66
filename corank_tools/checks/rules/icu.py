"""Whether a translation of an ICU message still works."""

from collections.abc import Hashable
from typing import Any

from corank_tools.checks.rules.messages import icu_arguments, parsed_icu
from corank_tools.text.locales import plural_categories

_ICU_KINDS = ("plural", "selectordinal", "select")
Fields = set[Hashable]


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


def _plurals(text: str) -> dict[str, dict[str, Any]]:
    arguments = icu_arguments(parsed_icu(text) or [])
    return {each["name"]: each for each in arguments if each.get("type") == "plural"}


def _shows_number(plural: dict[str, Any]) -> bool:
    """The parser gives # as an argument of the plural's own name."""
    return any(each["name"] == plural["name"] for each in icu_arguments(plural["options"]["other"]))


def _lacking_forms(plural: dict[str, Any], language: str | None) -> set[str]:
    """Where whole numbers never take ``other``, that branch can stand in for ``many``."""
    wanted = plural_categories(language)
    needed = {"few", "many"} if "other" in wanted else {"few"}
    return needed.intersection(wanted).difference(plural["options"])


def broken_icu(source: str, text: str, language: str | None) -> str | None:
    wanted, found = _icu_fields(source) or set(), _icu_fields(text)
    if found is None:
        return "it is no valid ICU message"
    # A language may need no branch for a gender, but no program will pick one that is new.
    if lost := {field for field in wanted if type(field) is str} - found:
        return f"lacks {{{min(lost)}}}" + ", perhaps behind an apostrophe" * ("'{" in text)
    if not found <= wanted:
        return "it has an argument or a branch that the source lacks"
    own = _plurals(text)
    for name, plural in _plurals(source).items():
        if name in own and own[name].get("offset", 0) != plural.get("offset", 0):
            return f"lacks offset:{plural.get('offset', 0)}"
        if name in own and _shows_number(plural):
            if not _shows_number(own[name]):
                return "lacks # in the branch other"
            if forms := _lacking_forms(own[name], language):
                return f"lacks the plural form {min(forms)}"
    return None
