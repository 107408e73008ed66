import random
from collections import Counter

import pytest
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from corank_tools.text.metrics._overlap import shared_ngrams
from corank_tools.text.metrics._texts import comparable
from corank_tools.text.metrics.bleu import pairwise_bleu
from corank_tools.text.metrics.chrf import pairwise_chrf
from corank_tools.text.tokenizers import lowercase_tokens, tokenize_13a


@pytest.mark.parametrize(
    "pieces",
    [
        list("a1.,- "),
        [*map(chr, range(9, 128)), *"é我\xa0😀", "<skipped>", "-\n", "&amp;", "&quot;", "lt;"],
    ],
)
def test_13a_equals_sacrebleus(pieces):
    rng, theirs = random.Random(3), Tokenizer13a()
    for _ in range(15_000):
        text = "".join(rng.choices(pieces, k=rng.randint(0, 10)))
        assert tokenize_13a(text).split() == theirs(text.rstrip()).split(), text


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (pairwise_chrf, CHRF()),
        (pairwise_bleu, BLEU(tokenize="none", smooth_method="add-k", effective_order=True)),
    ],
)
def test_pairwise_scores_equal_sacrebleus(ours, theirs):
    rng = random.Random(4)
    texts = [" ".join(rng.choices(["a", "b", "ab", "é"], k=rng.randint(0, 9))) for _ in range(30)]
    for hyp, row in zip(texts, ours(texts)):
        assert row == pytest.approx([theirs.sentence_score(hyp, [ref]).score for ref in texts])


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("L'été, ¿no?", "l ' été , ¿ no ?"),
        ("हिन्दी भाषा।", "हिन्दी भाषा ।"),
        ("我喜欢tea", "我 喜 欢 tea"),
    ],
)
def test_tokens_keep_combining_marks_and_split_unspaced_scripts(text, tokens):
    assert lowercase_tokens(text).split() == tokens.split()


@pytest.mark.parametrize(("size", "vocabulary"), [(5, 3), (40, 20), (200, 10_000)])
def test_clipped_matches_however_little_the_texts_share(size, vocabulary):
    rng = random.Random(5)
    texts = [
        [str(rng.randrange(vocabulary)) for _ in range(rng.randint(0, 12))] for _ in range(size)
    ]
    texts[-1] = texts[1] * 2
    matches = shared_ngrams(comparable([" ".join(text) for text in texts]), 2)
    for order, table in enumerate(matches.tolist(), 1):
        grams = [Counter(zip(*(text[i:] for i in range(order)))) for text in texts]
        assert table == [[(ours & theirs).total() for theirs in grams] for ours in grams]
