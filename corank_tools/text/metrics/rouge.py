"""ROUGE (Lin 2004) as recall against the reference, and the counts beneath it."""

from corank_tools.text.metrics._overlap import shared_ngrams
from corank_tools.text.metrics._sequences import WordOrder
from corank_tools.text.metrics._texts import Texts

ROUGE_W_WEIGHT = 1.2


def share(part: float, whole: float) -> float:
    """0 where there is nothing to take a share of."""
    return part / whole if whole > 0 else 0.0


class Overlap:
    """What two texts share, split at white space."""

    def __init__(self, hypothesis: str, reference: str) -> None:
        texts = Texts([hypothesis, reference])
        order = WordOrder(texts)
        self.hyp_length, self.ref_length = texts.lengths()
        self.ngrams: list[int] = shared_ngrams(texts, 4)[:, 0, 1].tolist()  # of orders 1 to 4
        self.lcs = round(order.weighted_lcs(1))
        self.weighted_lcs = order.weighted_lcs(ROUGE_W_WEIGHT)
        self.skip_bigrams = order.skip_bigram_matches()
        self.lesk = order.lesk_overlap()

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
