"""BLEU (Papineni et al. 2002) from counts, as sacrebleu computes it, on a scale of 0 to 100.

The counts of a segment are its length, the closest reference length, four match counts and four
n-gram totals. Those of a corpus are their sums.
"""

from typing import Any

import numpy as np

from corank_tools.core.arrays import Floats, Ints, ratio
from corank_tools.text.metrics._overlap import bleu_statistics, shared_ngrams
from corank_tools.text.metrics._texts import Texts, comparable
from corank_tools.text.tokenizers import Tokenizer, tokenize_any_script

ORDER = 4


def bleu_counts(hypotheses: list[str], references: list[str], tokenize: Tokenizer) -> Ints:
    """counts[h, r] leaves out reference r, and counts[h, -1] leaves out none."""
    texts = Texts(list(map(tokenize, references + hypotheses)))
    return bleu_statistics(texts, len(references))[len(references) :]


def _brevity_penalty(length: Any, ref_length: Any) -> Floats:
    penalty: Floats = np.exp(np.minimum(0, 1 - ratio(ref_length, length)))
    return penalty


def corpus_bleu(counts: Floats) -> Floats:
    """With NIST's smoothing: the k-th order that has no match gets 1 / 2**k of one."""
    matches, totals = counts[..., 2 : 2 + ORDER], counts[..., 2 + ORDER :]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
    precision = ratio(smoothed, totals).prod(axis=-1) ** (1 / ORDER)
    penalty = _brevity_penalty(counts[..., 0], counts[..., 1])
    score: Floats = 100 * penalty * precision * (matches[..., 0] > 0)
    return score


def _smoothed_bleu(matches: Any, totals: Any, ref_length: Any) -> Floats:
    """Sentence BLEU with one added to the counts above unigrams (Lin and Och 2004)."""
    precision = ratio(matches[0], totals[0])
    for n in range(1, ORDER):
        precision = precision * (matches[n] + 1) / (totals[n] + 1)
    score: Floats = 100 * _brevity_penalty(totals[0], ref_length) * precision ** (1 / ORDER)
    return score


def sentence_bleu(hypotheses: list[str], references: list[str]) -> Floats:
    """Smoothed BLEU of raw texts, averaged over leaving out each of several references in turn."""
    counts = bleu_counts(hypotheses, references, tokenize_any_script).T
    folds = counts[:, :-1] if len(references) > 1 else counts[:, -1:]
    scores: Floats = _smoothed_bleu(folds[2 : 2 + ORDER], folds[2 + ORDER :], folds[1]).mean(axis=0)
    return scores


def pairwise_bleu(tokenized: list[str]) -> Floats:
    """The smoothed BLEU of each text i against each text j."""
    matches = shared_ngrams(comparable(tokenized), ORDER)
    totals = matches.diagonal(axis1=1, axis2=2)
    return _smoothed_bleu(matches, totals[:, :, None], totals[0][None, :])
