import json
import random
from pathlib import Path

import pytest
from sacrebleu.metrics import TER

from corank_tools.core.errors import RecordError
from corank_tools.text.metrics.ter import Ter, edit_table, ter_counts
from corank_tools.text.tokenizers import TerOptions


def sacrebleu_edits(hypothesis, reference, **options):
    return TER(**options).sentence_score(hypothesis, [reference]).num_edits


def replay(script, words):
    words, result = list(words), []
    for step in script:
        if step["op"] == "shift":
            block = [words.pop(step["from"]) for _ in range(step["length"])]
            words[step["to"] : step["to"]] = block
            continue
        if step["op"] != "insert":
            assert words.pop(0) == step["hyp"]
        if step["op"] != "delete":
            result.append(step["hyp"] if step["op"] == "match" else step["ref"])
    assert not words
    return result


def draw(rng, lengths, vocabulary):
    return [f"w{rng.randrange(vocabulary)}" for _ in range(rng.randint(*lengths))]


def unrelated(first, second, vocabulary):
    return lambda rng: (draw(rng, first, vocabulary), draw(rng, second, vocabulary))


def edited(lengths, vocabulary, changes, cut=0):
    def make(rng):
        original = draw(rng, lengths, vocabulary)
        words = original[rng.randint(0, cut) :]
        for _ in range(changes):
            start = rng.randrange(len(words) + 1)
            block, words[start : start + 3] = words[start : start + 3], []
            place = max(0, start + rng.randint(-55, 55))
            words[place:place] = block if rng.random() < 0.6 else draw(rng, (0, 4), vocabulary)
        return original, words

    return make


KINDS = {
    "short": (1500, unrelated((0, 8), (0, 8), 4)),
    "ordinary": (120, unrelated((10, 30), (10, 30), 25)),
    "repetitive": (10, unrelated((25, 45), (25, 45), 2)),
    "unequal": (60, unrelated((1, 4), (45, 300), 30)),
    "past the beam": (12, edited((55, 75), 150, 2, cut=40)),
    "common words beyond the shift distance": (40, edited((70, 100), 25, 3)),
    "about 64": (20, edited((62, 67), 60, 4)),
    "about 128": (8, edited((126, 131), 300, 3)),
    "about 256": (3, edited((255, 259), 900, 2)),
}


# sacrebleu takes seconds on the longer kinds, so its counts for those are stored.
STORED = json.loads(Path(__file__).with_name("sacrebleu_edits.json").read_text())


def pairs_of(kind):
    count, make = KINDS[kind]
    rng = random.Random(kind)
    return [rng.sample(make(rng), 2) for _ in range(count)]


def sacrebleus_counts(kind):
    return [sacrebleu_edits(" ".join(hyp), " ".join(ref)) for hyp, ref in pairs_of(kind)]


@pytest.mark.corpora
@pytest.mark.parametrize("kind", STORED)
def test_the_stored_counts_are_sacrebleus(kind):
    assert STORED[kind] == sacrebleus_counts(kind)


@pytest.mark.parametrize("kind", KINDS)
def test_edits_equal_sacrebleus_and_the_script_gives_the_reference(kind):
    counts = STORED.get(kind) or sacrebleus_counts(kind)
    for (hyp, ref), expected in zip(pairs_of(kind), counts, strict=True):
        result = Ter().compare(" ".join(hyp), " ".join(ref))
        assert result.edits == expected, (hyp, ref)
        assert ter_counts(" ".join(hyp), " ".join(ref))["edits"] == result.edits
        assert replay(result.alignment, hyp) == ref


def test_edits_equal_sacrebleus_on_real_pairs(urdu):
    rng = random.Random(1)
    for record in rng.sample(urdu, 100):
        hyps = [candidate["text"] for candidate in rng.sample(record["candidates"], 2)]
        refs = record["references"][:2]
        table, _ = edit_table([text.lower() for text in hyps], [text.lower() for text in refs])
        assert table == [[sacrebleu_edits(hyp, ref) for ref in refs] for hyp in hyps]


@pytest.mark.parametrize(
    "options",
    [
        {"case_sensitive": True},
        {"normalized": True},
        {"no_punct": True},
        {"normalized": True, "no_punct": True, "asian_support": True},
    ],
)
def test_options_equal_sacrebleus(options):
    rng = random.Random(2)
    pieces = [*"aA1.,'s-( \n\xa0我茶。の", " ", " ", "&amp;", "'s"]
    for _ in range(500):
        hyp, ref = ("".join(rng.choices(pieces, k=12)) for _ in range(2))
        result = Ter(TerOptions(**options)).compare(hyp, ref)
        theirs = TER(**options).sentence_score(hyp, [ref])
        assert (result.edits, result.ref_length) == (theirs.num_edits, theirs.ref_length)


@pytest.mark.parametrize(
    ("hyp", "ref", "score"),
    [
        ("", "", 0),
        ("a b", "", 1),
        ("", "a b", 1),
        ("one two three", "four", 3),
        ("a\xa0b", "a b", 0),
    ],
)
def test_edge_scores(hyp, ref, score):
    assert Ter().compare(hyp, ref).score == score


def test_a_swap_and_a_wrong_word_are_two_edits():
    counts = ter_counts("b a c", "a b d")
    assert (counts["edits"], counts["shifts"], counts["substitutions"]) == (2, 1, 1)


def test_the_beam_misses_the_minimum_as_sacrebleus_does():
    words = [f"w{i}" for i in range(60)]
    assert Ter().compare(" ".join(words[30:]), " ".join(words)).edits == 34


def test_a_repeated_word_can_still_shift_late_in_a_long_sentence():
    ref = ["the" if i in (0, 20, 60) else f"w{i}" for i in range(70)]
    hyp = [*ref[:20], *ref[21:66], "the", *ref[66:]]
    assert Ter().compare(" ".join(hyp), " ".join(ref)).edits == 1


def test_every_kind_of_white_space_splits_words():
    for code in range(1, 0x3100):
        text = f"a{chr(code)}b"
        assert Ter().compare("", text).ref_length == len(text.split())


def test_the_token_limit_is_exact():
    assert Ter().compare("a " * 10_000, "a").edits == 9_999
    with pytest.raises(RecordError, match="10,000 tokens"):
        Ter().compare("a " * 10_001, "a")
