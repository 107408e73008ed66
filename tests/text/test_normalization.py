"""Unicode forms, languages and inline tags mean the same to every command."""

import unicodedata

import pytest
import Stemmer

from corank_tools.binqe.features import stems
from corank_tools.text.languages import language_of
from support import CASE_FILES, choices, output, read, records, segment, texts, warned

NFC = "Tôi muốn uống cà phê"
NFD = unicodedata.normalize("NFD", NFC)


@pytest.mark.parametrize("selector", ["consensus", "consensus --plain", "build-graph | corank"])
def test_two_forms_of_a_text_are_one_to_selectors(selector):
    (given,) = read(CASE_FILES / "nfd-segment.jsonl")
    (done,) = records(selector, [given])
    assert (done["selected"]["index"], texts(done)) == (1, texts(given))


def test_they_are_one_to_binqe_and_to_grouping_but_not_to_sacrebleus_measures():
    pair = {"mt": NFC, "post_edit": NFD, "references": [NFD]}
    assert records("binqe-features -q", [pair])[0]["features"]["post_edit"]["hter"] == 0
    (scored,), said = warned("ter-score", [pair])
    assert (scored["ter"]["score"], "NFC" in said) == (1, True)
    assert "NFC" in warned("bleu-eval", [pair])[1]
    (grouped,) = records("mt-import table", f"source,text\n{NFC},a\n{NFD}\u200b,b\n".encode())
    assert (grouped["source"], texts(grouped)) == (NFC, ["a", "b"])


def test_zero_width_characters_alone_are_blank():
    assert choices(records("pick-baseline first", [segment("\u200b\ufeff", "a")])) == [1]


def test_the_target_language_chooses_bleus_tokenizer():
    (row,) = records("bleu-eval zh-target.jsonl", cwd=CASE_FILES)
    assert (round(row["bleu"], 1), "tok:zh" in row["signature"]) == (82.8, True)
    pair = {"mt": "猫が好きです", "references": ["猫が好きです"], "target_lang": "jpn_Jpan"}
    (row,), said = warned("bleu-eval", [pair])
    assert row["bleu"] == pytest.approx(100)
    assert "mecab" in row["signature"] or "characters" in said


def test_kana_get_advice_that_helps():
    said = warned("ter-score --asian-support kana.jsonl", cwd=CASE_FILES)[1]
    assert ("--asian-support" in said, "--split-unspaced" in said) == (False, True)
    (pair,), said = warned("ter-score --split-unspaced kana.jsonl", cwd=CASE_FILES)
    assert (pair["ter"]["edits"], pair["ter"]["ref_length"], said) == (2, 11, "")


@pytest.mark.parametrize(
    ("code", "algorithm", "word"),
    [
        ("arb_Arab", "arabic", "المكتبات"),
        ("nob_Latn", "norwegian", "bilene"),
        ("npi_Deva", "nepali", "किताबहरू"),
        ("pt-BR", "portuguese", "meninas"),
        ("German", "german", "häuser"),
    ],
)
def test_any_spelling_of_a_language_finds_its_stemmer(code, algorithm, word):
    assert stems(word, code) == Stemmer.Stemmer(algorithm).stemWord(word) != word


def test_language_codes():
    assert language_of("zh-Hant")[:2] == ("zh", "Hant")
    assert language_of("deu_Latn") == ("de", "Latn", "de-Latn")
    assert language_of("klingon?") is language_of("und") is None
    tmx = output(
        "mt-export tmx --source-lang deu_Latn --target-lang pt_BR",
        [{"source": "a", "post_edit": "b"}],
    )
    assert b'"de-Latn"' in tmx
    assert b'"pt-BR"' in tmx


def test_the_stemmers_major_version_is_the_one_that_models_were_trained_with():
    (pair,) = records("binqe-features stemmer-version-nl.jsonl", cwd=CASE_FILES)
    assert pair["features"]["post_edit"]["hter"] == 0.25  # 0.75 with the Dutch stemmer of version 2


@pytest.mark.parametrize(("flag", "fields"), [("--strip-tags", {}), ("", {"markup": "xliff"})])
def test_tags_are_not_words(flag, fields):
    pairs = [pair | fields for pair in read(CASE_FILES / "tags.jsonl")[:4]]
    scored = records(
        f"ter-score {flag} | binqe-features {flag} | binqe-label --model builtin", pairs
    )
    assert [pair["ter"]["score"] for pair in scored] == [0.25, 0, 1, 1]
    assert scored[2]["features"] == scored[3]["features"]
    assert [pair["label"] for pair in scored[1:]] == [1, -1, -1]
    assert [pair["mt"] for pair in scored] == [pair["mt"] for pair in pairs]
    assert records(f"bleu-eval {flag} --ref post_edit --metrics ter", pairs[1:2])[0]["ter"] == 0


def test_blocks_of_html_part_their_words():
    pair = {"mt": '<h1>A</h1><p>"b"<br/>c</p>d<b>e</b>', "post_edit": 'A "b" c de'}
    assert records("ter-score --strip-tags", [pair])[0]["ter"]["edits"] == 0


def test_a_short_text_that_was_wholly_rewritten_is_useless():
    pair = {"mt": "Datei retten.", "post_edit": "Speichern.", "target_lang": "de"}
    assert records("binqe-features | binqe-label --model builtin", [pair])[0]["label"] == -1
