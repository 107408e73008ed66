"""What a translation must carry over as it is: fields, tags, addresses and a final newline."""

import re
from collections.abc import Callable, Iterator

from corank_tools.checks.rules.context import ALIKE, CheckContext
from corank_tools.checks.rules.fields import (
    BRACED,
    keeps_fields,
    printf_fields,
)
from corank_tools.checks.rules.messages import has_plural_forms, is_icu
from corank_tools.checks.rules.tags import TAG, keeps_tags, tags_in
from corank_tools.text import printf

_MAY_HAVE_ANY = re.compile("[%{<$]")
ADDRESS = re.compile(
    r"(?:\b(?:https?|ftp)://|\bwww\.)[\w./?#=&%+~:@-]*[\w/]|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]*\w",
    re.ASCII,
)


def without_placeholders(text: str) -> str:
    for pattern in (TAG, BRACED, printf.POSSIBLE) if _MAY_HAVE_ANY.search(text) else ():
        text = pattern.sub(" ", text)
    return text


def placeholders(context: CheckContext) -> Iterator[int]:
    source = context.tagged_source
    if _MAY_HAVE_ANY.search(source):
        has_wordings = is_icu(source) or has_plural_forms(source)
        for place, text in enumerate(context.tagged_texts):
            if has_wordings:  # each repeats the tags, and a language may have more of them
                has_tags = set(tags_in(text)) == set(tags_in(source))
            else:
                has_tags = keeps_tags(source, text)
            if not (has_tags and keeps_fields(context, text)):
                yield place
    if "://" in source or "www." in source or "@" in source:
        yield from _changed_addresses(context)
    if source.endswith("\n"):
        yield from _lost_newlines(context)


def _changed_addresses(context: CheckContext) -> Iterator[int]:
    """Translators do link to a page in their own language, so a rival must show the right one."""
    wanted = [address.lower().rstrip("/") for address in ADDRESS.findall(context.source)]

    def keeps_all(text: str) -> bool:
        unspaced = "".join(text.lower().split())  # as it would be but for a tokenizer
        return all(address in unspaced for address in wanted)

    return _unlike_a_rival(context, keeps_all)


def _lost_newlines(context: CheckContext) -> Iterator[int]:
    """A line of a corpus may keep its newline by accident. A program's message needs it."""
    if printf_fields(context.source):
        return (i for i, text in enumerate(context.tagged_texts) if not text.endswith("\n"))
    return _unlike_a_rival(context, lambda text: text.endswith("\n"))


def _unlike_a_rival(context: CheckContext, is_right: Callable[[str], bool]) -> Iterator[int]:
    """The texts that fail the test, though one that says much the same passes it."""
    wrong = {place for place, text in enumerate(context.tagged_texts) if not is_right(text)}
    right = context.panel(wrong)
    for place in wrong:
        if any(context.likeness_of(place, rival) >= ALIKE for rival in right):
            yield place
