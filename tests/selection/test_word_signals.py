"""The compiled signals, against their definitions worked by hand or in plain Python."""

from collections import Counter
from importlib.resources import files
from math import log

import pytest
from wordfreq import zipf_frequency

from corank_tools.core.stream.in_memory import InMemory
from corank_tools.selection.consensus.model import ConsensusModel
from corank_tools.selection.consensus.score import signal_context
from corank_tools.selection.consensus.workflow import Consensus
from corank_tools.selection.pool import pool_of
from corank_tools.selection.signals import measures
from corank_tools.text.word_lists import word_list
from support import segment


def contest(*texts, **fields):
    record = segment(*texts, target_lang="en", **fields)
    return signal_context(ConsensusModel(), record, pool_of(record))


@pytest.mark.parametrize(
    ("signal", "texts", "expected"),
    [
        (
            measures.uncapitalised,
            ["to Paris", "at Paris", "in paris", "Paris is"],
            [0, 0, 2 / 3, 0],
        ),
        (measures.repetition, ["a b a b c", "a b c", "!"], [1 / 5, 0, 0]),
        (measures.word_length, ["ab, abcd 12345", "हिन्दी", "?"], [log(3), log(6), 0]),
        (measures.untranslated, ["the Xqzv , 7", "the cat"], [1 / 2, 0]),
        (measures.misspelt, ["the catt_ qqzzx xqzv", "the cat is here , 99x"], [1 / 4, 0]),
        (measures.odd_words, ["a qqzzx is vvkq", "a qqzzx is here", "it is xqzv"], [log(2), 0, 0]),
        (measures.coverage, ["ab", "AB", "a"], [1, 1, 1 / 4]),
    ],
)
def test_signals_by_hand(signal, texts, expected):
    assert signal(contest(*texts, source="xqzv , 7")) == pytest.approx(expected)


@pytest.mark.parametrize(("code", "words"), [("en", "the zebra qqzzx"), ("de", "straße über der")])
def test_frequencies_are_wordfreqs(code, words):
    expected = [zipf_frequency(word, code) for word in words.split()]
    assert word_list(code).zipfs(words.split()) == pytest.approx(expected)


def test_collocation_is_the_mean_mutual_information_of_neighbours():
    counts = Counter()
    for line in files("wordsegment").joinpath("bigrams.txt").read_text("utf-8").splitlines():
        pair, count = line.split("\t")
        counts[pair] += int(count)

    def information(first, second):
        zipfs = (8 if word == "<s>" else zipf_frequency(word, "en") for word in (first, second))
        by_chance = 10 ** (12 + sum(zipfs) - 18)
        return log((counts[f"{first} {second}"] or min(by_chance, 5e4)) / by_chance)

    pairs = [("<s>", "the"), ("the", "united"), ("united", "states"), ("of", "they")]
    expected = sum(information(*pair) for pair in pairs) / 6
    assert measures.collocation(contest("The United States, of they")) == pytest.approx([expected])


def test_a_translators_record_owes_nothing_to_an_editor():
    def habits(edit):
        corpus = [
            segment((f"a small cat {n}", "A"), (f"one little kitten {n}", "B"), (edit, "A", "E"))
            for n in range(5)
        ]
        return Consensus(no_checks=True).fit(InMemory(corpus)).habits

    assert habits("a cat") == habits("an extraordinarily diminutive feline")
    assert habits("a cat")["word_length"].translators["B"] > 0
