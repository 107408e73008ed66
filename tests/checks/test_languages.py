"""The single-row checks and repairs do no harm in any language."""

import json
import lzma
import re

import pytest

import corank_tools as ct
from support import CASE_FILES, read, real_corpus, sparse

CASES = CASE_FILES / "corpus"
NEWS = (
    "amh arb ben deu dzo fin fra glg heb hin jpn kat kmr kor rus swa tam tha tur uig vie zho-CN zul"
)


def checked(name):
    return sparse(ct.check(read(CASES / f"{name}.jsonl"), repair=True))


def pair(source, text, language, **fields):
    return {"source": source, "mt": text, "source_lang": "en", "target_lang": language, **fields}


def outcome(record):
    (done,) = ct.check([record], repair=True)
    return done["mt"], done.get("faults")


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("capital-a-tilde", "garbled"),
        ("wrong-code-page", "garbled"),
        ("other-calendars-and-clocks", "numbers"),
        ("sound-language", None),
        ("false-faults", None),
    ],
)
def test_only_junk_is_faulted_or_changed(name, fault):
    given = read(CASES / f"{name}.jsonl")
    for before, marked, after in zip(given, sparse(ct.check(given)), checked(name), strict=True):
        is_junk = before.get("id", "").startswith(("missed", "bad"))
        assert fault in marked["faults"] if is_junk else "faults" not in marked
        assert after["mt"] == before.get("right", before["mt"])
        assert ("faults" in after) == (is_junk and "right" not in before)


@pytest.mark.parametrize("name", ["flores-codes", "missed-faults"])
def test_a_text_that_is_mostly_in_another_script_is_in_the_wrong_language(name):
    assert checked(name)[0]["faults"] == ["wrong-language"]


def test_a_text_is_repaired_whole_or_keeps_its_fault():
    assert [(done["mt"], done.get("faults")) for done in checked("half-repaired")] == [
        ("Nous vous invitons à réfléchir et à répondre.", None),
        ("«Où est la crème?»", None),
        ("Il a dit: Â«Ă mort, oĂč est ton dard?", ["garbled"]),
    ]
    for text in ("PÅ ed 2 tÃ½dny", "ProÄ jsem obdrÅ¾el varovÃ¡nÃ ?"):
        assert outcome(pair("Why two weeks ago?", text, "cs")) == (text, ["garbled"])


@pytest.mark.parametrize(
    ("language", "text", "written_in", "read_as"),
    [
        ("cs", "Zítra přijede můj bratr.", "cp1250", "cp1252"),
        ("sk", "Zajtra môže prísť učiteľ.", "iso8859_2", "latin_1"),
        ("lt", "Rytoj atvažiuos mūsų brolis.", "cp1257", "cp1252"),
        ("el", "Ο αδελφός μου έρχεται αύριο.", "cp1253", "cp1252"),
        ("ru", "Мой брат приедет завтра.", "koi8_r", "cp1252"),
        ("he", "אחי יגיע מחר בבוקר.", "cp1255", "cp1252"),
        ("th", "พี่ชายของฉันจะมาพรุ่งนี้", "cp874", "cp1252"),
        ("fr", "Mon frère arrive très tôt.", "cp1252", "cp1250"),
        ("pt", "O meu irmão já está a chegar.", "utf-8", "cp1250"),
    ],
)
def test_a_code_page_is_undone_on_either_side(language, text, written_in, read_as):
    english, garbled = "My brother comes tomorrow.", text.encode(written_in).decode(read_as)
    assert outcome(pair(english, garbled, language)) == (text, None)
    (done,) = ct.check([pair(garbled, english, "en", source_lang=language)], repair=True)
    assert (done["source"], done.get("faults")) == (text, None)


@pytest.mark.parametrize(
    ("language", "source", "text"),
    [
        ("sr", "We saw a comedy by Moliere.", "Gledali smo Molièreovu komediju."),
        ("cs", "I will have the dessert.", "Dám si crème brûlée."),
        ("pl", "The tank holds 40 cubic metres.", "Zbiornik ma 40 m³."),
        ("sk", "He said to give it.", "Povedal: «to da»."),
        ("tr", "I will be with you soon.", '"Yakında yine birlikte olacağız."'),
        ("fr", "It was never meant to.", "« Cela n’a jamais été le but. »"),
        ("de", "We expect 2 to 4 inches of rain.", "Wir erwarten 5 bis 10 cm Regen."),
        ("fa", "He left on 20 January.", "او در ۳۰ دی رفت."),
    ],
)
def test_names_loan_words_quotations_and_conversions_are_left_alone(language, source, text):
    assert outcome(pair(source, text, language)) == (text, None)


