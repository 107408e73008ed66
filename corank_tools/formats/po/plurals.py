"""A catalogue's rule for plurals: how many forms a message has, and for which numbers."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from corank_tools.core.errors import RecordError
from corank_tools.text.languages import language_of

_STATED = re.compile(r"nplurals\s*=\s*([0-9]{1,2})\s*;\s*plural\s*=\s*([^;\n]+)")
_NUMBERS = range(1001)  # those that msgfmt tries
MANY_NUMBERS = 5  # msgfmt lets a form for fewer than this spell its number out


class Rule(NamedTuple):
    expression: str
    numbers: tuple[tuple[int, ...], ...]  # of each form; one for fractions or millions has none

    def __str__(self) -> str:
        return f"nplurals={self.size}; plural={self.expression};"

    @property
    def size(self) -> int:
        return len(self.numbers)

    def may_spell_out(self, form: int) -> bool:
        """Whether this form may say "one file", with no field for the number."""
        return self.size > 1 and len(self.numbers[form]) < MANY_NUMBERS


@lru_cache(64)
def parsed_rule(stated: str) -> Rule | None:
    """None if no rule is stated, as with a template's "nplurals=INTEGER"."""
    import gettext

    if not stated.strip() or "EXPRESSION" in stated:
        return None
    try:
        if not (found := _STATED.search(stated)):
            raise ValueError("expected nplurals=N; plural=EXPRESSION;")
        size, form_of = int(found[1]), gettext.c2py(found[2])
        forms = list(map(form_of, _NUMBERS))
        if not 0 <= min(forms) <= max(forms) < size:
            raise ValueError(f"it does not keep to its {size} forms")
    except (ValueError, ArithmeticError, SyntaxError) as error:
        raise RecordError(f"cannot read the rule for plurals, {stated!r}: {error}") from None
    numbers = (tuple(n for n in _NUMBERS if forms[n] == form) for form in range(size))
    return Rule(found[2].strip(), tuple(numbers))


ENGLISH = Rule("(n != 1)", ((1,), tuple(n for n in _NUMBERS if n != 1)))  # gettext's default


@lru_cache(64)
def rule_of_language(code: str | None) -> Rule | None:
    from babel.messages.plurals import PLURALS

    if (language := language_of(code)) is None:
        return None
    for name in (language.tag.replace("-", "_"), language.tag.partition("-")[0], language.base):
        if name in PLURALS:
            return parsed_rule("nplurals={}; plural={};".format(*PLURALS[name]))
    return None


def fitted(rule: Rule, language: str | None) -> Rule:
    """Replace English's rule, left by an engine, if the language needs another.

    Any other rule is the project's choice: French has three in common use.
    """
    own = rule_of_language(language)
    if own is None or rule.numbers != ENGLISH.numbers:
        return rule
    has_several_plurals = sum(any(n > 2 for n in numbers) for numbers in own.numbers) > 1
    return own if own.size == 1 or has_several_plurals else rule


@lru_cache(64)
def matching_forms(wanted: Rule, given: Rule) -> tuple[int, ...]:
    """For each wanted form, the given form that serves most of its numbers."""
    if wanted.numbers == given.numbers:
        return tuple(range(wanted.size))
    form_of = {n: form for form, numbers in enumerate(given.numbers) for n in numbers}
    return tuple(
        Counter(form_of[n] for n in reversed(numbers or _NUMBERS[-1:])).most_common(1)[0][0]
        for numbers in wanted.numbers
    )
