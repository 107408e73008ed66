"""Each answer in a record, with what is known about how good it is."""

from array import array
from typing import NamedTuple

from corank_tools.errors import RecordError
from corank_tools.lineage import is_edit
from corank_tools.metrics.ter import Ter
from corank_tools.metrics.tokenizers import looks_unsegmented, lowercase_words, tokenize_any_script
from corank_tools.records import Record, is_segment, is_usable, name_of, pair_texts, references_of
from corank_tools.selection.gold import ter_measures
from corank_tools.selection.pool import pool_of
from corank_tools.selection.reliability import Evidence, evidence_in
from corank_tools.selection.similarity import f_score, word_matches

_STRAY_AGREEMENT = 0.15  # unrelated sentences share this much in function words alone


class Answer(NamedTuple):
    worker: str | int  # as it was written
    role: str  # translator or editor
    record_id: str | int | None
    source: str | None
    text: str | None  # None if blank, and then nothing below is known
    original: str | None = None
    words: int = 0
    copies_source: bool = False
    is_stray: bool = False  # unlike the other voices, and unlike its original
    is_echoed: bool = False  # stray but for other voices that gave the very same text
    ter_gold: float | None = None
    ter_edit: float | None = None
    ter_delta: float | None = None
    agreement: float | None = None  # with the other voices
    agreement_gain: float | None = None  # over its original


def _as_segment(pair: Record) -> Record:
    mt, post_edit = pair_texts(pair)
    editor = pair.get("editor")
    if type(editor) not in (str, int) or editor == "":
        raise RecordError("editor: a pair needs one, as a string or an integer")
    original = {"id": 0, "text": mt, "translator": None}
    return {**pair, "candidates": [original, {"text": post_edit, "editor": editor, "edit_of": 0}]}


def _is_replacement(original: str, edit: str) -> bool:
    return bool(f_score(word_matches([original, edit]))[0, 1] < 2 * _STRAY_AGREEMENT)


def _echoed(texts: list[str], evidence: Evidence) -> set[int]:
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
            if rest and sum(rest) < _STRAY_AGREEMENT * len(rest):
                echoed.add(place)
    return echoed


def answers_in(record: Record) -> tuple[list[Answer], Evidence | None]:
    """The named workers' answers in a segment or pair, and its evidence for their quality."""
    record = record if is_segment(record) else _as_segment(record)
    pool, references = pool_of(record), references_of(record)
    texts = pool.texts
    if any(map(looks_unsegmented, texts + references)):
        texts, references = ([tokenize_any_script(t) for t in side] for side in (texts, references))
    measures = ter_measures(pool._replace(texts=texts), references, Ter())

    evidence = evidence_in(pool)
    agreement = array("d", evidence.agreement) if evidence else None
    source_words = lowercase_words(record.get("source") or "").split()
    copies = [lowercase_words(text).split() == source_words for text in pool.texts]
    # Names and figures are rightly copied: by most workers if short, and otherwise by all.
    excused = sum(copies) > len(copies) / 2 if len(source_words) < 4 else all(copies)
    copy_is_wrong = len(source_words) > 1 and (not excused or len(copies) == 1)
    echoed = _echoed(pool.texts, evidence) if evidence else set()

    candidates = record["candidates"]
    places = {index: place for place, index in enumerate(pool.indices)}
    answers = []
    for index, candidate in enumerate(candidates):
        role = "editor" if is_edit(candidate) else "translator"
        if name_of(candidate.get(role)) is None:
            continue
        known = (candidate[role], role, record.get("id"), record.get("source"))
        if not is_usable(candidate["text"]):
            answers.append(Answer(*known, None))
            continue
        place = places[index]
        before = pool.originals[place]
        answer = Answer(
            *known, pool.texts[place], words=len(texts[place].split()), **measures[place]
        )
        is_stray = agreement is None or agreement[place] < _STRAY_AGREEMENT
        if not is_stray and place in echoed:
            is_stray, answer = True, answer._replace(is_echoed=True)
        is_copy = copy_is_wrong and copies[place]
        if agreement is not None:
            answer = answer._replace(agreement=agreement[place])
        if before is not None:
            gain = None if agreement is None else agreement[place] - agreement[before]
            answer = answer._replace(original=pool.texts[before], agreement_gain=gain)
            is_stray = is_stray and _is_replacement(texts[before], texts[place])
            is_copy = is_copy and not copies[before]
        answers.append(answer._replace(is_stray=is_stray, copies_source=is_copy))
    return answers, evidence
