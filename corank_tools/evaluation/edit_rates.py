"""ter-score from end to end."""

from collections import Counter
from dataclasses import dataclass
from itertools import product

from corank_tools.core import records
from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import MIXED_FORMS, has_odd_forms
from corank_tools.core.records import Record, field, text_field
from corank_tools.core.states import is_rejected
from corank_tools.core.stream.corpus import Corpus
from corank_tools.selection.pool import pool_of
from corank_tools.text.markup import tag_remover
from corank_tools.text.metrics.ter import Ter, ter_counts
from corank_tools.text.tokenizers import looks_unsegmented, only_one_is_tokenized

_CANDIDATE_FIELDS = ("ter_gold", "ter_edit", "ter_delta")
_FROM_SCRATCH = "rows with no MT have a TER of 1, which does not belong in a mean HTER"
_REJECTED = "rejected rows, which have no post-edit to score"
_HALF_TOKENIZED = "only one side looks tokenized, which inflates TER; try --normalized"
_UNSEGMENTED = "some text has no spaces between its words; segment it, or try "


@dataclass
class EditRates:
    """The fields are ter-score(1)'s flags."""

    corpus: Corpus
    ter: Ter
    hyp: str | None = None
    ref: str | None = None
    cap: bool = False
    alignment: bool = False
    tags: bool = False
    strip_tags: bool = False

    def run(self) -> None:
        """Write each record with its edit rates."""
        self.corpus.transform(self._score)
        advice = "--split-unspaced"
        if not self.ter.options.asian_support:
            advice = f"--asian-support or {advice}"
        counts = self.corpus.counts
        self.corpus.warn_if_common(counts["half_tokenized"], _HALF_TOKENIZED)
        self.corpus.warn_if_common(counts["unsegmented"], _UNSEGMENTED + advice)
        self.corpus.warn_if_common(counts["mixed_forms"], MIXED_FORMS)
        self.corpus.warn_if_any(counts["from_scratch"], _FROM_SCRATCH)
        self.corpus.warn_if_any(counts["rejected"], _REJECTED)

    def _score(self, record: Record) -> Record:
        counts = self.corpus.counts
        if "candidates" in record and self.hyp is None and self.ref is None:
            return self._score_segment(record, counts)
        records.check_shared_fields(record)
        ter, ref_field = self.ter, self.ref or "post_edit"
        if ref_field == "post_edit" and ref_field not in record and is_rejected(record):
            counts["rejected"] += 1
            return record
        hypothesis, reference = text_field(record, self.hyp or "mt"), field(record, ref_field)
        is_hter = ref_field == "post_edit" and self.hyp in (None, "mt")
        if is_hter and records.is_from_scratch(record):
            counts["from_scratch"] += 1
        bare, mean_length = tag_remover(record, self.strip_tags), None
        hypothesis = bare(hypothesis)
        if type(reference) is str:
            reference = bare(reference)
        else:
            references = list(map(bare, records.usable_texts(reference, ref_field)))
            reference, mean_length = ter.closest(hypothesis, references)
        if has_odd_forms(hypothesis) != has_odd_forms(reference):
            counts["mixed_forms"] += 1
        hyp_words = ter.tokenize_hypothesis(hypothesis)
        ref_words = ter.tokenize_reference(reference)
        record["ter"] = ter_counts(hyp_words, ref_words, self.cap, mean_length)
        if self.alignment:
            record["ter"]["alignment"] = ter.compare(hypothesis, reference).alignment
        if self.tags:
            record["tags"] = ter.wmt_tags(hypothesis, reference)
        if only_one_is_tokenized(hyp_words, ref_words):
            counts["half_tokenized"] += 1
        if looks_unsegmented(hyp_words):
            counts["unsegmented"] += 1
        return record

    def _score_segment(self, record: Record, counts: Counter[str]) -> Record:
        if self.alignment or self.tags:
            raise RecordError("--alignment and --tags need pairs; pipe through edit-pairs")
        pool, bare = pool_of(record).as_written(record), tag_remover(record, self.strip_tags)
        references = records.references_of(record)
        hyps, refs = list(map(bare, pool.texts)), list(map(bare, references))
        rates = self.ter.candidate_rates(hyps, pool.originals, refs, self.cap)
        for candidate, key in product(record["candidates"], _CANDIDATE_FIELDS):
            candidate.pop(key, None)
        for candidate, own in zip(pool.candidates(record), rates):
            candidate.update(own)
        texts = [candidate["text"] or "" for candidate in record["candidates"]]
        counts["mixed_forms"] += len(set(map(has_odd_forms, texts + references))) > 1
        tokenized = map(self.ter.tokenize_hypothesis, texts)
        counts["unsegmented"] += any(map(looks_unsegmented, tokenized))
        return record
