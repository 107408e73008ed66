"""The corpus metrics behind bleu-eval: counts for each segment, and a score from their sums.

`counts` gives [hypothesis, left-out reference, count], where the last index leaves out none.
"""

from abc import ABC, abstractmethod
from functools import cache
from importlib.metadata import version

import numpy as np

from corank_tools.core.arrays import Floats, Ints, ratio
from corank_tools.text.languages import base_of
from corank_tools.text.metrics.bleu import bleu_counts, corpus_bleu
from corank_tools.text.metrics.chrf import chrf_counts, corpus_chrf
from corank_tools.text.metrics.ter import edit_table
from corank_tools.text.tokenizers import TerOptions, bleu_tokenizer

_TOKENIZERS: dict[str | None, str] = {"zh": "zh", "yue": "zh", "ja": "ja-mecab", "ko": "ko-mecab"}


class Metric(ABC):
    name: str
    width: int  # of one set of counts
    settings: str  # as they appear in sacrebleu's signature
    unsegmented_advice: str | None = None  # flags for text with no spaces, if it needs any
    caveat: str | None = None

    @abstractmethod
    def counts(self, hypotheses: list[str], references: list[str]) -> Floats | Ints: ...

    @abstractmethod
    def score(self, counts: Floats) -> Floats: ...

    def for_language(self, code: str | None) -> "Metric":
        """The metric for a record with this ``target_lang``."""
        return self


def signature(metric: Metric, references: str, settings: str | None = None) -> str:
    """`references` is the start of the signature, such as ``nrefs:3``."""
    return f"{references}|{settings or metric.settings}|version:{version('sacrebleu')}"


def _best_references(merits: Floats | Ints) -> Ints:
    """From merits [hypothesis, reference], the first best one when each in turn is left out."""
    order = np.argsort(-merits, axis=1, kind="stable")
    best, second = order[:, :1], order[:, 1:2] if merits.shape[1] > 1 else order[:, :1]
    return np.where(best == np.arange(merits.shape[1] + 1), second, best)


def _yes_no(flag: bool) -> str:
    return "yes" if flag else "no"


class Bleu(Metric):
    """With no tokenizer named, ``target_lang`` chooses one, as in sacrebleu."""

    name = "bleu"
    width = 10
    score = staticmethod(corpus_bleu)

    def __init__(self, tokenizer: str | None = None, lowercase: bool = False) -> None:
        self._tokenizer, self._lowercase = tokenizer, lowercase
        self._tokenize, label = bleu_tokenizer("13a" if tokenizer is None else tokenizer, lowercase)
        self.settings = f"case:{'lc' if lowercase else 'mixed'}|eff:no|tok:{label}|smooth:exp"
        if tokenizer in (None, "13a", "intl", "none"):
            self.unsegmented_advice = "--tokenize zh or char"

    def counts(self, hypotheses: list[str], references: list[str]) -> Ints:
        return bleu_counts(hypotheses, references, self._tokenize)

    def for_language(self, code: str | None) -> Metric:
        tokenizer = None if self._tokenizer else _TOKENIZERS.get(base_of(code))
        return self if tokenizer is None else _bleu_with(tokenizer, self._lowercase)


@cache
def _bleu_with(tokenizer: str, lowercase: bool) -> Bleu:
    try:
        return Bleu(tokenizer, lowercase)
    except (ImportError, RuntimeError):
        by_characters = Bleu("char", lowercase)
        by_characters.caveat = (
            f"BLEU is over characters, since the tokenizer {tokenizer} is not installed; "
            f"for that, run: pip install 'sacrebleu[{tokenizer[:2]}]'"
        )
        return by_characters


class Chrf(Metric):
    name = "chrf"
    width = 18
    score = staticmethod(corpus_chrf)

    def __init__(self, lowercase: bool = False) -> None:
        self._lowercase = lowercase
        self.settings = f"case:{'lc' if lowercase else 'mixed'}|eff:yes|nc:6|nw:0|space:no"

    def counts(self, hypotheses: list[str], references: list[str]) -> Ints:
        if self._lowercase:
            hypotheses = [text.lower() for text in hypotheses]
            references = [text.lower() for text in references]
        counts = chrf_counts(hypotheses, references)
        return np.take_along_axis(counts, _best_references(corpus_chrf(counts))[..., None], axis=1)


class CorpusTer(Metric):
    name = "ter"
    width = 2

    def __init__(self, options: TerOptions) -> None:
        self._tokenize_hypothesis, self._tokenize_reference = options.tokenizers()
        self.settings = (
            f"case:{'mixed' if options.case_sensitive else 'lc'}|tok:tercom"
            f"|norm:{_yes_no(options.normalized)}|punct:{_yes_no(not options.no_punct)}"
            f"|asian:{_yes_no(options.asian_support)}"
        )
        if options.split_unspaced:
            self.settings += "|unspaced:split"
        elif options.asian_support:
            self.unsegmented_advice = "--ter-split-unspaced"
        else:
            self.unsegmented_advice = "--ter-asian-support or --ter-split-unspaced"

    def counts(self, hypotheses: list[str], references: list[str]) -> Floats:
        table, lengths = edit_table(
            list(map(self._tokenize_hypothesis, hypotheses)),
            list(map(self._tokenize_reference, references)),
        )
        edits = np.array(table, int).reshape(len(hypotheses), len(references))
        fewest = np.take_along_axis(edits, _best_references(-edits), axis=1)
        kept = np.array([len(lengths) - 1] * len(lengths) + [len(lengths)])
        mean_length = ratio(sum(lengths) - np.array([*lengths, 0]), kept)
        return np.stack(np.broadcast_arrays(fewest, mean_length), axis=-1)

    def score(self, counts: Floats) -> Floats:
        edits, length = counts[..., 0], counts[..., 1]
        return 100 * np.where(length > 0, ratio(edits, length), edits > 0)
