import random
from collections import Counter
from itertools import combinations, product
from types import SimpleNamespace

import pytest
from rouge_score.rouge_scorer import RougeScorer

from corank_tools.binqe.features import FEATURE_NAMES, compare, stems
from corank_tools.text.metrics.rouge import Overlap


def random_pairs(count):
    rng = random.Random(5)
    for _ in range(count):
        yield [rng.choices("abcd", k=rng.randint(0, 12)) for _ in range(2)]


def test_all_22_on_a_worked_example():
    # "f g" shifts to the front, "x y" become "d e", and "z" goes: 1 + 2 + 1 edits.
    # Aligned: a b c, f g and h. Unaligned: x y, and z.
    features = compare("a b c x y f g z h", "f g a b c d e h")
    assert len(FEATURE_NAMES) == 22
    assert features == pytest.approx(
        {
            "hter": 4 / 8,
            "common_words": 6,
            "common_words_per_mt": 6 / 9,
            "common_words_per_correct": 6 / 8,
            "mt_length": 9,
            "correct_length": 8,
            "lcs": 4,
            "lcs_per_mt": 4 / 9,
            "aligned_density": 6 / 2,
            "unaligned_density": 3 / 1,
            "aligned_blocks_per_mt": 2 / 9,
            "unaligned_blocks_per_mt": 1 / 9,
            "density_difference": 0,
            "lesk": (9 + 4 + 1) / 72,
            "rouge_1": 6 / 8,
            "rouge_2": 3 / 7,
            "rouge_3": 1 / 6,
            "rouge_4": 0,
            "rouge_l": 4 / 8,
            "rouge_w": ((3**1.2 + 1) / 8**1.2) ** (1 / 1.2),
            "rouge_s": 9 / 28,  # ab ac bc fg, and each of those five before h
            "rouge_su": (9 + 6) / (28 + 8),
        }
    )


def test_the_density_difference_keeps_its_sign_and_hter_is_capped():
    features = compare("x y z a", "a")
    assert (features["aligned_density"], features["density_difference"]) == (0, -3 / 4)
    assert features["hter"] == 1


def test_empty_texts_give_zeros():
    assert set(compare("", "").values()) == {0}


def test_rouge_equals_the_rouge_score_package():
    names = {
        "rouge1": "rouge_1",
        "rouge2": "rouge_2",
        "rouge3": "rouge_3",
        "rouge4": "rouge_4",
        "rougeL": "rouge_l",
    }
    scorer = RougeScorer(list(names), tokenizer=SimpleNamespace(tokenize=str.split))
    for mt, correct in random_pairs(500):
        ours, theirs = (
            compare(" ".join(mt), " ".join(correct)),
            scorer.score(" ".join(correct), " ".join(mt)),
        )
        assert [ours[name] for name in names.values()] == pytest.approx(
            [theirs[name].recall for name in names]
        )


def naive_lesk(first, second):
    total = 0
    for size in range(len(first), 0, -1):
        for i, j in product(range(len(first) - size + 1), range(len(second) - size + 1)):
            if first[i : i + size] == second[j : j + size]:
                first[i : i + size], second[j : j + size] = [1] * size, [2] * size
                total += size**2
    return total


def test_skip_bigrams_and_lesk_equal_naive_counts():
    for mt, correct in random_pairs(500):
        shared = Overlap(" ".join(mt), " ".join(correct))
        assert (
            shared.skip_bigrams
            == (Counter(combinations(mt, 2)) & Counter(combinations(correct, 2))).total()
        )
        assert shared.lesk == naive_lesk(mt, correct)


def test_the_longest_text_is_compared_in_full():
    text = " ".join(f"w{i}" for i in range(10_000))
    assert Overlap(text, text).skip_bigrams == 10_000 * 9_999 // 2


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Running, dogs!", "en", "run , dog !"),
        ("Las canciones", "es-MX", "las cancion"),
        ("Running, dogs!", "xx", "running , dogs !"),
        ("Running", None, "running"),
    ],
)
def test_stems(text, language, expected):
    assert stems(text, language) == expected
