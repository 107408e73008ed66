"""The 22 features that say how close an MT output is to a correct translation (section 2.2)."""

import re
from functools import lru_cache
from itertools import groupby

import Stemmer

from corank_tools.core.limits import MAX_TER_WORK, check_work
from corank_tools.core.records import (
    Json,
    Record,
    check_shared_fields,
    pair_texts,
    references_of,
)
from corank_tools.core.states import was_not_edited
from corank_tools.core.stream.corpus import Corpus
from corank_tools.text.languages import base_of
from corank_tools.text.markup import normalizer
from corank_tools.text.metrics.rouge import Overlap, share
from corank_tools.text.metrics.ter import align_words, ter_cost
from corank_tools.text.tokenizers import lowercase_tokens


@lru_cache(maxsize=256)
def stemmer_for(language: str | None) -> Stemmer.Stemmer | None:
    """Snowball's stemmer for a code such as ``es`` or ``pt-BR``, or a name, if it has one."""
    name = base_of(language) or re.split("[-_]", (language or "").strip().lower())[0]
    try:
        return Stemmer.Stemmer(name)
    except (KeyError, UnicodeEncodeError):
        return None


def stems(text: str, language: str | None) -> str:
    tokens, stemmer = lowercase_tokens(text).split(), stemmer_for(language)
    if stemmer is not None:
        # A few algorithms stem a short word to nothing, which must not shorten the text.
        tokens = [stem or token for stem, token in zip(stemmer.stemWords(tokens), tokens)]
    return " ".join(tokens)


def compare(mt: str, correct: str) -> dict[str, float]:
    """The features of two texts that are already stemmed."""
    ter, shared = align_words(mt, correct), Overlap(mt, correct)
    length, common = shared.hyp_length, shared.ngrams[0]
    aligned = ter.matched()
    runs = [(is_aligned, len(list(run))) for is_aligned, run in groupby(aligned)]
    aligned_blocks = sum(is_aligned for is_aligned, size in runs if size > 1)
    unaligned_blocks = sum(not is_aligned for is_aligned, size in runs if size > 1)
    aligned_density = share(sum(aligned), aligned_blocks)
    unaligned_density = share(length - sum(aligned), unaligned_blocks)
    return {
        "hter": min(ter.score, 1.0),
        "common_words": common,
        "common_words_per_mt": share(common, length),
        "common_words_per_correct": share(common, shared.ref_length),
        "mt_length": length,
        "correct_length": shared.ref_length,
        "lcs": shared.lcs,
        "lcs_per_mt": share(shared.lcs, length),
        "aligned_density": aligned_density,
        "unaligned_density": unaligned_density,
        "aligned_blocks_per_mt": share(aligned_blocks, length),
        "unaligned_blocks_per_mt": share(unaligned_blocks, length),
        "density_difference": share(aligned_density - unaligned_density, length),
        "lesk": share(shared.lesk, length * shared.ref_length),
        **shared.rouge(),
    }


FEATURE_NAMES = tuple(compare("", ""))


def pair_features(record: Record, language: str | None, strip_tags: bool = False) -> Json:
    """The ``features`` field of a pair. Rewrites stand in where it has no references."""
    texts = [*pair_texts(record), *(references_of(record) or references_of(record, "rewrites"))]
    mt, *others = (stems(text, language) for text in map(normalizer(record, strip_tags), texts))
    mt_cost = ter_cost(mt.count(" ") + 1)
    check_work("TER", sum(mt_cost + ter_cost(t.count(" ") + 1) for t in others), MAX_TER_WORK)
    post_edit, *references = (compare(mt, other) for other in others)
    return {"post_edit": post_edit, "references": references}


def is_edited(corpus: Corpus, pair: Record) -> bool:
    """Whether the pair shows how much editing its mt needed. The others are counted."""
    if is_unedited := was_not_edited(pair):
        corpus.counts["unedited"] += 1
    return not is_unedited


def note_unedited(corpus: Corpus, fate: str) -> None:
    what = "rows that were translated from scratch, rejected or not read"
    corpus.warn_if_any(corpus.counts["unedited"], f"{what} are {fate}")


def add_features(corpus: Corpus, lang: str | None = None, strip_tags: bool = False) -> None:
    """Write each pair with its ``features``. `lang` overrides the pairs' own ``target_lang``."""

    def add(record: Record) -> Record:
        check_shared_fields(record)
        if not is_edited(corpus, record):
            record.pop("features", None)
            return record
        language = lang or record.get("target_lang")
        record["features"] = pair_features(record, language, strip_tags)
        if stemmer_for(language) is None:
            corpus.counter("unstemmed")[language] += 1
        return record

    corpus.transform(add)
    note_unedited(corpus, "given no features")
    causes = [
        f"Snowball has no stemmer for {language!r}" if language else "no --lang or target_lang"
        for language in corpus.counter("unstemmed")
    ]
    if causes:
        corpus.note(f"warning: not stemming: {'; '.join(causes[:5])}")
