"""Talk about the task, in place of a translation or around one."""

from collections.abc import Iterator

from corank_tools.checks.rules.context import ALIKE, CheckContext, size_of
from corank_tools.checks.rules.refusals import refusals
from corank_tools.checks.rules.wrappers import BREAK, Task, has_chatter
from corank_tools.text.tokenizers import lowercase_words

_ASIDE_WORDS = 4
_ASIDE_EXCESS = 1.3
_WHOLE_SHARE = 0.8


def chatter(context: CheckContext) -> Iterator[int]:
    yield from refusals(context)
    task = Task(context.tagged_source, *context.stated_languages)
    yield from (i for i, text in enumerate(context.tagged_texts) if has_chatter(text, task))
    if len(context.texts) > 1 and context.source:
        yield from _asides(context)


def _asides(context: CheckContext) -> Iterator[int]:
    """Unlike the source, it has a part set off at either end, and the rivals do without it."""
    if not any(map("".join(context.texts).__contains__, ":\n：")):
        return
    source_parts = len(BREAK.findall(context.source)) + 1
    ends: dict[int, tuple[str, str]] = {}
    for place, text in enumerate(context.texts):
        parts = [part for part in BREAK.split(text) if part.strip()]
        if len(parts) > source_parts:
            ends[place] = parts[0], parts[-1]
    if ends and (plain := context.panel(ends)):
        for place, own in ends.items():
            if any(_is_aside(context, place, part, plain) for part in own):
                yield place


def _is_aside(context: CheckContext, place: int, part: str, plain: list[int]) -> bool:
    """With no telling phrase, the rest must be whole without it, by the source and the rivals."""
    words = set(lowercase_words(part).split())
    size, usual = context.sizes[place], context.usual_size(plain)
    rest = size - size_of(part)
    if len(words) < _ASIDE_WORDS or rest < max(_WHOLE_SHARE * usual, context.source_size / 2):
        return False
    if size <= _ASIDE_EXCESS * max(usual, context.source_size):
        return False
    if any(2 * len(words.intersection(context.words[rival])) > len(words) for rival in plain):
        return False
    return any(context.likeness_of(place, rival) >= ALIKE for rival in plain)
