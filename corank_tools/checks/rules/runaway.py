"""Output that says nothing, goes round in circles or does not stop."""

import re
from collections.abc import Iterator

from corank_tools.checks.rules.context import Check, CheckContext
from corank_tools.core.limits import MAX_TOKENS
from corank_tools.text.metrics._sequences import longest_loops
from corank_tools.text.metrics._texts import Texts, comparable
from corank_tools.text.tokenizers import lowercase_tokens, lowercase_words, tokenize_any_script

_MAX_CHARACTERS = 20 * MAX_TOKENS
_KEPT_CHARACTERS = 2_000
_SLACK = 60  # characters; short texts vary far more than long ones
_TIMES_SOURCE, _TIMES_OTHERS, _TIMES_ALONE = 3, 2, 4
_LOOP_TIMES, _LONG_UNIT = 3, 8
_LOOP_WORDS = 5
_LOOP_SHARE = 0.2
_ECHO_MARGIN = 1.5  # a phrase that the source repeats may be longer in translation
_DRAWN_OUT = re.compile(r"([^\W\d_])\1{3}")


def is_past_limit(text: str) -> bool:
    """Whether the text is too long for the metrics."""
    if len(text) <= MAX_TOKENS // 2:
        return False
    counts = (len(tokenize(text).split()) for tokenize in (tokenize_any_script, lowercase_tokens))
    return len(text) > _MAX_CHARACTERS or max(counts) > MAX_TOKENS


def within_limit(text: str) -> str:
    """The text, or the start of one that has run away."""
    return text.strip()[:_KEPT_CHARACTERS] if is_past_limit(text) else text


def empty(context: CheckContext) -> Iterator[int]:
    """The text has no letter or digit, though the source or, with none, another text has."""
    has_source = context.record.get("source") is not None
    if context.is_pair and has_source and not context.tagged_source.strip():
        yield from (
            index for index, words in enumerate(context.words) if words
        )  # the source is blank
    if not (context.source_words if context.source else any(context.words)):
        return
    for index, text in enumerate(context.texts):
        # One word may be a sign in another language: "(C)" is "©", and "and" is "&".
        is_sign = len(context.source_words) == 1 and text.strip(" \n.?…-")
        if not (context.words[index] or is_sign):
            yield index


def too_long(context: CheckContext) -> Iterator[int]:
    """The text is far longer than the source, and than the candidates that fit the source."""
    sizes, everyone = [each.size for each in context.scans], list(range(len(context.scans)))
    bound = _TIMES_SOURCE * context.source_scan.size + _SLACK
    within = [sizes[i] for i in everyone if sizes[i] <= bound and context.fits_source(i)]
    if context.source and within:
        bound = max(bound, _TIMES_OTHERS * max(within))
    elif context.source and len(sizes) == 1:
        bound = _TIMES_ALONE * context.source_scan.size + _SLACK
    else:  # the source is no guide, so the longer half of the others is
        usual = context.usual_size(everyone) if len(sizes) != 2 else max(sizes)
        bound = _TIMES_ALONE * max(usual, context.source_scan.size) + _SLACK
    yield from (index for index in everyone if sizes[index] > bound)


def loops(context: CheckContext) -> Iterator[int]:
    """Much of the text is one run of words repeated, and the source has no such repetition."""
    texts = comparable(list(map(lowercase_words, context.texts)))
    surplus = longest_loops(texts, _LOOP_TIMES, _LONG_UNIT)
    if max(surplus) < _LOOP_WORDS:
        return
    source = context.source_words[:MAX_TOKENS]
    source_share = 1 - len(set(source)) / len(source) if source else 0
    source_loops = longest_loops(Texts([" ".join(source)]), 2, _LONG_UNIT)[0] > 1
    # In a script that is cut into characters, a drawn-out "nooooo" looks like a loop.
    source_loops = source_loops or bool(_DRAWN_OUT.search(context.source.lower()))
    for index, length in enumerate(texts.lengths()):
        if surplus[index] >= max(_LOOP_WORDS, _LOOP_SHARE * length):
            echoes_source = source_loops or _ECHO_MARGIN * source_share > surplus[index] / length
            if not (echoes_source and context.fits_source(index)):
                yield index


LOOPS = Check(
    "loops",
    "repeats itself",
    40,
    loops,
    lambda context, text: text.words - text.distinct_words >= _LOOP_WORDS,
    is_monolingual=True,
)
TOO_LONG = Check(
    "too-long",
    "is far too long",
    90,
    too_long,
    lambda context, text: text.size > _TIMES_SOURCE * context.source_scan.size + _SLACK,
    may_be_meant=True,
    is_monolingual=True,
)
EMPTY = Check(
    "empty",
    "is empty",
    100,
    empty,
    lambda context, text: not (context.source and text.words),
    is_monolingual=True,
)
