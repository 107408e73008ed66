"""Output that was never translated. The checks and worker-report share this rule."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from statistics import fmean

from corank_tools.checks.rules.context import Check, CheckContext
from corank_tools.checks.rules.fields import is_program_string
from corank_tools.checks.rules.placeholders import without_placeholders
from corank_tools.text._scan import Scan
from corank_tools.text._tokenize import space_words
from corank_tools.text.identification import are_one_standard, identify
from corank_tools.text.languages import Language
from corank_tools.text.scripts import is_off_script
from corank_tools.text.signs import scan, sign
from corank_tools.text.tokenizers import lowercase_words
from corank_tools.text.word_lists import word_list

# Addresses, handles, paths and identifiers are the same in every language.
_CODE = re.compile(r"(?<!\S)(?:[@#/-]\S+|\S*?(?:://|\w[@_=\\]\w|[a-z]\.[a-z]{2}|\w\(\))\S*)")
_CODE_SIGN = sign(r"\s[@#/-]\S", "://", r"\w[@_=\\]\w", r"[a-z]\.[a-z][a-z]", r"\(\)")
_SHELL_SYNTAX = re.compile(r"(?:^|[\s\[])(?:--?[A-Za-z]|&&|\||\.{0,2}/\w|\$\w)")
_LATER_WORD = re.compile(r"(?<=\W)[^\W\d]{2,}")
_COPY_SHARE = 0.9
_PROSE_WORDS = 3
_HEADLINE_WORDS = 6  # few names are as long
_FUNCTION_WORD_ZIPF = 6.0  # such as "the", "not" and "this"
_PROGRAM_ZIPF = 3.7
_SAME_LANGUAGE_ZIPF_GAP = 0.3


def translatable_words(text: str) -> list[str]:
    signs = scan(bare := without_placeholders(text)).signs
    words = lowercase_words(_CODE.sub(" ", bare) if signs & _CODE_SIGN else bare).split()
    return [word for word in words if word.isalpha() or not any(map(str.isdigit, word))]


def ordinary_words(text: str, words: list[str]) -> list[str]:
    """The words that are not names: those in lower case, or in a script with no case."""
    as_written = set(space_words(text, False).split())
    return [word for word in words if word in as_written]


@cache
def _slack(source_words: int) -> int:
    """A word may be lost or added at either end, even of a short source, but none translated."""
    return int((1 - _COPY_SHARE) * source_words + 1e-9) or source_words > _PROSE_WORDS


def _has_few_new_words(context: CheckContext, text: Scan) -> bool:
    source = context.source_scan
    slack = _slack(source.words)
    return abs(text.words - source.words) <= slack and text.without(source).distinct_words <= slack


def _is_copy(words: list[str], source: list[str]) -> bool:
    slack = _slack(len(source))
    if abs(len(words) - len(source)) > slack or len({*words}.difference(source)) > slack:
        return False
    kept = len({*words}.intersection(source))
    if len({*words}) < len(words):  # a repeated word may be kept several times
        kept = (Counter(words) & Counter(source)).total()
    return kept >= _COPY_SHARE * len(source) or kept == len(words)


def copies_source(context: CheckContext) -> Iterator[int]:
    """The text repeats the source, which has words that called for translation."""
    source = context.source_words
    copies = {i for i, words in enumerate(context.words) if source and _is_copy(words, source)}
    if copies and _needs_translating(context, copies):
        wanted = set(translatable_words(context.source))
        # Among many options and file names, one translated word may be all that there was to do.
        for index in copies:
            text = context.texts[index]
            is_recased = _has_new_capitals(text, context.source) and is_program_string(context)
            new = set(translatable_words(text)) - wanted
            if not is_recased and len(new) <= (1 - _COPY_SHARE) * len(wanted):
                yield index


def _has_new_capitals(text: str, source: str) -> bool:
    """Where the words are alike, "Version" for "version" may be all that there was to translate."""
    lower = {word for word in _LATER_WORD.findall(source) if word.islower()}
    raised = lower & {word.lower() for word in _LATER_WORD.findall(text) if word.istitle()}
    return bool(raised) and raised < lower


def has_function_word(words: list[str], language: str | None) -> bool:
    """True for a language with no word list, where any word might be one."""
    listed = word_list(language, "small")
    longer = [word for word in words if len(word) > 1]
    return listed is None or max(listed.zipfs(longer), default=0) >= _FUNCTION_WORD_ZIPF


def _is_command(source: str, words: list[str]) -> bool:
    """Such as "npm install express": no capital, no full stop, and no function word."""
    if not source.isascii() or source[0].isupper() or source[-1] in ".?!":
        return False
    english = word_list("en", "small")
    if english is None or has_function_word(source.split(), "en"):
        return False
    if _SHELL_SYNTAX.search(source):
        return True
    # A program's name, which is seldom a common word, and then English.
    program, *arguments = english.zipfs(words)
    is_english = not arguments or 2 * sum(map(bool, arguments)) >= len(arguments)
    return len(source.split()) < _HEADLINE_WORDS and program < _PROGRAM_ZIPF and is_english


def _suits_target(words: list[str], source_language: str | None, target: Language) -> bool:
    """Whether the source could be in the target language as it is."""
    if source_language != target.base and are_one_standard(source_language, target.base):
        return True
    if len(words) >= _PROSE_WORDS and identify(" ".join(words)) == target.base:
        return True
    ours, theirs = word_list(target.base, "small"), word_list(source_language, "small")
    if ours is None or theirs is None:
        return False
    return fmean(theirs.zipfs(words)) - fmean(ours.zipfs(words)) < _SAME_LANGUAGE_ZIPF_GAP


def _needs_translating(context: CheckContext, copies: set[int]) -> bool:
    words, target = translatable_words(context.source), context.target
    words = [word for word in words if len(word) > 1 or not word.isascii()]
    if not words or context.is_monolingual or _is_command(context.source, words):
        return False
    if target and is_off_script("".join(words), target):
        if ordinary_words(context.source, words):
            return len(words) > 1 or not words[0].isascii()
    elif target and _suits_target(words, context.source_language, target):
        return False
    others = [set(context.words[index]) for index in context.panel(copies)]
    dropped = [word for word in words if 2 * sum(word in own for own in others) <= len(others)]
    ordinary = ordinary_words(context.source, dropped)
    if 2 * len(dropped) < len(words):
        return False  # the others keep it too
    if len(words) == 1:  # a loan word, unless the others are in another script
        return bool(others) and not words[0].isascii() and all("".join(r).isascii() for r in others)
    is_long_enough = bool(others) or min(len(context.source.split()), len(words)) >= _PROSE_WORDS
    if 2 * len(ordinary) >= len(words) and is_long_enough:
        return True
    # A headline has capitals as a product's name has, but it has function words too.
    return len(dropped) >= _HEADLINE_WORDS and has_function_word(words, context.source_language)


COPIES_SOURCE = Check("copies-source", "repeats the source", 10, copies_source, _has_few_new_words)
