"""Each answer in a record, with the measures that worker-report judges its author by."""

from array import array
from bisect import insort
from operator import itemgetter
from typing import NamedTuple

from corank_tools.checks.faults import context_of
from corank_tools.checks.rules.copies import copies_source
from corank_tools.core import records
from corank_tools.core.errors import RecordError
from corank_tools.core.lineage import is_edit
from corank_tools.core.records import Record
from corank_tools.core.states import is_rejected, was_not_edited
from corank_tools.selection.pool import source_of
from corank_tools.selection.workers.rating import SegmentWork, human_pool, work_in
from corank_tools.selection.workers.reliability import Evidence, evidence_in
from corank_tools.text.markup import normalizer
from corank_tools.text.metrics.ter import Ter
from corank_tools.text.similarity import STRAY_AGREEMENT, cased_tokens, word_f_scores
from corank_tools.text.tokenizers import looks_unsegmented, tokenize_any_script

_EXAMPLE_CHARACTERS = 400


class WorkerAnswer(NamedTuple):
    worker: str | int  # as it was written
    role: str  # translator or editor
    record_id: str | int | None
    source: str | None
    is_rejected: bool
    text: str | None = None  # None if blank, and then nothing below is known
    original: str | None = None
    words: int = 0
    copies_source: bool = False
    is_outlier: bool = False  # unlike the other voices, and unlike its original
    is_joint_outlier: bool = False  # an outlier, except that other voices gave the same text
    is_shared: bool = False  # another translator gave it too
    ter_gold: float | None = None
    ter_edit: float | None = None
    ter_delta: float | None = None
    agreement: float | None = None  # with the other voices
    agreement_gain: float | None = None  # over its original

    def example(self) -> Record:
        texts = {"source": self.source, "original": self.original, "text": self.text}
        shown = {key: text[:_EXAMPLE_CHARACTERS] for key, text in texts.items() if text is not None}
        return {"id": self.record_id, **shown}


class Examples:
    """Counts answers, and keeps those with the lowest ranks. A tie goes to the earlier."""

    def __init__(self, size: int = 3) -> None:
        self.count, self._size = 0, size
        self._kept: list[tuple[float, WorkerAnswer]] = []

    def add(self, answer: WorkerAnswer, rank: float = 0) -> None:
        self.count += 1
        insort(self._kept, (rank, answer), key=itemgetter(0))
        del self._kept[self._size :]

    def answers(self) -> list[WorkerAnswer]:
        return [answer for _, answer in self._kept]


def _replaces(original: str, edit: str) -> bool:
    """Whether an edit shares almost no words with its original."""
    return bool(word_f_scores(cased_tokens([original, edit]))[0, 1] < 2 * STRAY_AGREEMENT)


def _source_copies(record: Record, texts: list[str]) -> set[str]:
    """The texts that would get the fault ``copies-source``."""
    source, distinct = source_of(record), list(dict.fromkeys(texts))
    if not source or not distinct:
        return set()
    languages = {key: record.get(key) for key in ("source_lang", "target_lang")}
    context = context_of({"source": source} | languages, distinct)
    return {distinct[i] for i in copies_source(context)}


def _joint_outliers(texts: list[str], evidence: Evidence) -> set[int]:
    """The candidates that several voices gave word for word, and the rest do not resemble."""
    voices: dict[str, set[int]] = {}
    for text, voice in zip(texts, evidence.voices):
        voices.setdefault(text, set()).add(voice)
    coverage, found = array("d", evidence.coverage), set()
    for index, text in enumerate(texts):
        if len(voices[text]) > 1:
            row = coverage[index * len(texts) : (index + 1) * len(texts)]
            rest = [x for x, voice in zip(row, evidence.voices) if voice not in voices[text]]
            if rest and sum(rest) < STRAY_AGREEMENT * len(rest):
                found.add(index)
    return found


def _as_segment(pair: Record) -> Record:
    from_scratch = records.is_from_scratch(pair)
    mt, post_edit = ("", pair["post_edit"]) if from_scratch else records.pair_texts(pair)
    editor = pair.get("editor")
    if type(editor) not in (str, int) or editor == "":
        raise RecordError("editor: a pair needs one, as a string or an integer")
    if from_scratch:  # there was nothing to edit, so this is their translation
        return {**pair, "candidates": [{"text": post_edit, "translator": editor}]}
    original = {"id": 0, "text": mt, "translator": None}
    return {**pair, "candidates": [original, {"text": post_edit, "editor": editor, "edit_of": 0}]}


def answers_in(record: Record) -> tuple[list[WorkerAnswer], SegmentWork]:
    """The named workers' answers in a segment or pair, and what it adds to their ratings."""
    if "machine_edit" in record or (was_not_edited(record) and not records.is_from_scratch(record)):
        return [], SegmentWork(None, [])
    record = record if records.is_segment(record) else _as_segment(record)
    pool = human_pool(record)
    texts, references = pool.texts, list(map(normalizer(record), records.references_of(record)))
    if any(map(looks_unsegmented, texts + references)):
        texts, references = ([tokenize_any_script(t) for t in side] for side in (texts, references))
    measures = Ter().candidate_rates(texts, pool.originals, references)

    work = work_in(record, pool)
    # The flags also look at the failed answers, which the rating's evidence leaves out.
    is_whole = work.evidence and len(work.evidence.voices) == len(pool.texts)
    evidence = work.evidence if is_whole else evidence_in(pool)
    source_copies = _source_copies(record, pool.texts)
    joint_outliers = _joint_outliers(pool.texts, evidence) if evidence else set()
    shared = {i for group in evidence.copies for i in group} if evidence else set()

    def measured(answer: WorkerAnswer, i: int) -> WorkerAnswer:
        agreement = evidence.agreement[i] if evidence else None
        is_alone = agreement is None or agreement < STRAY_AGREEMENT
        answer = answer._replace(
            text=pool.texts[i],
            words=len(texts[i].split()),
            agreement=agreement,
            is_outlier=is_alone or i in joint_outliers,
            is_joint_outlier=not is_alone and i in joint_outliers,
            copies_source=pool.texts[i] in source_copies,
            is_shared=i in shared,
            **measures[i],
        )
        if (before := pool.originals[i]) is None:
            return answer
        # An editor is not to blame for what the original already was.
        return answer._replace(
            original=pool.texts[before],
            agreement_gain=evidence.agreement[i] - evidence.agreement[before] if evidence else None,
            is_outlier=answer.is_outlier and _replaces(texts[before], texts[i]),
            copies_source=answer.copies_source and pool.texts[before] not in source_copies,
        )

    in_pool, answers = {index: i for i, index in enumerate(pool.indices)}, []
    for index, candidate in enumerate(record["candidates"]):
        role = "editor" if is_edit(candidate) else "translator"
        worker = records.field(candidate, role, None)
        if records.name_of(worker) and "machine_edit" not in candidate:
            segment = record.get("id"), record.get("source")
            answer = WorkerAnswer(worker, role, *segment, is_rejected(candidate))
            answers.append(measured(answer, in_pool[index]) if index in in_pool else answer)
    return answers, work
