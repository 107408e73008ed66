"""The rules that make one answer suspect. A flag takes several such answers."""

from array import array

from corank_tools.checks.faults import context_of
from corank_tools.checks.rules.copies import copies_source
from corank_tools.core.records import Record
from corank_tools.selection.workers.reliability import Evidence
from corank_tools.text.similarity import STRAY_AGREEMENT, cased_tokens, word_f_scores


def is_unlike_rivals(agreement: float | None) -> bool:
    """With no rival, nothing speaks for an answer either."""
    return agreement is None or agreement < STRAY_AGREEMENT


def replaces(original: str, edit: str) -> bool:
    """Whether an edit has thrown its original away."""
    return bool(word_f_scores(cased_tokens([original, edit]))[0, 1] < 2 * STRAY_AGREEMENT)


def wrong_copies(source: str | None, texts: list[str], record: Record | None = None) -> list[bool]:
    """For each text, whether consensus would give it the fault ``copies-source``."""
    distinct = list(dict.fromkeys(texts))
    if not source or not distinct:
        return [False] * len(texts)
    languages = {key: (record or {}).get(key) for key in ("source_lang", "target_lang")}
    context = context_of({"source": source, **languages}, distinct)
    copies = {distinct[place] for place in copies_source(context)}
    return [text in copies for text in texts]


def echoes(texts: list[str], evidence: Evidence) -> set[int]:
    """The candidates that several voices gave word for word, and the rest do not resemble."""
    voices: dict[str, set[int]] = {}
    for text, voice in zip(texts, evidence.voices):
        voices.setdefault(text, set()).add(voice)
    coverage, echoed = array("d", evidence.coverage), set()
    for place, text in enumerate(texts):
        if len(voices[text]) > 1:
            row = coverage[place * len(texts) : (place + 1) * len(texts)]
            rest = [
                value for value, voice in zip(row, evidence.voices) if voice not in voices[text]
            ]
            if rest and sum(rest) < STRAY_AGREEMENT * len(rest):
                echoed.add(place)
    return echoed
