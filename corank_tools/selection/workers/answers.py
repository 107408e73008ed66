"""Each answer in a record, with what is known about how good it is."""

from array import array
from typing import NamedTuple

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
from corank_tools.core.states import is_rejected
from corank_tools.core.translations import translations_of
from corank_tools.selection.gold import ter_measures
from corank_tools.selection.workers.rating import Work, human_pool, work_in
from corank_tools.selection.workers.reliability import evidence_in
from corank_tools.selection.workers.suspicion import (
    echoes,
    is_unlike_rivals,
    replaces,
    wrong_copies,
)
from corank_tools.text.markup import comparer
from corank_tools.text.metrics.ter import Ter
from corank_tools.text.tokenizers import looks_unsegmented, tokenize_any_script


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
    """A model is no worker, so these are only counted."""
    return sum("machine_edit" in holder for holder in translations_of(record).holders)


def answers_in(record: Record) -> tuple[list[Answer], Work]:
    """The named workers' answers in a segment or pair, and what it adds to their ratings."""
    if "machine_edit" in record:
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
    shared = {place for group in evidence.twins for place in group} if evidence else set()

    def judged(answer: Answer, place: int) -> Answer:
        own = None if agreement is None else agreement[place]
        is_echoed = place in echoed and not is_unlike_rivals(own)
        answer = answer._replace(
            agreement=own,
            is_echoed=is_echoed,
            is_stray=is_echoed or is_unlike_rivals(own),
            copies_source=copies[place],
            is_shared=place in shared,
        )
        before = pool.originals[place]
        if before is None:
            return answer
        # An editor is not to blame for what the original already was.
        return answer._replace(
            original=pool.texts[before],
            agreement_gain=None if agreement is None else agreement[place] - agreement[before],
            is_stray=answer.is_stray and replaces(texts[before], texts[place]),
            copies_source=copies[place] and not copies[before],
        )

    places = {index: place for place, index in enumerate(pool.indices)}
    answers = []
    for index, candidate in enumerate(candidates):
        role = "editor" if is_edit(candidate) else "translator"
        if name_of(candidate.get(role)) is None or "machine_edit" in candidate:
            continue
        known = (candidate[role], role, record.get("id"), record.get("source"))
        if not is_usable(candidate["text"]):
            answers.append(Answer(*known, None, is_rejected(candidate)))
            continue
        place = places[index]
        words = len(texts[place].split())
        answer = Answer(*known, pool.texts[place], is_rejected(candidate), words=words)
        answers.append(judged(answer._replace(**measures[place]), place))
    return answers, work