@pytest.mark.parametrize(
    ("language", "source", "text"),
    [
        ("de", "He left on 20 January 2014.", "Er ging am 12.03.2006."),
        ("ja", "He left on 20 January.", "彼は1月12日に出発した。"),
        ("de", "The bus leaves at 6am.", "Der Bus fährt um 12 Uhr."),
        ("de", "The bus leaves at 9.", "Der Bus fährt um 10."),
    ],
)
def test_a_changed_date_or_hour_is_still_a_fault(language, source, text):
    assert outcome(pair(source, text, language)) == (text, ["numbers"])


def test_escapes_in_a_source_are_treated_as_in_a_target():
    given = read(CASES / "escaped-source.jsonl")
    assert [done.get("faults") for done in sparse(ct.check(given[:2]))] == [["garbled"]] * 2
    for done in checked("escaped-source"):
        assert "&" not in done["source"] + done["mt"] and "faults" not in done


@pytest.mark.parametrize(
    ("source", "text", "fields"),
    [
        ("<b>Tom &amp; Jerry</b>", "<b>Tom &amp; Jerry</b>", {}),
        ("Use the &lt;b&gt; tag", "Nimm das Tag &lt;b&gt;", {}),
        ("Save &amp; quit", "Speichern &amp; beenden", {"flags": []}),
    ],
)
def test_markup_and_program_strings_keep_their_escapes(source, text, fields):
    record = pair(source, text, "de", **fields)
    (done,) = ct.check([record], repair=True)
    assert (done["source"], done["mt"], done.get("faults")) == (source, text, None)


def test_a_source_with_no_translation_is_repaired_but_keeps_its_wrapper():
    texts = "Sutra æemo prièati.", "Rekao je &quot;ne&quot;.", "Translation: dobar dan"
    given = [{"source": text, "source_lang": "sr", "candidates": []} for text in texts]
    assert [
        (done["source"], done.get("faults")) for done in sparse(ct.check(given, repair=True))
    ] == [
        ("Sutra ćemo pričati.", None),
        ('Rekao je "ne".', None),
        (texts[2], None),
    ]


def test_a_preamble_in_the_target_language_comes_off():
    assert checked("wrappers-left")[0]["mt"] == "商店早上九点开门。"


def lines(name):
    with lzma.open(real_corpus(name), "rt", newline="\n") as file:
        return [line.rstrip("\r\n") for line in file]


@pytest.mark.corpora
@pytest.mark.parametrize("language", NEWS.split())
def test_professional_translations_are_seldom_faulted_and_change_only_by_escapes(language):
    sides = zip(lines("languages/eng.txt.xz"), lines(f"languages/{language}.txt.xz"), strict=True)
    done = sparse(ct.check([pair(*texts, language) for texts in sides], repair=True))
    assert sum("faults" in record for record in done) <= 0.005 * len(done)
    assert all("&amp;" in record["unrepaired"] for record in done if "unrepaired" in record)


@pytest.mark.corpora
def test_ghomala_is_not_garbled():
    done = sparse(ct.check(list(map(json.loads, lines("african/mafand-fr-bbj.test.jsonl.xz")))))
    assert done and not any("garbled" in record.get("faults", ()) for record in done)


@pytest.mark.corpora
def test_serbian_subtitles_in_the_wrong_code_page_are_repaired():
    given = list(map(json.loads, lines("subtitles/xed-en-sr.jsonl.xz")))
    broken = [record for record in given if re.search("[æèðÆÈÐ]", record["mt"])]
    right = [record["mt"].translate(str.maketrans("æèðÆÈÐ", "ćčđĆČĐ")) for record in broken]
    done = sparse(ct.check(broken, repair=True))
    assert sum(record["mt"] == text for record, text in zip(done, right)) > 0.95 * len(broken)
