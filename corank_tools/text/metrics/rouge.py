"""ROUGE (Lin 2004) as recall against the reference, and the counts beneath it."""

from typing import NamedTuple

from corank_tools.text.metrics._overlap import shared_ngrams
from corank_tools.text.metrics._sequences import WordOrder
from corank_tools.text.metrics._texts import Texts

ROUGE_W_WEIGHT = 1.2


def share(part: float, whole: float) -> float:
    """0 where there is nothing to take a share of."""
    return part / whole if whole > 0 else 0.0


class Overlap(NamedTuple):
    hyp_length: int
    ref_length: int
    ngrams: list[int]  # clipped matches of orders 1 to 4
    lcs: int
    weighted_lcs: float
    skip_bigrams: int
    lesk: int

    def rouge(self) -> dict[str, float]:
        length = self.ref_length
        word_pairs = length * (length - 1) // 2
        weighted = share(self.weighted_lcs, length**ROUGE_W_WEIGHT) ** (1 / ROUGE_W_WEIGHT)
        return {
            **{f"rouge_{n}": share(hits, length - n + 1) for n, hits in enumerate(self.ngrams, 1)},
            "rouge_l": share(self.lcs, length),
            "rouge_w": round(weighted, 12),  # so that a full match is exactly 1
            "rouge_s": share(self.skip_bigrams, word_pairs),
            "rouge_su": share(self.skip_bigrams + self.ngrams[0], word_pairs + length),
        }


def overlap(hypothesis: str, reference: str) -> Overlap:
    """Compare two texts, split at white space."""
    texts = Texts([hypothesis, reference])
    order = WordOrder(texts)
    hyp_length, ref_length = texts.lengths()
    return Overlap(
        hyp_length,
        ref_length,
        shared_ngrams(texts, 4)[:, 0, 1].tolist(),
        round(order.weighted_lcs(1)),
        order.weighted_lcs(ROUGE_W_WEIGHT),
        order.skip_bigram_matches(),
        order.lesk_overlap(),
    )
