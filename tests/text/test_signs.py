"""The compiled pass, against `re` and the tokenizer."""

import random
import re

import pytest

from corank_tools.checks.rules.copies import ordinary_words
from corank_tools.text._scan import Scanner, size_of
from corank_tools.text.tokenizers import lowercase_words

LETTERS = "aAbi İiσΣς1٢2:/.\n_我ไ\u0307\u200c😀é\ud800"


def scanner_of(signs):
    scanner = Scanner()
    assert [scanner.add(patterns) for patterns in signs] == [1 << i for i in range(len(signs))]
    return scanner


def texts():
    rng = random.Random(0)
    return ["".join(rng.choices(LETTERS, k=rng.randrange(30))) for _ in range(2000)]


def test_signs_are_found_where_a_regular_expression_finds_them():
    patterns = ["1:", r":[/.]\d", "我😀", "^A", r"\.$", "\n_", *(f"A{'.' * n}:" for n in range(20))]
    scanner = scanner_of([[pattern] for pattern in patterns])
    for text in texts():
        found = (re.search(x.replace("$", r"\Z"), text, re.S) for x in patterns)
        assert scanner.scan(text).signs == sum(1 << i for i, x in enumerate(found) if x)


def test_lower_case_matches_capitals_and_a_class_matches_an_end():
    scan = scanner_of([["usd", "€"], ["UNK"], [r"\si\s"]]).scan
    assert [scan(x).signs for x in ("USD", "5 €", "unk", "UNK", "I", "it")] == [1, 1, 0, 2, 4, 0]


def test_words_and_numbers_are_the_tokenizers():
    scan = scanner_of([["a"]]).scan
    for one, other in zip(texts(), texts()[1:]):
        words, others = lowercase_words(one).split(), lowercase_words(other).split()
        assert scan(one).words == len(words)
        # It may take two words for one, which can only make a trigger fire more often.
        assert scan(one).distinct_words <= len({*words})
        assert scan(one).without(scan(other)).distinct_words <= len({*words} - {*others})
        assert scan(one).lowercase_words >= len(ordinary_words(one, words))
        assert scan(one).numbers == {*re.findall(r"\d+", one)}
    own = scan("The B, the c D d E 我").without(scan("b c"))
    assert (own.words, own.distinct_words, own.lowercase_words) == (6, 4, 5)


def test_a_sign_may_be_added_after_a_scan():
    scanner = scanner_of([["a"]])
    assert (scanner.scan("ab").signs, scanner.add(["b$"]), scanner.scan("ab").signs) == (1, 2, 3)


def test_a_text_of_very_many_words():
    assert scanner_of([["a"]]).scan(" ".join(map(str, range(100_000)))).words == 100_000


def test_too_many_signs_are_refused():
    with pytest.raises(ValueError, match="do not fit"):
        scanner_of([["a"]] * 65)


def test_a_han_character_is_worth_three_letters():
    assert [size_of(x) for x in ("", "abé", "我a", "한")] == [0, 3, 4, 3]
