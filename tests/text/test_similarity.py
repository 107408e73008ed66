import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from corank_tools.core.errors import RecordError
from corank_tools.text.similarity import SIMILARITIES, TfIdf


def test_tfidf_equals_scikit_learns(crowd):
    segments = [[candidate["text"] for candidate in record["candidates"]] for record in crowd]
    ours = TfIdf()
    for texts in segments:
        ours.add(TfIdf.count(texts))
    theirs = TfidfVectorizer(token_pattern=r"\w+").fit([t for texts in segments for t in texts])
    for texts in segments:
        vectors = theirs.transform(texts).toarray()
        assert ours(texts) == pytest.approx(vectors @ vectors.T)


def test_ngram_f1_clips_repeats():
    # a, a, b and "a b" match: 4 of 7 and 5 n-grams. "a a" is in the first only.
    assert SIMILARITIES["ngram"](["a a a b", "a b a"])[0, 1] == pytest.approx(2 * 4 / (7 + 5))


def test_ter_is_not_mirrored():
    assert SIMILARITIES["ter"](["a b c d", "a b c"]) == pytest.approx(
        np.array([[1, 2 / 3], [0.75, 1]])
    )


@pytest.mark.parametrize("name", [*SIMILARITIES, "tfidf"])
def test_too_much_work_is_refused(name):
    texts = [f"{i} " + "a " * 600 for i in range(2048)]
    with pytest.raises(RecordError, match="over the limit of"):
        SIMILARITIES.get(name, TfIdf())(texts)


@pytest.mark.parametrize("name", [*SIMILARITIES, "tfidf"])
def test_1024_ordinary_sentences_pass(name):
    texts = [" ".join(f"word{(i * k) % 997}" for k in range(1, 31)) for i in range(1024)]
    assert SIMILARITIES.get(name, TfIdf())(texts).diagonal() == pytest.approx(1)
