"""Each answer in a record, with its measures and what makes it suspect."""

from array import array
from typing import NamedTuple

from corank_tools.checks.faults import context_of
from corank_tools.checks.rules.copies import copies_source
from corank_tools.core.errors import RecordError
from corank_tools.core.lineage import is_edit
from corank_tools.core.records import (
    Record,
    is_from_scratch,
    is_segment,
    is_usable,
    name_of,
    pair_texts,
    references_of,
)
from corank_tools.core.states import is_rejected, was_not_edited
from corank_tools.core.translations import translations_of
from corank_tools.selection.gold import ter_measures
from corank_tools.selection.workers.rating import Work, human_pool, work_in
from corank_tools.selection.workers.reliability import Evidence, evidence_in
from corank_tools.text.markup import comparer
from corank_tools.text.metrics.ter import Ter
from corank_tools.text.similarity import STRAY_AGREEMENT, cased_tokens, word_f_scores
from corank_tools.text.tokenizers import looks_unsegmented, tokenize_any_script


def is_outlier(agreement: float | None) -> bool:
    """An answer with no other to compare it with has no support either."""
    return agreement is None or agreement < STRAY_AGREEMENT


def replaces(original: str, edit: str) -> bool:
    """Whether an edit shares almost no words with its original."""
    return bool(word_f_scores(cased_tokens([original, edit]))[0, 1] < 2 * STRAY_AGREEMENT)


def wrong_copies(source: str | None, texts: list[str], record: Record | None = None) -> list[bool]:
    """For each text, whether consensus would give it the fault ``copies-source``."""
    distinct = list(dict.fromkeys(texts))
    if not source or not distinct:
        return [False] * len(texts)
    languages = {key: (record or {}).get(key) for key in ("source_lang", "target_lang")}
    context = context_of({"source": source, **languages}, distinct)
    copies = {distinct[position] for position in copies_source(context)}
    return [text in copies for text in texts]


def echoes(texts: list[str], evidence: Evidence) -> set[int]:
    """The candidates that several voices gave word for word, and the rest do not resemble."""
    voices: dict[str, set[int]] = {}
    for text, voice in zip(texts, evidence.voices):
        voices.setdefault(text, set()).add(voice)
    coverage, echoed = array("d", evidence.coverage), set()
    for position, text in enumerate(texts):
        if len(voices[text]) > 1:
            row = coverage[position * len(texts) : (position + 1) * len(texts)]
            rest = [
                value for value, voice in zip(row, evidence.voices) if voice not in voices[text]
            ]
            if rest and sum(rest) < STRAY_AGREEMENT * len(rest):
                echoed.add(position)
    return echoed


class Answer(NamedTuple):
    worker: str | int  # as it was written
    role: str  # translator or editor
    record_id: str | int | None
    source: str | None
    text: str | None  # None if blank, and then nothing below is known
    is_rejected: bool = False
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
    is_shared: bool = False  # another translator gave it too


def _as_segment(pair: Record) -> Record:
    mt, post_edit = ("", pair["post_edit"]) if is_from_scratch(pair) else pair_texts(pair)
    editor = pair.get("editor")
    if type(editor) not in (str, int) or editor == "":
        raise RecordError("editor: a pair needs one, as a string or an integer")
    if is_from_scratch(pair):  # there was nothing to edit, so this is their translation
        return {**pair, "candidates": [{"text": post_edit, "translator": editor}]}
    original = {"id": 0, "text": mt, "translator": None}
    return {**pair, "candidates": [original, {"text": post_edit, "editor": editor, "edit_of": 0}]}


def machine_edits_in(record: Record) -> int:
    """A language model's edits are counted, but credited to no worker."""
    return sum("machine_edit" in item for item in translations_of(record).holders)


def answers_in(record: Record) -> tuple[list[Answer], Work]:
    """The named workers' answers in a segment or pair, and what it adds to their ratings."""
    if "machine_edit" in record or (was_not_edited(record) and not is_from_scratch(record)):
        return [], Work(None, [])
    record = record if is_segment(record) else _as_segment(record)
    pool, references = human_pool(record), list(map(comparer(record), references_of(record)))
    candidates = record["candidates"]
    texts = pool.texts
    if any(map(looks_unsegmented, texts + references)):
        texts, references = ([tokenize_any_script(t) for t in side] for side in (texts, references))
    measures = ter_measures(pool._replace(texts=texts), references, Ter())

    work = work_in(record, pool)
    # The flags also look at the failed answers, which the rating's evidence leaves out.
    is_whole = work.evidence and len(work.evidence.voices) == len(pool.texts)
    evidence = work.evidence if is_whole else evidence_in(pool)
    agreement = array("d", evidence.agreement) if evidence else None
    copies = wrong_copies(comparer(record)(record.get("source") or ""), pool.texts, record)
    echoed = echoes(pool.texts, evidence) if evidence else set()
    shared = {position for group in evidence.twins for position in group} if evidence else set()

    def judged(answer: Answer, position: int) -> Answer:
        own = None if agreement is None else agreement[position]
        is_echoed = position in echoed and not is_outlier(own)
        answer = answer._replace(
            agreement=own,
            is_echoed=is_echoed,
            is_stray=is_echoed or is_outlier(own),
            copies_source=copies[position],
            is_shared=position in shared,
        )
        before = pool.originals[position]
        if before is None:
            return answer
        # An editor is not to blame for what the original already was.
        return answer._replace(
            original=pool.texts[before],
            agreement_gain=None if agreement is None else agreement[position] - agreement[before],
            is_stray=answer.is_stray and replaces(texts[before], texts[position]),
            copies_source=copies[position] and not copies[before],
        )

    positions = {index: position for position, index in enumerate(pool.indices)}
    answers = []
    for index, candidate in enumerate(candidates):
        role = "editor" if is_edit(candidate) else "translator"
        if name_of(candidate.get(role)) is None or "machine_edit" in candidate:
            continue
        known = (candidate[role], role, record.get("id"), record.get("source"))
        if not is_usable(candidate["text"]):
            answers.append(Answer(*known, None, is_rejected(candidate)))
            continue
        position = positions[index]
        words = len(texts[position].split())
        answer = Answer(*known, pool.texts[position], is_rejected(candidate), words=words)
        answers.append(judged(answer._replace(**measures[position]), position))
    return answers, work
