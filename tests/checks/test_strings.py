"""Strings of programs, and prose that resembles them. The texts are model-written."""

import lzma

import pytest

import corank_tools as ct
from corank_tools.checks.faults import check_texts
from support import CASE_FILES, parse, read, real_corpus

CASES = CASE_FILES / "strings"


def is_broken(source, text, *others, **fields):
    found = check_texts({"source": source, **fields}, [text, *others]).faults
    return "placeholders" in found.get(0, ())


def test_prose_has_no_placeholders():
    pairs = ct.check(read(CASES / "prose-placeholders.jsonl"))
    assert [pair.get("faults") for pair in pairs] == [None] * 7
    assert not is_broken("Il y a 20 %d'eau.", "It is 20% water.")
    assert not is_broken("%40 پاي", "a 40 per cent stake", source_lang="ug")
    assert not is_broken("Who will pay? ", "Wer wird zahlen?", "Wer wird zahlen? ")


@pytest.mark.corpora
@pytest.mark.parametrize("name", ["en-ibo.test", "fr-fon.test"])
def test_real_news_has_no_placeholders(name):
    pairs = parse(lzma.decompress(real_corpus(f"african/mafand-{name}.jsonl.xz").read_bytes()))
    assert len(pairs) > 1000
    assert [pair for pair in pairs if is_broken(pair["source"], pair["mt"])] == []


def test_a_catalogue_or_a_field_makes_a_string_a_programs():
    assert is_broken("Overwrite? ", "Überschreiben?", file="de.po", doc="de.po")
    assert is_broken("Overwrite %s? ", "%s überschreiben?")
    assert is_broken("Page 1 %s", "Seite 1")
