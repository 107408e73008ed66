"""How much a text says, in a measure that compares across scripts."""

import re

import regex

# What one character is worth in Latin letters, where that is not one. They are rough.
_WORTH = [
    (re.compile(f"[{characters}]"), worth)
    for characters, worth in (
        ("\u3400-\u9fff", 3.0),  # Han
        ("\u3040-\u30ff", 1.3),  # kana
        ("\uac00-\ud7af", 2.2),  # Hangul
        ("\u1200-\u139f", 1.7),  # Ethiopic
        ("\u0590-\u06ff", 1.25),  # Hebrew and Arabic, which leave out vowels
        (
            "\u0b80-\u0bff\u0d00-\u0d7f\u1000-\u109f\u1780-\u17ff",
            0.8,
        ),  # Tamil, Malayalam, Burmese, Khmer
    )
]
_FIRST_UNLIKE_LATIN = "\u0590"
# Ethiopic's full stop is often typed as two colons, and the danda as a bar.
_FINAL_STOP = regex.compile(
    r"""(?r)(?:[\p{Sentence_Terminal}…|]|[:፡]{2})[\s"'\p{Pi}\p{Pf}\p{Pe}]*\Z"""
)
# Not the stop of an initial or a short abbreviation.
_SENTENCE_BREAK = re.compile(
    r"(?:\w{4}\.|\b[a-z]{2,3}\.|[!?।۔؟])[\"'”’»)]*\s+(?![a-z\s])|[。！？](?=\w)"
)


def letters_in(words: list[str]) -> float:
    letters = "".join(words)
    if letters.isascii() or max(letters) < _FIRST_UNLIKE_LATIN:
        return len(letters)
    return len(letters) + sum((worth - 1) * len(kind.findall(letters)) for kind, worth in _WORTH)


def ends_a_sentence(text: str) -> bool:
    return bool(_FINAL_STOP.match(text))


def sentences_in(text: str) -> list[str]:
    starts = [0, *(found.end() for found in _SENTENCE_BREAK.finditer(text.rstrip()))]
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)])]
