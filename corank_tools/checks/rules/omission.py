"""Output that stops far short of its source."""

from collections.abc import Iterator

from corank_tools.checks.rules.context import CheckContext
from corank_tools.checks.rules.lengths import ends_a_sentence, letters_in, sentences_in

# A terse translation may have half its source's letters, so the more plainly a text is unfinished,
# the more it may have and still be too short. Each bound is a share, less some letters.
_IF_CUT_OFF, _IF_SENTENCES_ARE_LOST, _OTHERWISE = (0.55, 4), (0.45, 8), (0.36, 6)
_SURELY_ENOUGH = 0.75  # of the source's size, which is quicker to measure
_TIMES_SHORTER_THAN_RIVAL = 1.5
_NO_FINAL_STOP = ("Thai", "Laoo", "Tibt")


def _least_letters(context: CheckContext, text: str, wanted: float) -> float:
    has_stops = not (context.target and context.target.script in _NO_FINAL_STOP)
    if has_stops and ends_a_sentence(context.source) and not ends_a_sentence(text):
        share, slack = _IF_CUT_OFF
    elif has_stops and len(sentences_in(text)) < len(sentences_in(context.source)):
        share, slack = _IF_SENTENCES_ARE_LOST
    else:
        share, slack = _OTHERWISE
    return share * wanted - slack


def too_short(context: CheckContext) -> Iterator[int]:
    if min(context.sizes) > _SURELY_ENOUGH * context.source_size:
        return
    wanted, letters = letters_in(context.source_words), list(map(letters_in, context.words))
    longest = max(size for size in [0, *letters] if size <= 2 * wanted)
    for place, size in enumerate(letters):
        # Where all the rivals are as short, it is the source that is wordy.
        is_shorter = len(letters) == 1 or longest > _TIMES_SHORTER_THAN_RIVAL * size
        if is_shorter and 0 < size < _least_letters(context, context.texts[place], wanted):
            yield place
